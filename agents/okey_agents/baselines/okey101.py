"""101's `easy`, `medium` and `hard`.

`hard` looks one draw ahead, and is in no hurry to open. Its weights are in rough points of edge.
"""

from okey_agents.baselines.closing import leftovers, look_closing
from okey_agents.heuristics.lookahead.draws import (
    NO_DISCARD,
    Growth,
    look_opened,
    look_unopened,
    new_outlook,
)
from okey_agents.heuristics.rules_of_thumb import (
    NO_LAYING,
    TileScores,
    keeping_score,
    lay_at_once,
    least_worth_keeping,
    new_tile_scores,
    safe_discards,
)
from okey_agents.heuristics.tile_counts import draws_left, run_ways, set_ways
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH, FIRST_PLAN, OPEN_PAIRS, single_move
from okey_env.core.chance import pick_bit
from okey_env.core.knowledge import knowledge_key, unseen
from okey_env.core.moves import TAKE, Plan, new_plan
from okey_env.core.state import (
    UNOPENED,
    WITH_PAIRS,
    Knowledge,
    Public,
    new_public,
    next_seat,
    offered_tile,
    own_rack,
    same_side,
)
from okey_env.core.tiles import (
    ALL_FACES,
    NO_TILE,
    NUMBER,
    OKEY,
    Tiles,
    has,
    how_many,
    minus,
    plus,
    size,
)
from okey_env.core.turns import blind_start, forget_turn
from okey_env.encoding.solver_cache import Solved
from okey_env.jit import clear_struct, copy_struct, count, kernel, lowest, shared
from okey_env.jit.structs import Scratch
from okey_env.okey101.branch_and_bound import Planner, new_planner
from okey_env.okey101.melds import swap_faces_on
from okey_env.okey101.opening import lone_pair_tile, opening_need
from okey_env.okey101.planned import try_plan
from okey_env.okey101.play import can_use_offered
from okey_env.okey101.value import most_pairs, value_and_spare, value_of


@shared
def _choose(knowledge: Knowledge, seed: int, keeps_best: bool, planner: Planner, plan: Plan) -> int:
    """`easy`'s action, or with `keeps_best` that of `medium`. If it lays, `plan` has the moves."""
    public, rack = knowledge.public, own_rack(knowledge)
    if not public.drawn:
        return TAKE if can_use_offered(public, rack, planner) else blind_start(public)
    unopened = public.opened[public.seat] == UNOPENED
    value, spare = value_and_spare(rack, planner.memo) if unopened else (0, rack.once)
    action = lay_at_once(public, rack, value, planner, plan)
    if action != NO_LAYING:
        return action
    if size(rack) == 1:
        return FIRST_FINISH + lowest(rack.once)
    tiles = safe_discards(public, rack)
    tiles &= spare if tiles & spare else tiles
    if keeps_best:
        tiles = least_worth_keeping(knowledge, tiles, spare)
    return FIRST_DISCARD + pick_bit(knowledge_key(knowledge, seed), tiles)


@shared
def easy(knowledge: Knowledge, seed: int, scratch: Scratch) -> int:
    return _choose(knowledge, seed, False, new_planner(scratch), new_plan())


@shared
def medium(knowledge: Knowledge, seed: int, scratch: Scratch) -> int:
    return _choose(knowledge, seed, True, new_planner(scratch), new_plan())


@shared
def seated_medium(
    knowledge: Knowledge, seed: int, _solved: Solved, plan: Plan, scratch: Scratch
) -> None:
    """The search that decides to lay has also made the plan."""
    action = _choose(knowledge, seed, True, new_planner(scratch), plan)
    if action < FIRST_PLAN:
        plan.length, plan.moves[0] = 1, single_move(action)


# An opponent with fewer tiles than this may finish at any moment.
_SAFE_RACK = 4
# It turns down a take that would open, if it is this likely to open later by itself.
_SURE_OF_RUNS, _SURE_OF_PAIRS = 0.93, 0.7
_CHANCES_A_TURN = 1.5  # the draw, and sometimes the tile on the left
# The worth of being 0, 1, 2 and 3 pairs short of an opening.
_PAIRS_WORTH = (24.0, 24.0, 5.0, 1.5, 0.0)
_LATE_STOCK = 8
_MANY_LEFT = 5  # with more loose tiles than this, no finish is in sight


@kernel
def _can_wait(public: Public, draws_first: bool) -> bool:
    """Whether the seat will probably have another turn. A partner's finish does it no harm.

    Nor does it wait beside an opponent who pays penalties, and will pay more on a fuller table.
    """
    players = public.rules.players
    for seat in range(players):
        hurries = public.rack_sizes[seat] < _SAFE_RACK or public.penalties[seat] > 0
        if hurries and not same_side(public, seat, public.seat):
            return False
    return (
        public.stock - draws_first >= players and public.number + players < public.rules.max_turns
    )


@kernel
def _danger(public: Public, hidden: Tiles, tile: int) -> float:
    """What the next seat may gain by this discard: most of all a late opening."""
    if tile == OKEY or public.stock == 0:
        return 0.0
    fit = (run_ways(hidden, tile) + set_ways(hidden, tile)) / 16
    if public.opened[next_seat(public, public.seat)] != UNOPENED:
        return fit / 4
    return float((12 if public.stock <= _LATE_STOCK else 1) * fit * (NUMBER[tile] + 3) / 10)


@kernel
def _opening_prospects(public: Public, growth: Growth, pairs_short: int) -> float:
    further_draws = min(draws_left(public, public.seat, public.seat + 1) - 1, 2)
    worth = 100 * growth.opens + further_draws * (0.7 * growth.gain + 10 * growth.nears)
    return worth + growth.value / 2 + _PAIRS_WORTH[min(max(pairs_short, 0), 4)]


@kernel
def _weigh_closing(knowledge: Knowledge, tiles: int, planner: Planner, worths: TileScores) -> None:
    """What each discard leaves of the hope to open and finish in one turn."""
    rack, later = own_rack(knowledge), new_public()
    clear_struct(worths)
    if count(tiles) > _MANY_LEFT:
        return
    copy_struct(later, knowledge.public)
    forget_turn(later)
    whole = leftovers(later, rack, planner)
    while tiles:
        left, finishes = look_closing(later, rack, unseen(knowledge), whole, lowest(tiles), planner)
        worths.scores[lowest(tiles)] = 150 * finishes - 8 * min(left, _MANY_LEFT)
        tiles &= tiles - 1


@kernel
def _discard_to_open(knowledge: Knowledge, tiles: int, spare: int, planner: Planner) -> int:
    public, rack, hidden = knowledge.public, own_rack(knowledge), unseen(knowledge)
    outlook, closing = new_outlook(), new_tile_scores()
    _weigh_closing(knowledge, tiles, planner, closing)
    look_unopened(public, rack, hidden, tiles, planner.memo, outlook)
    swaps, need = swap_faces_on(public), opening_need(public, public.seat, WITH_PAIRS)
    best, most = lowest(tiles), -1e9
    while tiles:
        tile = lowest(tiles)
        short = need - most_pairs(minus(rack, 1 << tile), lone_pair_tile(public))
        worth = _opening_prospects(public, outlook.growth[tile], short) + closing.scores[tile]
        worth -= _danger(public, hidden, tile)
        if has(rack.once & ~rack.twice & ALL_FACES, tile):
            worth -= how_many(hidden, 1 << tile) * (short <= 2) / 4 + 8 * has(swaps, tile)
            worth -= keeping_score(public, rack, spare, hidden, tile) / 50
        if worth > most:
            best, most = tile, worth
        tiles &= tiles - 1
    return best


@kernel
def _discard_to_finish(
    knowledge: Knowledge, after: Public, rest: Tiles, tiles: int, planner: Planner
) -> int:
    """`after` and `rest` are the table and the rack once all is laid, now or later."""
    public, hidden, outlook = knowledge.public, unseen(knowledge), new_outlook()
    forget_turn(after)
    draws_again, closing = draws_left(public, public.seat, public.seat + 1) > 0, new_tile_scores()
    waits = public.opened[public.seat] == UNOPENED
    if draws_again:
        look_opened(after, rest, hidden, tiles, planner, outlook)
    if draws_again and waits:
        _weigh_closing(knowledge, tiles, planner, closing)
    best, most = lowest(tiles), -1e9
    while tiles:
        tile = lowest(tiles)
        shedding = outlook.shedding[tile]
        worth = NUMBER[tile] * (0.05 if draws_again else 1.0) - _danger(public, hidden, tile)
        if draws_again:
            worth += 100 * shedding.finishes - 20 * shedding.size - shedding.points / 2
            worth -= 3 * has(swap_faces_on(after), tile)
            worth += closing.scores[tile] if waits else 0
        if worth > most:
            best, most = tile, worth
        tiles &= tiles - 1
    return best


@kernel
def _takes(knowledge: Knowledge, planner: Planner) -> bool:
    """A take would make it open now, which it does only to finish or if it may not get to."""
    public, rack = knowledge.public, own_rack(knowledge)
    if public.opened[public.seat] != UNOPENED or not _can_wait(public, True):
        return True
    taken, plan, outlook = new_public(), new_plan(), new_outlook()
    copy_struct(taken, public)
    taken.must_use = offered_tile(public)
    full = plus(rack, 1 << taken.must_use)
    action = lay_at_once(taken, full, value_of(full, planner.memo), planner, plan)
    if taken.must_use == OKEY or size(try_plan(taken, full, plan, new_public())) == 1:
        return True
    look_unopened(public, rack, unseen(knowledge), 1 << NO_DISCARD, planner.memo, outlook)
    chances = _CHANCES_A_TURN * draws_left(public, public.seat, public.seat)
    opens = 1 - max(1 - outlook.growth[NO_DISCARD].opens, 0) ** chances
    return bool(opens < (_SURE_OF_PAIRS if action == FIRST_PLAN + OPEN_PAIRS else _SURE_OF_RUNS))


@kernel
def _after_drawing(knowledge: Knowledge, planner: Planner) -> int:
    public, rack = knowledge.public, own_rack(knowledge)
    plan, after, tiles = new_plan(), new_public(), safe_discards(public, rack)
    unopened = public.opened[public.seat] == UNOPENED
    value, spare = value_and_spare(rack, planner.memo) if unopened else (0, rack.once)
    plan.length = 0
    action = lay_at_once(public, rack, value, planner, plan)
    rest = try_plan(public, rack, plan, after)
    if action == NO_LAYING:
        if size(rack) == 1:
            return FIRST_FINISH + lowest(rack.once)
        if not unopened:
            return FIRST_DISCARD + _discard_to_finish(knowledge, after, rack, tiles, planner)
        tiles &= spare if tiles & spare else tiles
        return FIRST_DISCARD + _discard_to_open(knowledge, tiles, spare, planner)
    tiles &= rest.once & ALL_FACES
    free = unopened and public.must_use == NO_TILE and size(rest) > 1
    if not (free and tiles and _can_wait(public, False)):
        return action
    if action == FIRST_PLAN + OPEN_PAIRS and tiles & spare:
        return FIRST_DISCARD + _discard_to_open(knowledge, tiles & spare, spare, planner)
    return FIRST_DISCARD + _discard_to_finish(knowledge, after, rest, tiles, planner)


@shared
def hard(knowledge: Knowledge, _seed: int, scratch: Scratch) -> int:
    public, planner = knowledge.public, new_planner(scratch)
    if public.drawn:
        return _after_drawing(knowledge, planner)
    takes = can_use_offered(public, own_rack(knowledge), planner) and _takes(knowledge, planner)
    return TAKE if takes else blind_start(public)
