"""What the candidate rows of both games share."""

from typing import Annotated

import numpy as np

from okey_agents.lookahead.clues import (
    beside,
    discarded_by,
    pile_faces,
    run_ways,
    set_mates,
    set_ways,
    two_away,
)
from okey_env.core.compiler import kernel
from okey_env.core.machine import lowest, on_stack
from okey_env.core.records import Array, Record
from okey_env.core.state import NO_SEAT, Public, next_seat
from okey_env.core.tiles import (
    ALL_FACES,
    NUMBER,
    NUMBERS,
    TILES,
    Tiles,
    completers,
    copies,
    has,
    partners,
)

# A checkpoint names the version of the features that its net reads.
VERSION = 1
OTHERS = 3  # next, across and left

F32 = Annotated[float, np.float32]


class Gift(Record):
    """A discard, as the next seat may see it. All zero in a row with no discard."""

    number: F32
    middle: F32  # how far the number is from the ends
    twin_unseen: F32
    run_ways: F32
    set_ways: F32
    # What the next seat has thrown away: this face, or faces near it; lately, or at any time.
    thrown: F32
    beside_thrown: F32
    two_from_thrown: F32
    mate_thrown: F32
    thrown_last: F32
    beside_last: F32
    mate_of_last: F32
    # What it has passed over, and what it is known to hold.
    passed: F32
    near_passed: F32
    held: F32
    near_held: F32
    completes_held: F32


class Ranking(Record):
    scores: Annotated[Array, np.float32, TILES]


new_ranking = on_stack(Ranking)


@kernel
def best_few(ranking: Ranking, tiles: int, most: int) -> int:
    """The `most` highest scored of these tiles."""
    chosen = 0
    for _ in range(most):
        rest = tiles & ~chosen
        if rest == 0:
            break
        best = lowest(rest)
        while rest:
            best = lowest(rest) if ranking.scores[lowest(rest)] > ranking.scores[best] else best
            rest &= rest - 1
        chosen |= 1 << best
    return chosen


@kernel
def other_seat(public: Public, place: int) -> int:
    """The seat next, across or left of the mover. At a table of two, next is also left."""
    players = public.rules.players
    if place == 1:
        return (public.seat + 2) % players if players == 4 else NO_SEAT
    return (public.seat + (1 if place == 0 else players - 1)) % players


@kernel
def describe_gift(public: Public, hidden: Tiles, tile: int, gift: Gift) -> None:
    following = next_seat(public, public.seat)
    thrown, last = discarded_by(public, following), pile_faces(public, following, 1)
    passed = pile_faces(public, public.seat, public.pile_sizes[public.seat])
    held = public.known_once[following] & ALL_FACES
    gift.number = NUMBER[tile] / NUMBERS
    gift.middle = min(NUMBER[tile] - 1, NUMBERS - NUMBER[tile], 3) / 3
    gift.twin_unseen = copies(hidden, tile)
    gift.run_ways, gift.set_ways = run_ways(hidden, tile) / 8, set_ways(hidden, tile) / 8
    gift.thrown, gift.beside_thrown = has(thrown, tile), has(beside(thrown), tile)
    gift.two_from_thrown, gift.mate_thrown = (
        has(two_away(thrown), tile),
        has(set_mates(thrown), tile),
    )
    gift.thrown_last, gift.beside_last = has(last, tile), has(beside(last), tile)
    gift.mate_of_last = has(set_mates(last), tile)
    gift.passed, gift.near_passed = has(passed, tile), has(beside(passed) | set_mates(passed), tile)
    gift.held, gift.near_held = has(held, tile), has(partners(held), tile)
    gift.completes_held = has(completers(held), tile)
