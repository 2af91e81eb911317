"""`easy` and `medium` for Okey 101."""

from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH, FIRST_PLAN, LAY_ALL, OPEN_PAIRS
from okey_env.core.chance import pick_bit
from okey_env.core.compiler import entry, kernel
from okey_env.core.knowledge import knowledge_key, unseen
from okey_env.core.machine import count, lowest
from okey_env.core.moves import TAKE, Plan, new_plan
from okey_env.core.records import Ints, Rows
from okey_env.core.state import UNOPENED, WITH_PAIRS, WITH_RUNS, Knowledge, Public, own_rack
from okey_env.core.tiles import ALL_FACES, NUMBER, Tiles, has, how_many, outs_with, size
from okey_env.core.turns import blind_start
from okey_env.okey101.melds import playable_faces
from okey_env.okey101.planned import make_plan
from okey_env.okey101.planner import may_open, value_may_open
from okey_env.okey101.play import can_use_offered
from okey_env.okey101.value import best_value

NO_ACTION = -1
_KEPT = 1 << 20
_PAIRS_WORTH_KEEPING = 4
_STOCK_WORTH_WAITING = 4


@kernel
def safe_discards(public: Public, rack: Tiles) -> int:
    """No okey and no playable tile while there is another."""
    faces = rack.once & ALL_FACES
    unplayable = faces & ~playable_faces(public)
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
        return _KEPT if count(rack.twice) >= _PAIRS_WORTH_KEEPING else 4 * number
    return number * (4 + outs + 3 * how_many(hidden, outs_with(tile, spare)))


@kernel
def least_worth_keeping(knowledge: Knowledge, tiles: int, spare: int) -> int:
    hidden = unseen(knowledge)
    cheapest, least = tiles, 2 * _KEPT
    tiles &= ALL_FACES
    while tiles:
        score = keeping_score(knowledge.public, own_rack(knowledge), spare, hidden, lowest(tiles))
        if score <= least:
            cheapest, least = (cheapest if score == least else 0) | (tiles & -tiles), score
        tiles &= tiles - 1
    return cheapest


@kernel
def lay_at_once(public: Public, rack: Tiles, value: int, plan: Plan) -> int:
    """The action that lays all it can, with runs and sets or else pairs, and its plan."""
    unopened = public.opened[public.seat] == UNOPENED
    if not unopened or value_may_open(public, rack, value):
        make_plan(public, rack, LAY_ALL, plan)
        if plan.length:
            return FIRST_PLAN + LAY_ALL
    if unopened and may_open(public, rack, WITH_PAIRS):
        make_plan(public, rack, OPEN_PAIRS, plan)
        if plan.length:
            return FIRST_PLAN + OPEN_PAIRS
    return NO_ACTION


@kernel
def choose(knowledge: Knowledge, seed: int, keeps_best: bool, plan: Plan) -> int:
    """`easy`'s action, or with `keeps_best` that of `medium`. A plan's moves are left in `plan`."""
    public, rack = knowledge.public, own_rack(knowledge)
    if not public.drawn:
        return TAKE if can_use_offered(public, rack) else blind_start(public)
    value, spare = best_value(rack) if public.opened[public.seat] == UNOPENED else (0, rack.once)
    action = lay_at_once(public, rack, value, plan)
    if action != NO_ACTION:
        return action
    if size(rack) == 1:
        return FIRST_FINISH + lowest(rack.once)
    tiles = safe_discards(public, rack)
    tiles &= spare if tiles & spare else tiles
    if keeps_best:
        tiles = least_worth_keeping(knowledge, tiles, spare)
    return FIRST_DISCARD + pick_bit(knowledge_key(knowledge, seed), tiles)


@entry
def choose_rows(knowledge: Rows[Knowledge], seed: int, keeps_best: bool, actions: Ints) -> None:
    plan = new_plan()
    for row in range(len(knowledge)):
        actions[row] = choose(knowledge[row], seed, keeps_best, plan)
