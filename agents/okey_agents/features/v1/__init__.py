"""Features 1. They are frozen: use, but never change what they compute."""
