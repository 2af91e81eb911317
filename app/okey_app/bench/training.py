"""Our PPO beside Stable-Baselines3's MaskablePPO, in decisions a second.

Both get the same observations, tables, horizon, epochs, minibatch and precision, on one thread.
Forced decisions count for both, as they do for the environments.
"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

from okey_app.bench.environments import GAMES
from okey_app.bench.figures import DECISIONS, Figure, Work, in_turns, one_core, repeated

_NETS: dict[str, dict[str, Any]] = {
    "default net": {},
    "256 × 256 net": {"net": "flat", "width": 256},
}


def measure(seconds: float) -> Iterator[Figure]:
    for game in GAMES:
        for label, options in _NETS.items():
            yield from _measure(game, label, options, seconds)


def _measure(game: str, label: str, options: dict[str, Any], seconds: float) -> Iterator[Figure]:
    # Imported here, since the other parts need no torch.
    from torch.utils.flop_counter import FlopCounterMode

    from okey_train.config_files import config_of
    from okey_train.loop import built_learner, own_torch

    config = config_of({"rules": game, "ppo": {"encoding": 2} | options})
    with own_torch(config), built_learner(config) as learner:
        learner.update(0)
        with FlopCounterMode(display=False) as counter:
            decisions = _step(learner)
        ours = partial(_timed, partial(_step, learner))
        yield Figure(f"{game}, PPO, {label}", repeated(ours, seconds).rate, DECISIONS)
        if find_spec("sb3_contrib"):
            cost = counter.get_total_flops() / decisions
            yield from _beside(ours, game, learner.settings, cost, seconds)


def _step(learner: Any) -> int:
    learner.update(0)
    return int(learner.settings.tables * learner.settings.horizon)


def _beside(
    ours: Callable[[], Work], game: str, settings: Any, cost: float, seconds: float
) -> Iterator[Figure]:
    from okey_app.bench import maskable

    width = maskable.width_for(game, cost, settings.epochs)
    for label, feed in maskable.FEEDS.items():
        learn = maskable.learner(feed(game, settings.tables), settings, width)
        learn()
        # One of its updates can take many seconds.
        _, theirs, ratio = in_turns(ours, partial(_timed, learn), seconds, least=1)
        yield Figure(f"  MaskablePPO, {width} × {width}, on {label}", theirs.rate, DECISIONS)
        yield Figure("    ours over that", ratio, "×")


def _timed(step: Callable[[], int]) -> Work:
    began = one_core()
    return Work(step(), seconds=one_core() - began)
