"""One source outside the gateway, for the commands of plugins."""
