"""Fetching the guides that packages do not install."""
