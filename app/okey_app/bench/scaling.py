"""How a batch's speed changes with threads and with tables, and its memory with time."""

from collections.abc import Callable, Iterator
from functools import partial

import psutil

import okey_env
from okey_agents.baselines.agents import Baseline
from okey_app.bench.environments import TABLES
from okey_app.bench.figures import Figure, Work, in_turns
from okey_app.bench.recorded import GAMES, BatchPlay

_MANY_TABLES = 10 * TABLES
_LONG_RUN = 10_000_000
_WARM_STEPS = 300


def _speed_ratio(run: Callable[[], Work], base: Callable[[], Work], seconds: float) -> float:
    work, base_work = in_turns(run, base, seconds)
    return work.rate / base_work.rate


def measure(seconds: float) -> Iterator[Figure]:
    for game in GAMES:
        few, many = BatchPlay(game, "medium", TABLES), BatchPlay(game, "medium", _MANY_TABLES)
        two, one = partial(few.replay_by_wall_clock, 2), partial(few.replay_by_wall_clock, 1)
        yield Figure(f"{game}, two threads over one", _speed_ratio(two, one, seconds), "×")
        ratio = _speed_ratio(many.replay, few.replay, seconds / 10)
        yield Figure(f"{game}, speed at {_MANY_TABLES:,} tables over {TABLES:,}", ratio, "×")


def _resident_megabytes() -> float:
    return psutil.Process().memory_info().rss / 2**20


def measure_memory(_seconds: float) -> Iterator[Figure]:
    for game in GAMES:
        batch, agent = okey_env.BatchEnv(game, TABLES, encoding=2), Baseline("easy", game)
        batch.reset()
        for _ in range(_WARM_STEPS):
            batch.step(agent.actions(batch))
        before = _resident_megabytes()
        for _ in range(-(-_LONG_RUN // TABLES)):
            batch.step(agent.actions(batch))
        name = f"{game}, memory gained over {_LONG_RUN:,} decisions"
        yield Figure(name, _resident_megabytes() - before, "MB")
