"""Docstrings: the facts that symbols take from them, and the rest as Markdown."""
