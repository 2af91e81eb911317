"""Sorting a rack into groups, and reading the groups that a player has made."""

from collections import Counter
from itertools import chain, combinations
from typing import NamedTuple

from okey_env.classic.scoring import leftover
from okey_env.core.state import CLASSIC_RACK, PAIR, RUN, SET
from okey_env.core.tiles import NUMBER, NUMBERS, OKEY
from okey_env.game.rack import lone_twin_of
from okey_env.game.view import View
from okey_env.notation.melds import MELD_KINDS, shape_of
from okey_env.notation.tiles import heap, listed, tiles_text
from okey_env.okey101.melds import worth_of
from okey_env.solvers import best_melds, nearest_finish

Groups = list[list[int]]

_SEVEN_PAIRS = 7


class GroupMeld(NamedTuple):
    """A group that is a meld. In 101 it has its worth in an opening, and the move that lays it."""

    kind: str
    worth: int = 0
    move: str | None = None


def by_runs(view: View) -> Groups:
    """Classic: the melds and partial melds of the nearest finish. 101: the most valuable melds."""
    tiles = listed(*view.own_tiles)
    if view.rules.game == "classic" and len(tiles) >= CLASSIC_RACK:
        _, groups = nearest_finish(view.own_tiles, view.rules.ace_high)
        if len(groups) < _SEVEN_PAIRS:
            return groups
    melds = best_melds(view.own_tiles, view.rules.ace_high)[1]
    return _with_rest([*melds, *_promising_twos(_rest(melds, tiles))], tiles)


def by_pairs(view: View) -> Groups:
    """The pairs, with each okey beside one of the highest single tiles; then the rest."""
    tiles = sorted(listed(*view.own_tiles), key=lambda tile: (tile % NUMBERS, tile))
    held = Counter(tile for tile in tiles if tile != OKEY)
    pairs = [[tile, tile] for tile in held if held[tile] == 2]
    singles = [tile for tile in held if held[tile] == 1]
    if lone_twin_of(view) in singles:
        singles.remove(view.indicator_face)
        pairs.append([view.indicator_face])
    okeys = [OKEY] * tiles.count(OKEY)
    pairs += [list(pair) for pair in zip(reversed(singles), okeys, strict=False)]
    return _with_rest(pairs, tiles)


def by_least_left(view: View) -> Groups:
    """The melds that leave the least sum outside them, which is what `counted` charges."""
    tiles = listed(*view.own_tiles)
    melded = list(tiles)
    for tile in tiles:
        rest = list(melded)
        rest.remove(tile)
        if _left_over(view, rest) + _left_over(view, [tile]) == _left_over(view, melded):
            melded = rest
    return _with_rest(best_melds(heap(melded, view.indicator_face), view.rules.ace_high)[1], tiles)


def as_text(groups: Groups, indicator: int) -> list[str]:
    return [tiles_text(group, indicator) for group in groups]


def read_group(view: View, tiles: list[int]) -> GroupMeld | None:
    """The meld that these neighbours on the rack are, if any; the dearest, if they read as two."""
    if view.rules.game == "classic" and len(tiles) > 2:
        return GroupMeld("meld") if _left_over(view, tiles) == 0 else None
    if len(tiles) == 1 and tiles[0] != lone_twin_of(view):
        return None
    readings = []
    for kind, order in ((RUN, tiles), (RUN, tiles[::-1]), (SET, tiles), (PAIR, tiles)):
        if shape := shape_of(kind, order):
            name = MELD_KINDS[kind]
            move = f"{name} {tiles_text(order, view.indicator_face)}"
            readings.append(GroupMeld(name, worth_of(kind, shape.base, shape.size), move))
    # A run is read from right to left only if it cannot be read as it stands.
    if len(readings) > 1 and readings[1].kind == "run":
        del readings[1]
    return max(readings, key=lambda reading: reading.worth, default=None)


def _left_over(view: View, tiles: list[int]) -> int:
    return leftover(heap(tiles, view.indicator_face), view.rules.ace_high, view.indicator_face)


def _promising_twos(tiles: list[int]) -> Groups:
    """Tiles that one more would make a meld of, the highest first."""
    twos: Groups = []
    for two in sorted(combinations(tiles, 2), key=lambda two: -NUMBER[list(two)].sum()):
        is_free = Counter(two) <= Counter(_rest(twos, tiles))
        trios = ([*two[:gap], OKEY, *two[gap:]] for gap in range(3))
        if is_free and any(shape_of(RUN, trio) or shape_of(SET, trio) for trio in trios):
            twos.append(list(two))
    return twos


def _rest(groups: Groups, tiles: list[int]) -> list[int]:
    return list((Counter(tiles) - Counter(chain(*groups))).elements())


def _with_rest(groups: Groups, tiles: list[int]) -> Groups:
    rest = _rest(groups, tiles)
    return [*groups, rest] if rest else groups
