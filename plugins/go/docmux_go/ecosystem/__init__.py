"""The modules that a Go project builds with."""
