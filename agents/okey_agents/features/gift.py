"""A discard of 101, as the next seat may see it."""

from okey_agents.features.rows import F32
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
from okey_env.core.records import Record
from okey_env.core.state import Public, next_seat
from okey_env.core.tiles import (
    ALL_FACES,
    NUMBER,
    NUMBERS,
    Tiles,
    completers,
    copies,
    has,
    partners,
)


class Gift(Record):
    """All zero in a row with no discard."""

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
    gift.two_from_thrown = has(two_away(thrown), tile)
    gift.mate_thrown = has(set_mates(thrown), tile)
    gift.thrown_last, gift.beside_last = has(last, tile), has(beside(last), tile)
    gift.mate_of_last = has(set_mates(last), tile)
    gift.passed, gift.near_passed = has(passed, tile), has(beside(passed) | set_mates(passed), tile)
    gift.held, gift.near_held = has(held, tile), has(partners(held), tile)
    gift.completes_held = has(completers(held), tile)
