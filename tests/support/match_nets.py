"""Value nets on features 2 that need no training."""

from dataclasses import replace

import numpy as np

from okey_agents import load
from okey_agents.nets.value import MATCHES, widened


def stirred_champion(game, path):
    """`champion-1` with small random weights on all the new inputs, so that each one counts."""
    old = load("champion-1", game).checkpoint
    net, width = widened(old, 2), old.weights["0.weight"].shape[1]
    new_inputs = net.weights["0.weight"][:, width:]
    new_inputs[:] = np.random.default_rng(0).normal(0, 0.02, new_inputs.shape)
    replace(net, net=net.net | {MATCHES: True}).save(path)
    return path
