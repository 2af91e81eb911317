"""How near an unopened 101 rack is to opening and finishing in one turn."""

from okey_agents.lookahead.draws import after_laying, swap_faces_on, useful_draws
from okey_env.core.compiler import kernel
from okey_env.core.machine import copy_record, lowest
from okey_env.core.state import UNOPENED, WITH_PAIRS, WITH_RUNS, Public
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
from okey_env.okey101.opening import lone_pair_tile, opening_need, seats_opened
from okey_env.okey101.planner import best_finish, may_open_by, new_search
from okey_env.okey101.play import new_public
from okey_env.okey101.value import clear_memo, most_pairs

_MOST_CLEARED = 2  # one draw seldom helps to lay more leftover tiles than this

Leftovers = tuple[Tiles, Tiles]  # after opening with runs and sets, and with pairs


@kernel
def _leftover(public: Public, rack: Tiles, kind: int) -> Tiles:
    """What the rack could not lay if it had opened this way. Far from its pairs, all of it."""
    pairs_short = opening_need(public, public.seat, kind) - most_pairs(rack, lone_pair_tile(public))
    if kind == WITH_PAIRS and pairs_short > 1:
        return rack
    opened = new_public()
    copy_record(opened, public)
    opened.opened[public.seat] = kind
    return after_laying(opened, rack, kind)


@kernel
def leftovers(public: Public, rack: Tiles) -> Leftovers:
    return _leftover(public, rack, WITH_RUNS), _leftover(public, rack, WITH_PAIRS)


@kernel
def _leftover_without(public: Public, rack: Tiles, rest: Tiles, bit: int, kind: int) -> Tiles:
    """After a discard, given the whole rack's leftover. Far from a finish it is only a guess."""
    if rest.once & bit or size(rest) > _MOST_CLEARED + 1:
        return minus(rest, bit)
    return _leftover(public, minus(rack, bit), kind)


@kernel
def _finishes(public: Public, rack: Tiles, hidden: Tiles, rest: Tiles, kind: int) -> float:
    """The chance that the next draw finishes, times the finish's multiplier."""
    if size(rest) > _MOST_CLEARED:
        return 0.0
    faces = rest.once & ALL_FACES
    draws, idle = hidden.once & (partners(faces) | faces | swap_faces_on(public) | OKEY_BIT), 0
    if size(rest) <= 1:
        draws = hidden.once & useful_draws(public, rack, kind)
        idle = hidden.once & ~draws
        draws |= idle & -idle  # this one stands for all the useless tiles
    search, total = new_search(), 0
    clear_memo(search.memo)
    while draws:
        tile, drawn = lowest(draws), plus(rack, draws & -draws)
        if may_open_by(public, drawn, kind, search.memo):
            tiles = how_many(hidden, idle) if has(idle, tile) else copies(hidden, tile)
            total += tiles * best_finish(public, drawn, kind, search)
        draws &= draws - 1
    is_doubled = kind == WITH_PAIRS or seats_opened(public, UNOPENED) == public.rules.players
    return total * (1 + is_doubled) / max(size(hidden), 1)


@kernel
def look_closing(
    public: Public, rack: Tiles, hidden: Tiles, whole: Leftovers, tile: int
) -> tuple[int, float]:
    """Without this tile: the fewest tiles left over, and the worth of the next draw's finishes.

    `public` is the table at the start of the seat's next turn.
    """
    kept, fewest, finishes = minus(rack, 1 << tile), size(rack), 0.0
    for kind, before in ((WITH_RUNS, whole[0]), (WITH_PAIRS, whole[1])):
        rest = _leftover_without(public, rack, before, 1 << tile, kind)
        fewest = min(fewest, size(rest))
        finishes = max(finishes, _finishes(public, kept, hidden, rest, kind))
    return fewest, finishes
