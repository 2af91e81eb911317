"""Which side has each seat, and what is noted as a hand goes on."""

from typing import Annotated

import numpy as np

from okey_env.core.state import MAX_SEATS, PLAYING, Public, Table
from okey_env.jit import entry, kernel
from okey_env.jit.structs import Array, Rows, Struct

SIDES = 2
SIDE_A, SIDE_B = range(SIDES)


class Notes(Struct):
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
def note_openings(tables: Rows[Table], notes: Rows[Notes]) -> None:
    """Call it after every step."""
    for index in range(len(tables)):
        public, noted = tables[index].public, notes[index]
        if public.opened_now and noted.opened_in[public.seat] == 0 and public.end == PLAYING:
            noted.opened_in[public.seat] = turn_of_mover(public)
