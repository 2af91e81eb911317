"""Ratings in points a hand, from the edges of a tournament."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from okey_env.core.chance import key_for
from okey_env.objectives import points_scale
from okey_eval.play.forfeits import Replaced, totals
from okey_eval.play.schedule import Schedule
from okey_eval.reports.wording import with_interval
from okey_eval.result import as_json
from okey_eval.statistics import Estimate, Interval, Numbers, mean_of

ANCHOR = "medium"
RESAMPLES = 2000
# A pair with this lead, in units of `reward_scale`, has half the weight of a level one.
_CLOSE_LEAD = 0.1


@dataclass(frozen=True)
class Rating:
    name: str
    rating: float
    rating_ci95: Interval


@dataclass(frozen=True)
class PairResult:
    a: str
    b: str
    edge: float
    edge_ci95: Interval


@dataclass(frozen=True)
class Ranking:
    rules: dict[str, Any]
    hands: int  # for each pair, each way round
    seed: int
    anchor: str | None  # the agent at zero; without one, the mean is zero
    verdict: str
    agents: list[Rating]  # best first
    pairs: list[PairResult]  # in the same order, by A and then by B
    circles: list[tuple[str, str, str]]  # each beats the next, and the last the first
    forfeits: dict[str, int]
    replaced: Replaced

    def to_dict(self) -> dict[str, Any]:
        return as_json(self)


def rank(
    names: Sequence[str], schedule: Schedule, edges: Numbers, replaced: Replaced | None = None
) -> Ranking:
    """`edges[a, b, deal]` is zero where `a` is `b`."""
    leads, swing = (edges - edges.transpose(1, 0, 2)) / 2, points_scale(schedule.rules)
    anchor = next((name for name in names if name.strip().lower() == ANCHOR), None)
    fitted, resampled = _fit(leads.mean(axis=2), swing), _bootstrap(leads, swing, schedule.seed)
    if anchor is not None:
        fitted = fitted - fitted[names.index(anchor)]
        resampled = resampled - resampled[:, [names.index(anchor)]]

    def interval(resamples: Numbers) -> Interval:
        # Resamples of deals that all agree would give no width.
        spread = Estimate(float(resamples.mean()), float(resamples.std()), leads.shape[2], swing)
        low, high = spread.ci95 if spread.is_unanimous else np.quantile(resamples, [0.025, 0.975])
        return float(low), float(high)

    best, *others = order = np.argsort(-fitted, kind="stable").tolist()
    pairs = [(a, b, mean_of(edges[a, b], swing)) for a, b in itertools.permutations(order, 2)]
    gaps = [
        Rating(names[b], float(fitted[best] - fitted[b]), interval(resampled[:, best] - rival))
        for b, rival in zip(others, resampled.T[others], strict=True)
    ]
    return Ranking(
        rules=schedule.rules.to_dict(),
        hands=schedule.deals * schedule.rotations,
        seed=int(schedule.seed),
        anchor=anchor,
        verdict=_verdict(names[best], gaps),
        agents=[
            Rating(
                names[a],
                float(fitted[a]),
                (0.0, 0.0) if names[a] == anchor else interval(resampled[:, a]),
            )
            for a in order
        ],
        pairs=[PairResult(names[a], names[b], edge.mean, edge.ci95) for a, b, edge in pairs],
        circles=[(names[a], names[b], names[c]) for a, b, c in _circles(order, leads, swing)],
        forfeits=totals(replaced or {}),
        replaced=replaced or {},
    )


def _fit(leads: Numbers, swing: float) -> Numbers:
    """The ratings, with a mean of zero, whose differences are nearest to these leads.

    Leads add up only roughly, and the larger one is, the further off it is: a hopeless agent loses
    about as much to everyone. So a pair's weight falls with the square of its lead.
    """
    weights = 1 / (1 + (leads / (_CLOSE_LEAD * swing)) ** 2)
    # The normal equations. Adding one to every entry fixes the mean, which they leave free.
    ratings = np.linalg.solve(np.diag(weights.sum(axis=1)) - weights + 1, (weights * leads).sum(1))
    return np.asarray(ratings, np.float64)


def _bootstrap(leads: Numbers, swing: float, seed: int) -> Numbers:
    """A row of ratings for each resample. It draws whole deals, the same ones for every pair."""
    generator, deals = np.random.default_rng(key_for("bootstrap", seed) % 2**64), leads.shape[2]
    draws = (generator.integers(deals, size=deals) for _ in range(RESAMPLES))
    shares = (np.bincount(drawn, minlength=deals) / deals for drawn in draws)
    return np.array([_fit(leads @ share, swing) for share in shares])


def _verdict(best: str, gaps: list[Rating]) -> str:
    """`gaps` are the best agent's rating less each other's, from the second downwards."""
    gap = f"{with_interval(gaps[0].rating, gaps[0].rating_ci95)} points a hand"
    if rivals := [rival.name for rival in gaps if rival.rating_ci95[0] <= 0]:
        return (
            f"{best} rates highest, but {' or '.join(rivals)} may be as good: its lead over "
            f"{gaps[0].name} is {gap}. More hands may tell."
        )
    return f"{best} is best, with 95% confidence: it leads the next, {gaps[0].name}, by {gap}."


def _circles(order: list[int], leads: Numbers, swing: float) -> list[tuple[int, int, int]]:
    by_pair = {pair: mean_of(leads[pair], swing) for pair in itertools.permutations(order, 2)}
    wins = {pair for pair, lead in by_pair.items() if lead.is_significant and lead.mean > 0}
    triples = (
        (a, *rest) for a, b, c in itertools.combinations(order, 3) for rest in ((b, c), (c, b))
    )
    return [(a, b, c) for a, b, c in triples if {(a, b), (b, c), (c, a)} <= wins]
