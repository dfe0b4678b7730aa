"""Code as data: the symbols of a package, found by name and shown."""
