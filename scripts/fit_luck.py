"""Fit the value function of `okey eval --adjust`, and write its weights into the package.

    python scripts/fit_luck.py classic

The baselines play deals of a purpose of their own, and the net learns each seat's edge and who
finishes from the position after the deal and after every draw.
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

import okey_agents
from okey_env.core.state import MAX_SEATS
from okey_env.jit.structs import as_array, new_rows, scratch
from okey_env.rules import Rules
from okey_env.tables import Tables
from okey_eval.luck import meter
from okey_eval.luck.draws import FEATURES, Position, list_as_they_stand
from okey_eval.luck.meter import STRONGEST
from okey_eval.play.schedule import Schedule

TABLES = 1000
OPTIONS = [{}] * 7 + [{"teams": True}, {"players": 3}, {"players": 2}]
AGENTS = ["easy", "medium", "medium"]
POINTS = {"classic": 2.0, "101": 101.0}
HIDDEN = 32
BATCH = 2048


def play(rules, seed):
    """The features of one batch of hands, and the result of the hand that each comes from."""
    chosen = random.Random(seed).choices(AGENTS, k=rules.players)
    agents = [okey_agents.load(spec, rules, seed) for spec in chosen]
    tables, schedule = Tables(rules, TABLES), Schedule(rules, 1, seed, False, True, "luck")
    tables.deal(tables.everyone(), schedule.keys(tables.everyone()))
    stocks, seen = tables.column("stock") + 1, []
    while len(tables.playing()):
        for seat, agent in enumerate(agents):
            drew = np.flatnonzero(tables.column("stock") < stocks)
            stocks, positions = tables.column("stock").copy(), new_rows(Position, len(drew))
            list_as_they_stand(tables.rows, drew, positions)
            meter.DESCRIBERS[rules.game](tables.rows, positions, scratch())
            seen.append(as_array(positions))
            which = np.intersect1d(tables.playing(), np.flatnonzero(tables.column("seat") == seat))
            tables.step(which, agent.decide(tables.know(which)))
    features, hands = (
        np.concatenate([rows[name] for rows in seen]) for name in ("features", "table")
    )
    gains = tables.column("scores") * (1 if rules.game == "classic" else -1) / POINTS[rules.game]
    edges = gains @ edge_matrix(rules, team_share=0.5)
    finishers = tables.column("finisher").astype(np.int64) % (MAX_SEATS + 1)
    return features, edges[hands].astype(np.float32), finishers[hands]


def edge_matrix(rules, team_share=1.0):
    """From a figure for each seat to each seat's edge. Partners' scores each hold the team's."""
    matrix, seats = np.zeros((MAX_SEATS, MAX_SEATS), np.float32), np.arange(rules.players)
    if rules.teams:
        matrix[:] = np.where((seats[:, None] - seats) % 2, -team_share, team_share)
    else:
        matrix[: rules.players, : rules.players] = -1 / (rules.players - 1)
        matrix[seats, seats] = 1
    return matrix


class Net(torch.nn.Module):
    """The function of `okey_eval.luck.meter`, on standardised features."""

    def __init__(self, sample):
        super().__init__()
        self.mean, self.spread = sample.mean(0), sample.std(0).clamp(min=0.3)
        self.first = torch.nn.Linear(FEATURES, HIDDEN)
        self.last = torch.nn.Linear(HIDDEN, 2, bias=False)
        self.prize = torch.nn.Parameter(torch.tensor(1.0))

    def forward(self, features, matrices):
        hidden = self.first((features - self.mean) / self.spread).relu()
        strength, bonus = self.last(hidden).unbind(2)
        absent = matrices.diagonal(dim1=1, dim2=2) == 0
        logits = functional.pad(strength.clamp(max=STRONGEST).masked_fill(absent, -1e4), (0, 1))
        worth = bonus + self.prize * logits.softmax(1)[:, :MAX_SEATS]
        return (worth[:, :, None] * matrices).sum(1), logits

    def export(self, points):
        first = self.first.weight / self.spread
        weights = {
            "first": first.T,
            "first_bias": self.first.bias - first @ self.mean,
            "strength": self.last.weight[0],
            "bonus": self.last.weight[1] * points,
            "prize": self.prize * points,
        }
        return {
            name: value.detach().double().numpy().round(5).tolist()
            for name, value in weights.items()
        }


def fit(game, hands, steps):
    tables = [Rules(game, **OPTIONS[seed % len(OPTIONS)]) for seed in range(hands // TABLES)]
    batches = [play(rules, seed) for seed, rules in enumerate(tables)]
    features, edges, finishers = (
        torch.from_numpy(np.concatenate(part)) for part in zip(*batches, strict=True)
    )
    source = torch.from_numpy(np.repeat(range(len(tables)), [len(batch[0]) for batch in batches]))
    matrices = torch.from_numpy(np.stack([edge_matrix(rules) for rules in tables]))
    torch.manual_seed(0)
    net = Net(features[::16, 0].float())
    optimiser = torch.optim.Adam(net.parameters())
    pace = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(len(features), (BATCH,))
        predicted, logits = net(features[rows].float(), matrices[source[rows]])
        loss = functional.mse_loss(predicted, edges[rows])
        loss = loss + 0.2 * functional.cross_entropy(logits, finishers[rows])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        pace.step()
    return net.export(POINTS[game])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", choices=POINTS)
    parser.add_argument("--hands", type=int, default=80_000)
    parser.add_argument("--steps", type=int, default=8000)
    given = parser.parse_args()
    stored = {"format": 1, "weights": fit(given.game, given.hands, given.steps)}
    path = Path(meter.__file__).with_name(f"weights-{given.game}.json")
    path.write_text(json.dumps(stored) + "\n")
    print(f"wrote {path}")


if __name__ == "__main__":
    main()
