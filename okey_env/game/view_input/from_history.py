"""A view that has a history: the kernels play it, and all else in the view must agree."""

import json
from collections import Counter
from typing import Any

from okey_env.core.faults import Fault
from okey_env.core.moves import DISCARD
from okey_env.core.state import PLAYING, Table
from okey_env.core.tiles import TILES
from okey_env.engines import ENGINES
from okey_env.errors import OkeyError
from okey_env.game import fields
from okey_env.game.history import Trace, draws_of
from okey_env.game.record_form import fill, table_of
from okey_env.game.view_form import Facts, facts_of, facts_text
from okey_env.game.view_input.parsing import ParsedView
from okey_env.game.wording import refusal
from okey_env.jit.structs import Rows
from okey_env.notation.moves import Move, read_move
from okey_env.notation.tiles import tile_names
from okey_env.words import plural

# These turn on tiles that another seat has not shown, for which the replay has only stand-ins.
_UNKNOWABLE = {
    "classic": (Fault.RACK_INCOMPLETE,),
    "101": (Fault.TAKE_UNUSABLE, Fault.OPENING_OUT_OF_REACH, Fault.TAKEN_TILE_STRANDED),
}
# No history tells the match's standing or the other racks' scores, and tables differ on fines.
_AS_STATED = ("totals", "hand", "scores", "penalties")
_TURN = (
    "mover",
    "number",
    "drawn",
    "must_use",
    "opening",
    "opened_now",
    "adds",
    "new_melds",
    "grown",
)


def replayed(view: ParsedView) -> tuple[Rows[Table], list[Move]]:
    """A table at the view's position, with stand-ins for what the seat cannot see."""
    try:
        starter, moves = _read_history(view)
        tables = _possible_deal(view, starter, moves)
        _play(view, tables, moves)
        if view.draws not in (None, draws_of(view.rules, tables[0], moves, view.seat)):
            raise OkeyError(f'"draws" are not the tiles that seat {view.seat} can have drawn')
    except OkeyError as error:
        raise OkeyError(f'"history": {error}') from None
    facts = facts_of(tables[0].public)
    _compare(view, facts)
    fill(tables[0].public, {key: view.facts[key] for key in _AS_STATED if key in view.facts})
    return tables, moves


def _read_history(view: ParsedView) -> tuple[int, list[Move]]:
    players = view.rules.players
    read_seat = fields.number(0, players - 1)
    moves: list[Move] = []
    starter = mover = melds = 0
    for place, entry in enumerate(view.history, start=1):
        try:
            if not isinstance(entry, list | tuple) or len(entry) != 2:
                raise OkeyError('an entry is a seat and a move, such as [0, "discard K2"]')
            seat = read_seat(entry[0])
            if place == 1:
                starter = mover = seat
            if seat != mover:
                raise OkeyError(f"it is the turn of seat {mover}, not of seat {seat}")
            parts = read_move(entry[1], view.indicator, melds)
        except OkeyError as error:
            raise OkeyError(f"entry {place}: {error}") from None
        moves += parts
        melds += parts[0].lays
        mover = (mover + (parts[0].kind == DISCARD)) % players
    return starter, moves


def _possible_deal(view: ParsedView, starter: int, moves: list[Move]) -> Rows[Table]:
    trace = Trace(view.rules, starter, view.indicator, moves)
    own = trace.still_hidden(view.seat, view.rack)
    _check_rack(view, trace, own)
    placed = Counter([view.indicator, *own, *(t for seat in trace.seats for t in seat.revealed)])
    tile, most = placed.most_common(1)[0]
    if most > 2:
        name = tile_names(view.indicator)[tile]
        raise OkeyError(f"with the rack and the indicator it has {most} of {name}; there are two")
    rest = [tile for tile in range(TILES) for _ in range(2 - placed.get(tile, 0))]
    hidden = [
        own if seat == view.seat else [rest.pop() for _ in range(trace.room(seat))]
        for seat in range(view.rules.players)
    ]
    racks, drawn = trace.deal(hidden, view.seat, view.draws)
    return table_of(view.rules, starter, view.indicator, racks, drawn + rest)


def _check_rack(view: ParsedView, trace: Trace, hidden: list[int]) -> None:
    rooms = [trace.room(seat) for seat in range(view.rules.players)]
    known = trace.seats[view.seat].known
    if (size := rooms[view.seat] + len(known)) != len(view.rack):
        raise OkeyError(
            f"it leaves seat {view.seat} with {plural(size, 'tile')}, and the rack has "
            f"{len(view.rack)}; give the whole history, or null"
        )
    if len(hidden) != rooms[view.seat]:
        name = tile_names(view.indicator)[next(iter(Counter(known) - Counter(view.rack)))]
        raise OkeyError(f"it leaves {name} with seat {view.seat}, and the rack lacks it")


def _play(view: ParsedView, tables: Rows[Table], moves: list[Move]) -> None:
    engine, codes, done = ENGINES[view.rules.game], [move.code for move in moves], 0
    while True:
        played, fault = engine.replay(tables, codes[done:])
        done += played
        if not fault:
            return
        table, mover = tables[0], tables[0].public.seat
        if mover == view.seat or fault not in _UNKNOWABLE[view.rules.game]:
            error = refusal(fault, moves[done], view.rules, table)
            raise OkeyError(f"at move {done + 1}, seat {mover} {error}")
        engine.apply(table, codes[done])
        done += 1


def _compare(view: ParsedView, facts: Facts) -> None:
    over = facts.end != PLAYING
    if over and "scores" not in view.facts:
        raise OkeyError('"scores" is missing, and the history ends the hand')
    if not over and any(view.facts.get("scores", ())):
        raise OkeyError('there are "scores", but the history does not end the hand')
    for key, value in view.facts.items():
        if value != getattr(facts, key) and key not in _AS_STATED and not (over and key in _TURN):
            name = "turn" if key in _TURN else key
            true: Any = facts_text(facts, view.rules, view.indicator)[name]
            raise OkeyError(
                f'"{name}" does not agree with "history", which leads to {json.dumps(true)}'
            )
