"""From a query to ranked sections and their snippets."""
