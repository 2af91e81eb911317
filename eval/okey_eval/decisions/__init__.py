"""Judging play by its decisions: what each cost against a reference, and of what kind it was."""
