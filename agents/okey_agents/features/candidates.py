"""The candidate rows of many seats at once, as arrays."""

from dataclasses import dataclass

import numpy as np

from okey_agents.features import classic, okey101
from okey_env.core.records import Array, FloatGrid, Floats, Ints, Rows, as_array, as_rows, dtype_of
from okey_env.core.state import Knowledge

_GAMES = {"classic": classic, "101": okey101}


def feature_count(game: str) -> int:
    return dtype_of(_GAMES[game].Row).itemsize // np.float32().itemsize


@dataclass(frozen=True)
class Candidates:
    """Each seat's rows follow the last seat's. A seat with only one thing to do may have none."""

    features: FloatGrid
    actions: Ints  # of each row: the action that leads towards it
    finishes: Array  # of each row: whether it is a finish
    certain: Floats  # of each row: the points of edge that need no estimate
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
        return best[np.searchsorted(best, starts)]

    def actions_of(self, rows: Ints) -> Ints:
        """Every seat's action, given a row for each seat that has any."""
        actions = self.forced.copy()
        actions[self.seats] = self.actions[rows]
        return actions


def list_candidates(game: str, knowledge: Rows[Knowledge]) -> Candidates:
    module = _GAMES[game]
    room = len(knowledge) * module.MOST_ROWS
    features = np.empty((room, feature_count(game)), np.float32)
    actions = np.empty(room, np.int64)
    ends, forced = np.empty((2, len(knowledge)), np.int64)
    rows = as_rows(module.Row, features.reshape(-1).view(dtype_of(module.Row)))
    module.list_rows(knowledge, rows, actions, ends, forced)
    sizes = np.diff(ends, prepend=0)
    used = sizes.sum()
    written = as_array(rows)[:used]
    certain = np.zeros(used, np.float32)
    if game == "101":
        certain[:], written["certain"] = written["certain"], 0
    return Candidates(
        features[:used], actions[:used], written["finish"] > 0, certain, sizes, forced
    )
