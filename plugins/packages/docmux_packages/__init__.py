"""The documentation of a project's installed dependencies."""
