"""A search from end to end: resolve, retrieve, score, select, explain."""
