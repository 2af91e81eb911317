"""The deals that search plays on, made from a seat's knowledge alone.

In 101 they allow for what the other seats would have done with their tiles. The tile at the
bottom of each stock is spread evenly over the unseen ones, for use as the seat's next draw.
"""

import numpy as np

from okey_env.core.chance import mix, pick, pick_bit
from okey_env.core.loops import determinize_rows
from okey_env.core.state import (
    OKEY_101,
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
from okey_env.core.tiles import ALL_TILES, OKEY_BIT, has, minus, plus, size, without
from okey_env.jit import entry, kernel, lowest
from okey_env.jit.structs import Ints, Rows, Scratch, as_array, as_rows, new_rows, scratch
from okey_env.okey101.branch_and_bound import new_planner
from okey_env.okey101.melds import openings_of
from okey_env.okey101.opening import opening_need
from okey_env.okey101.value import Memo, value_and_spare

_DEALS_FOR_ONE = 6  # how many are dealt for each that is kept
_TRIES = 12
_FULL_RACK = 21  # a smaller stock is traded with that much less often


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
def _make_likely(table: Table, key: int, memo: Memo) -> None:
    """An opened seat holds nothing playable, and one that has had a turn could not open."""
    public = table.public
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


@entry
def make_likely(tables: Rows[Table], keys: Ints, scratch: Scratch) -> None:
    memo = new_planner(scratch).memo
    for row in range(len(keys)):
        _make_likely(tables[row], mix(keys[row], 0), memo)


def sample_deals(
    knowledge: Rows[Knowledge], deals: int, random: np.random.Generator
) -> tuple[Ints, Rows[Table]]:
    """So many deals for one seat, and the keys with which `determinize` began them."""
    keys = random.integers(2**63, size=deals * _DEALS_FOR_ONE)
    tables, rules = new_rows(Table, len(keys)), knowledge[0].public.rules
    determinize_rows(as_rows(Knowledge, as_array(knowledge).repeat(len(keys))), keys, tables)
    if rules.game == OKEY_101:
        make_likely(tables, keys, scratch())
    by_bottom = np.argsort(
        as_array(tables)["stock"][:, int(rules.indicator_drawable)], kind="stable"
    )
    kept = by_bottom[random.integers(_DEALS_FOR_ONE) :: _DEALS_FOR_ONE]
    return keys[kept], as_rows(Table, as_array(tables)[kept])
