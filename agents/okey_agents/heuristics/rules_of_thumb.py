"""Rules of thumb: how `medium` plays, which also chooses the candidates that get a row."""

from typing import Annotated

import numpy as np

from okey_env.classic.distance import Reach
from okey_env.classic.scoring import finish_multiplier
from okey_env.core.actions import FIRST_PLAN, LAY_ALL, OPEN_PAIRS
from okey_env.core.knowledge import unseen
from okey_env.core.moves import Plan
from okey_env.core.state import UNOPENED, WITH_PAIRS, WITH_RUNS, Knowledge, Public, own_rack
from okey_env.core.tiles import ALL_FACES, NUMBER, TILES, Tiles, has, how_many, minus, outs_with
from okey_env.jit import count, kernel, lowest, on_stack
from okey_env.jit.structs import Array, Struct
from okey_env.okey101.branch_and_bound import Planner
from okey_env.okey101.penalties import penalised_faces
from okey_env.okey101.planned import make_plan
from okey_env.okey101.planner import may_open, value_may_open

OTHERS = 3  # next, across and left

NO_LAYING = -1
KEPT = 1 << 20
_PAIRS_WORTH_KEEPING = 4
_STOCK_WORTH_WAITING = 4


class TileScores(Struct):
    scores: Annotated[Array, np.float32, TILES]


new_tile_scores = on_stack(TileScores)


@kernel
def best_few(ranking: TileScores, tiles: int, most: int) -> int:
    """The `most` highest scored of these tiles."""
    chosen = 0
    for _ in range(most):
        rest = tiles & ~chosen
        if rest == 0:
            break
        best = lowest(rest)
        while rest:
            best = lowest(rest) if ranking.scores[lowest(rest)] > ranking.scores[best] else best
            rest &= rest - 1
        chosen |= 1 << best
    return chosen


@kernel
def best_finish(public: Public, rack: Tiles, tiles: int) -> int:
    """Of these finishing tiles, the one that scores most."""
    best, most = 0, 0
    while tiles:
        tile = lowest(tiles)
        multiplier = finish_multiplier(public, minus(rack, 1 << tile), tile)
        if multiplier > most:
            best, most = tile, multiplier
        tiles &= tiles - 1
    return best


@kernel
def widest_discards(reach: Reach, hidden: Tiles) -> int:
    """The spare tiles whose loss keeps the most unseen tiles that would lower the distance."""
    widest, most, tiles = 0, -1, reach.spare
    while tiles:
        outs = how_many(hidden, reach.outs[lowest(tiles)])
        if outs >= most:
            widest, most = (widest if outs == most else 0) | (tiles & -tiles), outs
        tiles &= tiles - 1
    return widest


@kernel
def safe_discards(public: Public, rack: Tiles) -> int:
    """No okey and no playable tile while there is another."""
    faces = rack.once & ALL_FACES
    unplayable = faces & ~penalised_faces(public)
    return unplayable if unplayable else faces if faces else rack.once


@kernel
def keeping_score(public: Public, rack: Tiles, spare: int, hidden: Tiles, tile: int) -> int:
    """How much `medium` wants to keep this face."""
    number, opened = int(NUMBER[tile]), public.opened[public.seat]
    outs = how_many(hidden, outs_with(tile, rack.once))
    if opened != UNOPENED:
        may_meld = opened == WITH_RUNS and public.stock >= _STOCK_WORTH_WAITING
        return 4 * outs - number if may_meld and not has(rack.twice, tile) else -number
    if has(rack.twice, tile):
        return KEPT if count(rack.twice) >= _PAIRS_WORTH_KEEPING else 4 * number
    return number * (4 + outs + 3 * how_many(hidden, outs_with(tile, spare)))


@kernel
def lay_at_once(public: Public, rack: Tiles, value: int, planner: Planner, plan: Plan) -> int:
    """The action that lays all it can, with runs and sets or else pairs, and its plan."""
    unopened = public.opened[public.seat] == UNOPENED
    if not unopened or value_may_open(public, rack, value):
        make_plan(public, rack, LAY_ALL, planner, plan)
        if plan.length:
            return FIRST_PLAN + LAY_ALL
    if unopened and may_open(public, rack, WITH_PAIRS, planner.memo):
        make_plan(public, rack, OPEN_PAIRS, planner, plan)
        if plan.length:
            return FIRST_PLAN + OPEN_PAIRS
    return NO_LAYING


@kernel
def least_worth_keeping(knowledge: Knowledge, tiles: int, spare: int) -> int:
    hidden = unseen(knowledge)
    cheapest, least = tiles, 2 * KEPT
    tiles &= ALL_FACES
    while tiles:
        score = keeping_score(knowledge.public, own_rack(knowledge), spare, hidden, lowest(tiles))
        if score <= least:
            cheapest, least = (cheapest if score == least else 0) | (tiles & -tiles), score
        tiles &= tiles - 1
    return cheapest
