"""Classic's `easy`, `medium` and `hard`. `hard` keeps the rack with the most ways to finish."""

import math

from okey_agents.heuristics.lookahead.face_rates import WANTED
from okey_agents.heuristics.lookahead.ways import (
    Ways,
    coming_outs,
    count_ways,
    new_ways,
    pair_ways,
    weigh_draws,
)
from okey_agents.heuristics.rules_of_thumb import best_finish, widest_discards
from okey_env.classic.distance import Reach, finishing_tiles, new_reach
from okey_env.classic.play import measure_rack, show_fault
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH, single_move
from okey_env.core.chance import pick_bit
from okey_env.core.faults import Fault
from okey_env.core.knowledge import knowledge_key, unseen
from okey_env.core.moves import SHOW, TAKE, Plan
from okey_env.core.state import Knowledge, offered_tile, own_rack
from okey_env.core.tiles import ALL_FACES, OKEY, OKEY_BIT, Tiles, has, minus, plus, size
from okey_env.core.turns import blind_start
from okey_env.encoding.solved_classic import recall_reach, solve
from okey_env.encoding.solver_cache import Solved
from okey_env.jit import kernel, lowest, shared
from okey_env.jit.structs import Scratch


@kernel
def _choose(knowledge: Knowledge, seed: int, counts_outs: bool, reach: Reach) -> int:
    """`easy`'s action for a measured rack, or with `counts_outs` that of `medium`."""
    public, rack = knowledge.public, own_rack(knowledge)
    if show_fault(public, rack) == Fault.NONE:
        return SHOW
    if not public.drawn:
        lowers = reach.distance > 0 and has(reach.wanted | OKEY_BIT, offered_tile(public))
        return TAKE if lowers else blind_start(public)
    if reach.distance == 0:
        return FIRST_FINISH + best_finish(public, rack, finishing_tiles(rack, reach))
    tiles = widest_discards(reach, unseen(knowledge)) if counts_outs else reach.spare
    return FIRST_DISCARD + pick_bit(knowledge_key(knowledge, seed), tiles)


@kernel
def _choose_afresh(knowledge: Knowledge, seed: int, counts_outs: bool) -> int:
    reach = new_reach()
    measure_rack(knowledge.public, knowledge.public.seat, own_rack(knowledge), reach)
    return _choose(knowledge, seed, counts_outs, reach)


@shared
def easy(knowledge: Knowledge, seed: int, _scratch: Scratch) -> int:
    return _choose_afresh(knowledge, seed, False)


@shared
def medium(knowledge: Knowledge, seed: int, _scratch: Scratch) -> int:
    return _choose_afresh(knowledge, seed, True)


@shared
def seated_medium(
    knowledge: Knowledge, seed: int, solved: Solved, plan: Plan, _scratch: Scratch
) -> None:
    """The search that chose a discard has also measured the rack that it left."""
    public, rack, reach = knowledge.public, own_rack(knowledge), new_reach()
    recall_reach(solve(public, public.seat, rack, solved), reach)
    plan.length, plan.moves[0] = 1, single_move(_choose(knowledge, seed, True, reach))


# What one more missing tile costs a way to finish, and the weights of the other kinds of way.
_ONE_MORE_TILE = 0.06
_FURTHER, _OKEY_LAST, _PAIRS = 0.85, 1.0, 0.13
# A rack's worth is the logarithm of its promise, plus this many times that of its outs.
_OUTS = 3.0
# A take gives up a draw, so it must add this to the rack's worth, plus more when far off.
_WORTH_A_DRAW, _PER_DISTANCE = 1.1, 0.55
# What a tile that is sure to help the next seat costs, for each round that has been played.
_FEEDING, _LATE_ROUNDS = 0.43, 16
# The chance that another seat finishes within a round grows by about this with each discard.
_HAZARD, _MOST_HAZARD = 0.009, 0.4


@kernel
def _promise(rack: Tiles, tile: int, reach: Reach, ways: Ways) -> float:
    """Roughly the chance of finishing in time after this discard, times what it would score."""
    further = _FURTHER * ways.ways[tile, 1] + _OKEY_LAST * ways.with_okey_last[tile, 0]
    # A rack whose only nearest finish is 4+5+5 has no ways counted, but is no further off.
    melds = max(ways.ways[tile, 0] + _ONE_MORE_TILE * further, has(reach.spare, tile) * 1.0)
    missing, pairs = pair_ways(minus(rack, 1 << tile), ways)
    return float(melds * _ONE_MORE_TILE**reach.distance + _PAIRS * pairs * _ONE_MORE_TILE**missing)


@kernel
def _worth(knowledge: Knowledge, rack: Tiles, tile: int, reach: Reach, ways: Ways) -> float:
    outs = reach.outs[tile] if has(reach.spare, tile) and reach.distance else 0
    coming = coming_outs(ways, unseen(knowledge), outs)[2]
    return math.log(_promise(rack, tile, reach, ways) + 1e-12) + _OUTS * math.log1p(coming)


@kernel
def _best_discard(
    knowledge: Knowledge, rack: Tiles, tiles: int, reach: Reach, ways: Ways
) -> tuple[int, float]:
    rounds = min(knowledge.public.number / knowledge.public.rules.players, _LATE_ROUNDS)
    best, most = lowest(tiles), -math.inf
    while tiles:
        tile = lowest(tiles)
        feeding = _FEEDING * rounds * ways.faces.rates[tile, WANTED]
        worth = _worth(knowledge, rack, tile, reach, ways) - feeding
        if worth > most:
            best, most = tile, worth
        tiles &= tiles - 1
    return best, most


@kernel
def _plays_on(knowledge: Knowledge, tile: int, ways: Ways) -> bool:
    """Whether a round's chance of the okey finish is worth the risk to the finish in hand."""
    public = knowledge.public
    players = public.rules.players
    if public.stock < 2 * players or public.number + 2 * players > public.rules.max_turns:
        return False
    wait = ways.with_okey_last[tile, 0] / max(ways.ways[tile, 0], 1) / size(unseen(knowledge))
    hazard = min(_HAZARD * public.number, _MOST_HAZARD)
    # Staking an edge of 2 to win 2 more; being overtaken turns it into -2/3, with teams too.
    return bool((1 - hazard) * 2 * wait > hazard * (2 + 2 / 3))


@kernel
def _takes(knowledge: Knowledge, rack: Tiles, reach: Reach, ways: Ways) -> bool:
    public, offered = knowledge.public, offered_tile(knowledge.public)
    others = rack.once & ALL_FACES & ~(1 << offered)
    worth = _best_discard(knowledge, rack, others, reach, ways)[1]
    enough = _WORTH_A_DRAW + _PER_DISTANCE * reach.distance if public.stock > 0 else 0.0
    return worth > enough + _worth(knowledge, rack, offered, reach, ways)


@shared
def hard(knowledge: Knowledge, _seed: int, _scratch: Scratch) -> int:
    public, rack = knowledge.public, own_rack(knowledge)
    if show_fault(public, rack) == Fault.NONE:
        return SHOW
    offered = 0 if public.drawn else 1 << offered_tile(public)
    rack, reach, ways = plus(rack, offered), new_reach(), new_ways()
    measure_rack(public, public.seat, rack, reach)
    finishing = finishing_tiles(rack, reach)
    # A rack that is complete without the offered tile is playing on, and wants its draw.
    if offered and (has(offered | finishing, OKEY) or (finishing and not finishing & offered)):
        return TAKE
    if finishing and (has(finishing, OKEY) or not has(rack.once, OKEY)):
        return TAKE if offered else FIRST_FINISH + best_finish(public, rack, finishing)
    weigh_draws(knowledge, unseen(knowledge), ways)
    count_ways(rack, public.rules.ace_high, reach.kept, ways)
    if offered:
        takes = public.stock == 0 if finishing else _takes(knowledge, rack, reach, ways)
        return TAKE if takes else blind_start(public)
    tiles = finishing if finishing else rack.once & ALL_FACES
    tile = _best_discard(knowledge, rack, tiles, reach, ways)[0]
    if finishing and not _plays_on(knowledge, tile, ways):
        return FIRST_FINISH + best_finish(public, rack, finishing)
    return FIRST_DISCARD + tile
