"""Rust source as symbols."""
