"""Python code as symbols.

`api.py` is what the core asks. It finds a module's files by `files.py`, has `parsing` read each, and follows imports
by `modules.py`. Then `classes.py` gives inherited members, `calls.py` parameters and options, `annotations.py` the
class of a value, and `gaps.py` what may be missing.
"""
