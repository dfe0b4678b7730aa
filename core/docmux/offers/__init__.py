"""What a plugin offers to clients, with nothing of the protocol in it."""
