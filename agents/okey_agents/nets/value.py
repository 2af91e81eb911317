"""The agent of a value net: it makes the move that leaves the position of the highest value."""

from itertools import pairwise

import numpy as np

from okey_agents.features.candidates import Candidates
from okey_agents.features.versions import FEATURES, Features
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError
from okey_agents.nets.dense import MAX_WIDTH, evaluate
from okey_agents.planned import PlannedAgent
from okey_env.core.state import Knowledge
from okey_env.jit.structs import FloatGrid, Floats, HoldsArrays, Ints, Rows
from okey_env.rules import Rules, RulesLike, points_scale

KIND = "value"


class ValueNet(HoldsArrays):
    """A checkpoint's weights, checked and laid out for the compiled net."""

    def __init__(self, checkpoint: Checkpoint, rules: Rules) -> None:
        checkpoint.require(KIND, rules, FEATURES)
        hidden = checkpoint.net.get("hidden")
        if not isinstance(hidden, list) or not all(
            isinstance(width, int) and 0 < width < MAX_WIDTH for width in hidden
        ):
            raise CheckpointError(f"{checkpoint.source} is damaged: its layers have no widths")
        widths = [FEATURES[checkpoint.encoding][rules.game].width, *hidden, 1]
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, (inputs, outputs) in enumerate(pairwise(widths)):
            shapes |= {f"{layer}.weight": (outputs, inputs), f"{layer}.bias": (outputs,)}
        checkpoint.require_shapes(shapes)
        flat = [checkpoint.weights[name].T.ravel() for name in shapes]
        self._weights = np.concatenate(flat).astype(np.float32)
        self._widths = np.array(widths, np.int64)

    def __call__(self, features: FloatGrid) -> Floats:
        values = np.empty(len(features), np.float32)
        evaluate(features, self._widths, self._weights, values)
        return values


class ValueAgent(PlannedAgent):
    def __init__(self, checkpoint: Checkpoint, rules: RulesLike, seed: int = 0) -> None:
        super().__init__(rules, seed)
        self.checkpoint = checkpoint
        self._net = ValueNet(checkpoint, self.rules)

    @property
    def features(self) -> Features:
        return FEATURES[self.checkpoint.encoding][self.rules.game]

    def weigh(self, knowledge: Rows[Knowledge]) -> tuple[Candidates, Floats]:
        """The candidates, and for each the edge that the hand is then worth, in points."""
        candidates = self.features.candidates(knowledge)
        estimates = self._net(candidates.features) * np.float32(points_scale(self.rules))
        return candidates, estimates + candidates.turns["certain"]

    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        candidates, values = self.weigh(knowledge)
        return candidates.actions_of(candidates.best_rows(values))
