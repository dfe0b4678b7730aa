"""The open sources of a process: listed, read, searched and kept fresh."""
