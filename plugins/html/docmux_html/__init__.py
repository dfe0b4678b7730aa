"""The pages of built sites."""
