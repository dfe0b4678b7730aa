"""Fetching a repository's documentation at a ref."""
