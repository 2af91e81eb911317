"""The deals that search plays on, made from a seat's knowledge alone.

In 101 they follow learned beliefs about the hidden racks. From deal to deal, the seat's next draw
is spread evenly over the unseen tiles.
"""

from typing import Annotated

import numpy as np

from okey_agents.compiled.bot import Bot
from okey_agents.features.v2.beliefs import NO_STAGE, Beliefs, new_beliefs, stage_of, weigh_tiles
from okey_env.core.chance import mix, pick, pick_bit, share_of
from okey_env.core.knowledge import determinize
from okey_env.core.state import (
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Knowledge,
    Public,
    Table,
    known_of,
    rack_of,
    set_rack,
)
from okey_env.core.tiles import ALL_FACES, TILES, Tiles, has, minus, plus, without
from okey_env.jit import entry, kernel, lowest, on_stack, shared
from okey_env.jit.addresses import Address, indirect
from okey_env.jit.structs import Array, Scratch, Struct
from okey_env.okey101.branch_and_bound import new_planner
from okey_env.okey101.opening import lone_pair_tile, opening_need
from okey_env.okey101.value import Memo, most_pairs, value_and_spare

_TRIES, _SWEEPS = 12, 8
# By stage, the odds of holding a tile's twin too. With these, a rack has about `medium`'s pairs.
_PAIR_ODDS = np.array([0.7, 0.5, 0.7, 0.1])
_FULL_RACK = 21  # a smaller stock is traded with that much less often


class Arrears(Struct):
    """How many more times each tile should have been the next draw, in the deals so far."""

    of: Annotated[Array, np.float64, TILES]


class _Places(Struct):
    """The unseen tiles, each with the seat that holds it. The mover stands for the stock."""

    count: int
    tiles: Annotated[Array, np.int8, 2 * TILES]
    owners: Annotated[Array, np.int8, 2 * TILES]


new_arrears, _new_places = on_stack(Arrears), on_stack(_Places)


@kernel
def _unknown_faces(table: Table, seat: int) -> int:
    return without(rack_of(table, seat), known_of(table.public, seat)).once


@kernel
def _replace(table: Table, seat: int, tile: int, by: int) -> None:
    set_rack(table, seat, plus(minus(rack_of(table, seat), 1 << tile), 1 << by))


@kernel
def _trade(table: Table, seat: int, tile: int, key: int) -> None:
    """Swap the seat's tile for one of the stock or of another unopened rack."""
    public = table.public
    bottom = int(public.rules.indicator_drawable)
    for attempt in range(_TRIES):
        luck = mix(key, attempt)
        # The stock stands in for the mover, whose own rack is known.
        other, place = pick(luck, public.rules.players), mix(luck, 0)
        if other == public.seat:
            at = bottom + pick(place, max(public.stock, _FULL_RACK))
            if at >= public.stock:
                continue
            given, table.stock[at] = int(table.stock[at]), tile
        else:
            faces = _unknown_faces(table, other)
            if other == seat or public.opened[other] != UNOPENED or faces == 0:
                continue
            given = pick_bit(place, faces)
            _replace(table, other, given, tile)
        _replace(table, seat, tile, given)
        return


@kernel
def _gather(table: Table, places: _Places) -> int:
    """List the racks' unseen tiles, and then the stock's. Return how many the racks have."""
    public, places.count = table.public, 0
    for seat in range(public.rules.players):
        unknown = without(rack_of(table, seat), known_of(public, seat))
        while unknown.once and seat != public.seat:
            places.tiles[places.count], places.owners[places.count] = lowest(unknown.once), seat
            unknown, places.count = minus(unknown, unknown.once & -unknown.once), places.count + 1
    in_racks = places.count
    for depth in range(int(public.rules.indicator_drawable), public.stock):
        places.tiles[places.count], places.owners[places.count] = table.stock[depth], public.seat
        places.count += 1
    return in_racks


@kernel
def _odds_of(table: Table, beliefs: Beliefs, seat: int, tile: int, given: int) -> float:
    """How much likelier the seat is to hold this tile in the place of the given one."""
    odds, stage = beliefs.odds[seat, tile] / beliefs.odds[seat, given], stage_of(table.public, seat)
    if stage != NO_STAGE:
        rack = rack_of(table, seat)
        odds *= _PAIR_ODDS[stage] if has(rack.once & ALL_FACES, tile) else 1.0
        odds /= _PAIR_ODDS[stage] if has(rack.twice & ALL_FACES, given) else 1.0
    return float(odds)


@kernel
def _deal_by_beliefs(table: Table, key: int) -> None:
    """Random exchanges of two tiles, each kept by Metropolis's rule."""
    public, places, beliefs = table.public, _new_places(), new_beliefs()
    weigh_tiles(public, beliefs)
    in_racks = _gather(table, places)
    for step in range(_SWEEPS * in_racks):
        luck, here = mix(key, step), step % in_racks
        there = pick(luck, places.count)
        one, other = places.owners[here], places.owners[there]
        tile, swapped = places.tiles[here], places.tiles[there]
        if one == other or tile == swapped:
            continue
        gain = _odds_of(table, beliefs, one, swapped, tile)
        if share_of(luck, 0) < gain * _odds_of(table, beliefs, other, tile, swapped):
            places.tiles[here], places.tiles[there] = swapped, tile
            _replace(table, one, tile, swapped)
            if other != public.seat:
                _replace(table, other, swapped, tile)
    for place in range(in_racks, places.count):
        table.stock[public.stock - places.count + place] = places.tiles[place]


@kernel
def _layable_faces(public: Public, seat: int, rack: Tiles, memo: Memo) -> int:
    """The faces of what a seat with this rack would have laid in its last turn."""
    opened = public.opened[seat]
    if opened == WITH_PAIRS:
        return rack.twice
    value, spare = value_and_spare(rack, memo)
    if value >= (1 if opened == WITH_RUNS else opening_need(public, seat, WITH_RUNS)):
        return rack.once & ~spare
    need = opening_need(public, seat, WITH_PAIRS)
    opens = opened == UNOPENED and most_pairs(rack, lone_pair_tile(public)) >= need
    return rack.twice if opens else 0


@shared
def make_likely(table: Table, key: int, scratch: Scratch) -> None:
    """The racks follow the beliefs, and a seat that has had a turn has nothing to lay."""
    public, memo = table.public, new_planner(scratch).memo
    _deal_by_beliefs(table, mix(key, -1))
    for seat in range(public.rules.players):
        for attempt in range(0 if stage_of(public, seat) == NO_STAGE else _TRIES):
            faces = _layable_faces(public, seat, rack_of(table, seat), memo)
            faces, luck = faces & _unknown_faces(table, seat), mix(mix(key, seat), attempt)
            if faces == 0:
                break
            _trade(table, seat, pick_bit(luck, faces), luck)


@indirect
def call_make_likely(kernel: Address, table: Table, key: int, scratch: Scratch) -> None:
    raise NotImplementedError


@kernel
def turns_and_stock(public: Public) -> int:
    """Their sum, which only a turn with no draw raises. A turn that has drawn is counted."""
    return int(public.number) + int(public.stock) + int(public.drawn)


@kernel
def keep_in_step(table: Table, mark: int) -> int:
    """After a turn with no draw, move the stock's top tile to its bottom.

    The stock stays as random as it was, and each turn has its own draw, whoever takes in between.
    `mark` is `turns_and_stock` at first, and then what this returned.
    """
    public, stock = table.public, table.stock
    if public.drawn or turns_and_stock(public) <= mark:
        return mark
    for place in range(public.stock - 1, int(public.rules.indicator_drawable), -1):
        stock[place], stock[place - 1] = stock[place - 1], stock[place]
    return turns_and_stock(public)


@kernel
def _spread_the_draw(table: Table, arrears: Arrears) -> None:
    """Any of the stock's tiles could as well be the seat's next draw, so make it the most owed."""
    public, stock = table.public, table.stock
    bottom = chosen = int(public.rules.indicator_drawable)
    if public.stock <= bottom:
        return
    for place in range(bottom, public.stock):
        chosen = place if arrears.of[stock[place]] > arrears.of[stock[chosen]] else chosen
    for place in range(bottom, public.stock):
        arrears.of[stock[place]] += 1 / (public.stock - bottom)
    arrears.of[stock[chosen]] -= 1
    draw = max(public.stock - (public.rules.players if public.drawn else 1), bottom)
    stock[draw], stock[chosen] = stock[chosen], stock[draw]


@entry
def sample_deal(
    bot: Bot, seat: Knowledge, key: int, arrears: Arrears, table: Table, scratch: Scratch
) -> None:
    determinize(seat, key, table)
    if bot.make_likely:
        call_make_likely(bot.make_likely, table, mix(key, -1), scratch)
    _spread_the_draw(table, arrears)
