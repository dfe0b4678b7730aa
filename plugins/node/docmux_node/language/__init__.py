"""TypeScript's declarations as symbols.

`api.py` is what the core asks. It finds a module's files by `files.py`, has `parsing` read each, and follows names by
`scopes.py`. `types.py` works out a type's shape, from which `members.py` gives members, parameters and options, and
`gaps.py` what may be missing.
"""
