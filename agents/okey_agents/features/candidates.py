"""A decision's candidates: the turns that a value net chooses among, each with its features."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from okey_env.core.state import Knowledge
from okey_env.jit import clear_struct, entry, kernel
from okey_env.jit.addresses import Address, indirect
from okey_env.jit.structs import (
    Array,
    Float32,
    FloatGrid,
    Floats,
    Int8,
    Ints,
    Rows,
    Scratch,
    Struct,
    as_rows,
)

NO_PLAN = -1
NOT_GIVEN = -1  # in the place of a move
# Of one decision, in any version of the features.
MOST_ROWS, MOST_FEATURES = 43, 13_056


class Candidate(Struct):
    action: int  # the next one on the way
    certain: Float32  # the points of edge that need no estimate
    plan: Int8  # its table moves, or NO_PLAN
    last: Int8  # the tile that ends the turn, or NO_TILE if a draw comes first
    finishes: bool
    throws_back: bool  # it takes a tile only to discard it again


# Writes one seat's rows from the place `at` on, and returns their end and the action if none.
# A `given` move is a legal draw, discard or finish. It gets the only row, though no candidate.
ListKernel = Callable[
    [Knowledge, bool, int, FloatGrid, Rows[Candidate], int, Scratch], tuple[int, int]
]


@indirect
def call_list_seat(
    kernel: Address,
    knowledge: Knowledge,
    for_match: bool,
    given: int,
    rows: FloatGrid,
    turns: Rows[Candidate],
    at: int,
    scratch: Scratch,
) -> tuple[int, int]:
    raise NotImplementedError


@kernel
def first_best(turns: Rows[Candidate], scores: Floats, start: int, end: int) -> int:
    best = start
    for row in range(start, end):
        best = row if scores[row] > scores[best] else best
    # Seats could pass one tile round for ever. Before a draw, the first row is that draw.
    return start if turns[best].throws_back else best


@entry
def _best_rows(turns: Rows[Candidate], scores: Floats, sizes: Ints, best: Ints) -> None:
    start = 0
    for seat in range(len(sizes)):
        best[seat] = first_best(turns, scores, start, start + sizes[seat])
        start += sizes[seat]


@kernel
def note_candidate(candidate: Candidate, action: int, plan: int, last: int) -> Candidate:
    clear_struct(candidate)
    candidate.action, candidate.plan, candidate.last = action, plan, last
    return candidate


class Candidates(NamedTuple):
    """Each seat's rows follow the last seat's. A seat with only one thing to do may have none."""

    features: FloatGrid
    turns: Array  # of each row: its Candidate
    sizes: Ints  # of each seat: its rows
    forced: Ints  # of each seat without rows: its action

    @property
    def seats(self) -> Ints:
        """The seats that have rows."""
        return np.flatnonzero(self.sizes)

    def best_rows(self, scores: Array) -> Ints:
        """For each seat that has rows, its first with the highest score."""
        sizes = self.sizes[self.seats]
        best = np.empty_like(sizes)
        _best_rows(as_rows(Candidate, self.turns), scores.astype(np.float32), sizes, best)
        return best

    def actions_of(self, rows: Ints) -> Ints:
        """Every seat's action, given a row for each seat that has any."""
        actions = self.forced.copy()
        actions[self.seats] = self.turns["action"][rows]
        return actions
