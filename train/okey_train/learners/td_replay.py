"""TD(λ)'s replay buffer: the positions of its latest steps, and how much each step counts."""

from collections import deque

import numpy as np

from okey_env.jit.structs import Array, Floats
from okey_train.learners.td_play import Experience

# A step with far fewer positions than this is taken to be as noisy as the others.
_TELLING_POSITIONS = 500


class ReplayBuffer:
    def __init__(self) -> None:
        self._steps: deque[Experience] = deque()

    def __len__(self) -> int:
        return len(self._steps)

    def add(self, played: Experience, most: int) -> None:
        self._steps.append(played)
        while len(self._steps) > most:
            self._steps.popleft()

    def draw(self, minibatches: int, size: int, random: np.random.Generator) -> list[Array]:
        """Features, targets and weights by minibatch, each with an equal share of every step."""
        share, drawn = -(-size // len(self._steps)), []
        for (features, targets, _), weight in zip(self._steps, self._weights(), strict=True):
            shape = minibatches, share if len(targets) else 0
            rows = random.integers(max(len(targets), 1), size=shape)
            drawn.append((features[rows], targets[rows], np.full(shape, weight)))
        return [np.concatenate(parts, axis=1) for parts in zip(*drawn, strict=True)]

    def _weights(self) -> Floats:
        """The inverse of each step's variance, scaled to a mean of 1.

        Under some rules, teams above all, targets scatter several times as much. Unweighted, their
        noise would drown what the other steps teach.
        """
        squares = np.array([np.square(step.errors).sum() for step in self._steps])
        counts = np.array([len(step.errors) for step in self._steps])
        pooled = (squares.sum() + 1) / (counts.sum() + 1)
        inverse = (counts + _TELLING_POSITIONS) / (squares + _TELLING_POSITIONS * pooled)
        weights: Floats = (inverse / inverse.mean()).astype(np.float32)
        return weights
