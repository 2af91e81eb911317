"""Make champion-3 from champion-2, by TD(λ) on the weights that only a high threshold uses.

python scripts/fit_high_thresholds.py FOLDER

All other weights stay as they are, so the two play alike under any other threshold.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from okey_agents.champion.shipped import shipped_net
from okey_agents.features.v3 import HIGH_THRESHOLD
from okey_agents.nets.value import ValueAgent, widened
from okey_env.rules import Rules
from okey_train.league import League, LeagueSettings
from okey_train.learners.rule_mixes import mixed_rules
from okey_train.learners.td_play import Hands, ReplayBuffer

STEPS, TABLES, MEMORY, MINIBATCHES, MINIBATCH, RATE = 1000, 256, 48, 8, 1024, 0.002
PLAIN, MIXED_SHARE = Rules.preset("101"), 0.3


def next_rules(random):
    rules = mixed_rules(PLAIN, random) if random.random() < MIXED_SHARE else PLAIN
    return rules.replace(threshold=HIGH_THRESHOLD + 1 + int(150 * random.random() ** 1.5))


def values(weights, first, rows):
    rows = (rows @ first.T + weights["0.bias"]).relu()
    rows = (rows @ weights["1.weight"].T + weights["1.bias"]).relu()
    return (rows @ weights["2.weight"].T + weights["2.bias"])[:, 0]


def fit(old):
    net, random, memory = widened(old, 3), np.random.default_rng(0), ReplayBuffer()
    weights = {name: torch.tensor(each) for name, each in old.weights.items()}
    new = torch.tensor(
        net.weights["0.weight"][:, weights["0.weight"].shape[1] :], requires_grad=True
    )
    optimizer = torch.optim.Adam([new])
    league = League(LeagueSettings(agents_share=0.5), PLAIN, 0)
    for step in range(STEPS):
        hands = Hands(ValueAgent(net, next_rules(random)), league, TABLES, random)
        memory.add(hands.play(temperature=0.015, random_share=0.03, trace=0.4), MEMORY)
        optimizer.param_groups[0]["lr"] = RATE * (1 - step / STEPS)
        drawn = map(torch.from_numpy, memory.draw(MINIBATCHES, MINIBATCH, random))
        for rows, targets, shares in zip(*drawn, strict=True):
            first = torch.cat([weights["0.weight"], new], dim=1)
            optimizer.zero_grad()
            (shares * (values(weights, first, rows) - targets).square()).mean().backward()
            optimizer.step()
        net = replace(net, weights=net.weights | {"0.weight": first.detach().numpy()})
    return net


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir()
    fit(shipped_net(PLAIN, "champion-2")).save(folder / "101.safetensors")
    classic = shipped_net(Rules.preset("classic"), "champion-2")
    widened(classic, 3).save(folder / "classic.safetensors")
