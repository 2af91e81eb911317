"""Every version of a value net's inputs, by game. A checkpoint names its version, and gets it."""

from typing import Any

import numpy as np

from okey_agents.features import v3
from okey_agents.features.candidates import (
    MOST_FEATURES,
    MOST_ROWS,
    NOT_GIVEN,
    Candidate,
    Candidates,
    ListKernel,
    call_list_seat,
)
from okey_agents.features.v1 import classic, okey101, okey101_row
from okey_agents.features.v2 import classic as classic_v2
from okey_agents.features.v2 import okey101 as okey101_v2
from okey_env.core.state import Knowledge
from okey_env.jit import entry
from okey_env.jit.addresses import Address, address_here
from okey_env.jit.structs import (
    FloatGrid,
    Ints,
    Rows,
    Scratch,
    as_array,
    bytes_in,
    dtype_of,
    new_rows,
    scratch,
)

_FLOAT = np.float32().itemsize


@entry
def _list_rows(
    list_seat: Address,
    for_match: bool,
    knowledge: Rows[Knowledge],
    rows: FloatGrid,
    turns: Rows[Candidate],
    sizes: Ints,
    forced: Ints,
    scratch: Scratch,
) -> int:
    at = 0
    for seat in range(len(knowledge)):
        end, forced[seat] = call_list_seat(
            list_seat, knowledge[seat], for_match, NOT_GIVEN, rows, turns, at, scratch
        )
        sizes[seat], at = end - at, end
    return at


class Features:
    """`row` is a struct of floats, and a seat has at most `most_rows` of them."""

    def __init__(self, row: Any, most_rows: int, list_seat: ListKernel) -> None:
        self._row, self.width = row, bytes_in(row) // _FLOAT
        self._most_rows, self.list_seat = most_rows, list_seat
        # The inputs that show the match, if any.
        gains = row.__annotations__.get("gains")
        first = self.column("gains") if gains else 0
        self.match_inputs = range(first, first + (bytes_in(gains) // _FLOAT if gains else 0))
        assert most_rows <= MOST_ROWS and most_rows * self.width <= MOST_FEATURES

    def column(self, name: str) -> int:
        """Where a feature lies in a row. The name is its path, such as "laid.finishes"."""
        dtype: Any = dtype_of(self._row)
        offset: int = 0
        for field in name.split("."):
            dtype, offset = dtype[field], offset + dtype.fields[field][1]
        return offset // _FLOAT

    def candidates(self, knowledge: Rows[Knowledge], for_match: bool = False) -> Candidates:
        """The inputs that show the match are zero, unless it is `for_match`."""
        room = len(knowledge) * self._most_rows
        rows, turns = np.empty((room, self.width), np.float32), new_rows(Candidate, room)
        sizes, forced = np.empty((2, len(knowledge)), np.int64)
        used = _list_rows(
            address_here(self.list_seat),
            for_match,
            knowledge,
            rows,
            turns,
            sizes,
            forced,
            scratch(),
        )
        return Candidates(rows[:used], as_array(turns)[:used], sizes, forced)


FEATURES = {
    1: {
        "classic": Features(classic.Row, classic.MOST_ROWS, classic.list_seat),
        "101": Features(okey101_row.Row, okey101.MOST_ROWS, okey101.list_seat),
    },
    2: {
        "classic": Features(classic_v2.Row, classic.MOST_ROWS, classic_v2.list_seat),
        "101": Features(okey101_v2.Row, okey101_v2.MOST_ROWS, okey101_v2.list_seat),
    },
    3: {
        "classic": Features(classic_v2.Row, classic.MOST_ROWS, v3.list_classic),
        "101": Features(v3.Row, okey101_v2.MOST_ROWS, v3.list_101),
    },
}
