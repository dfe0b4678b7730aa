"""Fetching sites, archives and single files."""
