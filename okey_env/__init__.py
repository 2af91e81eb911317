"""Okey, the Turkish tile game: its rules and its environments."""
