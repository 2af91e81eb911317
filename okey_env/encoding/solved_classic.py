"""A Classic rack's distance and outs, from the cache of its table where that will do."""

from okey_env.classic.distance import Reach, finishing_tiles, measure_within, new_reach
from okey_env.classic.scoring import lone_twin
from okey_env.core.state import CLASSIC_RACK, Public
from okey_env.core.tiles import ALL_FACES, NO_TILE, OKEY_BIT, Tiles, has, okeys, size
from okey_env.encoding.shared import rank_in
from okey_env.encoding.solver_cache import Solved, SolverCache, only_loss
from okey_env.jit import count, kernel, lowest
from okey_env.jit.structs import Scratch

FAR = 8


@kernel
def _measure(public: Public, seat: int, rack: Tiles, furthest: int, solved: Solved) -> None:
    reach = new_reach()
    measure_within(rack, public.rules.ace_high, lone_twin(public, seat), furthest, reach)
    solved.figure, solved.spare, solved.finishing = reach.distance, 0, 0
    solved.outs[0] = reach.wanted if reach.distance else 0
    if size(rack) > CLASSIC_RACK:
        solved.finishing = finishing_tiles(rack, reach)
        solved.spare = tiles = reach.spare if reach.distance else solved.finishing
        for rank in range(count(tiles)):
            solved.outs[rank] = reach.outs[lowest(tiles)] if reach.distance else 0
            tiles &= tiles - 1


@kernel
def _furthest(solved: Solved, rack: Tiles) -> int:
    """After a draw or a discard the distance is known, which spares the search its weaker tries."""
    before = Tiles(solved.once, solved.twice)
    drawn = only_loss(rack, before)
    if drawn != NO_TILE:
        return max(solved.figure - has(solved.outs[0] | OKEY_BIT, drawn), 0)
    return CLASSIC_RACK if only_loss(before, rack) == NO_TILE else solved.figure + 1


@kernel
def solve(public: Public, seat: int, rack: Tiles, solved: Solved) -> Solved:
    """The answer for 15 tiles holds the answers for the racks that a spare discard leaves."""
    before = Tiles(solved.once, solved.twice)
    variant = 2 * lone_twin(public, seat) + public.rules.ace_high
    if solved.variant == variant and before == rack:
        return solved
    gone = only_loss(before, rack) if solved.variant == variant else NO_TILE
    if gone != NO_TILE and has(solved.spare, gone):
        solved.outs[0] = solved.outs[rank_in(solved.spare, gone)]
        solved.spare = solved.finishing = 0
    else:
        furthest = _furthest(solved, rack) if solved.variant == variant else CLASSIC_RACK
        _measure(public, seat, rack, furthest, solved)
    solved.once, solved.twice = rack
    solved.variant = variant
    return solved


@kernel
def recall_reach(solved: Solved, reach: Reach) -> None:
    """Enough of `measure`'s answer to choose a take, a discard or a finish by."""
    rack = Tiles(solved.once, solved.twice)
    reach.distance, reach.wanted, reach.spare = solved.figure, solved.outs[0], solved.spare
    # A complete rack's `spare` already holds all of its finishing tiles.
    reach.kept, tiles = CLASSIC_RACK - okeys(rack) - solved.figure, solved.spare & ALL_FACES
    for rank in range(count(tiles)):
        reach.outs[lowest(tiles)] = solved.outs[rank]
        tiles &= tiles - 1


@kernel
def potential(
    public: Public, seat: int, rack: Tiles, cache: SolverCache, _scratch: Scratch
) -> float:
    return -min(solve(public, seat, rack, cache.racks[seat]).figure, FAR) / FAR
