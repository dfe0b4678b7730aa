"""What the core and plugins offer to clients, with nothing of the protocol in it."""
