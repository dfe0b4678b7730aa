"""Python projects, and the distributions in their environments."""
