"""From a view's JSON form to a seat's knowledge, or to an error in words.

The form is only turned into numbers here. What they may be is for the kernels to say.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from okey_env.core.moves import LAY_RUN
from okey_env.core.state import MAX_MELDS, NO_SEAT, OTHER, PLAYING, Knowledge, Public, RuleSet
from okey_env.core.tiles import NO_TILE
from okey_env.core.unpacked_moves import LAID_OTHER, MAX_MOVE_TILES, UnpackedMove
from okey_env.engines import ENGINES
from okey_env.errors import OkeyError
from okey_env.formats import fields
from okey_env.formats.fields import END_NAMES, OPENED_NAMES, field, flag, number, optional, per_seat
from okey_env.formats.refusals import refusal
from okey_env.formats.view_form import facts_of, facts_text
from okey_env.formats.view_input.faults import VOCABULARY, Key, ViewFault, sentence_of
from okey_env.formats.view_input.partial import ABSENT, MAX_HISTORY, TILE_COUNT, PartialView
from okey_env.formats.view_input.to_knowledge import Reading, Referee, know_view
from okey_env.jit import copy_struct, entry
from okey_env.jit.addresses import Linked
from okey_env.jit.structs import (
    Array,
    Ints,
    Rows,
    Scratch,
    Struct,
    as_array,
    as_rows,
    dtype_of,
    new_rows,
    row_bytes,
    row_from,
    scratch,
)
from okey_env.notation.melds import TABLE_KINDS, shape_of, unpacked_move
from okey_env.notation.moves import Move, read_move
from okey_env.notation.tiles import check_colours, read_indicator, read_tile, read_tiles, tiles_text
from okey_env.rules import Rules

_BY_SEAT = ("rack_sizes", "opening_worth", "penalties", "totals", "scores")


class ParsedView(NamedTuple):
    """The history is empty unless it is given, and the rules let the seat know it."""

    rules: Rules
    numbers: Array  # one PartialView
    seats: list[int]
    moves: list[Move]
    draws: list[int] | None


@cache
def blank(struct: type[Struct]) -> bytes:
    """One of these, with all its whole numbers of 64 bits absent."""

    def clear(column: Array) -> None:
        for name in column.dtype.names or ():
            clear(column[name])
        if column.dtype == np.int64:
            column[...] = ABSENT

    clear(as_array(rows := new_rows(struct, 1)))
    return row_bytes(rows)


def parse_view(source: object) -> ParsedView:
    view, rules = fields.header(source)
    players, integer = rules.players, fields.points
    indicator = field(view, "indicator", read_indicator)
    tiles = partial(_tiles, indicator=indicator)
    values = {
        "indicator": indicator,
        "stock": field(view, "stock", integer),
        "piles": field(view, "piles", per_seat(partial(tiles, hidden=True), players)),
        "rack": field(view, "rack", tiles),
        "seat": field(view, "seat", integer),
        **({"shown_by": NO_SEAT} if "shown_by" in view else {}),
        **optional(
            view,
            **dict.fromkeys(("starter", "hand", "finisher"), integer),
            **dict.fromkeys(_BY_SEAT, per_seat(integer, players)),
            shown_by=number(0, players - 1),
            known=per_seat(lambda known: tiles(known or ""), players),
            melds=partial(_melds, indicator=indicator, players=players),
            opened=per_seat(fields.word(OPENED_NAMES), players),
            turn=partial(_turn, indicator=indicator, rules=rules),
            end=fields.word(END_NAMES),
            draws=tiles,
            history=partial(fields.sequence, most=MAX_HISTORY),
        ),
    }
    laid = (meld["tiles"] for meld in view["melds"]) if "melds" in values else ()
    check_colours(*map(view.get, ("indicator", "rack", "piles", "known", "draws")), *laid)
    history = values.pop("history", ())
    numbers = as_array(row_from(PartialView, blank(PartialView)))
    _write(numbers, values)
    seats, moves = _history(history if rules.visible_discards == "all" else (), indicator, players)
    return ParsedView(rules, numbers, seats, moves, values.get("draws"))


def _write(numbers: Array, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        column = numbers[name]
        if name == "turn":
            _write(column, value)
        elif name in ("rack", "draws", "piles", "known"):
            lists, column = ([value], column) if column.ndim == 1 else (value, column[0])
            for place, tiles in enumerate(lists):
                column["count"][place], column["tiles"][place, : len(tiles)] = len(tiles), tiles
        elif isinstance(value, bytes):
            melds = np.frombuffer(value, dtype_of(UnpackedMove))
            numbers["meld_count"], column[0, : len(melds)] = len(melds), melds
        elif isinstance(value, list):
            column[0, : len(value)] = value
        else:
            column[0] = value


def _tiles(source: object, indicator: int, hidden: bool = False) -> list[int]:
    if len(tiles := read_tiles(source, indicator, hidden=hidden)) > TILE_COUNT:
        raise OkeyError(f"{len(tiles)} tiles are more than the game has")
    return tiles


def _turn(value: object, indicator: int, rules: Rules) -> dict[str, Any]:
    source = fields.mapping(value)
    turn = {"must_use": NO_TILE} if "must_use" in source else {}
    turn |= optional(
        source,
        **dict.fromkeys(("seat", "number", "adds"), fields.points),
        **dict.fromkeys(("drawn", "opening", "opened_now"), flag),
        must_use=partial(read_tile, indicator=indicator),
    )
    limits = optional(source, melds=fields.points, grown=_grown) if rules.tracks_turn else {}
    grown: dict[str, Any] = limits.pop("grown", {})
    return turn | limits | grown


def _grown(value: object) -> dict[str, list[int]]:
    low, high = [0] * MAX_MELDS, [0] * MAX_MELDS

    def read(item: object) -> None:
        if len(entry := fields.sequence(item, 3)) != 3:
            raise OkeyError("an entry is a meld and its lay-offs, low and high, such as [2, 0, 1]")
        meld, ends = number(0, MAX_MELDS - 1)(entry[0]), [*map(fields.points, entry[1:])]
        if any(ends):
            if low[meld] or high[meld]:
                raise OkeyError("it lists a meld twice")
            low[meld], high[meld] = ends

    fields.each(read, fields.sequence(value, MAX_MELDS), "entry")
    return {"grown_low": low, "grown_high": high}


def _melds(value: object, indicator: int, players: int) -> bytes:
    def read(item: object) -> bytes:
        meld = fields.mapping(item)
        kind = field(meld, "kind", fields.word(TABLE_KINDS))
        tiles = field(meld, "tiles", partial(read_tiles, indicator=indicator))
        if not (2 <= len(tiles) <= MAX_MOVE_TILES if kind == OTHER else shape_of(kind, tiles)):
            text = tiles_text(tiles[: MAX_MOVE_TILES + 1], indicator) or "nothing"
            raise OkeyError(f"{text} is no {VOCABULARY['meld'][kind]}")
        unpacked = unpacked_move(LAID_OTHER if kind == OTHER else LAY_RUN + kind, tiles)
        unpacked.seat = field(meld, "seat", number(0, players - 1))
        return row_bytes(unpacked)

    return b"".join(fields.each(read, fields.sequence(value, MAX_MELDS), "meld"))


def _history(entries: Sequence[Any], indicator: int, players: int) -> tuple[list[int], list[Move]]:
    read_seat, melds = number(0, players - 1), 0
    seats: list[int] = []
    moves: list[Move] = []
    for place, item in enumerate(entries, start=1):
        try:
            if not isinstance(item, list | tuple) or len(item) != 2:
                raise OkeyError('an entry is a seat and a move, such as [0, "discard K2"]')
            seat, parts = read_seat(item[0]), read_move(item[1], indicator, melds)
        except OkeyError as error:
            raise OkeyError(f'"history": entry {place}: {error}') from None
        seats += [seat] * len(parts)
        moves += parts
        melds += parts[0].lays
    return seats, moves


@cache
def referee_of(game: str) -> Linked[Referee]:
    engine = ENGINES[game]
    kernels = {"fault": engine.fault, "apply": engine.apply, "has_way_out": engine.has_way_out or 0}
    return Linked(Referee, kernels)


@entry
def _read(
    referees: Rows[Referee],
    views: Rows[PartialView],
    rules: Rows[RuleSet],
    seats: Ints,
    moves: Ints,
    readings: Rows[Reading],
    knowledge: Rows[Knowledge],
    scratch: Scratch,
) -> int:
    reading = readings[0]
    copy_struct(reading.given, views[0])
    copy_struct(reading.rules, rules[0])
    know_view(referees[0], reading, seats, moves, scratch)
    copy_struct(knowledge[0], reading.knowledge)
    return reading.flaw.fault


def read_view(
    source: object,
) -> tuple[Rules, Rows[Knowledge], list[Move] | None, list[int] | None]:
    view, readings, knowledge = parse_view(source), new_rows(Reading, 1), new_rows(Knowledge, 1)
    if _read(
        referee_of(view.rules.game).rows,
        as_rows(PartialView, view.numbers),
        row_from(RuleSet, row_bytes(view.rules.compiled)),
        np.array(view.seats, np.int64),
        np.array([move.code for move in view.moves], np.int64),
        readings,
        knowledge,
        scratch(),
    ):
        raise OkeyError(_in_words(view, readings[0]))
    if view.moves:
        return view.rules, knowledge, view.moves, view.draws
    return view.rules, knowledge, [] if _is_untouched(knowledge[0].public) else None, []


def _is_untouched(public: Public) -> bool:
    if public.number or public.seat != public.starter or public.end != PLAYING:
        return False
    nothing_done = public.meld_count == 0 and public.shown_by == NO_SEAT
    return bool(nothing_done and public.must_use == NO_TILE and not public.known_once.any())


def _in_words(view: ParsedView, reading: Reading) -> str:
    """The fault's sentence, and what more the table of a history can tell."""
    fault, details = reading.flaw.fault, reading.flaw.details.tolist()
    sentence = sentence_of(reading.flaw)
    if fault == ViewFault.ILLEGAL_MOVE:
        place, seat, broken, _ = details
        error = refusal(broken, view.moves[place - 1], view.rules, reading.table)
        return f'"history": at move {place}, seat {seat} {error}'
    if fault == ViewFault.DISAGREES:
        true = facts_text(facts_of(reading.table.public), view.rules, int(reading.given.indicator))
        return f"{sentence}, which leads to {json.dumps(true[Key(details[0]).name.lower()])}"
    return sentence
