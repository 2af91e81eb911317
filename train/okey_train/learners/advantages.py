"""Generalised advantage estimation for seats that take turns at one table."""

from typing import NamedTuple

import numpy as np

from okey_env.jit.structs import Array


class Timestep(NamedTuple):
    """One action at every table. A learner's seat had a real choice at `tables` only."""

    tables: Array
    seats: Array
    values: Array
    rewards: Array  # [tables, players], for all tables
    done: Array


def advantages_of(timesteps: list[Timestep], discount: float, gae_lambda: float) -> Array:
    """One for each choice, in order; NaN where neither a next choice nor the hand's end has come.

    A seat's transition runs to its own next choice, and gathers all its rewards in between.
    """
    shape = timesteps[0].rewards.shape
    gathered, next_advantage = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    next_value = np.full(shape, np.nan, np.float32)
    found = []
    for timestep in reversed(timesteps):
        gathered[timestep.done] = next_value[timestep.done] = next_advantage[timestep.done] = 0
        gathered += timestep.rewards
        chooser = timestep.tables, timestep.seats
        surprise = gathered[chooser] + discount * next_value[chooser] - timestep.values
        found.append(surprise + discount * gae_lambda * next_advantage[chooser])
        gathered[chooser], next_value[chooser] = 0, timestep.values
        next_advantage[chooser] = np.nan_to_num(found[-1])
    return np.concatenate(found[::-1])
