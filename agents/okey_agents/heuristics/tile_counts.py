"""Counts from the piles and the unseen tiles, and from those the danger of a discard."""

from okey_env.core.state import NO_SEAT, Public, next_seat
from okey_env.core.tiles import (
    ALL_FACES,
    NO_TILE,
    NUMBER,
    NUMBERS,
    Tiles,
    above,
    below,
    completers,
    copies,
    has,
    how_many,
    partners,
    recoloured,
)
from okey_env.jit import kernel
from okey_env.jit.structs import Float32, Struct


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


class Danger(Struct):
    """All zero in a row with no discard."""

    number: Float32
    middle: Float32  # how far the number is from the ends
    twin_unseen: Float32
    run_ways: Float32
    set_ways: Float32
    # What the next seat has thrown away: this face, or faces near it; lately, or at any time.
    thrown: Float32
    beside_thrown: Float32
    two_from_thrown: Float32
    mate_thrown: Float32
    thrown_last: Float32
    beside_last: Float32
    mate_of_last: Float32
    # What it has passed over, and what it is known to hold.
    passed: Float32
    near_passed: Float32
    held: Float32
    near_held: Float32
    completes_held: Float32


@kernel
def describe_danger(public: Public, hidden: Tiles, tile: int, danger: Danger) -> None:
    following = next_seat(public, public.seat)
    thrown, last = discarded_by(public, following), pile_faces(public, following, 1)
    passed = pile_faces(public, public.seat, public.pile_sizes[public.seat])
    held = public.known_once[following] & ALL_FACES
    danger.number = NUMBER[tile] / NUMBERS
    danger.middle = min(NUMBER[tile] - 1, NUMBERS - NUMBER[tile], 3) / 3
    danger.twin_unseen = copies(hidden, tile)
    danger.run_ways, danger.set_ways = run_ways(hidden, tile) / 8, set_ways(hidden, tile) / 8
    danger.thrown, danger.beside_thrown = has(thrown, tile), has(beside(thrown), tile)
    danger.two_from_thrown = has(two_away(thrown), tile)
    danger.mate_thrown = has(set_mates(thrown), tile)
    danger.thrown_last, danger.beside_last = has(last, tile), has(beside(last), tile)
    danger.mate_of_last = has(set_mates(last), tile)
    danger.passed = has(passed, tile)
    danger.near_passed = has(beside(passed) | set_mates(passed), tile)
    danger.held, danger.near_held = has(held, tile), has(partners(held), tile)
    danger.completes_held = has(completers(held), tile)
