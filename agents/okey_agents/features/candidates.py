"""A decision's candidates: the turns that a value net chooses among, each with its features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from okey_env.core.state import Knowledge
from okey_env.jit import clear_struct, kernel
from okey_env.jit.structs import Array, Float32, FloatGrid, Int8, Ints, Rows, Scratch, Struct

NO_PLAN = -1


class Candidate(Struct):
    action: int  # the next one on the way
    certain: Float32  # the points of edge that need no estimate
    plan: Int8  # its table moves, or NO_PLAN
    last: Int8  # the tile that ends the turn, or NO_TILE if a draw comes first
    finishes: bool
    throws_back: bool  # it takes a tile only to discard it again


# Writes one seat's rows from a given place on. It returns their end, and the action if none.
ListKernel = Callable[[Knowledge, FloatGrid, Rows[Candidate], int, Scratch], tuple[int, int]]


@kernel
def note_candidate(candidate: Candidate, action: int, plan: int, last: int) -> Candidate:
    clear_struct(candidate)
    candidate.action, candidate.plan, candidate.last = action, plan, last
    return candidate


@dataclass(frozen=True)
class Candidates:
    """Each seat's rows follow the last seat's. A seat with only one thing to do may have none."""

    features: FloatGrid
    turns: Array  # of each row: its Candidate
    sizes: Ints  # of each seat: its rows
    forced: Ints  # of each seat without rows: its action

    @property
    def seats(self) -> Ints:
        """The seats that have rows."""
        return np.flatnonzero(self.sizes)

    @property
    def starts(self) -> Ints:
        """The first row of each seat that has any."""
        return (np.cumsum(self.sizes) - self.sizes)[self.sizes > 0]

    def best_rows(self, scores: Array) -> Ints:
        """For each seat that has rows, its first with the highest score."""
        starts = self.starts
        if not len(starts):
            return starts
        is_best = scores == np.repeat(np.maximum.reduceat(scores, starts), self.sizes[self.seats])
        best = np.flatnonzero(is_best)
        best = best[np.searchsorted(best, starts)]
        # Seats could pass one tile round for ever. Before a draw, the first row is that draw.
        return np.where(self.turns["throws_back"][best], starts, best)

    def actions_of(self, rows: Ints) -> Ints:
        """Every seat's action, given a row for each seat that has any."""
        actions = self.forced.copy()
        actions[self.seats] = self.turns["action"][rows]
        return actions
