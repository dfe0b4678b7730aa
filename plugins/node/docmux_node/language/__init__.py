"""The reference of TypeScript declarations."""
