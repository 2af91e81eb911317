"""What PPO learns from: the decisions of self-play, and the advantage of each."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from okey_agents.arena import CALLER
from okey_agents.nets.policy import drawn_actions
from okey_agents.nets.torch_nets import device_of
from okey_env.envs.episodes import Episodes
from okey_env.envs.steps import NO_ACTION
from okey_env.jit.structs import Array
from okey_train.league import League
from okey_train.learners.ppo_settings import PPOSettings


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
        self, net: nn.Module, env: Episodes, league: League, settings: PPOSettings, seed: int
    ) -> None:
        self.net, self._env, self._league, self._settings = net, env, league, settings
        self._device, self._random = device_of(net), np.random.default_rng(seed)
        env.begin(env.tables.everyone())
        env.advance(np.full(len(env.tables), NO_ACTION))

    @torch.no_grad()
    def play(self) -> tuple[Rollout, Array]:
        """`horizon` actions at every table. Also gives the rows whose outcome is known."""
        env, settings, timesteps, chosen = self._env, self._settings, [], []
        arena, results = self._league.arena(env.tables), env.results
        for _ in range(settings.horizon):
            is_own = arena.seating[env.tables.everyone(), results["seat"]] == CALLER
            tables = np.flatnonzero(is_own & (env.masks.sum(axis=1, dtype=np.int16) > 1))
            actions, values = np.where(is_own, env.masks.argmax(axis=1), NO_ACTION), np.zeros(0)
            if len(tables):
                chosen.append(columns := self._choose(tables))
                actions[tables], values = columns[2].cpu().numpy(), columns[4].cpu().numpy()
            seats = results["seat"][tables]
            arena.play()
            env.advance(actions)
            rewards, done = results["rewards"].copy(), results["done"].copy()
            timesteps.append(Timestep(tables, seats, values, rewards, done))
        advantages = advantages_of(timesteps, settings.discount, settings.gae_lambda)
        played = map(torch.cat, zip(*chosen, strict=True))
        rollout = Rollout(*played, self._tensor(advantages.astype(np.float32)))  # type: ignore[call-arg]
        return rollout, np.flatnonzero(~np.isnan(advantages))

    def _choose(self, tables: Array) -> tuple[Tensor, ...]:
        """The first columns of a `Rollout`."""
        observation = self._tensor(self._env.observations.take(tables, axis=0))
        mask = self._tensor(self._env.masks.take(tables, axis=0).view(bool))
        log_probabilities, values, _ = self.net(observation, mask)
        shares = self._tensor(1 - self._random.random(len(tables), np.float32))
        action = drawn_actions(log_probabilities.exp(), shares)
        return observation, mask, action, log_probabilities.gather(1, action[:, None])[:, 0], values

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)


class Timestep(NamedTuple):
    """One action at every table. A learner's seat had a real choice at `tables` only."""

    tables: Array
    seats: Array
    values: Array
    rewards: Array  # [tables, players], for all tables
    done: Array


def advantages_of(timesteps: list[Timestep], discount: float, gae_lambda: float) -> Array:
    """Generalised advantage estimation, for seats that take turns at one table.

    There is one for each choice, in order; NaN where neither a next choice nor the hand's end has
    come. A seat's transition runs to its own next choice, and gathers all its rewards until then.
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
