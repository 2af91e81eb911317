"""TD(λ) on the positions that moves leave, as in Tesauro's TD-Gammon.

A step plays whole hands. Each row that a seat chose is fitted to the best value at the seat's
next decision, mixed by λ with how that later choice turned out, and so on to the hand's edge.
"""

import copy
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import Field

from okey_agents.features.versions import FEATURES
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.torch_nets import as_numpy
from okey_agents.nets.value import KIND, MATCHES, ValueAgent, ValueNet, widened
from okey_env.core.chance import key_for
from okey_env.errors import OkeyError, RulesError
from okey_env.jit.structs import FloatGrid
from okey_env.memory import require_memory
from okey_env.rules import Rules
from okey_train.learners.base import Learner, Setup, Update
from okey_train.learners.rule_mixes import mixed_rules
from okey_train.learners.td_play import Experience, Hands, ReplayBuffer
from okey_train.learners.whitening import Weights, Whitening
from okey_train.settings import Count, FeaturesVersion, HiddenWidths, Positive, Settings, Share

_SAMPLE_HANDS, _FEWEST_SAMPLE_HANDS = 200, 4  # about so many in all, and for any one exercise
_STEPS_A_MEMORY = 8


class TDSettings(Settings):
    features: FeaturesVersion = Field(default=1, description="the version of the net's inputs")
    hidden: HiddenWidths = Field(
        default=[128, 64], description="the widths of the net's hidden layers"
    )
    tables: Count = Field(default=512, description="hands played in a step")
    trace: Share = Field(default=0.3, description="λ: 0 trusts the net, 1 the hand's result")
    first_trace: Share = Field(
        default=0.85, description="λ at first; it falls to `trace` in the first third of the run"
    )
    temperature: Positive = Field(
        default=0.02, description="of the choice among values, at first; it falls to a quarter"
    )
    random_share: Share = Field(default=0.03, description="the share of choices made at random")
    memory: Count = Field(
        default=32,
        description="for how many steps a position is kept, and at most an eighth of those so far",
    )
    minibatch: Count = Field(default=1024, description="positions in one step of the optimiser")
    minibatches: Count = Field(default=24, description="steps of the optimiser in a step")
    learning_rate: Positive = Field(default=2e-3, description="at first; it falls to zero")
    weight_decay: Share = Field(default=0.01, description="AdamW's")
    averaging: Share = Field(
        default=0.04,
        description="the weights that play are a mean over about this share of the run so far",
    )
    variants: list[dict[str, bool | int | str]] = Field(
        default=[], description="changes to the rules, under which some steps are played"
    )
    variants_share: Share = Field(
        default=0.15, description="the share of such steps, among those that are no mix"
    )
    mixed_share: Share = Field(
        default=0.0, description="the share of steps under a random mix of options"
    )
    match_share: Share = Field(
        default=0.0,
        description="the share of steps that play for a match; it needs features 2 or 3",
    )
    matches: list[dict[str, bool | int | str]] = Field(
        default=[], description="changes to the rules, one of which each such step makes"
    )


class _Exercise(NamedTuple):
    """What one step practises."""

    rules: Rules
    for_match: bool

    def agent(self, net: Checkpoint) -> ValueAgent:
        return ValueAgent(net, self.rules).modified(for_match=self.for_match)


class _Dense(torch.nn.ModuleList):
    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        for layer in list(self)[:-1]:
            rows = layer(rows).relu()
        values: torch.Tensor = self[-1](rows)
        return values.squeeze(-1)


class TD(Learner):
    settings_type = TDSettings
    settings: TDSettings

    def __init__(self, settings: TDSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self._variants = [setup.rules.replace(**changes) for changes in settings.variants]
        for changes in settings.matches:
            setup.rules.replace(**changes)  # which refuses a bad one now, and not in mid-run
        self._random = np.random.default_rng(key_for("train", setup.seed) % 2**63)
        self._version, start = settings.features, setup.start
        self._shape: dict[str, Any] = {"hidden": settings.hidden}
        self._shape |= {MATCHES: True} if settings.match_share else {}
        if start:
            ValueNet(start, setup.rules)  # which refuses a net that does not fit
            start = widened(start, max(start.input_version, settings.features))
            self._shape, self._version = self._shape | start.net, start.input_version
        features = FEATURES[self._version][setup.rules.game]
        if settings.match_share and not features.match_inputs:
            raise OkeyError(
                '"match_share" needs "features" = 2 or 3, since 1 does not show the match'
            )
        widths = [features.width, *self._shape["hidden"], 1]
        self._learning = _Dense(torch.nn.Linear(*pair) for pair in pairwise(widths))
        first = self._checkpoint(self._learning.state_dict())
        first = replace(first, weights=start.weights) if start else first
        sample, drawn = self._sample(first), settings.minibatches * settings.minibatch
        # Both are held twice: in their parts, and joined.
        a_hand, a_position = 2 * sample.nbytes // _SAMPLE_HANDS, 2 * sample[:1].nbytes
        require_memory(f"{settings.tables:,} tables", settings.tables * a_hand)
        require_memory(f"the minibatches' {drawn:,} positions", drawn * a_position)
        self._whitening = Whitening(torch.from_numpy(sample))
        self._whitening.initialise(self._learning, start)
        self._playing = copy.deepcopy(self._learning).requires_grad_(False)
        self.net = torch.nn.ModuleList([self._learning, self._playing, self._whitening])
        self.net.to(self.device)
        self.optimizer = torch.optim.AdamW(
            self._learning.parameters(), weight_decay=settings.weight_decay, fused=True
        )
        self._memory = ReplayBuffer()
        # This compiles the league.
        hands = Hands(ValueAgent(first, setup.rules), setup.league, 8, np.random.default_rng(0))
        hands.play(temperature=1, random_share=0, trace=0)

    def _sample(self, net: Checkpoint) -> FloatGrid:
        """Features as they will come. Every process must whiten alike, so the seed is fixed."""
        settings, random, features = self.settings, np.random.default_rng(0), []
        exercises = Counter(self._next_exercise(random) for _ in range(_SAMPLE_HANDS))
        for exercise, count in exercises.items():
            hands = Hands(exercise.agent(net), None, max(count, _FEWEST_SAMPLE_HANDS), random)
            features.append(
                hands.play(settings.temperature, settings.random_share, settings.trace).features
            )
        return np.concatenate(features)

    def _next_exercise(self, random: np.random.Generator) -> _Exercise:
        settings, rules = self.settings, self._next_rules(random)
        if not (settings.match_share and random.random() < settings.match_share):
            return _Exercise(rules, for_match=False)
        if settings.matches:
            changes = settings.matches[random.integers(len(settings.matches))]
            try:
                rules = rules.replace(**changes)
            except RulesError:
                # Some options exclude each other.
                rules = self.rules.replace(**changes)
        return _Exercise(rules, for_match=True)

    def _next_rules(self, random: np.random.Generator) -> Rules:
        settings, rules = self.settings, self.rules
        if settings.mixed_share and random.random() < settings.mixed_share:
            return mixed_rules(rules, random)
        if self._variants and random.random() < settings.variants_share:
            return self._variants[random.integers(len(self._variants))]
        return rules

    def checkpoint(self) -> Checkpoint:
        return self._checkpoint(self._whitening.folded(self._playing.state_dict()))

    def _checkpoint(self, weights: Weights) -> Checkpoint:
        arrays = {name: as_numpy(each) for name, each in weights.items()}
        return Checkpoint(KIND, self.rules, self._version, self._shape, arrays)

    def update(self, progress: float) -> Update:
        settings, played = self.settings, self._play(progress)
        steps = 1 + self._fits() // settings.minibatches
        # Targets come from the net that played, so while it improves fast they soon go stale.
        self._memory.add(played, min(settings.memory, 1 + steps // _STEPS_A_MEMORY))
        drawn = self._memory.draw(settings.minibatches, settings.minibatch, self._random)
        tensors = (torch.from_numpy(each).to(self.device) for each in drawn)
        rate = settings.learning_rate * (1 - progress)
        loss = np.mean([self._fit(rate, *minibatch) for minibatch in zip(*tensors, strict=True)])
        return Update(len(played.features), {"loss/value": float(loss), "learning_rate": rate})

    def _play(self, progress: float) -> Experience:
        settings, agent = self.settings, self._next_exercise(self._random).agent(self.checkpoint())
        hands = Hands(agent, self.setup.league, settings.tables, self._random)
        trace = float(np.interp(progress, [0, 1 / 3], [settings.first_trace, settings.trace]))
        temperature = settings.temperature * (1 - 0.75 * progress)
        return hands.play(temperature, settings.random_share, trace, torch.get_num_threads())

    def _fit(
        self, rate: float, features: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor
    ) -> float:
        errors: torch.Tensor = self._learning(self._whitening(features)) - targets
        loss = (weights * errors.square()).sum() / max(len(targets), 1)
        self.descend(loss, rate)
        # Averaging over ever more steps takes the luck of single hands out of the weights.
        following = 1 / (1 + self.settings.averaging * self._fits())
        with torch.no_grad():
            for playing, learning in zip(
                self._playing.parameters(), self._learning.parameters(), strict=True
            ):
                playing.lerp_(learning, following)
        return loss.item()

    def _fits(self) -> int:
        """In the whole run, since the optimiser's count is saved for a resume."""
        return next((int(state["step"]) for state in self.optimizer.state.values()), 0)
