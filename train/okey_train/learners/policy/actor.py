"""What a policy learns from: the decisions of self-play, and the advantage of each."""

from collections.abc import Callable
from itertools import dropwhile
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from okey_agents.arena import CALLER, Arena
from okey_agents.nets.policy import drawn_actions
from okey_agents.nets.torch_nets import device_of
from okey_env.envs.episodes import Episodes
from okey_env.envs.steps import NO_ACTION
from okey_env.jit.structs import Array
from okey_train.league import League
from okey_train.learners.policy.settings import SMALLEST_MINIBATCH, PolicySettings

# From a net's scores and the mask, to the probability of each action.
Chances = Callable[[Tensor, Tensor], Tensor]


class Rollout(NamedTuple):
    """A row for each decision with more than one legal action."""

    observation: Tensor
    mask: Tensor
    action: Tensor
    log_probability: Tensor
    value: Tensor
    advantage: Tensor

    def rows(self, which: Tensor) -> "Rollout":
        return Rollout(*(column.index_select(0, which) for column in self))


class Actor:
    """Plays on at its tables with a net of its own, so that the learner's may change meanwhile."""

    def __init__(
        self,
        net: nn.Module,
        env: Episodes,
        league: League,
        settings: PolicySettings,
        gae_lambda: float | None,
        seed: int,
    ) -> None:
        self.net, self._env, self._league, self._settings = net, env, league, settings
        self._device, self._random = device_of(net), np.random.default_rng(seed)
        self._gae_lambda = gae_lambda
        # These hold the choices that have not been learned from yet.
        self._timesteps: list[Timestep] = []
        self._chosen: list[tuple[Tensor, ...]] = []
        env.begin(env.tables.everyone())
        env.advance(np.full(len(env.tables), NO_ACTION))

    @torch.no_grad()
    def play(self, chances: Chances) -> tuple[Rollout, Array]:
        """`horizon` actions at every table, or as often as it takes to fill the minibatches.

        Also gives the rows whose outcome is known. The others come again in the next rollout.
        """
        settings, arena = self._settings, self._league.arena(self._env.tables)
        known: Array = np.zeros(0, bool)
        while known.sum() < SMALLEST_MINIBATCH * settings.minibatches:
            self._timesteps += [self._act(arena, chances) for _ in range(settings.horizon)]
            advantages = advantages_of(self._timesteps, settings.discount, self._gae_lambda)
            known = ~np.isnan(advantages)
        played = [torch.cat(column) for column in zip(*self._chosen, strict=True)]
        waiting = self._tensor(np.flatnonzero(~known))
        self._chosen = [tuple(column.index_select(0, waiting) for column in played)]
        self._timesteps = with_choices(self._timesteps, ~known)
        rollout = Rollout(*played, self._tensor(advantages.astype(np.float32)))  # type: ignore[call-arg]
        return rollout, np.flatnonzero(known)

    def _act(self, arena: Arena, chances: Chances) -> "Timestep":
        env, results = self._env, self._env.results
        is_own = arena.seating[env.tables.everyone(), results["seat"]] == CALLER
        tables = np.flatnonzero(is_own & (env.masks.sum(axis=1, dtype=np.int16) > 1))
        actions, values = np.where(is_own, env.masks.argmax(axis=1), NO_ACTION), np.zeros(0)
        if len(tables):
            self._chosen.append(columns := self._choose(tables, chances))
            actions[tables], values = columns[2].cpu().numpy(), columns[4].cpu().numpy()
        seats = results["seat"][tables]
        arena.play()
        env.advance(actions)
        return Timestep(tables, seats, values, results["rewards"].copy(), results["done"].copy())

    def _choose(self, tables: Array, chances: Chances) -> tuple[Tensor, ...]:
        """The first columns of a `Rollout`."""
        observation = self._tensor(self._env.observations.take(tables, axis=0))
        mask = self._tensor(self._env.masks.take(tables, axis=0).view(bool))
        scores, values, _ = self.net(observation, mask)
        probabilities = chances(scores, mask)
        shares = self._tensor(1 - self._random.random(len(tables), np.float32))
        action = drawn_actions(probabilities, shares)
        log_probability = probabilities.gather(1, action[:, None])[:, 0].log()
        return observation, mask, action, log_probability, values

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)


class Timestep(NamedTuple):
    """One action at every table. A learner's seat had a real choice at `tables` only."""

    tables: Array
    seats: Array
    values: Array
    rewards: Array  # [tables, players], for all tables
    done: Array


def with_choices(timesteps: list[Timestep], is_kept: Array) -> list[Timestep]:
    """With only these of their choices, from the first of them on."""
    parts = np.split(is_kept, np.cumsum([len(each.tables) for each in timesteps[:-1]]))
    kept = (
        each._replace(tables=each.tables[part], seats=each.seats[part], values=each.values[part])
        for each, part in zip(timesteps, parts, strict=True)
    )
    return list(dropwhile(lambda each: not len(each.tables), kept))


def advantages_of(timesteps: list[Timestep], discount: float, gae_lambda: float | None) -> Array:
    """Generalised advantage estimation, for seats that take turns at one table.

    There is one for each choice, in order. A seat's transition runs to its own next choice, and
    gathers all its rewards until then; it is NaN while neither that nor the episode's end has come.
    Without `gae_lambda` it is the plain return less the value, and NaN until the episode is over.
    """
    shape = timesteps[0].rewards.shape
    gathered, next_advantage = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    next_value = np.full(shape, np.nan, np.float32)
    found, trace = [], 1.0 if gae_lambda is None else gae_lambda
    for timestep in reversed(timesteps):
        gathered[timestep.done] = next_value[timestep.done] = next_advantage[timestep.done] = 0
        gathered += timestep.rewards
        chooser = timestep.tables, timestep.seats
        surprise = gathered[chooser] + discount * next_value[chooser] - timestep.values
        found.append(surprise + discount * trace * next_advantage[chooser])
        gathered[chooser], next_value[chooser] = 0, timestep.values
        next_advantage[chooser] = found[-1] if gae_lambda is None else np.nan_to_num(found[-1])
    return np.concatenate(found[::-1])
