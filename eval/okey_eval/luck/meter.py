"""A's luck at many tables, by a fixed value function of a few features of each seat.

One small net gives each seat a strength and a bonus. A softmax of the strengths is each seat's
chance to finish, and a seat is worth its bonus and that share of a prize.
"""

import json
from collections.abc import Callable
from functools import cache
from importlib import resources

import numpy as np

from okey_env.core.state import MAX_SEATS, Public, Table
from okey_env.core.tiles import TILES
from okey_env.jit import entry, kernel
from okey_env.jit.structs import FloatGrid, Floats, Ints, Rows, as_array, as_rows, new_rows, scratch
from okey_env.tables import Tables
from okey_eval.luck import classic, okey101
from okey_eval.luck.draws import FEATURES, Position, list_as_they_stand, list_draws
from okey_eval.play.counts import Notes, is_seat_of_a

STRONGEST = 30.0  # as good as certain, and far from overflow
# With `counted`, a finish costs an opponent about this many times the usual 2 points.
_COUNTED_SCALE = 15.0


@kernel
def _edge_of_a(odds: Floats, bonuses: Floats, prize: float, public: Public, of_a: int) -> float:
    """Summed over the seats or teams that A could have, this is zero."""
    players, all_odds = public.rules.players, 1.0  # that nobody finishes
    for seat in range(players):
        all_odds += odds[seat]
    edge, seated = 0.0, False
    for seat in range(players):
        worth = bonuses[seat] + prize * odds[seat] / all_odds
        if is_seat_of_a(public, of_a, seat):
            edge, seated = edge + worth, True
        else:
            edge -= worth if public.rules.teams else worth / (players - 1)
    return edge if seated else 0.0


@entry
def _add_edges(
    positions: Rows[Position],
    odds: FloatGrid,
    bonuses: FloatGrid,
    prize: float,
    tables: Rows[Table],
    notes: Rows[Notes],
) -> None:
    for row in range(len(positions)):
        position = positions[row]
        public, noted = tables[position.table].public, notes[position.table]
        edge = _edge_of_a(odds[row], bonuses[row], prize, public, noted.players_of_a)
        noted.luck += position.weight * edge


class ValueFunction:
    def __init__(self, game: str, counted: bool) -> None:
        stored = json.loads((resources.files(__package__) / f"weights-{game}.json").read_bytes())
        weights = {name: np.array(values, np.float32) for name, values in stored["weights"].items()}
        scale = _COUNTED_SCALE if counted else 1.0
        self._first, self._first_bias = weights["first"], weights["first_bias"]
        self._strength, self._bonus = weights["strength"], weights["bonus"] * scale
        self._prize = float(weights["prize"]) * scale

    def add_luck(self, positions: Rows[Position], tables: Rows[Table], notes: Rows[Notes]) -> None:
        """Add each described position's value, times its weight, to its table's luck."""
        features = as_array(positions)["features"].astype(np.float32).reshape(-1, FEATURES)
        hidden = features @ self._first
        hidden += self._first_bias
        np.maximum(hidden, 0, out=hidden)
        odds = np.exp(np.minimum(hidden @ self._strength, STRONGEST)).reshape(-1, MAX_SEATS)
        bonuses = (hidden @ self._bonus).reshape(-1, MAX_SEATS)
        _add_edges(positions, odds, bonuses, self._prize, tables, notes)


value_function = cache(ValueFunction)


DESCRIBERS = {"classic": classic.describe, "101": okey101.describe}
# Tables whose positions fit in the processor's cache together.
_BLOCK = 32


class LuckMeter:
    """Adds to each table's `Notes.luck`."""

    def __init__(self, tables: Tables, notes: Rows[Notes]) -> None:
        self._tables, self._notes = tables, notes
        self._value = value_function(tables.rules.game, tables.rules.counted)
        self._positions = new_rows(Position, _BLOCK * TILES)
        self._stocks = np.zeros(len(tables), np.int64)

    def count_deals(self) -> None:
        """A deal's value to A. Its mean is zero if A is as likely to have any seat."""
        self._count(list_as_they_stand, self._tables.everyone())

    def count_draws(self) -> None:
        """Call it after the deal and after every step."""
        stocks = self._tables.column("stock").astype(np.int64)
        self._count(list_draws, np.flatnonzero(stocks < self._stocks))
        self._stocks = stocks

    def _count(
        self, list_positions: Callable[[Rows[Table], Ints, Rows[Position]], int], which: Ints
    ) -> None:
        tables, describe = self._tables.rows, DESCRIBERS[self._tables.rules.game]
        for first in range(0, len(which), _BLOCK):
            listed = list_positions(tables, which[first : first + _BLOCK], self._positions)
            positions = as_rows(Position, as_array(self._positions)[:listed])
            describe(tables, positions, scratch())
            self._value.add_luck(positions, tables, self._notes)
