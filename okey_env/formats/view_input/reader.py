"""From a view's JSON form to a seat's knowledge, or to an error in words."""

import json
from functools import cache

import numpy as np

from okey_env.core.state import NO_SEAT, PLAYING, Knowledge, Public, RuleSet
from okey_env.core.tiles import NO_TILE
from okey_env.engines import ENGINES
from okey_env.errors import OkeyError
from okey_env.formats.refusals import refusal
from okey_env.formats.view_form import facts_of, facts_text
from okey_env.formats.view_input.faults import Key, ViewFault, sentence_of
from okey_env.formats.view_input.parsing import ParsedView, parse_view
from okey_env.formats.view_input.partial import PartialView
from okey_env.formats.view_input.to_knowledge import Reading, Referee, know_view
from okey_env.jit import copy_struct, entry
from okey_env.jit.addresses import Linked
from okey_env.jit.structs import (
    Ints,
    Rows,
    Scratch,
    as_rows,
    new_rows,
    row_bytes,
    row_from,
    scratch,
)
from okey_env.notation.moves import Move
from okey_env.rules import Rules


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
