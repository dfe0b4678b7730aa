"""From documents to Tantivy tables, kept current in a shared cache."""
