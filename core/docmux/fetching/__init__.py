"""Bringing files from elsewhere, under the network rules, and keeping copies that serve offline."""
