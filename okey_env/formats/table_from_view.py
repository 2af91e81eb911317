"""A whole table from one seat's view, and which tiles of its stock that seat drew."""

import random
from collections.abc import Sequence

import numpy as np

from okey_env.core.chance import mix
from okey_env.core.deal import places_drawn
from okey_env.core.knowledge import determinize, unseen
from okey_env.core.state import NO_SEAT, WITH_PAIRS, WITH_RUNS, Knowledge, Table
from okey_env.core.tiles import NO_TILE
from okey_env.errors import ViewError
from okey_env.formats.record_form import full_stock, rack_at
from okey_env.formats.trace import invent_deal
from okey_env.game.view import View
from okey_env.jit.structs import Rows, new_rows, row_bytes, row_from, scratch
from okey_env.notation.moves import Move
from okey_env.notation.tiles import heap, listed
from okey_env.okey101.planner import has_way_out
from okey_env.okey101.value import most_pairs
from okey_env.rules import Rules
from okey_env.solvers import best_melds
from okey_env.tables import as_ints

_UNIFORM_TRIES = 2_000
_CLIMBS, _CLIMB_STEPS = 8, 1_000


def _places_drawn(rules: Rules, table: Table, moves: Sequence[Move], seat: int) -> list[int]:
    """Where in the table's stock this seat's draws lay."""
    codes, places = as_ints([move.code for move in moves]), np.empty(len(moves), np.int64)
    stock, turns = full_stock(rules), seat - int(table.public.starter)
    found = places_drawn(codes, stock, rules.players, turns % rules.players, places)
    return list(places[:found].tolist())


def draws_of(rules: Rules, table: Table, moves: Sequence[Move], seat: int) -> list[int] | None:
    """The tiles that a seat drew from the stock, in order, if the table knows them."""
    stock = table.stock.tolist()
    tiles = [stock[place] for place in _places_drawn(rules, table, moves, seat)]
    return None if NO_TILE in tiles else tiles


def put_draws(
    rules: Rules, table: Table, moves: Sequence[Move], seat: int, tiles: Sequence[int] | None
) -> None:
    """Make these the only draws that the table knows."""
    table.stock[table.public.stock :] = NO_TILE
    if tiles:
        table.stock[_places_drawn(rules, table, moves, seat)] = tiles


def table_from_view(view: View, key: int) -> Rows[Table]:
    """Uniform over the deals that agree with the view, by dealing until one does."""
    tables = new_rows(Table, 1)
    for attempt in range(_UNIFORM_TRIES):
        determinize(view.knowledge[0], mix(key, attempt), tables[0])
        if _agrees(view, tables[0]):
            break
    else:
        _deal_a_rare_rack(view, key, tables[0])
    if view.moves is not None and not view.over:
        moves, drawn = [move.code for move in view.moves], view.drawn_tiles or ()
        invent_deal(tables, as_ints(moves), view.seat, as_ints(drawn), view.drawn_tiles is not None)
    elif view.moves:
        put_draws(view.rules, tables[0], view.moves, view.seat, view.drawn_tiles)
    return tables


def _agrees(view: View, table: Table) -> bool:
    """Whether the hidden tiles fit what `determinize` ignores: a show, or a turn under way."""
    public = table.public
    if view.rules.game == "classic":
        stock = table.stock[int(view.rules.indicator_drawable) : public.stock]
        return bool(public.shown_by == NO_SEAT or view.indicator_face not in stock)
    # A seat in the middle of its turn is in no dead end.
    return (
        view.over or not public.drawn or has_way_out(public, rack_at(table, public.seat), scratch())
    )


def _deal_a_rare_rack(view: View, key: int, table: Table) -> None:
    """Another seat has begun an opening that hardly any rack can complete: climb to one that can.

    This one rack is then not uniform among those that would do.
    """
    public, mover = view.public, int(view.public.seat)
    chance = random.Random(key)
    known = listed(public.known_once[mover], public.known_twice[mover])
    loose = listed(*unseen(view.knowledge[0]))
    if public.must_use not in (NO_TILE, *known):
        loose.remove(public.must_use)
        known.append(int(public.must_use))
    free = int(public.rack_sizes[mover]) - len(known)
    for climb in range(_CLIMBS if mover != view.seat and 0 < free < len(loose) else 0):
        kind = public.opened[mover] or (WITH_RUNS, WITH_PAIRS)[climb % 2]
        chance.shuffle(loose)
        best = -1
        for _ in range(_CLIMB_STEPS):
            inside, outside = chance.randrange(free), chance.randrange(free, len(loose))
            loose[inside], loose[outside] = loose[outside], loose[inside]
            rack = heap(known + loose[:free], view.indicator_face)
            if has_way_out(public, rack, scratch()):
                knowledge = row_from(Knowledge, row_bytes(view.knowledge))[0]
                knowledge.public.known_once[mover], knowledge.public.known_twice[mover] = rack
                determinize(knowledge, key, table)
                table.public.known_once[:] = public.known_once
                table.public.known_twice[:] = public.known_twice
                return
            worth = most_pairs(rack, NO_TILE) if kind == WITH_PAIRS else best_melds(rack, False)[0]
            if worth < best:
                loose[inside], loose[outside] = loose[outside], loose[inside]
            best = max(best, worth)
    raise ViewError(f"bad view: no deal was found in which seat {mover} can complete its turn")
