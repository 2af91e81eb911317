"""The environments: PettingZoo's AEC, and many tables at once."""
