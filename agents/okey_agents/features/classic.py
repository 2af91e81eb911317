"""Classic's candidates: the rack after each good discard, the rack before a draw, and a finish."""

import math
from typing import Annotated

import numpy as np

from okey_agents.baselines.classic import best_finish
from okey_agents.features.rows import F32, OTHERS, best_few, new_ranking
from okey_agents.lookahead.clues import draws_left, other_seat
from okey_agents.lookahead.reading import DRAWN, OFFERED, WANTED
from okey_agents.lookahead.ways import Ways, count_ways, pair_ways, weigh_draws
from okey_env.classic.distance import Reach, finishing_tiles
from okey_env.classic.play import measure_rack, show_fault
from okey_env.classic.scoring import finish_multiplier, leftover
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH
from okey_env.core.compiler import entry, kernel
from okey_env.core.faults import Fault
from okey_env.core.knowledge import unseen
from okey_env.core.machine import clear_record, copy_record, count, lowest, on_stack
from okey_env.core.moves import SHOW, TAKE
from okey_env.core.records import Array, Ints, Record, Rows
from okey_env.core.state import (
    NO_SEAT,
    Knowledge,
    Public,
    offered_tile,
    own_rack,
    same_side,
)
from okey_env.core.tiles import (
    ALL_FACES,
    OKEY,
    OKEY_BIT,
    Tiles,
    completers,
    copies,
    has,
    how_many,
    minus,
    okeys,
    plus,
    size,
)
from okey_env.core.turns import blind_start

MOST_DISCARDS = 6
MOST_ROWS = MOST_DISCARDS + 2
_DISTANCES = 6
# A rack one tile further from a finish needs about this many times the ways to be as good.
_STEP = 12.0
# A discard this many times less promising than the best is not worth the net's time.
_HOPELESS = 4.0


class Rival(Record):
    present: F32
    is_partner: F32
    takes: F32
    known: F32
    known_okey: F32
    showed: F32
    draws: F32


class Context(Record):
    turns: F32
    early: F32
    stock: F32
    draws: F32
    last_draws: F32
    unseen: F32
    unseen_okeys: F32
    okeys: F32
    two_okeys: F32
    showed: F32
    counted: F32
    rivals: Annotated[Rows[Rival], Rival, OTHERS]


class Row(Record):
    context: Context
    wanted: F32  # the chance that the discard helps the next seat
    late_wanted: F32
    before_draw: F32
    finish: F32  # its multiplier
    distance: Annotated[Array, np.float32, _DISTANCES]
    promise: F32
    nearest_ways: F32
    further_ways: F32
    okey_last_ways: F32
    okey_last_wait: F32
    pair_ways: F32
    pairs_missing: F32
    pairs_nearer: F32
    outs: F32
    drawn_outs: F32  # these two weigh each out by how likely it is to come that way
    offered_outs: F32
    log_outs: F32
    connected: F32
    leftover: F32


class Survey(Record):
    """One decision's work, shared by its rows."""

    reach: Reach
    ways: Ways
    context: Context


_new_survey = on_stack(Survey)


@kernel
def _describe_table(public: Public, rack: Tiles, hidden: Tiles, context: Context) -> None:
    clear_record(context)
    rounds = public.number / public.rules.players
    draws = draws_left(public, public.seat, public.seat + 1)
    context.turns, context.early = min(rounds, 16) / 8, math.exp(-rounds / 2)
    context.stock, context.draws = min(public.stock, 48) / 48, min(draws, 12) / 12
    context.last_draws, context.unseen = max(3 - draws, 0) / 3, size(hidden) / 90
    context.unseen_okeys = okeys(hidden)
    context.okeys = okeys(rack)
    context.two_okeys = okeys(rack) == 2
    context.showed, context.counted = public.shown_by == public.seat, public.rules.counted
    for place in range(OTHERS):
        seat, rival = other_seat(public, place), context.rivals[place]
        if seat != NO_SEAT:
            rival.present, rival.is_partner = 1, same_side(public, public.seat, seat)
            rival.takes = count(public.taken[seat]) / 2
            rival.known = count(public.known_once[seat]) / 2
            rival.known_okey = has(public.known_once[seat], OKEY)
            rival.showed = public.shown_by == seat
            rival.draws = max(3 - draws_left(public, seat, public.seat + 1), 0) / 3


@kernel
def _promise(survey: Survey, rack: Tiles, tile: int) -> float:
    """A rough measure of the rack after this discard, to choose which get a row."""
    ways, distance = survey.ways, survey.reach.distance
    melds = max(ways.ways[tile, 0] + ways.ways[tile, 1] / _STEP / 2, 1e-2)
    missing, pairs = pair_ways(minus(rack, 1 << tile), ways)
    return float(melds + 2 * pairs * _STEP ** float(distance - missing))


@kernel
def _describe_outs(survey: Survey, hidden: Tiles, outs: int, row: Row) -> None:
    row.outs, outs = how_many(hidden, outs) / 16, outs & hidden.once & ALL_FACES
    while outs:
        face = lowest(outs)
        row.drawn_outs += copies(hidden, face) * survey.ways.reading.rates[face, DRAWN] / 16
        row.offered_outs += copies(hidden, face) * survey.ways.reading.rates[face, OFFERED] / 16
        outs &= outs - 1
    row.log_outs = math.log(1 + okeys(hidden) / 2 + 8 * (row.drawn_outs + row.offered_outs)) - 2


@kernel
def _describe_rack(
    public: Public, survey: Survey, rack: Tiles, hidden: Tiles, tile: int, row: Row
) -> None:
    """The 14 tiles that are left without this one."""
    reach, ways, kept = survey.reach, survey.ways, minus(rack, 1 << tile)
    clear_record(row)
    copy_record(row.context, survey.context)
    spare = has(reach.spare, tile)
    distance = reach.distance + (not spare)
    row.distance[min(distance, _DISTANCES - 1)] = 1
    scale = _STEP ** float(-reach.distance)
    row.promise = math.log(_promise(survey, rack, tile) * scale) / 2
    row.nearest_ways = math.log(ways.ways[tile, 0] * scale + 1e-3) / 2 * spare
    row.further_ways = math.log(ways.ways[tile, 1] * scale / _STEP + 1e-3) / 2
    okey_last = ways.with_okey_last[tile, 0] * scale / _STEP
    row.okey_last_ways = math.log1p(4 * okey_last)
    row.okey_last_wait = okey_last / max(ways.ways[tile, 0], 1) if distance == 0 else 0
    missing, pairs = pair_ways(kept, ways)
    row.pair_ways = math.log1p(64 * pairs * _STEP ** float(-missing))
    row.pairs_missing, row.pairs_nearer = missing / 4, missing <= distance
    _describe_outs(survey, hidden, reach.outs[tile] if spare and distance else 0, row)
    row.connected = how_many(hidden, completers(kept.once)) / 24
    if public.rules.counted:
        row.leftover = leftover(kept, public.rules.ace_high, public.indicator) / 40


@kernel
def _good_discards(survey: Survey, rack: Tiles, tiles: int, least: float) -> int:
    """Of these, the few most promising that are better than `least`."""
    ranking, top, rest = new_ranking(), 0.0, tiles
    while rest:
        ranking.scores[lowest(rest)] = _promise(survey, rack, lowest(rest))
        top = max(top, ranking.scores[lowest(rest)])
        rest &= rest - 1
    chosen = rest = best_few(ranking, tiles, MOST_DISCARDS)
    while rest:
        if ranking.scores[lowest(rest)] < max(top / _HOPELESS, least):
            chosen ^= rest & -rest
        rest &= rest - 1
    return chosen


@kernel
def _list(knowledge: Knowledge, rows: Rows[Row], actions: Ints, at: int) -> tuple[int, int]:
    """Write the rows from `at` on. Return their end, and the action if there are none."""
    public, rack, hidden = knowledge.public, own_rack(knowledge), unseen(knowledge)
    if show_fault(public, rack) == Fault.NONE:
        return at, SHOW
    if not public.drawn:
        rack = plus(rack, 1 << offered_tile(public))
    survey = _new_survey()
    measure_rack(public, public.seat, rack, survey.reach)
    finishing = finishing_tiles(rack, survey.reach)
    if not public.drawn and (offered_tile(public) == OKEY or finishing & OKEY_BIT):
        return at, TAKE
    _describe_table(public, rack, hidden, survey.context)
    if finishing:
        last = best_finish(public, rack, finishing)
        clear_record(rows[at])
        copy_record(rows[at].context, survey.context)
        rows[at].finish = finish_multiplier(public, minus(rack, 1 << last), last) / 2
        actions[at] = FIRST_FINISH + last if public.drawn else TAKE
        at += 1
        # The only reason to play on is to finish with the okey.
        if last == OKEY or not has(rack.once, OKEY):
            return at, 0
    weigh_draws(knowledge, hidden, survey.ways)
    count_ways(rack, public.rules.ace_high, survey.reach.kept, survey.ways)
    tiles, least = finishing if finishing else rack.once & ALL_FACES, 0.0
    if not public.drawn:
        offered = offered_tile(public)
        _describe_rack(public, survey, rack, hidden, offered, rows[at])
        rows[at].before_draw, actions[at] = 1, blind_start(public)
        at += 1
        tiles, least = tiles & ~(1 << offered), 1.25 * _promise(survey, rack, offered)
    tiles = _good_discards(survey, rack, tiles, least)
    while tiles:
        _describe_rack(public, survey, rack, hidden, lowest(tiles), rows[at])
        rows[at].wanted = 2 * survey.ways.reading.rates[lowest(tiles), WANTED]
        rows[at].late_wanted = rows[at].wanted * survey.context.turns
        actions[at] = FIRST_DISCARD + lowest(tiles) if public.drawn else TAKE
        at += 1
        tiles &= tiles - 1
    return at, 0


@entry
def list_rows(
    knowledge: Rows[Knowledge], rows: Rows[Row], actions: Ints, ends: Ints, forced: Ints
) -> None:
    at = 0
    for seat in range(len(knowledge)):
        at, forced[seat] = _list(knowledge[seat], rows, actions, at)
        ends[seat] = at
