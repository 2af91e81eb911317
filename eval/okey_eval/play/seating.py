"""Which side has the move at each table, and what the watcher notes as the hand goes on."""

from typing import Annotated

import numpy as np

from okey_env.core.compiler import entry, kernel
from okey_env.core.records import Array, IntGrid, Ints, Record, Rows
from okey_env.core.state import MAX_SEATS, PLAYING, UNOPENED, Public, Table

SIDES = 2
SIDE_A, SIDE_B = range(SIDES)


class Notes(Record):
    """What a finished table does not show by itself."""

    players_of_a: int  # a mask of bits
    luck: float  # A's, in points, if it is being measured
    # The turn of each seat, from 1, in which it opened.
    opened_in: Annotated[Array, np.int64, MAX_SEATS]


@kernel
def side_of(public: Public, players_of_a: int, seat: int) -> int:
    return SIDE_A if (players_of_a >> public.seating[seat]) & 1 else SIDE_B


@kernel
def turn_of_mover(public: Public) -> int:
    return public.number // public.rules.players + 1


@entry
def sort_by_mover(tables: Rows[Table], notes: Rows[Notes], waiting: IntGrid, lengths: Ints) -> None:
    """List the tables that wait for each side. Call it after every step: it notes openings."""
    lengths[SIDE_A] = lengths[SIDE_B] = 0
    for index in range(len(tables)):
        public, noted = tables[index].public, notes[index]
        if public.end != PLAYING:
            continue
        if public.opened[public.seat] != UNOPENED and noted.opened_in[public.seat] == 0:
            noted.opened_in[public.seat] = turn_of_mover(public)
        side = side_of(public, noted.players_of_a, public.seat)
        waiting[side, lengths[side]] = index
        lengths[side] += 1
