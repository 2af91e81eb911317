"""The Python face of the engine: games, views, records and matches."""
