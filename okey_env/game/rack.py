"""What the exact solvers say of a seat's rack: its arrangement, and the tiles that would help."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from okey_env.classic.distance import Reach, measure
from okey_env.core.moves import FINISH
from okey_env.core.state import CLASSIC_RACK, UNOPENED, WITH_PAIRS, WITH_RUNS, Knowledge
from okey_env.core.tiles import NO_TILE, NUMBERS, OKEY, Tiles
from okey_env.engines import ENGINES
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.jit.structs import new, row_bytes, row_from, scratch
from okey_env.notation.tiles import heap, listed
from okey_env.okey101.opening import opening_need
from okey_env.okey101.value import best_value, most_pairs
from okey_env.solvers import best_melds, nearest_finish


def view_after(view: View, moves: Iterable[str]) -> View:
    """The seat's view after these moves of its own, short of a draw, whose tile nobody knows."""
    game = Game.from_view(view, seed=0)
    for move in moves:
        if move != "draw":
            game.play(move)
    return game.view(view.seat)


def offered(view: View) -> int:
    """The tile that a seat which has yet to draw could take."""
    left = (view.seat - 1) % view.rules.players
    return int(view.public.piles[left, view.public.pile_sizes[left] - 1])


def distance_of(view: View) -> int:
    """Classic: the fewest tiles to exchange for a finish."""
    return int(_reach(view).distance)


def value_of(view: View) -> int:
    """101: the most that the rack's runs and sets are worth."""
    return best_value(view.own_tiles, scratch())


def pairs_of(view: View) -> int:
    return most_pairs(view.own_tiles, lone_twin_of(view))


def needs_of(view: View) -> tuple[int, int] | tuple[None, None]:
    """The points and the pairs that would open, for a seat of 101 that has yet to."""
    if view.rules.game != "101" or view.public.opened[view.seat] != UNOPENED:
        return None, None
    public, seat = view.public, view.seat
    return opening_need(public, seat, WITH_RUNS), opening_need(public, seat, WITH_PAIRS)


def arrangement(view: View, after: View) -> tuple[list[list[int]], list[int]]:
    """The groups and the loose tiles. Of equally near finishes, the one that `after` aims at."""
    if view.rules.game == "101":
        groups = _pairs(view) if _goes_for_pairs(view) else best_melds(view.own_tiles, False)[1]
    else:
        took = Counter(after.rack) - Counter(view.rack)
        shown = view if took or distance_of(after) > distance_of(view) else after
        distance, groups = nearest_finish(shown.own_tiles, view.rules.ace_high)
        if distance or len(shown.rack) > CLASSIC_RACK:
            groups.pop()
    loose = Counter(listed(*view.own_tiles)) - Counter(chain(*groups))
    return groups, sorted(loose.elements())


def useful_tiles(view: View, hidden: Tiles) -> Counter[int]:
    """Those of `hidden` that bring a finish or an opening nearer, or that could be laid."""
    copies = Counter(listed(*hidden))
    if view.rules.game == "classic":
        reach = _reach(view)
        wanted = {OKEY, *listed(reach.wanted)} if reach.distance else set(copies)
    else:
        helps = _builds_opening if view.public.opened[view.seat] == UNOPENED else _can_be_laid
        wanted = {tile for tile in copies if helps(view, tile)}
    return Counter({tile: copies[tile] for tile in copies if tile in wanted})


def lone_twin_of(view: View) -> int:
    """The tile that is a pair by itself for this seat, or NO_TILE."""
    counts = view.rules.game == "101" or view.public.shown_by == view.seat
    return view.indicator_face if view.rules.indicator_pair and counts else NO_TILE


def _reach(view: View) -> Reach:
    reach = new(Reach)
    measure(view.own_tiles, view.rules.ace_high, lone_twin_of(view), reach)
    return reach


def _goes_for_pairs(view: View) -> bool:
    """Whether the seat opened with pairs, or has a larger share of the pairs than of the points."""
    points, pairs = needs_of(view)
    if points is None or pairs is None:
        return bool(view.public.opened[view.seat] == WITH_PAIRS)
    # An ordinary rack has three pairs of five by chance, and that is no plan.
    is_near = pairs_of(view) >= pairs - 1
    return is_near and min(value_of(view) / points, 1) < min(pairs_of(view) / pairs, 1)


def _pairs(view: View) -> list[list[int]]:
    """Each okey goes with one of the highest single tiles."""
    held, twin = Counter(listed(*view.own_tiles)), lone_twin_of(view)
    okeys, groups = held.pop(OKEY, 0), [[twin] for _ in range(held.pop(twin, 0))]
    groups += [[tile, tile] for tile in held if held[tile] == 2]
    singles = sorted((tile for tile in held if held[tile] == 1), key=lambda t: -(t % NUMBERS))
    groups += [[tile, OKEY] for tile in singles[:okeys]]
    return groups + ([[OKEY, OKEY]] if okeys == 2 and not singles else [])


def _rack_with(view: View, tile: int) -> Tiles:
    return heap([*listed(*view.own_tiles), tile], view.indicator_face)


def _builds_opening(view: View, tile: int) -> bool:
    if _goes_for_pairs(view):
        return most_pairs(_rack_with(view, tile), lone_twin_of(view)) > pairs_of(view)
    return best_value(_rack_with(view, tile), scratch()) > value_of(view)


def _can_be_laid(view: View, tile: int) -> bool:
    """Whether some table move would use the tile, if the seat drew it at this table."""
    public = row_from(Knowledge, row_bytes(view.knowledge))[0].public
    public.seat, public.drawn = view.seat, True
    moves = ENGINES[view.rules.game].legal_moves(public, _rack_with(view, tile))
    return any(move.kind > FINISH and tile in move.tiles for move in moves)
