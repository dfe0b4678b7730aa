"""The reference of Python source and stubs."""
