"""Many tables that advance in step, for environments, evaluation and search."""

from collections.abc import Sequence

import numpy as np

from okey_env.core.knowledge import know
from okey_env.core.loops import begin_rows, deal_next_rows, know_rows, settle_rows, step_rows
from okey_env.core.match import MatchState
from okey_env.core.moves import MAX_PLAN
from okey_env.core.state import NO_SEAT, PLAYING, Knowledge, Table
from okey_env.encoding.atomic import atomic_plan
from okey_env.engines import ENGINES
from okey_env.jit import entry
from okey_env.jit.addresses import address_here
from okey_env.jit.structs import (
    Array,
    HoldsArrays,
    Ints,
    Rows,
    as_array,
    as_rows,
    new_rows,
    scratch,
)
from okey_env.rules import Rules

ONLY_TABLE = np.zeros(1, np.int64)

FIRST_LOG = 128  # the moves that a table's log has room for, until it grows


def as_ints(values: object) -> Ints:
    return np.ascontiguousarray(values, np.int64)


@entry
def _know_seat(table: Rows[Table], seat: int, knowledge: Rows[Knowledge]) -> None:
    know(table[0], seat, knowledge[0])


def knowledge_at(table: Rows[Table], seat: int) -> Rows[Knowledge]:
    """What a seat knows, as an array of one row: an entry is slow to check a bare struct."""
    knowledge = new_rows(Knowledge, 1)
    _know_seat(table, seat, knowledge)
    return knowledge


class Tables(HoldsArrays):
    """Nothing here is checked: `which` holds tables that exist, and actions must be legal."""

    def __init__(
        self, rules: Rules, count: int, *, logged: bool = False, matches: bool = False
    ) -> None:
        self.rules = rules
        self.rows = new_rows(Table, count)
        self.matches = new_rows(MatchState, count if matches else 0)
        self.log = np.zeros((count, FIRST_LOG if logged else 0), np.int64)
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
        """Begin a hand, or a match, at each of these tables."""
        starters = np.broadcast_to(starters, len(which)).astype(np.int64)
        begin_rows(
            self.rows, self.matches, as_ints(which), self.rules.compiled, as_ints(keys), starters
        )
        self.log_lengths[which] = 0

    def settle(self, which: Ints) -> Ints:
        """Count these finished hands, once each. Return the tables whose match goes on."""
        if not len(self.matches):
            return which[:0]
        settle_rows(self.rows, self.matches, which)
        matches = as_array(self.matches)[which]
        return as_ints(which[~(matches["over"] | matches["cut_short"])])

    def deal_next(self, which: Ints) -> None:
        """Go on with these matches."""
        deal_next_rows(self.rows, self.matches, which)
        self.log_lengths[which] = 0

    def know(self, which: Ints) -> Rows[Knowledge]:
        """What the seats to move know. The rows are reused by the next call."""
        knowledge = as_rows(Knowledge, as_array(self._knowledge)[: len(which)])
        know_rows(self.rows, as_ints(which), knowledge)
        return knowledge

    def step(self, which: Ints, actions: Ints, is_atomic: bool = False) -> None:
        """Play one action at each of these tables. A finished hand stays as it is."""
        self.make_room()
        engine, which, actions = ENGINES[self.rules.game], as_ints(which), as_ints(actions)
        plan_of = address_here(atomic_plan if is_atomic else engine.plan_of)
        apply = address_here(engine.apply)
        step_rows(plan_of, apply, self.rows, which, actions, self.log, self.log_lengths, scratch())

    def make_room(self) -> None:
        """Let every log take one more action. This may replace the array `log`."""
        count, room = self.log.shape
        # Numpy takes microseconds for a maximum, which would slow a single table.
        longest = self.log_lengths.item() if count == 1 else self.log_lengths.max(initial=0)
        if room and longest + MAX_PLAN > room:
            self.log = np.pad(self.log, ((0, 0), (0, room)))

    def log_moves(self, index: int, moves: Sequence[int]) -> None:
        """Note moves that were played on a table by other means than `step`."""
        for move in moves:
            if self.log_lengths[index] == self.log.shape[1]:
                self.make_room()
            self.log[index, self.log_lengths[index]] = move
            self.log_lengths[index] += 1

    def moves(self, index: int) -> list[int]:
        return list(self.log[index, : self.log_lengths[index]].tolist())
