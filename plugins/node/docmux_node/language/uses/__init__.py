"""The names of other packages that a project's own code uses. `values.py` leads."""
