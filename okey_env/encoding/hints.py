"""What the hints of both games share: counts around one tile, and the solvers' memory."""

from typing import Annotated

import numpy as np

from okey_env.core.actions import PLANS
from okey_env.core.compiler import kernel
from okey_env.core.machine import count, lowest
from okey_env.core.moves import Plan
from okey_env.core.records import Array, Record, Rows
from okey_env.core.state import CLASSIC_RACK, MAX_SEATS, PLAYING, Knowledge, next_seat
from okey_env.core.tiles import (
    FACES,
    NO_TILE,
    NUMBERS,
    OKEY,
    TILES,
    Tiles,
    outs_with,
)

MOST_PARTNERS = 7


def _share_a_meld(face: int, other: int) -> bool:
    (colour, number), (other_colour, other_number) = divmod(face, NUMBERS), divmod(other, NUMBERS)
    return (
        abs(number - other_number) in (1, 2) if colour == other_colour else number == other_number
    )


# For each tile, the faces that share some meld of three with it. A 1 is only low.
PARTNERS = np.array(
    [
        sum(1 << other for other in range(FACES) if tile < FACES and _share_a_meld(tile, other))
        for tile in range(TILES)
    ]
)


class Solved(Record):
    """A solver's answer for one rack. It is used only for exactly that rack."""

    once: int
    twice: int
    variant: int  # whatever else the answer depends on
    figure: int  # Classic's distance, or 101's best value
    spare: int
    finishing: int
    # Classic, the faces that would lower the distance: of 14 tiles one mask, and of 15 one for
    # each spare tile in order.
    outs: Annotated[Array, np.int64, CLASSIC_RACK + 1]


class Memory(Record):
    """Kept from one observation of a table to the next. It saves time and changes no result."""

    racks: Annotated[Rows[Solved], Solved, MAX_SEATS]
    # The plans that the last mask offered.
    plans: Annotated[Rows[Plan], Plan, PLANS]


@kernel
def is_to_move(knowledge: Knowledge) -> bool:
    return knowledge.public.seat == knowledge.seat and knowledge.public.end == PLAYING


@kernel
def outs_of(tile: int, held: int) -> int:
    return 0 if tile == OKEY else outs_with(tile, held)


@kernel
def next_seat_holds(knowledge: Knowledge) -> int:
    return int(knowledge.public.known_once[next_seat(knowledge.public, knowledge.seat)])


@kernel
def next_seat_passed(knowledge: Knowledge) -> int:
    """The faces left on the seat's own pile, at its own turn."""
    public, faces = knowledge.public, 0
    for place in range(public.pile_sizes[knowledge.seat]):
        tile = public.piles[knowledge.seat, place]
        faces |= 0 if tile == NO_TILE else 1 << tile
    return faces


@kernel
def rank_in(mask: int, tile: int) -> int:
    return count(mask & ((1 << tile) - 1))


@kernel
def only_loss(before: Tiles, after: Tiles) -> int:
    """The one tile that `after` lacks of `before`, or NO_TILE if they differ in any other way."""
    lost_once, lost_twice = before.once ^ after.once, before.twice ^ after.twice
    gained = (after.once & lost_once) | (after.twice & lost_twice)
    is_one = gained == 0 and count(lost_once) + count(lost_twice) == 1
    return lowest(lost_once | lost_twice) if is_one else NO_TILE
