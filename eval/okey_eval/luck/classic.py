"""The features of a Classic position: how near each seat is, and where its tiles lie."""

from typing import Annotated

import numpy as np

from okey_agents.heuristics.rules_of_thumb import widest_discards
from okey_env.classic.distance import Reach, new_reach
from okey_env.classic.play import measure_rack
from okey_env.core.state import MAX_SEATS, Public, Table, left_seat, rack_of
from okey_env.core.tiles import OKEY_BIT, Tiles, has, how_many, joined, okeys, size
from okey_env.jit import count, entry, kernel, lowest, on_stack
from okey_env.jit.structs import Array, Rows, Scratch, Struct
from okey_eval.luck.draws import Position, mover_rack, percent, seats_to_wait, stock_left


class _Seats(Struct):
    """The mover's entries are those after its likeliest discard."""

    distance: Annotated[Array, np.int64, MAX_SEATS]
    wanted: Annotated[Array, np.int64, MAX_SEATS]
    spare: Annotated[Array, np.int64, MAX_SEATS]
    likeliest: int
    others_once: int
    others_twice: int


_new_seats = on_stack(_Seats)


@kernel
def _measure_others(table: Table, seats: _Seats, reach: Reach) -> None:
    public, others = table.public, Tiles(0, 0)
    for seat in range(public.rules.players):
        if seat != public.seat:
            measure_rack(public, seat, rack_of(table, seat), reach)
            seats.distance[seat], seats.spare[seat] = reach.distance, reach.spare
            seats.wanted[seat] = reach.wanted | OKEY_BIT
            others = joined(others, rack_of(table, seat))
    seats.others_once, seats.others_twice = others


@kernel
def _measure_mover(public: Public, position: Position, seats: _Seats, reach: Reach) -> None:
    seat = public.seat
    measure_rack(public, seat, mover_rack(position), reach)
    seats.distance[seat], seats.spare[seat] = reach.distance, reach.spare
    seats.wanted[seat] = seats.likeliest = 0
    if reach.distance > 0:
        hidden = joined(stock_left(position), Tiles(seats.others_once, seats.others_twice))
        seats.likeliest = widest_discards(reach, hidden)
        seats.wanted[seat] = reach.outs[lowest(seats.likeliest)] | OKEY_BIT


@kernel
def _describe_seat(table: Table, position: Position, seats: _Seats, seat: int) -> None:
    public, stock, left = table.public, stock_left(position), left_seat(table.public, seat)
    rack = mover_rack(position) if seat == public.seat else rack_of(table, seat)
    distance, wanted = seats.distance[seat], seats.wanted[seat]
    is_next = left == public.seat and seats.distance[left] > 0
    outs = percent(how_many(stock, wanted), size(stock))
    from_left = percent(count(seats.spare[left] & wanted), count(seats.spare[left]))
    offered = percent(count(seats.likeliest & wanted), count(seats.likeliest)) * is_next
    features = (
        int(distance == 0),
        int(distance == 1),
        int(distance == 2),
        int(distance),
        outs,
        outs * (distance == 1),
        how_many(stock, wanted),
        from_left,
        from_left * is_next,
        from_left * is_next * (distance == 1),
        offered,
        offered * (distance == 1),
        count(seats.spare[left] & wanted),
        int(seats.distance[left]),
        seats_to_wait(public, seat),
        okeys(rack),
        count(rack.twice),
        np.int64(public.stock),
        np.int64(public.rules.players),
        int(public.shown_by == seat or (public.number == 0 and has(rack.once, public.indicator))),
    )
    for feature in range(len(features)):
        position.features[seat, feature] = features[feature]


@entry
def describe(tables: Rows[Table], positions: Rows[Position], _scratch: Scratch) -> None:
    seats, reach = _new_seats(), new_reach()
    for index in range(len(positions)):
        position = positions[index]
        table = tables[position.table]
        if index == 0 or position.table != positions[index - 1].table:
            _measure_others(table, seats, reach)
        _measure_mover(table.public, position, seats, reach)
        for seat in range(table.public.rules.players):
            _describe_seat(table, position, seats, seat)
