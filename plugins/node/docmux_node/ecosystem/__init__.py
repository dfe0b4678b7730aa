"""Node projects, and the packages in their `node_modules`."""
