"""Adding up A's luck at many tables as they are played."""

from collections.abc import Callable

import numpy as np

from okey_env.core.state import Table
from okey_env.core.tiles import TILES
from okey_env.jit.structs import Ints, Rows, as_array, as_rows, new_rows, scratch
from okey_env.tables import Tables
from okey_eval.luck import classic, okey101
from okey_eval.luck.draws import Position, list_as_they_stand, list_draws
from okey_eval.luck.value import value_function
from okey_eval.play.seating import Notes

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
