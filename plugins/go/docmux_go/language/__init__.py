"""Go source as symbols."""
