"""Playing two agents against each other on many tables."""
