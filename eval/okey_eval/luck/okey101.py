"""The features of a 101 position, once the mover has laid what it can."""

from typing import Annotated

import numpy as np

from okey_agents.heuristics.rules_of_thumb import (
    NO_LAYING,
    keeping_score,
    lay_at_once,
    safe_discards,
)
from okey_agents.heuristics.tile_counts import draws_left
from okey_env.core.moves import Plan
from okey_env.core.state import (
    MAX_SEATS,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
    Table,
    next_seat,
    rack_of,
)
from okey_env.core.tiles import (
    ALL_FACES,
    OKEY_BIT,
    Tiles,
    completers,
    has,
    how_many,
    joined,
    minus,
    okeys,
    only,
    plus,
    points,
    size,
)
from okey_env.jit import entry, kernel, lowest, on_stack
from okey_env.jit.structs import Array, Rows, Scratch, Struct
from okey_env.okey101.branch_and_bound import Planner, new_planner
from okey_env.okey101.melds import playable_faces
from okey_env.okey101.opening import lone_pair_tile, opening_need
from okey_env.okey101.planned import try_plan
from okey_env.okey101.value import Memo, most_pairs, value_and_spare, value_of
from okey_eval.luck.draws import Position, mover_rack, percent, seats_to_wait, stock_left

_FAR = 60  # points from an opening, beyond which more make no difference


class _Seats(Struct):
    """The mover's entries are those after its turn, played as `medium` would."""

    once: Annotated[Array, np.int64, MAX_SEATS]
    twice: Annotated[Array, np.int64, MAX_SEATS]
    value: Annotated[Array, np.int64, MAX_SEATS]
    spare: Annotated[Array, np.int64, MAX_SEATS]
    others_once: int
    others_twice: int
    plan: Plan
    after: Public


_new_seats = on_stack(_Seats)


@kernel
def _note_rack(seats: _Seats, seat: int, rack: Tiles, memo: Memo) -> None:
    seats.once[seat], seats.twice[seat] = rack
    seats.value[seat], seats.spare[seat] = value_and_spare(rack, memo)


@kernel
def _note_others(table: Table, seats: _Seats, memo: Memo) -> None:
    others = Tiles(0, 0)
    for seat in range(table.public.rules.players):
        if seat != table.public.seat:
            _note_rack(seats, seat, rack_of(table, seat), memo)
            others = joined(others, rack_of(table, seat))
    seats.others_once, seats.others_twice = others


@kernel
def _likeliest_discard(public: Public, rack: Tiles, spare: int, hidden: Tiles) -> int:
    tiles = safe_discards(public, rack)
    tiles &= spare if tiles & spare else tiles
    cheapest, least = lowest(tiles), 1 << 62
    tiles &= ALL_FACES
    while tiles:
        score = keeping_score(public, rack, spare, hidden, lowest(tiles))
        if score < least:
            cheapest, least = lowest(tiles), score
        tiles &= tiles - 1
    return cheapest


@kernel
def _play_turn(public: Public, position: Position, seats: _Seats, planner: Planner) -> int:
    """Fills `seats.after` and the mover's entries, and returns the turn's last tile."""
    rack, seat = mover_rack(position), public.seat
    value, spare = value_and_spare(rack, planner.memo)
    if lay_at_once(public, rack, value, planner, seats.plan) == NO_LAYING:
        seats.plan.length = 0
    rack = try_plan(public, rack, seats.plan, seats.after)
    if seats.after.opened[seat] != UNOPENED:
        value, spare = 0, rack.once
    hidden = joined(stock_left(position), Tiles(seats.others_once, seats.others_twice))
    last = _likeliest_discard(seats.after, rack, spare, hidden)
    seats.once[seat], seats.twice[seat] = minus(rack, 1 << last)
    seats.value[seat], seats.spare[seat] = value, spare & seats.once[seat]
    return last


@kernel
def _can_use(seats: _Seats, seat: int, tile: int, memo: Memo) -> bool:
    """Roughly, whether the seat could take this tile."""
    public, rack = seats.after, Tiles(seats.once[seat], seats.twice[seat])
    if public.opened[seat] != UNOPENED:
        return has(rack.once if public.opened[seat] == WITH_PAIRS else completers(rack.once), tile)
    more = plus(rack, 1 << tile)
    if has(rack.once, tile) and _pairs_over_need(public, seat, more) >= 0:
        return True
    need = max(opening_need(public, seat, WITH_RUNS), seats.value[seat] + 1)
    return value_of(more, memo) >= need


@kernel
def _pairs_over_need(public: Public, seat: int, rack: Tiles) -> int:
    return most_pairs(rack, lone_pair_tile(public)) - opening_need(public, seat, WITH_PAIRS)


@kernel
def _describe_seat(
    position: Position, seats: _Seats, seat: int, playable: int, takes: bool
) -> None:
    public, stock = seats.after, stock_left(position)
    rack, opened = Tiles(seats.once[seat], seats.twice[seat]), public.opened[seat]
    closed = int(opened == UNOPENED)
    lacking = opening_need(public, seat, WITH_RUNS) - seats.value[seat]
    loose = seats.spare[seat] & ALL_FACES
    stuck = only(rack, ALL_FACES & ~playable) if not closed else Tiles(loose & ~playable, 0)
    useful = completers(loose) if opened != WITH_PAIRS else loose
    features = (
        int(rack.once == 0),
        closed,
        int(opened == WITH_PAIRS),
        closed * int(lacking <= 0),
        closed * min(max(lacking, 0), _FAR),
        closed * max(_pairs_over_need(public, seat, rack) + 3, 0),
        closed * int(_pairs_over_need(public, seat, rack) >= 0),
        okeys(rack),
        points(stuck),
        points(stuck) * int(opened == WITH_PAIRS),
        size(stuck),
        int(size(stuck) <= 1),
        percent(how_many(stock, useful | OKEY_BIT), size(stock)),
        closed * percent(points(only(stock, completers(rack.once) & ~rack.once)), size(stock)),
        percent(how_many(stock, playable | OKEY_BIT), size(stock)),
        closed * percent(how_many(stock, rack.once & ~rack.twice), size(stock)),
        int(takes),
        draws_left(public, seat, public.seat + 1),
        seats_to_wait(public, seat),
        np.int64(public.stock),
    )
    for feature in range(len(features)):
        position.features[seat, feature] = features[feature]


@entry
def describe(tables: Rows[Table], positions: Rows[Position], scratch: Scratch) -> None:
    seats, planner = _new_seats(), new_planner(scratch)
    for index in range(len(positions)):
        position = positions[index]
        table = tables[position.table]
        public = table.public
        if index == 0 or position.table != positions[index - 1].table:
            _note_others(table, seats, planner.memo)
        last = _play_turn(public, position, seats, planner)
        playable, following = playable_faces(seats.after), next_seat(public, public.seat)
        goes_on = public.stock > 0 and seats.once[public.seat] != 0
        takes = goes_on and _can_use(seats, following, last, planner.memo)
        for seat in range(public.rules.players):
            _describe_seat(position, seats, seat, playable, takes and seat == following)
