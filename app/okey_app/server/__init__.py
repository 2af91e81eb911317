"""The move server: a view in, an agent's turn out, and nothing kept in between."""
