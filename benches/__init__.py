"""Measurements of mutate. See README.md."""
