"""What docmux serves over all sources: its tools, resources and instructions."""
