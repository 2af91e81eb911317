"""Tiles, melds and moves as text, both ways. Plain Python: nothing here is compiled."""
