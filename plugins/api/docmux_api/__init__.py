"""Reference from Python source and TypeScript declarations."""
