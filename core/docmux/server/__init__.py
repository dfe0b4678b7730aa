"""MCP and its transports."""
