"""The candidates of 101: those of version 1, and the discards that are safest under the rules."""

import numpy as np

from okey_agents.features.candidates import NO_PLAN, Candidate
from okey_agents.features.v1 import okey101 as v1
from okey_agents.features.v1 import okey101_row
from okey_agents.features.v1.heuristics import best_few, new_tile_scores, safe_discards
from okey_agents.features.v1.lookahead.draws import after_laying
from okey_agents.features.v2.okey101_rules import House, describe_rules
from okey_agents.features.v2.okey101_stakes import Stakes, can_feed, describe_stakes, fit_of
from okey_env.core.knowledge import unseen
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
from okey_env.jit import copy_struct, kernel, lowest
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import FloatGrid, Rows, Scratch, Struct
from okey_env.okey101.branch_and_bound import Planner, new_planner
from okey_env.okey101.melds import swap_faces_on
from okey_env.okey101.penalties import take_fine
from okey_env.okey101.play import can_take
from okey_env.okey101.value import value_and_spare

_SAFE_SPARES, _SAFE_OTHERS = 2, 1
MOST_ROWS = v1.MOST_ROWS + _SAFE_SPARES + _SAFE_OTHERS

# A rack with more pieces and visits than this is slow to plan, so only some draws are foreseen.
_LIGHT_WORK = 150
_LARGE_RACK = 10
_EVERY_FEW = np.array(
    [sum(1 << tile for tile in range(0, TILES, step)) for step in (1, 3, 5, 7, 9)]
)


class Row(Struct):
    base: okey101_row.Row
    house: House
    stakes: Stakes


_as_row = inside(Row)


@kernel
def _safest_discards(public: Public, rack: Tiles, spare: int, hidden: Tiles) -> int:
    """Under a fine it may pay even to break a meld."""
    scores, tiles = new_tile_scores(), safe_discards(public, rack) & ALL_FACES
    rest = tiles
    while rest:
        tile = lowest(rest)
        cost = NUMBER[tile] + 3 + take_fine(public, tile, WITH_RUNS)
        scores.scores[tile] = -cost * fit_of(public, hidden, tile)
        rest &= rest - 1
    others = 0 if public.rules.take_fine == FINE_OFF else _SAFE_OTHERS
    return best_few(scores, tiles & spare, _SAFE_SPARES) | best_few(scores, tiles & ~spare, others)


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


@kernel
def list_seat(
    knowledge: Knowledge, rows: FloatGrid, turns: Rows[Candidate], at: int, scratch: Scratch
) -> tuple[int, int]:
    public, survey, planner = knowledge.public, v1.new_survey(), new_planner(scratch)
    if not public.drawn and not can_take(public, own_rack(knowledge), planner):
        return at, blind_start(public)
    hidden, rack = unseen(knowledge), own_rack(knowledge)
    full = rack if public.drawn else plus(rack, 1 << offered_tile(public))
    is_unopened = public.opened[public.seat] == UNOPENED
    spare = value_and_spare(full, planner.memo)[1] if is_unopened else ALL_FACES
    survey.at, survey.foreseen = at, _foreseen_draws(public, full, planner)
    survey.more_discards = (
        _safest_discards(public, full, spare, hidden) if is_unopened and can_feed(public) else 0
    )
    v1.list_turns(knowledge, survey, planner, rows, turns)
    for place in range(at, survey.at):
        row, turn = _as_row(rows[place]), turns[place]
        after, kept, loose = public, rack, spare
        if turn.plan != NO_PLAN:
            after, loose = survey.offers.after[turn.plan], ALL_FACES
            kept = Tiles(survey.offers.once[turn.plan], survey.offers.twice[turn.plan])
        elif turn.last != NO_TILE:
            kept = full
        if turn.last != NO_TILE:
            kept = minus(kept, 1 << turn.last)
        describe_rules(public.rules, row.house)
        describe_stakes(after, kept, loose, hidden, turn.last, row.base, row.stakes)
    return survey.at, blind_start(public)
