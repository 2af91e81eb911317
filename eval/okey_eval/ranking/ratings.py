"""Ratings in points a hand, from the edges of a tournament."""

import dataclasses
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from okey_env.core.chance import key_for
from okey_env.rules import points_scale
from okey_eval.play.schedule import Schedule
from okey_eval.statistics import Numbers, mean_of

FORMAT = 1
ANCHOR = "medium"
RESAMPLES = 2000


@dataclass(frozen=True)
class Rating:
    name: str
    rating: float
    rating_ci95: tuple[float, float]


@dataclass(frozen=True)
class PairResult:
    a: str
    b: str
    edge: float
    edge_ci95: tuple[float, float]


@dataclass(frozen=True)
class Ranking:
    rules: dict[str, Any]
    hands: int  # for each pair, each way round
    seed: int
    anchor: str | None  # the agent at zero; without one, the mean is zero
    agents: list[Rating]  # best first
    pairs: list[PairResult]  # in the same order, by A and then by B
    circles: list[tuple[str, str, str]]  # each beats the next, and the last the first

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT} | dataclasses.asdict(self)


def rank(names: Sequence[str], schedule: Schedule, edges: Numbers) -> Ranking:
    """`edges[a, b, deal]` is zero where `a` is `b`."""
    leads = (edges - edges.transpose(1, 0, 2)) / 2
    # With every pair played, the least-squares fit of `rating[a] - rating[b]` to the leads is
    # each agent's mean lead. That is linear, so it can be taken deal by deal.
    by_deal = leads.mean(axis=1)
    anchor = next((name for name in names if name.strip().lower() == ANCHOR), None)
    if anchor is not None:
        by_deal = by_deal - by_deal[names.index(anchor)]
    ratings, intervals = by_deal.mean(axis=1), _bootstrap(by_deal, schedule.seed)
    swing = points_scale(schedule.rules)
    for a, name in enumerate(names):
        # Resamples of deals that all agree would give no width. Only the anchor is certain.
        if name != anchor and (rating := mean_of(by_deal[a], swing)).is_unanimous:
            intervals[a] = rating.ci95
    order = np.argsort(-ratings, kind="stable").tolist()
    pairs = [(a, b, mean_of(edges[a, b], swing)) for a, b in itertools.permutations(order, 2)]
    return Ranking(
        rules=schedule.rules.to_dict(),
        hands=schedule.deals * schedule.rotations,
        seed=int(schedule.seed),
        anchor=anchor,
        agents=[Rating(names[a], float(ratings[a]), intervals[a]) for a in order],
        pairs=[PairResult(names[a], names[b], edge.mean, edge.ci95) for a, b, edge in pairs],
        circles=[(names[a], names[b], names[c]) for a, b, c in _circles(order, leads, swing)],
    )


def _bootstrap(by_deal: Numbers, seed: int) -> list[tuple[float, float]]:
    """Percentile intervals. A resample draws whole deals, the same ones for every agent."""
    generator, deals = np.random.default_rng(key_for("bootstrap", seed) % 2**64), by_deal.shape[1]
    means = [
        by_deal.take(generator.integers(deals, size=deals), axis=1).mean(axis=1)
        for _ in range(RESAMPLES)
    ]
    return [(low, high) for low, high in np.quantile(means, [0.025, 0.975], axis=0).T.tolist()]


def _circles(order: list[int], leads: Numbers, swing: float) -> list[tuple[int, int, int]]:
    by_pair = {pair: mean_of(leads[pair], swing) for pair in itertools.permutations(order, 2)}
    wins = {pair for pair, lead in by_pair.items() if lead.is_significant and lead.mean > 0}
    triples = (
        (a, *rest) for a, b, c in itertools.combinations(order, 3) for rest in ((b, c), (c, b))
    )
    return [(a, b, c) for a, b, c in triples if {(a, b), (b, c), (c, a)} <= wins]
