"""What the hints of both games share: counts around one tile."""

import numpy as np

from okey_env.core.state import Knowledge, next_seat
from okey_env.core.tiles import FACES, NO_TILE, NUMBERS, OKEY, TILES, outs_with
from okey_env.jit import count, kernel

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
