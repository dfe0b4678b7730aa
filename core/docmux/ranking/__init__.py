"""Ranking sections by keywords, and finding where the words stand in them."""
