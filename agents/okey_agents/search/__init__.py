"""Valuing turns by playing them out on deals that agree with what the seat knows."""
