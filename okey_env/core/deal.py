"""Setting up a hand."""

from typing import Annotated

import numpy as np

from okey_env.core.chance import mix, pick
from okey_env.core.moves import DISCARD, DRAW, move_kind
from okey_env.core.state import (
    CLASSIC,
    CLASSIC_RACK,
    NO_SEAT,
    RACK_101,
    RuleSet,
    Table,
    next_seat,
    rack_of,
    set_rack,
)
from okey_env.core.tiles import ALL_TILES, FACES, NO_TILE, TILES, Tiles, minus, plus
from okey_env.jit import clear_struct, copy_struct, entry, kernel, lowest, on_stack
from okey_env.jit.structs import Array, Ints, Struct


class Bag(Struct):
    tiles: Annotated[Array, np.int8, 2 * TILES]


new_bag = on_stack(Bag)


@kernel
def shuffle(tiles: Tiles, key: int, bag: Bag) -> int:
    """Fill the bag with these tiles in a random order, and return how many they are."""
    filled = 0
    for mask in (tiles.once, tiles.twice):
        rest = mask
        while rest:
            place = pick(mix(key, filled), filled + 1)
            bag.tiles[filled] = bag.tiles[place]
            bag.tiles[place] = lowest(rest)
            filled += 1
            rest &= rest - 1
    return filled


@entry
def rack_size(rules: RuleSet) -> int:
    return CLASSIC_RACK if rules.game == CLASSIC else RACK_101


@entry
def stock_size(rules: RuleSet) -> int:
    """The stock as it is dealt, without the indicator and the starter's extra tile."""
    return 2 * TILES - 2 - rack_size(rules) * rules.players


@entry
def full_stock(rules: RuleSet) -> int:
    """The tiles that can be drawn in a hand. Under some rules the indicator is the last of them."""
    return stock_size(rules) + rules.indicator_drawable


@entry
def lay_table(table: Table, rules: RuleSet, starter: int, indicator: int) -> None:
    """Set up a hand, all but its racks and stock. `rules` must not be this table's own."""
    clear_struct(table)
    public = table.public
    copy_struct(public.rules, rules)
    public.starter = public.seat = starter
    public.indicator = indicator
    public.drawn = True
    public.must_use = NO_TILE
    public.shown_by = public.finisher = NO_SEAT
    for seat in range(rules.players):
        public.rack_sizes[seat] = rack_size(rules) + (seat == starter)
        public.totals[seat] = rules.start_points
        public.seating[seat] = seat
    public.stock = full_stock(rules)
    table.stock[0] = indicator


@entry
def deal(table: Table, rules: RuleSet, key: int, starter: int) -> None:
    """Shuffle and deal. With NO_SEAT the key also draws the starter.

    Racks go round from the starter, so one key gives the same hand from any starter's seat.
    """
    if starter == NO_SEAT:
        starter = pick(mix(key, -2), rules.players)
    lay_table(table, rules, starter, pick(mix(key, -3), FACES))
    public = table.public
    bag = new_bag()
    left = shuffle(minus(Tiles(ALL_TILES, ALL_TILES), 1 << public.indicator), key, bag)
    seat = starter
    for _ in range(rules.players):
        rack = Tiles(0, 0)
        for _ in range(public.rack_sizes[seat]):
            left -= 1
            rack = plus(rack, 1 << bag.tiles[left])
        set_rack(table, seat, rack)
        table.dealt_once[seat], table.dealt_twice[seat] = rack_of(table, seat)
        seat = next_seat(public, seat)
    for place in range(left):
        table.stock[place + rules.indicator_drawable] = bag.tiles[place]


@entry
def places_drawn(moves: Ints, stock: int, players: int, turns: int, places: Ints) -> int:
    """Where a seat's draws lay in a stock of this size, and how many they are.

    `turns` is how many turns came before that seat's first.
    """
    found = 0
    for move in moves:
        if move_kind(move) == DISCARD:
            turns = (turns - 1) % players
        elif move_kind(move) == DRAW:
            stock -= 1
            if turns == 0:
                places[found], found = stock, found + 1
    return found


@entry
def as_dealt(table: Table, dealt: Table) -> None:
    """Set up the same deal again, as a single hand."""
    public = table.public
    lay_table(dealt, public.rules, public.starter, public.indicator)
    for seat in range(public.rules.players):
        set_rack(dealt, seat, Tiles(table.dealt_once[seat], table.dealt_twice[seat]))
        dealt.dealt_once[seat], dealt.dealt_twice[seat] = rack_of(dealt, seat)
    for place in range(len(table.stock)):
        dealt.stock[place] = table.stock[place]
