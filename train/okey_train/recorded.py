"""The decisions in a file of records, hand by hand, for a data set or for imitation."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from okey_env.core.actions import FIRST_PLAN
from okey_env.core.state import Knowledge
from okey_env.encoding.replay import UNPLANNED, Replay, replayed
from okey_env.formats.played_hands import PlayedHand
from okey_env.game.game import Game
from okey_env.jit.structs import Array, Ints, Rows, as_array, row_from
from okey_env.objectives import payoffs_at


class RecordedHand(NamedTuple):
    line: int
    game: Game
    replay: Replay
    places: Ints  # in the replay, of the decisions that were asked for

    @property
    def knowledge(self) -> Rows[Knowledge]:
        rows = as_array(self.replay.knowledge)
        # As plain bytes, since numpy copies structs field by field.
        return row_from(
            Knowledge, rows.view(np.uint8).reshape(len(rows), -1)[self.places].tobytes()
        )

    @property
    def seats(self) -> Array:
        return as_array(self.replay.knowledge)["seat"][self.places]

    @property
    def edges(self) -> Array:
        """For each decision, the edge with which its seat ended the hand."""
        return np.take(payoffs_at(self.game.rows)[0], self.seats.astype(np.int64))


class RecordedHands:
    """One pass over these hands, which counts how their table moves match the planned actions."""

    def __init__(self, hands: Iterable[PlayedHand], is_atomic: bool = False) -> None:
        self._hands, self._is_atomic = hands, is_atomic
        self.plans = self.unplanned = 0

    def __iter__(self) -> Iterator[RecordedHand]:
        for hand in self._hands:
            replay = replayed(hand.game, self._is_atomic)
            is_asked = np.isin(as_array(replay.knowledge)["seat"], hand.seats)
            actions = replay.actions[is_asked]
            self.plans += 0 if self._is_atomic else int((actions >= FIRST_PLAN).sum())
            self.unplanned += int((actions == UNPLANNED).sum())
            places = np.flatnonzero(is_asked & (replay.actions >= 0))
            yield RecordedHand(hand.line, hand.game, replay, places)
