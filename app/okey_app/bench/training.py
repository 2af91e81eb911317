"""Our PPO beside Stable-Baselines3's MaskablePPO, in decisions learned from in a second.

Both get the same observations, tables, horizon, epochs, minibatch and precision, on one thread.
"""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

from okey_app.bench.figures import DECISIONS, Figure, Work, one_core, repeated

_FLAT_WIDTH = 256
# With the critic of this size on most of the state, the nets cost what MaskablePPO's two do.
_FLAT = {
    "net": "flat",
    "width": _FLAT_WIDTH,
    "critic_width": _FLAT_WIDTH,
    "critic_planes": [
        *("racks", "nearness", "stock", "mover", "rack", "indicator", "piles", "pile_twins"),
        *("taken", "known", "seats", "turn", "rules"),
    ],
}
_NETS: dict[str, dict[str, Any]] = {"default net": {}, "256 × 256 net": _FLAT}


def measure(seconds: float) -> Iterator[Figure]:
    # Imported here, since the other parts need no torch.
    from torch.utils.flop_counter import FlopCounterMode

    from okey_train.config_files import config_of
    from okey_train.loop import built_learner, own_torch

    for label, options in _NETS.items():
        config = config_of({"rules": "classic", "ppo": options})
        with own_torch(config), built_learner(config) as learner:
            learner.update(0)
            with FlopCounterMode(display=False) as counter:
                decisions = learner.update(0).decisions
            ours = _rate(lambda: learner.update(0).decisions, seconds)
            yield Figure(f"PPO, {label}", ours, DECISIONS)
            if find_spec("sb3_contrib"):
                cost = counter.get_total_flops() / decisions
                yield from _beside(ours, config.learner_settings, cost, seconds)


def _beside(ours: float, settings: Any, cost: float, seconds: float) -> Iterator[Figure]:
    from okey_app.bench import maskable

    width = maskable.width_for(cost, settings.epochs)
    for label, feed in maskable.FEEDS.items():
        learn = maskable.learner(feed, settings, width)
        learn()
        theirs = _rate(learn, seconds)
        yield Figure(f"  MaskablePPO, {width} × {width}, on {label}", theirs, DECISIONS)
        yield Figure("    ours over that", ours / theirs, "×")


def _rate(step: Callable[[], int], seconds: float) -> float:
    def timed() -> Work:
        began = one_core()
        return Work(step(), seconds=one_core() - began)

    return repeated(timed, seconds).rate
