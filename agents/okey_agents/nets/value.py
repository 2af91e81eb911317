"""The agent of a value net: it makes the move that leaves the position of the highest value."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from okey_agents.features.candidates import NO_PLAN, Candidate, Candidates
from okey_agents.features.versions import FEATURES, Features
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError
from okey_agents.nets.dense import MAX_WIDTH, evaluate
from okey_agents.planned import PlannedAgent, moves_in
from okey_agents.protocol import RankedTurn
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH, FIRST_PLAN
from okey_env.core.moves import DRAW, PASS
from okey_env.core.state import Knowledge
from okey_env.core.tiles import NO_TILE
from okey_env.game.view import View
from okey_env.jit.structs import FloatGrid, Floats, HoldsArrays, Ints, Rows
from okey_env.rules import Rules, RulesLike, points_scale
from okey_env.tables import ONLY_TABLE

KIND = "value"

ValuedTurn = tuple[list[int], float | None]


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


def widened(checkpoint: Checkpoint, version: int) -> Checkpoint:
    """The same net on a later version of the features, whose new inputs it gives no weight."""
    first = checkpoint.weights["0.weight"]
    more = FEATURES[version][checkpoint.rules.game].width - first.shape[1]
    weights = checkpoint.weights | {"0.weight": np.pad(first, ((0, 0), (0, more)))}
    return replace(checkpoint, encoding=version, weights=weights)


class ValueAgent(PlannedAgent):
    uses_key = False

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

    def judge(self, knowledge: Rows[Knowledge]) -> tuple[Candidates, Floats]:
        """The same, with the values by which it chooses."""
        return self.weigh(knowledge)

    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        candidates, values = self.judge(knowledge)
        return candidates.actions_of(candidates.best_rows(values))

    def ranked_turns(self, view: View) -> list[RankedTurn]:
        own = self.turn(view)
        (_, value), *others = self.valued_turns(view.knowledge)
        return [
            RankedTurn(own, value),
            *(RankedTurn(moves_in(view, codes), value) for codes, value in others),
        ]

    def valued_turns(self, knowledge: Rows[Knowledge]) -> list[ValuedTurn]:
        """One seat's candidates as packed moves, from the one that it chooses downwards."""
        candidates, values = self.judge(knowledge)
        if not len(values):
            return self._after_forced(knowledge, int(candidates.forced[0]))
        chosen = candidates.best_rows(values)[0]
        rows = np.flatnonzero((values <= values[chosen]) & ~candidates.turns["throws_back"])
        return [
            (self._moves_of(knowledge, candidates.turns[row]), float(values[row]))
            for row in rows[np.argsort(-values[rows], kind="stable")]
        ]

    def _after_forced(self, knowledge: Rows[Knowledge], action: int) -> list[ValuedTurn]:
        table = self.determinized(knowledge)
        if action in (DRAW, PASS):
            # A draw has a row only where there is a take to set against it.
            table.rows[0].public.rules.free_take = True
            values = self.weigh(table.know(ONLY_TABLE))[1]
            return [([action], float(values[0]) if len(values) else None)]
        table.step(ONLY_TABLE, np.array([action]))
        return [
            ([action, *codes], value) for codes, value in self.valued_turns(table.know(ONLY_TABLE))
        ]

    def _moves_of(self, knowledge: Rows[Knowledge], turn: Candidate) -> list[int]:
        actions = [turn.action] if turn.action < FIRST_DISCARD else []
        if turn.plan != NO_PLAN:
            actions.append(FIRST_PLAN + int(turn.plan))
        if turn.last != NO_TILE:
            actions.append((FIRST_FINISH if turn.finishes else FIRST_DISCARD) + int(turn.last))
        table = self.determinized(knowledge)
        for action in actions:
            table.step(ONLY_TABLE, np.array([action]))
        return table.moves(0)
