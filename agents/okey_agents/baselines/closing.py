"""How near an unopened 101 rack is to opening and finishing in one turn."""

from okey_agents.heuristics.lookahead.draws import after_laying, useful_draws
from okey_env.core.state import WITH_PAIRS, WITH_RUNS, Public, new_public
from okey_env.core.tiles import (
    ALL_FACES,
    OKEY_BIT,
    Tiles,
    copies,
    has,
    how_many,
    minus,
    partners,
    plus,
    size,
)
from okey_env.jit import copy_struct, kernel, lowest
from okey_env.okey101.branch_and_bound import Planner
from okey_env.okey101.melds import swap_faces_on
from okey_env.okey101.opening import lone_pair_tile, opening_need
from okey_env.okey101.planner import NO_FINISH, OKEY_FINISH, may_open, reachable_finish
from okey_env.okey101.scoring import multiplier_of
from okey_env.okey101.value import most_pairs

_MOST_CLEARED = 2  # one draw seldom helps to lay more leftover tiles than this

Leftovers = tuple[Tiles, Tiles]  # after opening with runs and sets, and with pairs


@kernel
def _leftover(public: Public, rack: Tiles, kind: int, planner: Planner) -> Tiles:
    """What the rack could not lay if it had opened this way. Far from its pairs, all of it."""
    pairs_short = opening_need(public, public.seat, kind) - most_pairs(rack, lone_pair_tile(public))
    if kind == WITH_PAIRS and pairs_short > 1:
        return rack
    opened = new_public()
    copy_struct(opened, public)
    opened.opened[public.seat] = kind
    return after_laying(opened, rack, kind, planner)


@kernel
def leftovers(public: Public, rack: Tiles, planner: Planner) -> Leftovers:
    return _leftover(public, rack, WITH_RUNS, planner), _leftover(public, rack, WITH_PAIRS, planner)


@kernel
def _leftover_without(
    public: Public, rack: Tiles, rest: Tiles, bit: int, kind: int, planner: Planner
) -> Tiles:
    """After a discard, given the whole rack's leftover. Far from a finish it is only a guess."""
    if rest.once & bit or size(rest) > _MOST_CLEARED + 1:
        return minus(rest, bit)
    return _leftover(public, minus(rack, bit), kind, planner)


@kernel
def _finishes(
    public: Public, rack: Tiles, hidden: Tiles, rest: Tiles, kind: int, planner: Planner
) -> float:
    """The chance that the next draw finishes, times the finish's multiplier."""
    if size(rest) > _MOST_CLEARED:
        return 0.0
    faces = rest.once & ALL_FACES
    draws, idle = hidden.once & (partners(faces) | faces | swap_faces_on(public) | OKEY_BIT), 0
    if size(rest) <= 1:
        draws = hidden.once & useful_draws(public, rack, kind)
        idle = hidden.once & ~draws
        draws |= idle & -idle  # this one stands for all the useless tiles
    total = 0
    while draws:
        tile, drawn = lowest(draws), plus(rack, draws & -draws)
        if may_open(public, drawn, kind, planner.memo):
            tiles = how_many(hidden, idle) if has(idle, tile) else copies(hidden, tile)
            finish = reachable_finish(public, drawn, kind, planner)
            if finish != NO_FINISH:
                total += tiles * multiplier_of(public, kind, True, finish == OKEY_FINISH)
        draws &= draws - 1
    return total / max(size(hidden), 1)


@kernel
def look_closing(
    public: Public, rack: Tiles, hidden: Tiles, whole: Leftovers, tile: int, planner: Planner
) -> tuple[int, float]:
    """Without this tile: the fewest tiles left over, and the worth of the next draw's finishes.

    `public` is the table at the start of the seat's next turn.
    """
    kept, fewest, finishes = minus(rack, 1 << tile), size(rack), 0.0
    for kind, before in ((WITH_RUNS, whole[0]), (WITH_PAIRS, whole[1])):
        rest = _leftover_without(public, rack, before, 1 << tile, kind, planner)
        fewest = min(fewest, size(rest))
        finishes = max(finishes, _finishes(public, kept, hidden, rest, kind, planner))
    return fewest, finishes
