"""How far a Classic rack is from a finish, for every discard at once.

A finish is four melds with two tiles beyond 3+3+3+3, or 4+5+5, or seven pairs. The search finds
every choice of disjoint parts that keeps the most tiles; okeys then fill any missing places.
"""

from typing import Annotated

import numpy as np

from okey_env.classic.parts import (
    MAX_EXTRA,
    SINGLE,
    TOO_LONG,
    Parts,
    is_set,
    list_parts,
    part_extra,
    part_size,
    wants,
)
from okey_env.core.state import CLASSIC_RACK
from okey_env.core.tiles import (
    ALL_FACES,
    FACES,
    NO_TILE,
    NUMBERS,
    ONES,
    Tiles,
    completers,
    has,
    how_many,
    in_some_meld,
    minus,
    okeys,
    only,
)
from okey_env.jit import count, entry, kernel, lowest, on_stack, shared
from okey_env.jit.structs import Array, Struct

PAIRS_NEEDED = 7
_MELDS = 4
_LONG_MELDS = 3
_LONG_SLACK = CLASSIC_RACK - 3 * _LONG_MELDS


class Reach(Struct):
    """What the nearest finishes of one rack have in common."""

    distance: int
    kept: int  # the most real tiles that a finish keeps
    spare: int  # the faces that some nearest finish leaves out
    wanted: int  # of 14 tiles: the faces that would lower the distance
    # Of 15 tiles, for each spare face: those that would lower the distance once it is discarded.
    outs: Annotated[Array, np.int64, FACES]
    groups: Annotated[Array, np.int64, _MELDS]  # the parts of one nearest finish; none for pairs
    chosen: Annotated[Array, np.int64, _MELDS]
    found: Parts
    ace_high: bool


new_reach = on_stack(Reach)


@kernel
def _note_finish(reach: Reach, kept: int, left_out: int, wanted: int) -> None:
    if kept > reach.kept:
        reach.kept, reach.spare, reach.wanted = kept, 0, 0
        for place in range(_MELDS):
            reach.groups[place] = reach.chosen[place]
    reach.wanted |= wanted
    known = reach.spare
    reach.spare |= left_out
    while left_out:
        tile = lowest(left_out)
        reach.outs[tile] = wanted | (reach.outs[tile] & -((known >> tile) & 1))
        left_out &= left_out - 1


@kernel
def _long_wants(reach: Reach) -> int:
    """What three parts want as melds of 4, 5 and 5; or -1 if they cannot be those."""
    wanted, possible = 0, False
    for four in range(_LONG_MELDS):
        short = reach.chosen[four]
        first, second = reach.chosen[(four + 1) % 3], reach.chosen[(four + 2) % 3]
        if part_extra(short) < MAX_EXTRA and not is_set(first) and not is_set(second):
            possible = True
            wanted |= wants(short, reach.ace_high, 1) | wants(first, reach.ace_high, MAX_EXTRA)
            wanted |= wants(second, reach.ace_high, MAX_EXTRA)
    return wanted if possible else -1


@kernel
def _note_melds(reach: Reach, kept: int, left_out: int, slack: int) -> None:
    if reach.chosen[_MELDS - 1]:
        wanted = 0
        for place in range(_MELDS):
            part = reach.chosen[place]
            wanted |= wants(part, reach.ace_high, part_extra(part) + slack)
        _note_finish(reach, kept, left_out, wanted)
    # Three parts with less extra than this keep more as four melds.
    elif slack < _LONG_SLACK - MAX_EXTRA and _long_wants(reach) >= 0:
        _note_finish(reach, kept, left_out, _long_wants(reach))


@kernel
def _add_singles(reach: Reach, rest: Tiles, kept: int, melds: int, slack: int) -> None:
    singles = rest.once
    while singles:
        tile = lowest(singles)
        reach.chosen[melds - 1] = SINGLE[tile]
        if melds == 1:
            _note_melds(reach, kept + 1, minus(rest, 1 << tile).once, slack)
        else:
            _add_singles(reach, minus(rest, 1 << tile), kept + 1, melds - 1, slack)
        singles &= singles - 1


@kernel
def _add_parts(
    reach: Reach, first: int, end: int, rest: Tiles, kept: int, melds: int, slack: int
) -> None:
    """Choose `melds` more parts among those listed from `first` to `end`, which all still fit."""
    parts = reach.found.parts
    for index in range(first, end):
        part = parts[index]
        held = part_size(part)
        if kept + held * melds < reach.kept:
            break
        after, slack_after = minus(rest, part & ALL_FACES), slack - part_extra(part)
        reach.chosen[melds - 1] = part
        if melds == 1:
            _note_melds(reach, kept + held, after.once, slack_after)
        elif kept + held + 3 * (melds - 1) + slack_after >= reach.kept:
            blocked = (ALL_FACES & ~after.once) | TOO_LONG[slack_after]
            fitting = np.uint64(end)
            # Unsigned indices and no branch: this loop is most of the search.
            for later in range(np.uint64(index), np.uint64(end)):
                parts[fitting] = parts[later]
                fitting += np.uint64(parts[later] & blocked == 0)
            largest = part_size(parts[end]) if fitting > np.uint64(end) else 1
            if kept + held + largest * (melds - 1) >= reach.kept:
                _add_parts(
                    reach, end, int(np.int64(fitting)), after, kept + held, melds - 1, slack_after
                )
    if kept + melds >= reach.kept:
        _add_singles(reach, rest, kept, melds, slack)


@kernel
def _note_pairs(reach: Reach, faces: Tiles, pairs_needed: int, free_places: int) -> None:
    """`free_places` is 1 beside the shown twin, which is then kept but is not among `faces`."""
    singles = faces.once & ~faces.twice
    pairs = min(count(faces.twice), pairs_needed)
    places = pairs_needed - pairs + free_places
    loose = count(singles) + count(faces.twice) - pairs
    kept = 2 * pairs + min(loose, places) + free_places
    if kept < reach.kept:
        return
    _note_finish(reach, kept, 0, singles)
    left_out = faces.twice if count(faces.twice) > pairs else singles if loose > places else 0
    while left_out:
        bit = left_out & -left_out
        _note_finish(reach, kept, bit, singles & ~bit)
        left_out ^= bit


@shared
def measure_within(rack: Tiles, ace_high: bool, twin: int, furthest: int, reach: Reach) -> None:
    """`measure` for a rack known to be at most this far. If it is just so, `groups` is not set."""
    faces = only(rack, ALL_FACES)
    reach.ace_high = ace_high
    reach.kept = max(CLASSIC_RACK - okeys(rack) - furthest, 0)
    reach.spare = reach.wanted = 0
    # Giving each tile to the lowest run that covers it loses no finish, and then a run leaves
    # out a held tile only where another run took the first copy of its lowest tile.
    listed = list_parts(faces, ace_high, faces.twice, reach.found)
    _add_parts(reach, 0, listed, faces, 0, _MELDS, MAX_EXTRA)
    reach.chosen[_MELDS - 1] = 0
    _add_parts(reach, 0, listed, faces, 0, _LONG_MELDS, _LONG_SLACK)
    for place in range(_LONG_MELDS):
        reach.chosen[place] = 0
    _note_pairs(reach, faces, PAIRS_NEEDED, 0)
    if twin != NO_TILE and has(faces.once, twin):
        _note_pairs(reach, minus(faces, 1 << twin), PAIRS_NEEDED - 1, 1)
    reach.distance = max(CLASSIC_RACK - okeys(rack) - reach.kept, 0)


@entry
def measure(rack: Tiles, ace_high: bool, twin: int, reach: Reach) -> None:
    """Fill `reach` for 14 or 15 tiles. `twin` is a tile that pairs by itself, or NO_TILE."""
    measure_within(rack, ace_high, twin, CLASSIC_RACK, reach)


@kernel
def may_finish(rack: Tiles, ace_high: bool, twin: int) -> bool:
    """A quick test that nearly all racks of 15 fail. Passing it proves nothing.

    A finish leaves one tile over. Of the others, a single face needs an okey for its pair, unless
    the shown twin spares two. A tile in no meld of held faces needs an okey within two places of
    it, so an okey serves at most four of those.
    """
    singles = count(rack.once & ~rack.twice & ALL_FACES)
    if singles <= 1 + okeys(rack) + 2 * (twin != NO_TILE):
        return True
    # A 1 and its 12 or 13 get the benefit of the doubt.
    high = rack.once & ONES & (rack.once >> (NUMBERS - 1) | rack.once >> (NUMBERS - 2))
    faces = ALL_FACES & ~(high | high << (NUMBERS - 1) | high << (NUMBERS - 2) if ace_high else 0)
    useless, stray = faces & ~in_some_meld(rack), faces & ~completers(rack.once)
    return how_many(rack, useless) <= 1 and how_many(rack, stray) <= 1 + 4 * okeys(rack)


@kernel
def finishing_tiles(rack: Tiles, reach: Reach) -> int:
    """Of 15 measured tiles, those that leave a complete rack."""
    if reach.kept + okeys(rack) > CLASSIC_RACK:
        return rack.once
    return reach.spare if reach.distance == 0 else 0
