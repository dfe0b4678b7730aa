"""Parsing and validation of data that people write."""
