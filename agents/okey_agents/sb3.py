"""The vector environment as Stable-Baselines3 wants it. That is imported only when it is used."""

from functools import cache
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv

from okey_env.errors import OkeyError

__all__ = ["as_vec_env"]


def as_vec_env(envs: VectorEnv[Any, Any, Any]) -> Any:
    """A `VecEnv` over `OkeyVector-v0`, or over wrappers of it, with masks for MaskablePPO."""
    if not isinstance(envs, VectorEnv):
        raise OkeyError('as_vec_env needs gymnasium.make_vec("okey_env:OkeyVector-v0", …)')
    try:
        return _adapter_type()(envs)
    except ModuleNotFoundError as error:
        raise OkeyError(f"as_vec_env needs Stable-Baselines3: {error}") from None


def _row(observations: Any, table: int) -> Any:
    if isinstance(observations, dict):
        return {key: rows[table].copy() for key, rows in observations.items()}
    return observations[table].copy()


@cache
def _adapter_type() -> type:
    from stable_baselines3.common.vec_env import VecEnv

    class OkeyVecEnv(VecEnv):  # type: ignore[misc]
        """Stable-Baselines3 begins the next episode in the step that ends one."""

        def __init__(self, envs: Any) -> None:
            self.envs = envs
            super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

        def reset(self) -> Any:
            observations, _ = self.envs.reset(seed=self._seeds, options=self._options[0] or None)
            self._reset_seeds()
            self._reset_options()
            return observations

        def step_async(self, actions: Any) -> None:
            self._actions = actions

        def step_wait(self) -> Any:
            observations, rewards, terminated, truncated, reported = self.envs.step(self._actions)
            done, at_once = terminated | truncated, reported.get("final_obs") is not None
            infos = [
                {"scores": scores, "illegal": illegal, "TimeLimit.truncated": False}
                for scores, illegal in zip(
                    reported["scores"], reported["illegal"].tolist(), strict=True
                )
            ]
            for table in np.flatnonzero(done).tolist():
                last = reported["final_info"] if at_once else reported
                infos[table] = {
                    "scores": last["scores"][table],
                    "illegal": int(last["illegal"][table]),
                    "TimeLimit.truncated": bool(truncated[table]),
                    "terminal_observation": (
                        reported["final_obs"][table] if at_once else _row(observations, table)
                    ),
                }
            if done.any() and self.envs.metadata["autoreset_mode"] != AutoresetMode.SAME_STEP:
                observations, _ = self.envs.reset(options={"reset_mask": done.copy()})
            return observations, rewards.astype(np.float32), done, infos

        def close(self) -> None:
            self.envs.close()

        def get_images(self) -> list[Any]:
            return list(self.envs.render())

        def has_attr(self, name: str) -> bool:
            return hasattr(self.envs.unwrapped, name)

        def get_attr(self, name: str, indices: Any = None) -> list[Any]:
            found = self.envs.unwrapped.get_attr(name)
            return [found[index] for index in self._get_indices(indices)]

        def env_method(self, name: str, indices: Any = None) -> Any:
            if name == "action_masks" and indices is None:
                return self.envs.unwrapped.action_masks()
            return self.get_attr(name, indices)

        def set_attr(self, name: str, value: Any, indices: Any = None) -> None:
            raise OkeyError(f"cannot set {name}: the tables' options are fixed when they are made")

        def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
            return [False for _ in self._get_indices(indices)]

    return OkeyVecEnv
