"""TD(λ) on the positions that moves leave, as in Tesauro's TD-Gammon.

A step plays whole hands. Each row that a seat chose is fitted to the best value at the seat's
next decision, mixed by λ with how that later choice turned out, and so on to the hand's edge.
"""

import copy
from collections import deque
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import Field

from okey_agents.features.candidates import feature_count, list_candidates
from okey_agents.features.rows import VERSION
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.dense import MAX_WIDTH
from okey_agents.nets.value import KIND, ValueNet, points_scale
from okey_agents.scores import edges_of
from okey_env.core.chance import key_for
from okey_env.core.records import Array, FloatGrid, Floats, Ints
from okey_env.rules import Rules
from okey_env.tables import Tables
from okey_train.learners.base import Learner, Setup, Update
from okey_train.settings import Count, Positive, Settings, Share


class TDSettings(Settings):
    hidden: list[Annotated[int, Field(ge=1, lt=MAX_WIDTH)]] = Field(
        default=[128, 64], description="the widths of the net's hidden layers"
    )
    tables: Count = Field(default=256, description="hands played in a step")
    trace: Share = Field(default=0.5, description="λ: 0 trusts the net, 1 the hand's result")
    temperature: Positive = Field(
        default=0.02, description="of the choice among values, at first; it falls to a quarter"
    )
    random_share: Share = Field(default=0.03, description="the share of choices made at random")
    memory: Count = Field(default=32, description="for how many steps a position is kept")
    minibatch: Count = Field(default=1024, description="positions in one step of the optimiser")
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


class _Choices(NamedTuple):
    """What the learner's seats chose at one moment."""

    tables: Ints
    seats: Ints
    features: FloatGrid
    chosen: Floats
    best: Floats


class _Dense(torch.nn.ModuleList):
    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        for layer in list(self)[:-1]:
            rows = layer(rows).relu()
        values: torch.Tensor = self[-1](rows)
        return values.squeeze(1)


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
        self._memory: deque[tuple[FloatGrid, Floats]] = deque(maxlen=settings.memory)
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
        features, targets = self._play(
            rules, settings.temperature * (1 - 0.75 * progress), settings.tables
        )
        self._memory.append((features, targets))
        rate = settings.learning_rate * (1 - progress)
        losses = [self._fit(*batch, rate, progress) for batch in self._minibatches()]
        return Update(len(targets), {"loss/value": float(np.mean(losses)), "learning_rate": rate})

    def _play(self, rules: Rules, temperature: float, count: int) -> tuple[FloatGrid, Floats]:
        league = self.setup.league if rules is self.setup.rules else None
        tables = Tables(rules, count, logged=bool(league and league.needs_history))
        tables.deal(tables.everyone(), self._random.integers(-(2**63), 2**63, count))
        net = ValueNet(self.checkpoint(), rules)
        history: list[_Choices] = []
        while True:
            if league:
                league.play(tables)
            if not len(which := tables.playing()):
                return self._targets(history, edges_of(tables) / points_scale(rules))
            candidates = list_candidates(rules.game, tables.know(which))
            values, choosing = net(candidates.features), which[candidates.seats]
            # Gumbel noise makes the best noisy value a draw from the softmax.
            spread = np.where(
                self._random.random(len(which)) < self.settings.random_share, 1e3, temperature
            )
            noise = self._random.gumbel(size=len(values)) * np.repeat(spread, candidates.sizes)
            rows, best = candidates.best_rows(values + noise), candidates.best_rows(values)
            seats = tables.column("seat")[choosing]
            history.append(
                _Choices(choosing, seats, candidates.features[rows], values[rows], values[best])
            )
            tables.step(which, candidates.actions_of(rows))

    def _targets(self, history: list[_Choices], returns: Array) -> tuple[FloatGrid, Floats]:
        targets = []
        for moment in reversed(history):
            target = returns[moment.tables, moment.seats]
            targets.append(target)
            # Starting from the best value, not the chosen one, leaves exploring out of the return.
            surprise = self.settings.trace * (target - moment.chosen)
            returns[moment.tables, moment.seats] = moment.best + surprise
        features = np.concatenate([moment.features for moment in reversed(history)])
        return features, np.concatenate(targets).astype(np.float32)

    def _minibatches(self) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """Drawn evenly from the remembered steps, so that each batch has some of all."""
        batches, device = self.settings.minibatches, self.setup.peers.device
        each = -(-self.settings.minibatch // len(self._memory))
        picks = [
            self._random.integers(len(targets), size=(batches, each)) for _, targets in self._memory
        ]
        columns = [
            np.concatenate(
                [step[column][rows] for step, rows in zip(self._memory, picks, strict=True)], axis=1
            )
            for column in range(2)
        ]
        features, targets = (torch.from_numpy(column).to(device) for column in columns)
        return list(zip(features, targets, strict=True))

    def _fit(
        self, features: torch.Tensor, targets: torch.Tensor, rate: float, progress: float
    ) -> float:
        loss = torch.nn.functional.mse_loss(self._learning(features), targets)
        self.descend(loss, rate)
        # Averaging over ever more steps takes the luck of single hands out of the weights.
        following = self.settings.averaging / (1 + 30 * progress)
        with torch.no_grad():
            for playing, learning in zip(
                self._playing.parameters(), self._learning.parameters(), strict=True
            ):
                playing.lerp_(learning, following)
        return loss.item()
