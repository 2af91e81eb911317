"""The loop of a policy's learner: play some actions at every table, and fit the net to them."""

from abc import abstractmethod
from concurrent.futures import ThreadPoolExecutor
from functools import partial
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
from okey_env.jit.structs import Array
from okey_env.memory import require_memory
from okey_train.learners.base import Learner, Setup, Update, soap
from okey_train.learners.policy.actor import Actor, Rollout
from okey_train.learners.policy.nets import ActorCritic, Judgement
from okey_train.learners.policy.settings import PolicySettings

# A loss, and the curves of its parts.
Loss = tuple[Tensor, dict[str, Tensor]]


class PolicyLearner(Learner):
    """A subclass says how its net explores, and what it minimises."""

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

    def __init__(self, settings: PolicySettings, setup: Setup, gae_lambda: float | None) -> None:
        """Without `gae_lambda`, a decision is judged by the end of its episode alone."""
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
        self._actor = Actor(
            twin_of(self.net), self.env, setup.league, settings, gae_lambda, setup.seed
        )
        self._played: tuple[Rollout, Array] | None = None
        self._random = np.random.default_rng(setup.seed + 1)

    @abstractmethod
    def chances(self, scores: Tensor, mask: Tensor, progress: float) -> Tensor:
        """The probability with which each action is played in training."""

    @abstractmethod
    def loss(self, judged: Judgement, batch: Rollout, progress: float) -> Loss: ...

    def update(self, progress: float) -> Update:
        self._actor.net.load_state_dict(self.net.state_dict())
        torch.set_num_threads(self._learning_threads)
        play = partial(self._actor.play, partial(self.chances, progress=progress))
        # Someone else's program may count on staying in the thread that made it.
        if self._threads == 1 or self.setup.league.has_outside_agents:
            return self._learn(*play(), progress)
        played = self._played or play()
        with ThreadPoolExecutor(1, "okey-actor") as pool:
            following = pool.submit(play)
            update = self._learn(*played, progress)
        self._played = following.result()
        return update

    def _learn(self, rollout: Rollout, usable: Array, progress: float) -> Update:
        settings, measured = self.settings, []
        rate = settings.scheduled("learning_rate", progress)
        for _ in range(settings.epochs):
            shuffled = torch.from_numpy(self._random.permutation(usable)).to(self.device)
            for which in shuffled.tensor_split(settings.minibatches):
                loss, metrics = self._whole_loss(rollout.rows(which), progress)
                self.descend(loss, rate, settings.max_grad_norm)
                measured.append(torch.stack(list(metrics.values())).detach())
        means = dict(zip(metrics, torch.stack(measured).mean(dim=0).tolist(), strict=True))
        return Update(len(usable), means | {"policy/learning_rate": rate})

    def _whole_loss(self, batch: Rollout, progress: float) -> Loss:
        judged = self.net(batch.observation, batch.mask)
        loss, metrics = self.loss(judged, batch, progress)
        if self.net.guesses:
            metrics["loss/hints"] = self.net.guesses(judged.features, batch.observation)
            loss = loss + self.settings.guess_weight * metrics["loss/hints"]
        return loss, metrics

    def checkpoint(self) -> Checkpoint:
        weights = weights_of(self.net.policy)
        return Checkpoint(KIND, self.rules, self.encoding.version, self.net.shape, weights)

    def agent(self, checkpoint: Checkpoint) -> Agent:
        return load_policy(checkpoint, self.rules, self.setup.seed, self.net.net_type, self.device)
