"""The agent of a value net: it makes the move that leaves the position of the highest value."""

import copy
from dataclasses import replace
from itertools import pairwise
from typing import Self

import numpy as np

from okey_agents.baselines.agents import KERNELS
from okey_agents.champion.skills import DIALS
from okey_agents.champion.styles import STYLE_NAMES, compiled_styles
from okey_agents.compiled.agent import CompiledAgent
from okey_agents.compiled.bot import bot_for
from okey_agents.features.candidates import Candidates
from okey_agents.features.versions import FEATURES, Features
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError
from okey_agents.nets.choosing import choose_by_net
from okey_agents.nets.dense import MAX_WIDTH, evaluate
from okey_agents.protocol import AgentError
from okey_env.core.state import Knowledge
from okey_env.jit.structs import FloatGrid, Floats, HoldsArrays, Rows
from okey_env.objectives import points_scale
from okey_env.rules import Rules, RulesLike

KIND = "value"
MATCHES = "matches"  # in a checkpoint's `net`: it has learned to play for a match
# There too, for a copy that errs as its source does: the fields of `Net`, with the most of each.
_ERRORS = {"noise": 1000, "slips": 1}
# The most points that a turn is charged, in play for a match, for the edge that it gives up.
_MATCH_DOUBTS = {"classic": 0.0, "101": 12.0}


class ValueNet(HoldsArrays):
    """A checkpoint's weights, checked and laid out for the compiled net."""

    def __init__(self, checkpoint: Checkpoint, rules: Rules) -> None:
        checkpoint.require(KIND, rules, FEATURES)
        hidden = checkpoint.net.get("hidden")
        if not isinstance(hidden, list) or not all(
            isinstance(width, int) and 0 < width < MAX_WIDTH for width in hidden
        ):
            raise CheckpointError(f"{checkpoint.source} is damaged: its layers have no widths")
        widths = [FEATURES[checkpoint.input_version][rules.game].width, *hidden, 1]
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, (inputs, outputs) in enumerate(pairwise(widths)):
            shapes |= {f"{layer}.weight": (outputs, inputs), f"{layer}.bias": (outputs,)}
        checkpoint.require_shapes(shapes)
        flat = [checkpoint.weights[name].T.ravel() for name in shapes]
        self.weights = np.concatenate(flat).astype(np.float32)
        self.widths = np.array(widths, np.int64)

    def __call__(self, features: FloatGrid) -> Floats:
        values = np.empty(len(features), np.float32)
        evaluate(features, self.widths, self.weights, values)
        return values


def widened(checkpoint: Checkpoint, version: int) -> Checkpoint:
    """The same weights on a later version of the features, whose new inputs get none.

    It is for training further or for judging, so a copy's errors are left behind.
    """
    net = {name: value for name, value in checkpoint.net.items() if name not in _ERRORS}
    first = checkpoint.weights["0.weight"]
    more = FEATURES[version][checkpoint.rules.game].width - first.shape[1]
    weights = checkpoint.weights | {"0.weight": np.pad(first, ((0, 0), (0, more)))}
    return replace(checkpoint, input_version=version, net=net, weights=weights)


def _errors_of(checkpoint: Checkpoint) -> dict[str, object]:
    fields: dict[str, object] = {}
    for name, most in _ERRORS.items():
        value = checkpoint.net.get(name, 0)
        if not isinstance(value, int | float) or not 0 <= value <= most:
            raise CheckpointError(f'{checkpoint.source} is damaged: "{name}" is out of range')
        fields[f"net.{name}"] = float(value)
    if fields["net.slips"]:
        fields["net.careless"] = KERNELS["easy"][checkpoint.rules.game]
    return fields


class ValueAgent(CompiledAgent):
    def __init__(self, checkpoint: Checkpoint, rules: RulesLike, seed: int = 0) -> None:
        super().__init__(rules, seed)
        self.checkpoint = checkpoint
        self._net = net = ValueNet(checkpoint, self.rules)
        self.plays_for_match = False
        dial = DIALS[checkpoint.input_version][self.rules.game]
        self.bot = bot_for(self.rules.game, choose_by_net) | {
            "net.list_seat": self.features.list_seat,
            "net.widths": net.widths,
            "net.depth": len(net.widths),
            "net.weights": net.weights,
            "net.size": len(net.weights),
            **_errors_of(checkpoint),
            **{f"net.dial.{name}": each for name, each in dial.items()},
            "styles": compiled_styles(self.rules.game),
        }
        if checkpoint.net.get(MATCHES) and (inputs := self.features.match_inputs):
            self.bot |= {
                "net.first_match_input": inputs.start,
                "net.match_inputs": len(inputs),
                "net.match_doubt": _MATCH_DOUBTS[self.rules.game],
            }

    def modified(
        self, skill: float | None = None, style: str | None = None, for_match: bool = False
    ) -> Self:
        """A copy at this skill and in this style, which plays for the hand or for the match."""
        if for_match and "net.match_inputs" not in self.bot.values:
            raise AgentError(
                "this net was never trained on matches, so it cannot play for one. "
                "Train it further with td.features = 2 or 3, and a td.match_share"
            )
        agent, skill = copy.copy(self), 1.0 if skill is None else skill
        agent.plays_for_match = for_match
        agent.bot |= {"skill": skill, "style": STYLE_NAMES.index(style), "for_match": for_match}
        return agent

    @property
    def features(self) -> Features:
        return FEATURES[self.checkpoint.input_version][self.rules.game]

    def weigh(self, knowledge: Rows[Knowledge]) -> tuple[Candidates, Floats]:
        """The candidates, and for each the edge that the hand is then worth, in points."""
        candidates = self.features.candidates(knowledge, self.plays_for_match)
        estimates = self._net(candidates.features) * np.float32(points_scale(self.rules))
        return candidates, estimates + candidates.turns["certain"]
