"""Tiles, melds and moves as text, both ways."""
