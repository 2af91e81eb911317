"""The policy net that has the same weights for every tile, and the reading of its inputs."""
