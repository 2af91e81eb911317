"""The private batch: many tables that advance in step, for environments, evaluation and search."""

from collections.abc import Callable

import numpy as np

from okey_env.core.loops import deal_rows, know_rows
from okey_env.core.moves import MAX_PLAN
from okey_env.core.records import Array, FlagGrid, Ints, Rows, as_array, as_rows, new_rows
from okey_env.core.state import NO_SEAT, PLAYING, Knowledge, Table
from okey_env.engines import engine_for
from okey_env.rules import Rules

Policy = Callable[[Rows[Knowledge]], Ints]

_FIRST_LOG = 128


def as_ints(values: object) -> Ints:
    return np.ascontiguousarray(values, np.int64)


class Tables:
    """Nothing here is checked: `which` holds tables that exist, and actions must be legal."""

    def __init__(self, rules: Rules, count: int, *, logged: bool = False) -> None:
        self.rules = rules
        self.rows = new_rows(Table, count)
        self.log = np.zeros((count, _FIRST_LOG if logged else 0), np.int64)
        self.log_lengths = np.zeros(count, np.int64)
        self._knowledge = new_rows(Knowledge, count)

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, field: str) -> Array:
        """A field of Public, such as "seat" or "scores", at every table. It is no copy."""
        return as_array(self.rows)["public"][field]

    def everyone(self) -> Ints:
        return np.arange(len(self))

    def playing(self) -> Ints:
        return np.flatnonzero(self.column("end") == PLAYING)

    def deal(self, which: Ints, keys: Ints, starters: Ints | int = NO_SEAT) -> None:
        starters = np.broadcast_to(starters, len(which)).astype(np.int64)
        deal_rows(self.rows, as_ints(which), self.rules.compiled, as_ints(keys), starters)
        self.log_lengths[which] = 0

    def know(self, which: Ints) -> Rows[Knowledge]:
        """What the seats to move know. The rows are reused by the next call."""
        knowledge = as_rows(Knowledge, as_array(self._knowledge)[: len(which)])
        know_rows(self.rows, as_ints(which), knowledge)
        return knowledge

    def step(self, which: Ints, actions: Ints) -> None:
        """Play one planned action at each of these tables. A finished hand stays as it is."""
        self.make_room()
        step_rows = engine_for(self.rules.compiled.game).step_rows
        step_rows(self.rows, as_ints(which), as_ints(actions), self.log, self.log_lengths)

    def make_room(self) -> None:
        """Let every log take one more action. This may replace the array `log`."""
        room = self.log.shape[1]
        if room and self.log_lengths.max() + MAX_PLAN > room:
            self.log = np.pad(self.log, ((0, 0), (0, room)))

    def moves(self, index: int) -> list[int]:
        return list(self.log[index, : self.log_lengths[index]].tolist())

    def play_out(self, policy: Policy) -> None:
        """Let one policy play every seat until all hands are over."""
        while len(which := self.playing()):
            self.step(which, policy(self.know(which)))


def masks_of(rules: Rules, knowledge: Rows[Knowledge]) -> FlagGrid:
    """The legal planned actions of seats that are to move."""
    engine = engine_for(rules.compiled.game)
    masks = np.empty((len(knowledge), engine.actions), np.int8)
    engine.mask_rows(knowledge, masks)
    return masks
