"""Ranking, speed and load, measured on real servers. docs/benchmarks.md gives the method."""
