"""All the running sources of a process, as tools see them."""
