"""The heuristic agents. They are frozen, so that figures measured against them stay comparable."""
