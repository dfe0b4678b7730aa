"""Packages' names, which people spell in many ways."""

import re


def normal(name: str) -> str:
    """A name in the one spelling in which names are compared."""
    return re.sub(r"[-_.]+", "-", name).lower()
