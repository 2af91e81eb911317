"""What all encodings share: the order of the seats' rows, and the hints' counts around a tile."""

import numpy as np

from okey_env.core.state import MAX_SEATS, Knowledge, Public, next_seat
from okey_env.core.tiles import FACES, NO_TILE, NUMBERS, OKEY, TILES, outs_with
from okey_env.encoding.layout import Bytes
from okey_env.jit import count, kernel
from okey_env.jit.intrinsics import address_of, prefetch

MOST_PARTNERS = 7
# A core has few requests in flight, so short bursts of prefetches between other work cost least.
_BURSTS = 4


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
def prefetch_next_row(row: Bytes, burst: int) -> None:
    """A part of the row that follows this one. A batch is far larger than a core's caches."""
    length = len(row)
    prefetch(address_of(row) + length + burst * length // _BURSTS, length // _BURSTS)


@kernel
def row_of(public: Public, observer: int, seat: int) -> int:
    """Rows are self, next, across and left. Of two seats, the other is next."""
    ahead = seat - observer + (public.rules.players if seat < observer else 0)
    return MAX_SEATS - 1 if ahead > 1 and ahead == public.rules.players - 1 else ahead


@kernel
def outs_of(tile: int, held: int) -> int:
    return 0 if tile == OKEY else outs_with(tile, held)


@kernel
def next_seat_holds(knowledge: Knowledge) -> int:
    return int(knowledge.public.known_once[next_seat(knowledge.public, knowledge.seat)])


@kernel
def next_seat_passed(knowledge: Knowledge) -> int:
    """The faces that the next seat has passed over: at this seat's turn, all on its pile."""
    public, faces = knowledge.public, 0
    for place in range(public.pile_sizes[knowledge.seat]):
        tile = public.piles[knowledge.seat, place]
        faces |= 0 if tile == NO_TILE else 1 << tile
    return faces


@kernel
def rank_in(mask: int, tile: int) -> int:
    """The tile's place among those of the mask, from 0."""
    return count(mask & ((1 << tile) - 1))
