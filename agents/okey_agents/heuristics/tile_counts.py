"""What the piles give away about the other seats."""

from okey_env.core.state import NO_SEAT, Public, next_seat
from okey_env.core.tiles import ALL_FACES, NO_TILE, Tiles, above, below, how_many, recoloured
from okey_env.jit import kernel


@kernel
def other_seat(public: Public, place: int) -> int:
    """The seat next, across or left of the mover. At a table of two, next is also left."""
    players = public.rules.players
    if place == 1:
        return (public.seat + 2) % players if players == 4 else NO_SEAT
    return (public.seat + (1 if place == 0 else players - 1)) % players


@kernel
def pile_faces(public: Public, seat: int, most: int) -> int:
    """The faces among the top `most` tiles of the seat's pile: the next seat passed them over."""
    faces = 0
    for place in range(max(public.pile_sizes[seat] - most, 0), public.pile_sizes[seat]):
        if public.piles[seat, place] != NO_TILE:
            faces |= 1 << public.piles[seat, place]
    return faces & ALL_FACES


@kernel
def discarded_by(public: Public, seat: int) -> int:
    taken = int(public.taken[next_seat(public, seat)]) & ALL_FACES
    return pile_faces(public, seat, public.pile_sizes[seat]) | taken


@kernel
def beside(faces: int) -> int:
    return above(faces) | below(faces)


@kernel
def two_away(faces: int) -> int:
    return above(above(faces)) | below(below(faces))


@kernel
def set_mates(faces: int) -> int:
    return recoloured(faces, 1) | recoloured(faces, 2) | recoloured(faces, 3)


@kernel
def run_ways(hidden: Tiles, face: int) -> int:
    """How many pairs of these tiles make a run of three with the face."""
    up, down = above(1 << face), below(1 << face)
    over, under = how_many(hidden, up), how_many(hidden, down)
    return over * (under + how_many(hidden, above(up))) + under * how_many(hidden, below(down))


@kernel
def set_ways(hidden: Tiles, face: int) -> int:
    first = how_many(hidden, recoloured(1 << face, 1))
    second = how_many(hidden, recoloured(1 << face, 2))
    return first * second + (first + second) * how_many(hidden, recoloured(1 << face, 3))


@kernel
def host_ways(hidden: Tiles, face: int) -> int:
    """How many melds of three of these tiles the face could be laid off on."""
    over = under = mates = 1
    up = down = 1 << face
    for step in range(1, 4):
        up, down = above(up), below(down)
        over, under = over * how_many(hidden, up), under * how_many(hidden, down)
        mates *= how_many(hidden, recoloured(1 << face, step))
    return over + under + mates


@kernel
def draws_left(public: Public, seat: int, first: int) -> int:
    """The draws that the seat will get if nobody takes, when the seat `first` draws next."""
    players = public.rules.players
    return (public.stock + players - 1 - (seat - first) % players) // players
