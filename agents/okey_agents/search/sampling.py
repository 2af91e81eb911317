"""The deals that search plays on, made from a seat's knowledge alone.

In 101 they allow for what the other seats would have done with their tiles. The tile at the
bottom of each stock is spread evenly over the unseen ones, for use as the seat's next draw.
"""

from typing import Annotated

import numpy as np

from okey_agents.compiled.bot import Bot
from okey_env.core.chance import mix, pick, pick_bit
from okey_env.core.knowledge import determinize
from okey_env.core.state import (
    UNOPENED,
    WITH_RUNS,
    Knowledge,
    Public,
    Table,
    known_of,
    left_seat,
    rack_of,
    set_rack,
)
from okey_env.core.tiles import ALL_TILES, OKEY_BIT, TILES, has, minus, plus, size, without
from okey_env.jit import entry, kernel, lowest, on_stack
from okey_env.jit.addresses import Address, indirect
from okey_env.jit.structs import Array, Scratch, Struct
from okey_env.okey101.branch_and_bound import new_planner
from okey_env.okey101.melds import openings_of
from okey_env.okey101.opening import opening_need
from okey_env.okey101.value import value_and_spare

_TRIES = 12
_FULL_RACK = 21  # a smaller stock is traded with that much less often


class Arrears(Struct):
    """How many more times each tile should have been the next draw, in the deals so far."""

    of: Annotated[Array, np.float64, TILES]


new_arrears = on_stack(Arrears)


@kernel
def _unknown_faces(table: Table, seat: int) -> int:
    return without(rack_of(table, seat), known_of(table.public, seat)).once


@kernel
def _trade(table: Table, seat: int, tile: int, welcome: int, key: int) -> None:
    """Swap the seat's tile for a `welcome` one of the stock or of another unopened rack."""
    public = table.public
    bottom = int(public.rules.indicator_drawable)
    for attempt in range(_TRIES):
        luck = mix(key, attempt)
        # The stock stands in for the mover, whose own rack is known.
        other, place = pick(luck, public.rules.players), mix(luck, 0)
        if other == public.seat:
            at = bottom + pick(place, max(public.stock, _FULL_RACK))
            if at >= public.stock or not has(welcome, table.stock[at]):
                continue
            given, table.stock[at] = int(table.stock[at]), tile
        else:
            faces = _unknown_faces(table, other) & welcome
            if other == seat or public.opened[other] != UNOPENED or faces == 0:
                continue
            given = pick_bit(place, faces)
            set_rack(table, other, plus(minus(rack_of(table, other), 1 << given), 1 << tile))
        set_rack(table, seat, plus(minus(rack_of(table, seat), 1 << tile), 1 << given))
        return


@kernel
def _passed_up(public: Public, seat: int) -> int:
    """The tiles that an opened seat would have laid in its last turn, if it had held them."""
    faces, is_old = OKEY_BIT, seat == left_seat(public, public.seat)
    for index in range(public.meld_count - 1, -1, -1):
        meld = public.melds[index]
        is_own_new = meld.seat == public.seat and public.opened_now
        is_old |= meld.seat == seat or (meld.seat == public.seat and not is_own_new)
        faces |= openings_of(meld) if is_old and not is_own_new else 0
    return faces


@kernel
def make_likely(table: Table, key: int, scratch: Scratch) -> None:
    """An opened seat holds nothing playable, and one that has had a turn could not open."""
    public, memo = table.public, new_planner(scratch).memo
    for seat in range(public.rules.players):
        if seat != public.seat and public.opened[seat] != UNOPENED:
            unlikely = _passed_up(public, seat)
            for attempt in range(size(rack_of(table, seat))):
                if _unknown_faces(table, seat) & unlikely:
                    tile = lowest(_unknown_faces(table, seat) & unlikely)
                    _trade(table, seat, tile, ~unlikely, mix(mix(key, seat), attempt))
    for seat in range(public.rules.players):
        has_moved = (public.seat - seat) % public.rules.players <= public.number
        if seat != public.seat and public.opened[seat] == UNOPENED and has_moved:
            for attempt in range(_TRIES):
                value, spare = value_and_spare(rack_of(table, seat), memo)
                melded, luck = _unknown_faces(table, seat) & ~spare, mix(mix(key, seat), attempt)
                if value < opening_need(public, seat, WITH_RUNS) or melded == 0:
                    break
                _trade(table, seat, pick_bit(luck, melded), ALL_TILES, luck)


@indirect
def call_make_likely(kernel: Address, table: Table, key: int, scratch: Scratch) -> None:
    raise NotImplementedError


@kernel
def _spread_the_draw(table: Table, arrears: Arrears) -> None:
    """Any of the stock's tiles could as well be at its bottom, so put there the one most owed."""
    bottom = chosen = int(table.public.rules.indicator_drawable)
    if table.public.stock <= bottom:
        return
    for place in range(bottom, table.public.stock):
        is_owed_more = arrears.of[table.stock[place]] > arrears.of[table.stock[chosen]]
        chosen = place if is_owed_more else chosen
    for place in range(bottom, table.public.stock):
        arrears.of[table.stock[place]] += 1 / (table.public.stock - bottom)
    arrears.of[table.stock[chosen]] -= 1
    table.stock[bottom], table.stock[chosen] = table.stock[chosen], table.stock[bottom]


@entry
def sample_deal(
    bot: Bot, seat: Knowledge, key: int, arrears: Arrears, table: Table, scratch: Scratch
) -> None:
    determinize(seat, key, table)
    if bot.make_likely:
        call_make_likely(bot.make_likely, table, mix(key, -1), scratch)
    _spread_the_draw(table, arrears)
