"""One running source: scanned, watched, read and kept indexed."""
