"""Reading a view from outside. Only `parsing` and `reader` are Python: exports share the rest."""
