"""The candidates of 101: those of version 1, and the discards that are safest under the rules."""

import numpy as np

from okey_agents.features.candidates import NO_PLAN, NOT_GIVEN, Candidate
from okey_agents.features.v1 import okey101 as v1
from okey_agents.features.v1 import okey101_row
from okey_agents.features.v2.beliefs import believe, new_beliefs
from okey_agents.features.v2.match_odds import find_exchange, new_exchange
from okey_agents.features.v2.okey101_faces import Faces, describe_faces
from okey_agents.features.v2.okey101_match import MatchGains, describe_match_gains
from okey_agents.features.v2.okey101_rules import House, describe_rules
from okey_agents.features.v2.okey101_stakes import Stakes, can_feed, describe_stakes, fit_of
from okey_agents.heuristics.lookahead.draws import after_laying
from okey_agents.heuristics.rules_of_thumb import best_few, safe_discards
from okey_env.core.actions import PLANS
from okey_env.core.knowledge import unseen
from okey_env.core.moves import DRAW
from okey_env.core.state import (
    FINE_OFF,
    UNOPENED,
    WITH_RUNS,
    Knowledge,
    Public,
    new_public,
    offered_tile,
    own_rack,
)
from okey_env.core.tiles import (
    ALL_FACES,
    ALL_TILES,
    NO_TILE,
    NUMBER,
    TILES,
    Tiles,
    minus,
    plus,
    size,
)
from okey_env.core.turns import blind_start, forget_turn
from okey_env.jit import clear_struct, copy_struct, kernel, lowest, shared
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import FloatGrid, Rows, Scratch, Struct
from okey_env.okey101.branch_and_bound import Planner, new_planner
from okey_env.okey101.melds import swap_faces_on
from okey_env.okey101.penalties import take_fine
from okey_env.okey101.play import can_take
from okey_env.okey101.value import Memo, value_and_spare

_SAFE_SPARES, _SAFE_OTHERS, _SAFE_AFTER_PLAN = 4, 1, 2
MOST_ROWS = v1.MOST_ROWS + _SAFE_SPARES + _SAFE_OTHERS + PLANS * _SAFE_AFTER_PLAN

# A rack with more pieces and visits than this is slow to plan, so only some draws are foreseen.
_LIGHT_WORK = 150
_LARGE_RACK = 10
# The draws that are foreseen, as the work grows: every tile, every third, and so on.
_EVERY_FEW = np.array(
    [sum(1 << tile for tile in range(0, TILES, step)) for step in (1, 3, 5, 7, 9)]
)


class Row(Struct):
    base: okey101_row.Row
    house: House
    stakes: Stakes
    faces: Faces
    gains: MatchGains


_as_row = inside(Row)


@kernel
def _widen(public: Public, rack: Tiles, hidden: Tiles, memo: Memo, survey: v1.Survey) -> None:
    """Add the discards that are safest. Under a fine it may pay even to break a meld."""
    survey.more_discards = survey.more_safe = 0
    if not can_feed(public):
        return
    faces = rack.once & ALL_FACES
    while faces:
        tile = lowest(faces)
        cost = NUMBER[tile] + 3 + take_fine(public, tile, WITH_RUNS)
        survey.safety.scores[tile] = -cost * fit_of(public, hidden, tile)
        faces &= faces - 1
    survey.more_safe = _SAFE_AFTER_PLAN
    if public.opened[public.seat] == UNOPENED:
        free, spare = safe_discards(public, rack) & ALL_FACES, value_and_spare(rack, memo)[1]
        others = 0 if public.rules.take_fine == FINE_OFF else _SAFE_OTHERS
        survey.more_discards = best_few(survey.safety, free & spare, _SAFE_SPARES)
        survey.more_discards |= best_few(survey.safety, free & ~spare, others)


@kernel
def _foreseen_draws(public: Public, rack: Tiles, planner: Planner) -> int:
    """All of them, unless that would take an opened seat tens of milliseconds."""
    if public.opened[public.seat] == UNOPENED or size(rack) < _LARGE_RACK:
        return ALL_TILES
    later = new_public()
    copy_struct(later, public)
    forget_turn(later)
    after_laying(later, rack, public.opened[public.seat], planner)
    work = (planner.found.count + planner.visits) * (3 if swap_faces_on(public) else 1)
    return int(_EVERY_FEW[min(work // _LIGHT_WORK, len(_EVERY_FEW) - 1)])


@shared
def list_seat(
    knowledge: Knowledge,
    for_match: bool,
    given: int,
    rows: FloatGrid,
    turns: Rows[Candidate],
    at: int,
    scratch: Scratch,
) -> tuple[int, int]:
    public, survey, planner = knowledge.public, v1.new_survey(), new_planner(scratch)
    if (
        given == NOT_GIVEN
        and not public.drawn
        and not can_take(public, own_rack(knowledge), planner)
    ):
        return at, blind_start(public)
    hidden, rack = unseen(knowledge), own_rack(knowledge)
    full = rack if public.drawn or given == DRAW else plus(rack, 1 << offered_tile(public))
    survey.at, survey.foreseen = at, _foreseen_draws(public, full, planner)
    _widen(public, full, hidden, planner.memo, survey)
    v1.list_turns(knowledge, given, survey, planner, rows, turns)
    beliefs, exchange = new_beliefs(), new_exchange()
    believe(public, hidden, beliefs)
    if for_match:
        find_exchange(public, public.seat, exchange)
    for place in range(at, survey.at):
        row, turn = _as_row(rows[place]), turns[place]
        after, kept = public, rack if turn.last == NO_TILE else full
        if turn.plan != NO_PLAN:
            after = survey.offers.after[turn.plan]
            kept = Tiles(survey.offers.once[turn.plan], survey.offers.twice[turn.plan])
        if turn.last != NO_TILE:
            kept = minus(kept, 1 << turn.last)
        loose = kept.once & ALL_FACES
        if after.opened[public.seat] == UNOPENED:
            loose &= value_and_spare(kept, planner.memo)[1]
        describe_rules(public.rules, row.house)
        describe_stakes(after, kept, loose, hidden, turn.last, row.base, row.stakes)
        clear_struct(row.faces)
        if not turn.finishes:
            describe_faces(after, kept, loose, hidden, turn.last, beliefs, row.faces)
        clear_struct(row.gains)
        if for_match:
            describe_match_gains(after, kept, turn, exchange, row.gains)
    return survey.at, blind_start(public)
