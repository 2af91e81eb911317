"""Classic's candidates: the rack after each good discard, the rack before a draw, and a finish."""

import math
from typing import Annotated

import numpy as np

from okey_agents.features.candidates import NO_PLAN, NOT_GIVEN, Candidate, note_candidate
from okey_agents.heuristics.lookahead.face_rates import WANTED
from okey_agents.heuristics.lookahead.ways import (
    Ways,
    coming_outs,
    count_ways,
    pair_ways,
    weigh_draws,
)
from okey_agents.heuristics.rules_of_thumb import OTHERS, best_few, best_finish, new_tile_scores
from okey_agents.heuristics.tile_counts import draws_left, other_seat
from okey_env.classic.distance import Reach, finishing_tiles
from okey_env.classic.play import measure_rack, show_fault
from okey_env.classic.scoring import finish_multiplier, leftover
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH
from okey_env.core.faults import Fault
from okey_env.core.knowledge import unseen
from okey_env.core.moves import FINISH, SHOW, TAKE, move_kind, move_tile
from okey_env.core.state import NO_SEAT, Knowledge, Public, offered_tile, own_rack, same_side
from okey_env.core.tiles import (
    ALL_FACES,
    NO_TILE,
    OKEY,
    OKEY_BIT,
    Tiles,
    completers,
    has,
    how_many,
    minus,
    okeys,
    partners,
    plus,
    size,
)
from okey_env.core.turns import blind_start
from okey_env.jit import clear_struct, copy_struct, count, kernel, lowest, on_stack, shared
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Array, Float32, FloatGrid, Rows, Scratch, Struct

MOST_DISCARDS = 6
MOST_ROWS = MOST_DISCARDS + 2
LEFTOVER_UNIT = 40
_DISTANCES = 6
# A rack one tile further from a finish needs about this many times the ways to be as good.
_STEP = 12.0
# A discard this many times less promising than the best is not worth the net's time.
_HOPELESS = 4.0


class Rival(Struct):
    present: Float32
    is_partner: Float32
    takes: Float32
    known: Float32
    known_okey: Float32
    showed: Float32
    draws: Float32


class Context(Struct):
    turns: Float32
    early: Float32
    stock: Float32
    draws: Float32
    last_draws: Float32
    unseen: Float32
    unseen_okeys: Float32
    okeys: Float32
    two_okeys: Float32
    showed: Float32
    counted: Float32
    rivals: Annotated[Rows[Rival], Rival, OTHERS]


class Row(Struct):
    context: Context
    wanted: Float32  # the chance that the discard helps the next seat
    late_wanted: Float32
    before_draw: Float32
    finish: Float32  # its multiplier
    distance: Annotated[Array, np.float32, _DISTANCES]
    promise: Float32
    nearest_ways: Float32
    further_ways: Float32
    okey_last_ways: Float32
    okey_last_wait: Float32
    pair_ways: Float32
    pairs_missing: Float32
    pairs_nearer: Float32
    outs: Float32
    drawn_outs: Float32  # these two weigh each out by how likely it is to come that way
    offered_outs: Float32
    log_outs: Float32
    connected: Float32
    leftover: Float32


class Survey(Struct):
    """One decision's work, shared by its rows."""

    reach: Reach
    ways: Ways
    context: Context


_new_survey, _as_row = on_stack(Survey), inside(Row)


@kernel
def _describe_table(public: Public, rack: Tiles, hidden: Tiles, context: Context) -> None:
    clear_struct(context)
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
    drawn, offered, _ = coming_outs(survey.ways, hidden, outs)
    row.outs = how_many(hidden, outs) / 16
    row.drawn_outs = drawn / 16
    row.offered_outs = offered / 16
    row.log_outs = math.log(1 + okeys(hidden) / 2 + 8 * (row.drawn_outs + row.offered_outs)) - 2


@kernel
def _describe_rack(
    public: Public, survey: Survey, rack: Tiles, hidden: Tiles, tile: int, row: Row
) -> None:
    """The 14 tiles that are left without this one."""
    reach, ways, kept = survey.reach, survey.ways, minus(rack, 1 << tile)
    clear_struct(row)
    copy_struct(row.context, survey.context)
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
        row.leftover = leftover(kept, public.rules.ace_high, public.indicator) / LEFTOVER_UNIT


@kernel
def _good_discards(survey: Survey, rack: Tiles, tiles: int, least: float) -> int:
    """Of these, the few most promising that are better than `least`."""
    ranking, top, rest = new_tile_scores(), 0.0, tiles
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


@shared
def list_turns(
    knowledge: Knowledge, may_decline: bool, rows: FloatGrid, turns: Rows[Candidate], at: int
) -> tuple[int, int]:
    """With `may_decline`, a seat that could finish may play on even if it holds no okey."""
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
        last, row = best_finish(public, rack, finishing), _as_row(rows[at])
        clear_struct(row)
        copy_struct(row.context, survey.context)
        row.finish = finish_multiplier(public, minus(rack, 1 << last), last) / 2
        action = FIRST_FINISH + last if public.drawn else TAKE
        note_candidate(turns[at], action, NO_PLAN, last).finishes = True
        at += 1
        # The only reason to play on is to finish with the okey.
        if last == OKEY or not (may_decline or has(rack.once, OKEY)):
            return at, 0
    weigh_draws(knowledge, hidden, survey.ways)
    count_ways(rack, public.rules.ace_high, survey.reach.kept, survey.ways)
    tiles, least = finishing if finishing else rack.once & ALL_FACES, 0.0
    if not public.drawn:
        offered, row = offered_tile(public), _as_row(rows[at])
        _describe_rack(public, survey, rack, hidden, offered, row)
        row.before_draw = 1
        note_candidate(turns[at], blind_start(public), NO_PLAN, NO_TILE)
        at += 1
        tiles, least = tiles & ~(1 << offered), 1.25 * _promise(survey, rack, offered)
    tiles = _good_discards(survey, rack, tiles, least)
    while tiles:
        tile, row = lowest(tiles), _as_row(rows[at])
        _describe_rack(public, survey, rack, hidden, tile, row)
        row.wanted = 2 * survey.ways.faces.rates[tile, WANTED]
        row.late_wanted = row.wanted * survey.context.turns
        note_candidate(turns[at], FIRST_DISCARD + tile if public.drawn else TAKE, NO_PLAN, tile)
        at += 1
        tiles &= tiles - 1
    return at, 0


@kernel
def _describe_move(knowledge: Knowledge, kept: Tiles, move: int, row: Row) -> None:
    """The row of any legal draw, discard or finish, which leaves these 14 tiles."""
    public, hidden, survey = knowledge.public, unseen(knowledge), _new_survey()
    tile = move_tile(move) if public.drawn else offered_tile(public)
    if move_kind(move) == FINISH:
        clear_struct(row)
        _describe_table(public, own_rack(knowledge), hidden, row.context)
        row.finish = finish_multiplier(public, kept, tile) / 2
        return
    # Only a face can be left out of a rack, so one that is of little use stands for an okey.
    loose = ALL_FACES & ~kept.once
    face = lowest(loose & ~partners(kept.once & ALL_FACES) or loose) if tile == OKEY else tile
    rack = plus(kept, 1 << face)
    measure_rack(public, public.seat, rack, survey.reach)
    _describe_table(public, rack, hidden, survey.context)
    weigh_draws(knowledge, hidden, survey.ways)
    count_ways(rack, public.rules.ace_high, survey.reach.kept, survey.ways)
    _describe_rack(public, survey, rack, hidden, face, row)
    row.before_draw = not public.drawn
    row.wanted = 2 * survey.ways.faces.rates[face, WANTED] * public.drawn
    row.late_wanted = row.wanted * survey.context.turns


@kernel
def list_given(
    knowledge: Knowledge, move: int, rows: FloatGrid, turns: Rows[Candidate], at: int
) -> tuple[int, int]:
    last = move_tile(move) if knowledge.public.drawn else NO_TILE
    finishes = move_kind(move) == FINISH
    kept, action = own_rack(knowledge), move
    if last != NO_TILE:
        kept, action = minus(kept, 1 << last), last + (FIRST_FINISH if finishes else FIRST_DISCARD)
    _describe_move(knowledge, kept, move, _as_row(rows[at]))
    note_candidate(turns[at], action, NO_PLAN, last).finishes = finishes
    return at + 1, 0


@shared
def list_seat(
    knowledge: Knowledge,
    _for_match: bool,
    given: int,
    rows: FloatGrid,
    turns: Rows[Candidate],
    at: int,
    _scratch: Scratch,
) -> tuple[int, int]:
    if given != NOT_GIVEN:
        return list_given(knowledge, given, rows, turns, at)
    return list_turns(knowledge, False, rows, turns, at)
