"""Finding mistakes: what each decision cost against a reference, and of what kind it was."""
