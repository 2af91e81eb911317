"""A discard of 101, as the next seat may see it."""

from okey_agents.heuristics.tile_counts import (
    beside,
    discarded_by,
    pile_faces,
    run_ways,
    set_mates,
    set_ways,
    two_away,
)
from okey_env.core.state import Public, next_seat
from okey_env.core.tiles import ALL_FACES, NUMBER, NUMBERS, Tiles, completers, copies, has, partners
from okey_env.jit import kernel
from okey_env.jit.structs import Float32, Struct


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
    danger.passed, danger.near_passed = (
        has(passed, tile),
        has(beside(passed) | set_mates(passed), tile),
    )
    danger.held, danger.near_held = has(held, tile), has(partners(held), tile)
    danger.completes_held = has(completers(held), tile)
