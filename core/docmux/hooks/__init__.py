"""The hooks, and the host that calls them."""
