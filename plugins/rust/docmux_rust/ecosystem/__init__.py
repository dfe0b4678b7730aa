"""The crates that a Cargo project builds with."""
