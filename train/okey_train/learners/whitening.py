"""A change of a value net's inputs that makes them uncorrelated while it learns.

Candidates of one decision differ in directions along which positions vary little, and gradient
descent is slowest there. The change is linear, so a checkpoint has it inside its first layer.
"""

import torch

from okey_agents.nets.checkpoint import Checkpoint

Weights = dict[str, torch.Tensor]

# Added to every variance, so that a rare or constant feature is not blown up.
_RIDGE = 0.01


class Whitening(torch.nn.Module):
    mean: torch.Tensor
    matrix: torch.Tensor  # symmetric

    def __init__(self, features: torch.Tensor) -> None:
        super().__init__()
        mean = features.double().mean(0)
        variances, axes = torch.linalg.eigh((features - mean).T.cov(correction=0))
        self.register_buffer("mean", mean.float())
        self.register_buffer("matrix", (axes * (variances + _RIDGE).rsqrt() @ axes.T).float())
        self._is_constant = (features == features[0]).all(0)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return (features - self.mean) @ self.matrix

    def folded(self, weights: Weights) -> Weights:
        """The same net for plain inputs."""
        first = weights["0.weight"] @ self.matrix
        return weights | {"0.weight": first, "0.bias": weights["0.bias"] - first @ self.mean}

    def initialise(self, layers: torch.nn.ModuleList, start: Checkpoint | None) -> None:
        """Make new layers, which read whitened inputs, the same net as `start` or a quiet one."""
        if start is None:
            layers[-1].get_parameter("weight").data *= 0.1
            # Training under one rulebook never corrects the weights of the inputs that show it.
            layers[0].get_parameter("weight").data[:, self._is_constant] = 0
            return
        weights = {name: torch.tensor(each) for name, each in start.weights.items()}
        first, bias = weights["0.weight"], weights["0.bias"]
        solved = torch.linalg.solve(self.matrix.double(), first.double().T).T.float()
        layers.load_state_dict(weights | {"0.weight": solved, "0.bias": bias + first @ self.mean})
