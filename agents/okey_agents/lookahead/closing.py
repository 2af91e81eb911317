"""How near an unopened 101 rack is to opening and finishing in one turn."""

from okey_agents.lookahead.clues import beside
from okey_agents.lookahead.draws import after_laying, swap_faces_on, useful_draws
from okey_env.core.compiler import kernel
from okey_env.core.machine import clear_record, copy_record, lowest, on_stack
from okey_env.core.records import Record
from okey_env.core.state import UNOPENED, WITH_PAIRS, WITH_RUNS, Public
from okey_env.core.tiles import (
    ALL_FACES,
    OKEY_BIT,
    Tiles,
    completers,
    copies,
    has,
    how_many,
    minus,
    partners,
    plus,
    size,
)
from okey_env.okey101.melds import playable_faces
from okey_env.okey101.opening import lone_pair_tile, opening_need, seats_opened
from okey_env.okey101.planner import best_finish, may_open_by, new_search
from okey_env.okey101.play import new_public
from okey_env.okey101.value import clear_memo, most_pairs

MOST_CLEARED = 3  # one draw seldom helps to lay more leftover tiles than this

Leftovers = tuple[Tiles, Tiles]  # after opening with runs and sets, and with pairs


class Finishing(Record):
    """Means over the next draw."""

    chance: float
    doubled: float  # each finish counts for as much as its multiplier exceeds 1
    offered: float  # only tiles that the seat on the left could discard without a penalty
    counted: int  # the draws that are in these means already


new_finishing = on_stack(Finishing)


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
def _hopeful_draws(public: Public, rack: Tiles, rest: Tiles, kind: int) -> int:
    if size(rest) <= 1:
        return useful_draws(public, rack, kind)
    faces = rest.once & ALL_FACES
    if size(rest) > 2 and not rack.once & OKEY_BIT:
        melding = completers(faces) | beside(faces)
    else:
        melding = partners(faces)
    return melding | faces | swap_faces_on(public) | OKEY_BIT


@kernel
def _note_draws(
    public: Public, rack: Tiles, hidden: Tiles, rest: Tiles, kind: int, found: Finishing
) -> None:
    if size(rest) > MOST_CLEARED:
        return
    draws = hidden.once & _hopeful_draws(public, rack, rest, kind)
    # A rack that has nothing left over finishes with any tile, so one stands for the others.
    idle = hidden.once & ~draws if size(rest) <= 1 else 0
    draws = (draws | (idle & -idle)) & ~found.counted
    is_doubled = kind == WITH_PAIRS or seats_opened(public, UNOPENED) == public.rules.players
    free, search = ALL_FACES & ~playable_faces(public), new_search()
    clear_memo(search.memo)
    while draws:
        tile, drawn = lowest(draws), plus(rack, draws & -draws)
        draws &= draws - 1
        if not may_open_by(public, drawn, kind, search.memo):
            continue
        worth = best_finish(public, drawn, kind, search)
        if worth:
            tiles = how_many(hidden, idle) if has(idle, tile) else copies(hidden, tile)
            chance = tiles / size(hidden)
            found.chance += chance
            found.doubled += chance * ((1 + is_doubled) * worth - 1)
            found.offered += chance * has(free, tile)
            found.counted |= idle if has(idle, tile) else 1 << tile


@kernel
def _leftover_without(public: Public, rack: Tiles, rest: Tiles, bit: int, kind: int) -> Tiles:
    """After a discard, given the whole rack's leftover. Far from a finish it is only a guess."""
    if rest.once & bit or size(rest) > MOST_CLEARED + 1 or not rack.once & bit:
        return minus(rest, bit)
    return _leftover(public, minus(rack, bit), kind)


@kernel
def look_closing(
    public: Public,
    rack: Tiles,
    hidden: Tiles,
    whole: Leftovers,
    tile: int,
    found: Finishing,
) -> Leftovers:
    """For the rack without this tile. `public` is the table at the seat's next turn."""
    kept = minus(rack, 1 << tile)
    by_runs = _leftover_without(public, rack, whole[0], 1 << tile, WITH_RUNS)
    by_pairs = _leftover_without(public, rack, whole[1], 1 << tile, WITH_PAIRS)
    clear_record(found)
    _note_draws(public, kept, hidden, by_runs, WITH_RUNS, found)
    _note_draws(public, kept, hidden, by_pairs, WITH_PAIRS, found)
    return by_runs, by_pairs
