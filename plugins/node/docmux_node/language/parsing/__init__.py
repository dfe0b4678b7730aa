"""One declaration file as symbols, by its own text alone. `module.py` leads."""
