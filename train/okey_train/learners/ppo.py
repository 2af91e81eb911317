"""Masked PPO self-play with a central critic."""

from typing import NamedTuple

import numpy as np
import torch

from okey_agents.arena import CALLER
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.policy import KIND, load_policy, load_weights
from okey_agents.protocol import Agent
from okey_env.core.chance import key_for
from okey_env.envs.episodes import Episodes
from okey_env.envs.options import Options
from okey_env.envs.steps import NO_ACTION
from okey_env.errors import OkeyError
from okey_env.jit.structs import Array
from okey_train.learners.advantages import Timestep, advantages_of
from okey_train.learners.base import Learner, Setup, Update, weights_of
from okey_train.learners.ppo_nets import ActorCritic
from okey_train.learners.ppo_settings import PPOSettings

_OF_THE_ENVIRONMENT = {"actions", "hints", "encoding", "reward", "episode", "shaping"}


class Rollout(NamedTuple):
    """A row for each decision with more than one legal action."""

    observation: torch.Tensor
    mask: torch.Tensor
    critic_input: torch.Tensor
    action: torch.Tensor
    log_probability: torch.Tensor
    value: torch.Tensor
    advantage: torch.Tensor

    def rows(self, which: torch.Tensor) -> "Rollout":
        return Rollout(*(column.index_select(0, which) for column in self))


class PPO(Learner):
    settings_type = PPOSettings
    settings: PPOSettings
    net: ActorCritic

    def __init__(self, settings: PPOSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        options = settings.model_dump(include=_OF_THE_ENVIRONMENT)
        threads = torch.get_num_threads()
        self.env = Episodes(
            setup.rules, settings.tables, Options(**options), deals_again=True, threads=threads
        )
        self.env.seed(key_for("train", setup.seed))
        self.net = ActorCritic(settings, self.env.encoding).to(self.device)
        if setup.start:
            setup.start.require(KIND, setup.rules, [self.env.encoding.version])
            load_weights(self.net.policy, setup.start)
        self.optimizer = torch.optim.Adam(self.net.parameters(), eps=1e-6, fused=True)
        self._random = np.random.default_rng(setup.seed)
        self._rollout = self._room_for(settings.tables * settings.horizon)
        self.env.begin(self.env.tables.everyone())
        self.env.advance(np.full(settings.tables, NO_ACTION))
        self.env.states()

    def update(self, progress: float) -> Update:
        settings = self.settings
        rate = np.interp(progress, [0, 1], [settings.learning_rate, settings.final_learning_rate])
        entropy_weight = np.interp(progress, [0, 1], [settings.entropy, settings.final_entropy])
        usable = self._play()
        measured = []
        for _ in range(settings.epochs):
            shuffled = self._tensor(self._random.permutation(usable))
            for which in shuffled.tensor_split(settings.minibatches):
                loss, metrics = self._loss(self._rollout.rows(which), float(entropy_weight))
                self.descend(loss, float(rate), settings.max_grad_norm)
                measured.append(torch.stack(list(metrics.values())).detach())
        means = dict(zip(metrics, torch.stack(measured).mean(dim=0).tolist(), strict=True))
        return Update(len(usable), means | {"policy/learning_rate": float(rate)})

    @torch.no_grad()
    def _play(self) -> Array:
        """Fill `_rollout` by playing on, and return the rows whose outcome is known."""
        settings, env, timesteps, filled = self.settings, self.env, [], 0
        arena, results = self.setup.league.arena(env.tables), env.results
        values = np.empty(len(self._rollout.value), np.float32)
        for _ in range(settings.horizon):
            is_own = arena.seating[env.tables.everyone(), results["seat"]] == CALLER
            tables = np.flatnonzero(is_own & (env.masks.sum(axis=1, dtype=np.int16) > 1))
            rows = slice(filled, filled := filled + len(tables))
            actions = np.where(is_own, env.masks.argmax(axis=1), NO_ACTION)
            actions[tables] = self._choose(tables, rows)
            seats = results["seat"][tables]
            arena.play()
            env.advance(actions)
            rewards, done = results["rewards"].copy(), results["done"].copy()
            timesteps.append(Timestep(tables, seats, values[rows], rewards, done))
        # The critic has no say in the play, so one large batch does for all the steps.
        self._rollout.value[:filled] = self.net.values(self._rollout.critic_input[:filled])
        values[:filled] = self._rollout.value[:filled].cpu().numpy()
        advantages = advantages_of(timesteps, settings.discount, settings.gae_lambda)
        self._rollout.advantage[:filled] = self._tensor(advantages)
        usable = np.flatnonzero(~np.isnan(advantages))
        if len(usable) < 2 * settings.minibatches:
            raise OkeyError(
                f"a step gave {len(usable)} decisions, too few for {settings.minibatches} "
                'minibatches: raise "tables" or "horizon"'
            )
        return usable

    def _choose(self, tables: Array, rows: slice) -> Array:
        """Draw an action at these tables and note it in `rows`."""
        env, kept = self.env, Rollout(*(column[rows] for column in self._rollout))
        if not len(tables):
            return tables
        which = self._tensor(tables)
        torch.index_select(self._tensor(env.observations), 0, which, out=kept.observation)
        torch.index_select(self._tensor(env.masks.view(bool)), 0, which, out=kept.mask)
        states = self._tensor(env.states()).index_select(0, which)
        kept.critic_input[:] = self.net.critic_input(states, kept.observation)
        log_probabilities = self.net.log_probabilities(kept.observation, kept.mask)
        kept.action[:] = self._draw(log_probabilities)
        kept.log_probability[:] = log_probabilities.gather(1, kept.action[:, None]).squeeze(1)
        return kept.action.cpu().numpy()

    def _draw(self, log_probabilities: torch.Tensor) -> torch.Tensor:
        """By the running sum, which takes one random number a row and never an illegal action."""
        sums = log_probabilities.softmax(dim=1).cumsum(dim=1)
        shares = self._tensor(1 - self._random.random((len(sums), 1), np.float32))
        return torch.searchsorted(sums, shares * sums[:, -1:]).squeeze(1)

    def _loss(
        self, batch: Rollout, entropy_weight: float
    ) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
        settings = self.settings
        log_probabilities = self.net.log_probabilities(batch.observation, batch.mask)
        log_ratio = log_probabilities.gather(1, batch.action[:, None]).squeeze(1)
        log_ratio = log_ratio - batch.log_probability
        ratio = log_ratio.exp()
        advantage = (batch.advantage - batch.advantage.mean()) / (batch.advantage.std() + 1e-8)
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        policy_loss = -torch.min(ratio * advantage, clipped * advantage).mean()
        entropy = -(log_probabilities.softmax(dim=1) * log_probabilities).sum(dim=1).mean()
        returns = batch.value + batch.advantage
        value_loss = (self.net.values(batch.critic_input) - returns).square().mean()
        loss = policy_loss - entropy_weight * entropy + settings.value_weight * value_loss
        return loss, {
            "loss/policy": policy_loss,
            "loss/value": value_loss,
            "policy/entropy": entropy,
            "policy/kl": (ratio - 1 - log_ratio).mean(),
            "policy/clipped": (ratio != clipped).float().mean(),
        }

    def checkpoint(self) -> Checkpoint:
        version, weights = self.env.encoding.version, weights_of(self.net.policy)
        return Checkpoint(KIND, self.setup.rules, version, self.net.shape, weights)

    def agent(self, checkpoint: Checkpoint) -> Agent:
        return load_policy(checkpoint, self.setup.rules, self.setup.seed, self.net.net_type)

    def _room_for(self, rows: int) -> Rollout:
        def column(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
            return torch.empty(rows, *shape, dtype=dtype, device=self.device)

        return Rollout(
            observation=column(
                self.env.encoding.size, dtype=self._tensor(self.env.observations).dtype
            ),
            mask=column(self.env.encoding.action_count, dtype=torch.bool),
            critic_input=column(self.net.critic_inputs),
            action=column(dtype=torch.int64),
            log_probability=column(),
            value=column(),
            advantage=column(),
        )

    def _tensor(self, array: Array) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)
