"""Encoding 1, which is frozen: planes of floats."""
