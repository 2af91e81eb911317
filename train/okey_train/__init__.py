"""Training Okey agents."""
