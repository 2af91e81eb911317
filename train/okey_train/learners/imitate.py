"""Imitation: a value net is fitted so that it ranks first the turns that were played in records.

Its values are also drawn towards the hands' edges, so that they mean what any value net's do.
"""

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, pairwise

import numpy as np
import torch
from pydantic import Field
from torch.nn.functional import linear

from okey_agents.features.versions import FEATURES
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.torch_nets import as_numpy
from okey_agents.nets.value import KIND, ValueNet
from okey_env.errors import OkeyError
from okey_env.formats.played_hands import PlayedHands
from okey_env.rules import Rules
from okey_train.learners.base import Learner, Setup, Update
from okey_train.learners.imitate_batches import Decisions, Minibatch
from okey_train.learners.imitate_errors import SourceErrors
from okey_train.learners.whitening import Weights, Whitening
from okey_train.recorded import RecordedHand, RecordedHands
from okey_train.settings import (
    Count,
    FeaturesVersion,
    HiddenWidths,
    Positive,
    Settings,
    Share,
    Weight,
)

_SAMPLE_HANDS = 200
_MEGABYTE = 1 << 20


class ImitateSettings(Settings):
    records: str = Field(default="", description="the file of records")
    player: str = Field(default="", description="a name in their `agents`; by default all players")
    features: FeaturesVersion = Field(default=1, description="the version of the net's inputs")
    hidden: HiddenWidths = Field(
        default=[128, 64], description="the widths of the net's hidden layers"
    )
    hands: Count = Field(default=128, description="hands read in a step")
    megabytes: Count = Field(
        default=1000, description="for the decisions read. A file that needs more is read again"
    )
    minibatch: Count = Field(default=256, description="decisions in one step of the optimiser")
    minibatches: Count = Field(default=32, description="steps of the optimiser in a step")
    learning_rate: Positive = Field(default=2e-3, description="at first; it falls to zero")
    weight_decay: Share = Field(default=0.05, description="AdamW's")
    temperature: Positive = Field(
        default=0.03, description="the gap in value that makes a turn e times as likely"
    )
    value_weight: Weight = Field(default=0.2, description="the weight of the fit to the edges")
    errs: bool = Field(default=True, description="whether it gives away as much as its source")


def _hands_of(settings: ImitateSettings, game: str | None = None) -> Iterator[RecordedHand]:
    if not settings.records:
        raise OkeyError("imitate needs a file of records: add --set imitate.records=FILE")
    hands = PlayedHands(settings.records, settings.player or None, kind=game)
    return iter(RecordedHands(hands.warning_early()))


class Imitate(Learner):
    settings_type = ImitateSettings
    settings: ImitateSettings
    keeps_last = True

    @classmethod
    def default_rules(cls, settings: ImitateSettings) -> Rules:
        return next(_hands_of(settings)).game.rules

    def __init__(self, settings: ImitateSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self._hidden, self._version = settings.hidden, settings.features
        if setup.start:
            ValueNet(setup.start, self.rules)  # which refuses a net that does not fit
            self._hidden, self._version = setup.start.net["hidden"], setup.start.input_version
        self._features = FEATURES[self._version][self.rules.game]
        self._random = np.random.default_rng(setup.seed)
        # Every process must whiten alike, so all take the file's first hands.
        first = list(islice(rest := _hands_of(settings, self.rules.game), _SAMPLE_HANDS))
        sample = Decisions(first, self._features)
        if not (minibatches := sample.minibatches(settings.minibatch, self._random)):
            raise OkeyError(f"{settings.records} has too few decisions to learn from")
        self._errors = SourceErrors(self.rules, settings.temperature) if settings.errs else None
        if self._errors:
            self._errors.add(first)
        self._erring: Checkpoint | None = None
        self._whitening = Whitening(torch.from_numpy(sample.candidates.features))
        widths = [self._features.width, *self._hidden, 1]
        self._layers = torch.nn.ModuleList(torch.nn.Linear(*pair) for pair in pairwise(widths))
        self._whitening.initialise(self._layers, setup.start)
        self.net = torch.nn.ModuleList([self._layers, self._whitening]).to(self.device)
        self.optimizer = torch.optim.AdamW(
            self._layers.parameters(), weight_decay=settings.weight_decay, fused=True
        )
        # The first minibatch serves a process whose share of a small file is empty.
        self._memory, self._bytes = deque(minibatches[:1]), minibatches[0].features.nbytes
        self._has_forgotten, self._unread = False, self._passes(chain(first, rest))

    def checkpoint(self) -> Checkpoint:
        """Fitting the errors takes seconds, so it waits for training and is done once a step."""
        if not self._errors or not self.optimizer.state:
            return self._without_errors()
        self._erring = self._erring or self._errors.erring(self._without_errors())
        return self._erring

    def _without_errors(self) -> Checkpoint:
        arrays = {name: as_numpy(each) for name, each in self._weights().items()}
        return Checkpoint(KIND, self.rules, self._version, {"hidden": self._hidden}, arrays)

    def update(self, progress: float) -> Update:
        settings, metrics, self._erring = self.settings, {}, None
        if hands := next(self._unread, None):
            decisions = Decisions(hands, self._features)
            if self._errors:
                self._errors.add(hands)
            if len(decisions.actions):
                metrics["imitation/agreement"] = self._agreement(decisions)
            self._remember(decisions.minibatches(settings.minibatch, self._random))
        rate, losses, learned = settings.learning_rate * (1 - progress), [], 0
        for index in self._random.integers(len(self._memory), size=settings.minibatches):
            choice, value = self._losses(self._memory[index])
            self.descend(choice + settings.value_weight * value, rate)
            losses.append((choice.item(), value.item()))
            learned += len(self._memory[index].edges)
        metrics["loss/choice"], metrics["loss/value"] = np.mean(losses, axis=0).tolist()
        return Update(learned, metrics | {"learning_rate": rate})

    def _passes(self, unread: Iterator[RecordedHand]) -> Iterator[list[RecordedHand]]:
        """This process's share of the hands, again and again unless all are remembered."""
        group = self.setup.group
        while True:
            own = islice(unread, group.rank, None, group.size)
            while hands := list(islice(own, self.settings.hands)):
                yield hands
            if not self._has_forgotten:
                return
            unread = _hands_of(self.settings, self.rules.game)

    def _remember(self, minibatches: list[Minibatch]) -> None:
        self._memory.extend(minibatches)
        self._bytes += sum(minibatch.features.nbytes for minibatch in minibatches)
        while self._bytes > self.settings.megabytes * _MEGABYTE and len(self._memory) > 1:
            self._bytes -= self._memory.popleft().features.nbytes
            self._has_forgotten = True

    def _agreement(self, decisions: Decisions) -> float:
        """The share of decisions, not yet learned from, at which the net ranks the same first."""
        candidates = decisions.candidates
        values = ValueNet(self._without_errors(), self.rules)(candidates.features)
        points = (
            values * np.repeat(decisions.scales, candidates.sizes) + candidates.turns["certain"]
        )
        chosen = candidates.actions_of(candidates.best_rows(points))
        return float(np.mean(chosen == decisions.actions))

    def _weights(self) -> Weights:
        return self._whitening.folded(dict(self._layers.named_parameters()))

    def _losses(self, minibatch: Minibatch) -> tuple[torch.Tensor, torch.Tensor]:
        rows, certain, is_played, decision, edges = (
            torch.from_numpy(column).to(self.device) for column in minibatch
        )
        rows, weights = rows.float(), self._weights()
        for layer in range(len(self._layers)):
            inputs = rows.relu() if layer else rows
            rows = linear(inputs, weights[f"{layer}.weight"], weights[f"{layer}.bias"])
        values = rows.squeeze(1) + certain
        scores = values / self.settings.temperature
        played = _log_sum(scores[is_played], decision[is_played], len(edges))
        choice = (_log_sum(scores, decision, len(edges)) - played).mean()
        return choice, (values - edges[decision])[is_played].square().mean()


def _log_sum(scores: torch.Tensor, groups: torch.Tensor, count: int) -> torch.Tensor:
    """The logarithm of each group's sum of exponentials."""
    tops = scores.new_full((count,), -torch.inf).scatter_reduce_(0, groups, scores.detach(), "amax")
    return scores.new_zeros(count).index_add(0, groups, (scores - tops[groups]).exp()).log() + tops
