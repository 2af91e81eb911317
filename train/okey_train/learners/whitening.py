"""A change of a value net's inputs that makes them uncorrelated while it learns.

Candidates of one decision differ in directions along which positions vary little, and gradient
descent is slowest there. The change is linear, so a checkpoint has it inside its first layer.
"""

import torch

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

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return (features - self.mean) @ self.matrix

    def folded(self, weights: Weights) -> Weights:
        """The same net for plain inputs."""
        first = weights["0.weight"] @ self.matrix
        return weights | {"0.weight": first, "0.bias": weights["0.bias"] - first @ self.mean}

    def unfolded(self, weights: Weights) -> Weights:
        """The same net for whitened inputs."""
        first, bias = weights["0.weight"], weights["0.bias"]
        solved = torch.linalg.solve(self.matrix.double(), first.double().T).T.float()
        return weights | {"0.weight": solved, "0.bias": bias + first @ self.mean}
