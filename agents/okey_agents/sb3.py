"""The vector environment as Stable-Baselines3 wants it. That is imported only when it is used."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.wrappers import vector as wrappers

from okey_agents.gym.vector import OneSeatVectorEnv
from okey_env.errors import OkeyError
from okey_env.words import either

__all__ = ["as_vec_env"]

_METHODS = ("action_masks", "state", "render", "seat", "game")


def as_vec_env(envs: VectorEnv[Any, Any, Any]) -> Any:
    """A `VecEnv` over `OkeyVector-v0`, or over wrappers of it, with masks for MaskablePPO."""
    if not isinstance(getattr(envs, "unwrapped", None), OneSeatVectorEnv):
        raise OkeyError('as_vec_env needs gymnasium.make_vec("okey_env:OkeyVector-v0", …)')
    for layer in _layers(envs):
        if cause := _fault_of(layer):
            raise OkeyError(f"as_vec_env cannot take {type(layer).__name__}: {cause}")
    try:
        return _adapter_type()(envs)
    except ModuleNotFoundError as error:
        raise OkeyError(f"as_vec_env needs Stable-Baselines3: {error}") from None


def _layers(envs: Any) -> Iterator[Any]:
    """From the outermost wrapper to the environment."""
    yield envs
    if isinstance(envs, VectorWrapper):
        yield from _layers(envs.env)


def _begins_at_once(envs: Any) -> bool:
    return bool(envs.unwrapped.autoreset_mode == AutoresetMode.SAME_STEP)


def _fault_of(layer: Any) -> str | None:
    """Why this wrapper cannot serve. The adapter may have to reset just the tables that ended."""
    instead = "put Stable-Baselines3's VecNormalize around the result"
    if isinstance(layer, wrappers.NormalizeObservation):
        return f"it cannot reset only some of the tables; {instead}"
    if isinstance(layer, wrappers.NormalizeReward) and not _begins_at_once(layer):
        return f'a reset clears all its returns; give autoreset_mode="SameStep", or {instead}'
    # These are there only if their libraries are installed, so they go by name.
    if "ArrayConversion" in (kind.__name__ for kind in type(layer).__mro__):
        return "Stable-Baselines3 needs numpy's arrays"
    return None


def _row(observations: Any, table: int) -> Any:
    if isinstance(observations, dict):
        return {key: rows[table].copy() for key, rows in observations.items()}
    return observations[table].copy()


def _by_table(infos: Any, tables: int) -> list[dict[str, Any]]:
    """Gymnasium has a column for each key, and under "_key" the tables that have it."""
    if isinstance(infos, list):
        return infos
    rows: list[dict[str, Any]] = [{} for _ in range(tables)]
    for key, column in infos.items():
        if not (key.startswith("_") and key[1:] in infos):
            if isinstance(column, dict):
                column = _by_table(column, tables)
            values = column.tolist() if getattr(column, "ndim", 0) == 1 else column
            for table in np.flatnonzero(infos.get(f"_{key}", [True] * tables)).tolist():
                rows[table][key] = values[table]
    return rows


@cache
def _adapter_type() -> type:
    from stable_baselines3.common.vec_env import VecEnv

    class OkeyVecEnv(VecEnv):  # type: ignore[misc]
        """Stable-Baselines3 begins the next episode in the step that ends one."""

        def __init__(self, envs: Any) -> None:
            self.envs = envs
            super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

        def reset(self) -> Any:
            seeds, options = self._seeds, self._options
            if len(options) != self.num_envs:
                raise OkeyError(f"{len(options):,} options were set for {self.num_envs:,} tables")
            are_alike = all(each == options[0] for each in options)
            observations = self._reset(None, seeds, options[0] if are_alike else {})
            for table in () if are_alike else np.flatnonzero(list(map(bool, options))):
                observations = self._reset(np.arange(len(options)) == table, seeds, options[table])
            self._reset_seeds()
            self._reset_options()
            return observations

        def _reset(self, chosen: Any, seeds: Any, options: dict[str, Any]) -> Any:
            """Of the chosen tables, or of all."""
            options = options if chosen is None else options | {"reset_mask": chosen.copy()}
            observations, infos = self.envs.reset(seed=seeds, options=options or None)
            for table, info in enumerate(_by_table(infos, self.num_envs)):
                if chosen is None or chosen[table]:
                    self.reset_infos[table] = info
            return observations

        def step_async(self, actions: Any) -> None:
            self._actions = actions

        def step_wait(self) -> Any:
            observations, rewards, terminated, truncated, reported = self.envs.step(self._actions)
            done, infos = terminated | truncated, _by_table(reported, self.num_envs)
            for info, is_cut_off in zip(infos, (truncated & ~terminated).tolist(), strict=True):
                info["TimeLimit.truncated"] = is_cut_off
            for table in np.flatnonzero(done).tolist():
                info = infos[table]
                last = info.pop("final_obs") if "final_obs" in info else _row(observations, table)
                info |= info.pop("final_info", {}) | {"terminal_observation": last}
            if done.any() and not _begins_at_once(self.envs):
                observations = self._reset(done, None, {})
            return observations, rewards.astype(np.float32), done, infos

        def close(self) -> None:
            self.envs.close()

        def get_images(self) -> list[Any]:
            return list(self.envs.render())

        def has_attr(self, name: str) -> bool:
            return name == "seat" or any(hasattr(layer, name) for layer in _layers(self.envs))

        def get_attr(self, name: str, indices: Any = None) -> list[Any]:
            *outer, tables = _layers(self.envs)
            owners = (
                [] if hasattr(tables, name) else [each for each in outer if hasattr(each, name)]
            )
            found = [getattr(owners[0], name)] * self.num_envs if owners else tables.call(name)
            return [found[index] for index in self._get_indices(indices)]

        def env_method(self, name: str, *args: Any, indices: Any = None, **keywords: Any) -> Any:
            if args or keywords or name not in _METHODS:
                raise OkeyError(f"a single table has only {either(_METHODS)}, with no arguments")
            if name == "action_masks" and indices is None:
                return self.envs.unwrapped.action_masks()
            return self.get_attr(name, indices)

        def set_attr(self, name: str, value: Any, indices: Any = None) -> None:
            raise OkeyError(f"cannot set {name}: the tables' options are fixed when they are made")

        def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
            is_there = any(isinstance(layer, wrapper_class) for layer in _layers(self.envs))
            return [is_there for _ in self._get_indices(indices)]

    return OkeyVecEnv
