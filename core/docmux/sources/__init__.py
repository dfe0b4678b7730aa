"""What a source is, and how its files are reached."""
