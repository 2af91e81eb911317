"""PPO in self-play (Schulman and others, 2017), with masks and a barrier on the kinds of action."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor

from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.policy import KIND, NETS, load_policy
from okey_agents.nets.torch_nets import load_weights, twin_of, weights_of
from okey_agents.protocol import Agent
from okey_env.core.chance import key_for
from okey_env.encoding import Encoding
from okey_env.envs.episodes import Episodes
from okey_env.envs.options import Options
from okey_env.errors import OkeyError
from okey_env.jit.structs import Array
from okey_env.memory import require_memory
from okey_train.learners.base import Learner, Setup, Update, soap
from okey_train.learners.ppo_nets import ActorCritic
from okey_train.learners.ppo_play import Actor, Rollout
from okey_train.learners.ppo_settings import PPOSettings


class PPO(Learner):
    settings_type = PPOSettings
    settings: PPOSettings
    net: ActorCritic

    @classmethod
    def settings_of(cls, start: Checkpoint) -> dict[str, Any]:
        if start.kind != KIND or start.net.get("name") not in NETS:
            return {}
        load_policy(start, start.rules)  # which refuses a shape that its weights do not have
        options = dict(start.net["options"])
        sizes = {key: options.pop(key) for key in ("width", "layers") if key in options}
        inputs = {key: start.net[key] for key in ("actions", "hints")}
        net = {"net": start.net["name"], "net_options": options, "encoding": start.input_version}
        return net | sizes | inputs

    def __init__(self, settings: PPOSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.encoding = Encoding(self.rules, settings.actions, settings.hints, settings.encoding)
        # With several threads, some play the next step's hands while the others learn.
        self._threads = torch.get_num_threads()
        self._learning_threads = max(self._threads // 2, 1) if self.device == "cpu" else 1
        options = Options(**settings.of_the_environment())
        playing = max(self._threads - self._learning_threads, 1)
        self.env = Episodes(self.rules, settings.tables, options, deals_again=True, threads=playing)
        a_decision = self.env.observations[0].nbytes + self.encoding.action_count
        decisions = settings.tables * settings.horizon
        require_memory(f"a step's {decisions:,} actions", decisions * a_decision)
        self.env.seed(key_for("train", setup.seed))
        self.net = ActorCritic(settings, self.encoding, self.env.encoding).to(self.device)
        if setup.start:
            setup.start.require(KIND, self.rules, [settings.encoding])
            load_weights(self.net.policy, setup.start)
        self.optimizer = soap(self.net, settings.weight_decay)
        self._actor = Actor(twin_of(self.net), self.env, setup.league, settings, setup.seed)
        self._played: tuple[Rollout, Array] | None = None
        self._kinds = _kinds_of_action(self.encoding).to(self.device)
        self._random = np.random.default_rng(setup.seed + 1)

    def update(self, progress: float) -> Update:
        self._actor.net.load_state_dict(self.net.state_dict())
        torch.set_num_threads(self._learning_threads)
        # Someone else's program may count on staying in the thread that made it.
        if self._threads == 1 or self.setup.league.has_outside_agents:
            return self._learn(*self._actor.play(), progress)
        played = self._played or self._actor.play()
        with ThreadPoolExecutor(1, "okey-actor") as pool:
            following = pool.submit(self._actor.play)
            update = self._learn(*played, progress)
        self._played = following.result()
        return update

    def _learn(self, rollout: Rollout, usable: Array, progress: float) -> Update:
        settings, measured = self.settings, []
        if len(usable) < 2 * settings.minibatches:
            raise OkeyError(
                f"a step gave {len(usable)} decisions, too few for {settings.minibatches} "
                'minibatches: raise "tables" or "horizon"'
            )
        rate = settings.scheduled("learning_rate", progress)
        for _ in range(settings.epochs):
            shuffled = torch.from_numpy(self._random.permutation(usable)).to(self.device)
            for which in shuffled.tensor_split(settings.minibatches):
                loss, metrics = self._loss(rollout.rows(which), progress)
                self.descend(loss, rate, settings.max_grad_norm)
                measured.append(torch.stack(list(metrics.values())).detach())
        means = dict(zip(metrics, torch.stack(measured).mean(dim=0).tolist(), strict=True))
        return Update(len(usable), means | {"policy/learning_rate": rate})

    def _loss(self, batch: Rollout, progress: float) -> tuple[Tensor, dict[str, Tensor]]:
        settings = self.settings
        log_probabilities, values, features = self.net(batch.observation, batch.mask)
        probabilities = log_probabilities.softmax(dim=1)

        log_ratio = log_probabilities.gather(1, batch.action[:, None])[:, 0] - batch.log_probability
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        advantage = (batch.advantage - batch.advantage.mean()) / (batch.advantage.std() + 1e-8)
        policy_loss = -torch.min(ratio * advantage, clipped * advantage).mean()
        value_loss = (values - (batch.value + batch.advantage)).square().mean()
        entropy = -(probabilities * log_probabilities).sum(dim=1).mean()
        # A weak player does best to take and lay whatever it can, and would never try anything
        # else again. Entropy's gradient vanishes with an action's chance, and this one does not.
        is_legal = batch.mask.float() @ self._kinds > 0
        barrier = -((probabilities @ self._kinds + 1e-12).log() * is_legal).sum(dim=1).mean()

        loss = policy_loss + settings.value_weight * value_loss
        loss = loss - settings.scheduled("entropy", progress) * entropy
        loss = loss + settings.scheduled("barrier", progress) * barrier
        metrics = {"loss/policy": policy_loss, "loss/value": value_loss, "loss/barrier": barrier}
        if self.net.guesses:
            metrics["loss/hints"] = self.net.guesses(features, batch.observation)
            loss = loss + settings.guess_weight * metrics["loss/hints"]
        return loss, metrics | {
            "policy/entropy": entropy,
            "policy/kl": (ratio - 1 - log_ratio).mean(),
            "policy/clipped": (ratio != clipped).float().mean(),
        }

    def checkpoint(self) -> Checkpoint:
        weights = weights_of(self.net.policy)
        return Checkpoint(KIND, self.rules, self.encoding.version, self.net.shape, weights)

    def agent(self, checkpoint: Checkpoint) -> Agent:
        return load_policy(checkpoint, self.rules, self.setup.seed, self.net.net_type, self.device)


def _kinds_of_action(encoding: Encoding) -> Tensor:
    """A row for each action, with a 1 for its kind: its plane of the layout, or its own plan."""
    kinds: list[str] = []
    for name, plane in encoding.action_layout.items():
        kinds += plane.columns or [name] * plane.size
    return torch.tensor([[kind == each for each in dict.fromkeys(kinds)] for kind in kinds]).float()
