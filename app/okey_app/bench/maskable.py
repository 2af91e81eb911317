"""MaskablePPO, set up to run as fast as it can on encoding 2."""

from collections.abc import Callable
from itertools import count
from typing import Any

import gymnasium
import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv
from torch.distributions import Distribution
from torch.nn import ReLU

from okey_agents.sb3 import as_vec_env
from okey_env import BatchEnv, Encoding
from okey_env.envs.options import flat_space


class BatchFeed(DummyVecEnv):  # type: ignore[misc]
    """A `BatchEnv` as a vector environment, so that only the learners differ.

    It is for timing alone: MaskablePPO takes the seats of a table for one player.
    """

    def __init__(self, game: str, tables: int) -> None:
        self._batch = BatchEnv(game, tables, encoding=2)
        self._out = self._batch.reset()
        encoding = self._batch.encoding
        actions = gymnasium.spaces.Discrete(encoding.action_count)
        VecEnv.__init__(self, tables, flat_space(encoding, encoding.size), actions)
        self._infos: list[dict[str, Any]] = [{}] * tables

    def reset(self) -> Any:
        return self._out.observation.copy()

    def step_wait(self) -> Any:
        seats = self._out.seat.copy()
        out = self._batch.step(self.actions)
        rewards = out.rewards[np.arange(len(seats)), seats]
        return out.observation.copy(), rewards, out.done.copy(), self._infos

    def env_method(self, *_: Any, **__: Any) -> Any:
        return self._out.action_mask.astype(bool)

    def get_attr(self, *_: Any, **__: Any) -> list[None]:
        return [None] * len(self._batch)


def vector_feed(game: str, tables: int) -> Any:
    """As users run it, against the quickest opponents."""
    options: dict[str, Any] = {"rules": game, "opponents": "easy", "flat": True, "encoding": 2}
    return as_vec_env(gymnasium.make_vec("okey_env:OkeyVector-v0", tables, **options))


FEEDS: dict[str, Callable[[str, int], Any]] = {"OkeyVector-v0": vector_feed, "BatchEnv": BatchFeed}


def width_for(game: str, flops: float, epochs: int) -> int:
    """The widest pair of two-layer nets that takes no more arithmetic for a decision than this."""
    encoding = Encoding(game, encoding=2)

    def cost(width: int) -> int:
        first, later = 2 * encoding.size * width, (2 * width + encoding.action_count + 1) * width
        # One pass to act. An epoch has two for the first layers, and three for the later ones.
        return 2 * (first * (1 + 2 * epochs) + later * (1 + 3 * epochs))

    return next(width for width in count(1) if cost(width + 1) > flops)


def learner(envs: Any, settings: Any, width: int) -> Callable[[], int]:
    """A call that plays and learns for one step, and returns its number of decisions."""
    decisions = settings.tables * settings.horizon
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=settings.horizon,
        batch_size=decisions // settings.minibatches,
        n_epochs=settings.epochs,
        policy_kwargs={
            "net_arch": [width, width],
            "activation_fn": ReLU,
            "optimizer_kwargs": {"fused": True},
        },
        device="cpu",
    )
    model.set_logger(Logger(None, []))

    def learn() -> int:
        # Torch otherwise checks the arguments of every distribution.
        checks = Distribution._validate_args
        Distribution.set_default_validate_args(False)
        try:
            model.learn(decisions, reset_num_timesteps=False)
        finally:
            Distribution.set_default_validate_args(checks)
        return int(decisions)

    return learn
