"""Encoding 2: a row of bytes, with the hand's moves in order."""
