"""Whole hands of the baselines, with no observations, on one core."""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np

from okey_agents.planned import PlannedAgent
from okey_app.bench.figures import HANDS, Figure, Work, one_core, repeated
from okey_app.bench.recorded import GAMES, baseline
from okey_env.core.chance import key_for
from okey_env.tables import Tables

_TABLES = 1024


def _play(first: PlannedAgent, others: PlannedAgent, rounds: Iterator[int]) -> Work:
    """`first` has seat 0. The starter is drawn at random."""
    tables = Tables(first.rules, _TABLES)
    keys = key_for("bench", next(rounds)) ^ tables.everyone()
    began = one_core()
    tables.deal(tables.everyone(), keys)
    if first is others:
        tables.play_out(first.decide)
    while len(playing := tables.playing()):
        is_first = tables.column("seat")[playing] == 0
        for agent, which in ((first, playing[is_first]), (others, playing[~is_first])):
            if len(which):
                tables.step(which, np.asarray(agent.decide(tables.know(which))))
    return Work(0, _TABLES, one_core() - began)


def measure(seconds: float) -> Iterator[Figure]:
    for game in GAMES:
        medium = baseline("medium", game)
        line_ups = {
            "medium against itself": medium,
            "hard against three medium": baseline("hard", game),
        }
        for name, first in line_ups.items():
            run = partial(_play, first, medium, count())
            run()  # loads the kernels
            work = repeated(run, seconds)
            yield Figure(f"{game}, {name}", work.hands / work.seconds, HANDS)
