"""What imitation learns from: each recorded decision's candidates, and which of them was played."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from okey_agents.features.candidates import NO_PLAN, Candidates
from okey_agents.features.versions import Features
from okey_env.core.actions import FIRST_DISCARD, FIRST_PLAN
from okey_env.core.moves import TAKE
from okey_env.core.state import Knowledge
from okey_env.core.tiles import TILES
from okey_env.engines import ENGINES
from okey_env.jit.structs import Array, Ints, row_bytes, row_from
from okey_env.objectives import points_scale
from okey_train.recorded import RecordedHand


class Minibatch(NamedTuple):
    """One minibatch. Points are in units of the net's output."""

    features: Array  # of each candidate, in half precision
    certain: Array
    is_played: Array
    decision: Array  # the one that each candidate belongs to
    edges: Array  # of each decision


def _turns(hand: RecordedHand) -> Array:
    """For each decision: its action, the plan that it is or leads to, and the turn's last tile."""
    actions, places = hand.replay.actions, hand.places
    plans = np.where(actions == TAKE, np.roll(actions, -1), actions)[places]
    ends = np.flatnonzero((actions >= FIRST_DISCARD) & (actions < FIRST_PLAN))
    last = actions[ends[np.searchsorted(ends, places).clip(max=len(ends) - 1)]]
    plans = np.where(plans >= FIRST_PLAN, plans - FIRST_PLAN, NO_PLAN)
    return np.stack([actions[places], plans, (last - FIRST_DISCARD) % TILES])


class Decisions:
    """Those decisions of some hands that had more than one legal action."""

    def __init__(self, hands: Sequence[RecordedHand], features: Features) -> None:
        everything = b"".join(row_bytes(hand.knowledge) for hand in hands)
        masks = ENGINES[hands[0].game.rules.game].masks(row_from(Knowledge, everything))
        is_open = masks.sum(axis=1) > 1
        rows = np.frombuffer(everything, np.uint8).reshape(len(masks), -1 if len(masks) else 0)
        self.candidates: Candidates = features.candidates(
            row_from(Knowledge, rows[is_open].tobytes())
        )
        self._turns = np.hstack([_turns(hand) for hand in hands])[:, is_open]
        self.actions: Ints = self._turns[0]
        self._edges = np.concatenate([hand.edges for hand in hands])[is_open]
        scales = [np.full(len(hand.places), points_scale(hand.game.rules)) for hand in hands]
        self.scales: Array = np.concatenate(scales)[is_open].astype(np.float32)

    def minibatches(self, size: int, random: np.random.Generator) -> list[Minibatch]:
        """A decision teaches nothing unless its action is one of several candidates."""
        candidates, sizes = self.candidates, self.candidates.sizes
        owners = np.repeat(np.arange(len(sizes)), sizes)
        action, plan, last = self._turns[:, owners]
        # The candidates that agree with most of the turn stand for it.
        same_plan = candidates.turns["plan"] == plan
        likeness = (candidates.turns["action"] == action) * (
            1 + same_plan * (1 + (candidates.turns["last"] == last))
        )
        closest = np.zeros(len(sizes), np.int64)
        np.maximum.at(closest, owners, likeness)
        usable = random.permutation(np.flatnonzero((closest > 0) & (sizes > 1)))
        ends, minibatches = np.cumsum(sizes), []
        for which in np.array_split(usable, -(-len(usable) // size)) if len(usable) else ():
            decision = np.repeat(np.arange(len(which)), sizes[which])
            rows = (ends[which] - np.cumsum(sizes[which]))[decision] + np.arange(len(decision))
            minibatches.append(
                Minibatch(
                    features=candidates.features[rows].astype(np.float16),
                    certain=candidates.turns["certain"][rows] / self.scales[owners[rows]],
                    is_played=likeness[rows] == closest[owners[rows]],
                    decision=decision,
                    edges=(self._edges[which] / self.scales[which]).astype(np.float32),
                )
            )
        return minibatches
