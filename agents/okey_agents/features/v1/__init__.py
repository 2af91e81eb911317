"""Features 1, and all that they share with the baselines. Both are frozen: use, but never edit."""
