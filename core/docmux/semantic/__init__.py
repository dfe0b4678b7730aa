"""Search by meaning. Imported only when `search.semantic` is on."""
