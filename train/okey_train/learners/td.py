"""TD(λ) on the positions that moves leave, as in Tesauro's TD-Gammon.

A step plays whole hands. Each row that a seat chose is fitted to the best value at the seat's
next decision, mixed by λ with how that later choice turned out, and so on to the hand's edge.
"""

import copy
from collections import deque
from itertools import pairwise
from typing import Annotated

import numpy as np
import torch
from pydantic import Field

from okey_agents.features.candidates import feature_count
from okey_agents.features.rows import VERSION
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.dense import MAX_WIDTH
from okey_agents.nets.value import KIND, ValueAgent, ValueNet
from okey_env.core.chance import key_for
from okey_env.rules import Rules
from okey_train.learners.base import Learner, Setup, Update
from okey_train.learners.td_play import Experience, Hands
from okey_train.settings import Count, Positive, Settings, Share


class TDSettings(Settings):
    hidden: list[Annotated[int, Field(ge=1, lt=MAX_WIDTH)]] = Field(
        default=[128, 64], description="the widths of the net's hidden layers"
    )
    tables: Count = Field(default=256, description="hands played in a step")
    trace: Share = Field(default=0.4, description="λ: 0 trusts the net, 1 the hand's result")
    temperature: Positive = Field(
        default=0.02, description="of the choice among values, at first; it falls to a quarter"
    )
    random_share: Share = Field(default=0.03, description="the share of choices made at random")
    memory: Count = Field(default=32, description="for how many steps a position is kept")
    minibatch: Count = Field(default=512, description="positions in one step of the optimiser")
    minibatches: Count = Field(default=24, description="steps of the optimiser in a step")
    learning_rate: Positive = Field(default=2e-3, description="at first; it falls to zero")
    weight_decay: Share = Field(default=0.01, description="AdamW's")
    averaging: Share = Field(
        default=0.02, description="how fast the weights that play follow those that learn, at first"
    )
    variants: list[dict[str, bool | int | str]] = Field(
        default=[], description="changes to the rules, under which some steps are self-play"
    )
    variants_share: Share = Field(default=0.15, description="the share of such steps")


class _Dense(torch.nn.ModuleList):
    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        for layer in list(self)[:-1]:
            rows = layer(rows).relu()
        values: torch.Tensor = self[-1](rows)
        return values.squeeze(-1)


class TD(Learner):
    settings_type = TDSettings

    def __init__(self, settings: TDSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.settings = settings
        self._variants = [setup.rules.replace(**changes) for changes in settings.variants]
        self._random = np.random.default_rng(key_for("train", setup.seed) % 2**63)
        self._hidden = settings.hidden
        if setup.start:
            ValueNet(setup.start, setup.rules)
            self._hidden = setup.start.net["hidden"]
        widths = [feature_count(setup.rules.game), *self._hidden, 1]
        self._learning = _Dense(torch.nn.Linear(*pair) for pair in pairwise(widths))
        if setup.start:
            weights = {name: torch.tensor(each) for name, each in setup.start.weights.items()}
            self._learning.load_state_dict(weights)
        self._playing = copy.deepcopy(self._learning).requires_grad_(False)
        self.net = torch.nn.ModuleList([self._learning, self._playing]).to(setup.peers.device)
        self.optimizer = torch.optim.AdamW(
            self._learning.parameters(), weight_decay=settings.weight_decay, fused=True
        )
        self._memory: deque[Experience] = deque(maxlen=settings.memory)
        self._play(setup.rules, settings.temperature, count=8)

    def checkpoint(self) -> Checkpoint:
        weights = {
            name: each.cpu().numpy().copy() for name, each in self._playing.state_dict().items()
        }
        return Checkpoint(KIND, self.setup.rules, VERSION, {"hidden": self._hidden}, weights)

    def update(self, progress: float) -> Update:
        settings, rules = self.settings, self.setup.rules
        if self._variants and self._random.random() < settings.variants_share:
            rules = self._variants[self._random.integers(len(self._variants))]
        played = self._play(rules, settings.temperature * (1 - 0.75 * progress), settings.tables)
        self._memory.append(played)
        rate = settings.learning_rate * (1 - progress)
        losses = [self._fit(*batch, rate, progress) for batch in zip(*self._draw(), strict=True)]
        metrics = {"loss/value": float(np.mean(losses)), "learning_rate": rate}
        return Update(len(played.targets), metrics)

    def _play(self, rules: Rules, temperature: float, count: int) -> Experience:
        league = self.setup.league if rules is self.setup.rules else None
        hands = Hands(ValueAgent(self.checkpoint(), rules), league, count, self._random)
        return hands.play(temperature, self.settings.random_share, self.settings.trace)

    def _draw(self) -> list[torch.Tensor]:
        """Features and targets by minibatch, each with an equal share of every remembered step."""
        share, drawn = -(-self.settings.minibatch // len(self._memory)), []
        for features, targets in self._memory:
            shape = self.settings.minibatches, share if len(targets) else 0
            rows = self._random.integers(max(len(targets), 1), size=shape)
            drawn.append((features[rows], targets[rows]))
        joined = (np.concatenate(parts, axis=1) for parts in zip(*drawn, strict=True))
        return [torch.from_numpy(each).to(self.setup.peers.device) for each in joined]

    def _fit(
        self, features: torch.Tensor, targets: torch.Tensor, rate: float, progress: float
    ) -> float:
        loss = (self._learning(features) - targets).square().sum() / max(len(targets), 1)
        self.descend(loss, rate)
        # Averaging over ever more steps takes the luck of single hands out of the weights.
        following = self.settings.averaging / (1 + 30 * progress)
        with torch.no_grad():
            for playing, learning in zip(
                self._playing.parameters(), self._learning.parameters(), strict=True
            ):
                playing.lerp_(learning, following)
        return loss.item()
