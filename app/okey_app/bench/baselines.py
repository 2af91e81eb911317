"""Whole hands of the baselines, with no observations, on one core."""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np

from okey_agents.arena import Arena
from okey_agents.baselines.agents import Baseline
from okey_agents.protocol import PlannedAgent, Player
from okey_app.bench.figures import HANDS, Figure, Work, one_core, repeated
from okey_app.bench.recorded import GAMES
from okey_env.core.chance import key_for
from okey_env.tables import Tables

_TABLES = 1024


def _play(first: PlannedAgent, others: PlannedAgent, rounds: Iterator[int]) -> Work:
    """`first` has seat 0. The starter is drawn at random."""
    tables = Tables(first.rules, _TABLES)
    seating = np.tile([0, *[first is not others] * 3], (_TABLES, 1))
    arena = Arena(tables, [Player("first", first), Player("others", others)], seating)
    keys = key_for("bench", next(rounds)) ^ tables.everyone()
    began = one_core()
    tables.deal(tables.everyone(), keys)
    arena.play()
    return Work(0, _TABLES, one_core() - began)


def measure(seconds: float) -> Iterator[Figure]:
    for game in GAMES:
        medium = Baseline("medium", game)
        line_ups = {
            "medium against itself": medium,
            "hard against three medium": Baseline("hard", game),
        }
        for name, first in line_ups.items():
            run = partial(_play, first, medium, count())
            run()  # loads the kernels
            work = repeated(run, seconds)
            yield Figure(f"{game}, {name}", work.hands / work.seconds, HANDS)
