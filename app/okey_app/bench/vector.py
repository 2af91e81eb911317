"""The vector environment beside `SyncVectorEnv` over `Okey-v0`, against `medium`, on one core."""

from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

from okey_app.bench.figures import Figure, Work, in_turns, one_core
from okey_app.bench.recorded import GAMES
from okey_env.encoding.versions import ENCODERS

TABLES = 256
_STEPS = "learner steps/s"
_STEPS_A_TURN = 8


class RandomLearner:
    """Getting the masks is timed, and choosing from them is not."""

    def __init__(self, env_id: str, game: str, encoding: int) -> None:
        options: dict[str, Any] = {"rules": game, "flat": True, "encoding": encoding}
        self.envs: Any = gymnasium.make_vec(f"okey_env:{env_id}", TABLES, **options)
        self.envs.reset(seed=0)
        self._random = np.random.default_rng(0)
        # Each is asked in its own fastest way.
        self._masks = getattr(self.envs, "action_masks", self._masks_one_by_one)
        self.play()

    def _masks_one_by_one(self) -> Any:
        return self.envs.call("action_masks")

    def play(self) -> Work:
        work = Work()
        for _ in range(_STEPS_A_TURN):
            began = one_core()
            masks = self._masks()
            spent = one_core() - began
            actions = (np.array(masks) * (1 + self._random.random(np.shape(masks)))).argmax(axis=1)
            began = one_core()
            ended = self.envs.step(actions)[2].sum()
            work += Work(TABLES, int(ended), spent + one_core() - began)
        return work


def measure(seconds: float) -> Iterator[Figure]:
    for game in GAMES:
        for version in ENCODERS:
            ours, sync = (
                RandomLearner(name, game, version) for name in ("OkeyVector-v0", "Okey-v0")
            )
            # Twice the time, so that the slower one too gets through whole hands.
            work, base = in_turns(ours.play, sync.play, 2 * seconds)
            yield Figure(
                f"{game}, OkeyVector-v0 of {TABLES}, encoding {version}", work.rate, _STEPS
            )
            yield Figure("  SyncVectorEnv over Okey-v0", base.rate, _STEPS)
            yield Figure("    ours over that", work.rate / base.rate, "×")
