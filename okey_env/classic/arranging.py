"""The groups of one nearest finish, with the okeys in their places."""

from okey_env.classic.distance import PAIRS_NEEDED, measure, new_reach
from okey_env.core.groups import Group, Groups, heap_in, insert, next_group
from okey_env.core.state import CLASSIC_RACK
from okey_env.core.tiles import (
    ALL_FACES,
    COLOUR,
    COLOURS,
    NO_TILE,
    NUMBERS,
    OKEY,
    OKEY_BIT,
    ONES,
    Tiles,
    minus,
    okeys,
    only,
    without,
)
from okey_env.jit import entry, highest, kernel, lowest, shared
from okey_env.jit.structs import Rows

_PAIR, _MELD = 2, 3
# A run of five tiles spans less, unless its 1 follows the 13.
_LONGEST_SPAN = 5


@kernel
def _append(group: Group, tiles: Tiles) -> None:
    while tiles.once:
        insert(group, group.count, lowest(tiles.once))
        tiles = minus(tiles, tiles.once & -tiles.once)


@kernel
def _add_part(faces: int, groups: Groups) -> None:
    """From low to high, with a 1 that follows the 13 last."""
    group, is_wide = next_group(groups), _LONGEST_SPAN <= highest(faces) - lowest(faces) < NUMBERS
    high_ace = faces & -faces & ONES if is_wide else 0
    _append(group, Tiles(faces ^ high_ace, 0))
    _append(group, Tiles(high_ace, 0))


@kernel
def _add_pairs(rack: Tiles, groups: Groups) -> None:
    """The pairs and then single tiles, and room for a pair of okeys."""
    for faces in (rack.twice & ALL_FACES, rack.once & ~rack.twice & ALL_FACES):
        while faces and groups.count < PAIRS_NEEDED:
            _append(next_group(groups), only(rack, faces & -faces))
            faces &= faces - 1
    if groups.count < PAIRS_NEEDED:
        next_group(groups)


@kernel
def _is_run(group: Group) -> bool:
    faces = heap_in(group).once & ALL_FACES
    return faces != 0 and bool(COLOUR[lowest(faces)] == COLOUR[highest(faces)])


@kernel
def _real_ends(group: Group) -> tuple[int, int]:
    """The places of the first and the last tile that are no okeys."""
    first, last = 0, group.count - 1
    while group.tiles[first] == OKEY:
        first += 1
    while group.tiles[last] == OKEY:
        last -= 1
    return first, last


@kernel
def _missing(group: Group, size: int) -> int:
    if _is_run(group):
        first, last = _real_ends(group)
        size = max(size, (group.tiles[last] - group.tiles[first]) % NUMBERS + 1)
    return size - group.count


@kernel
def _okeys_group(groups: Groups, size: int) -> int:
    """The group that lacks least. With no gap left the okey lengthens a meld, but no full set."""
    neediest = short = run = -1
    for index in range(groups.count - 1, -1, -1):
        group, missing = groups.groups[index], _missing(groups.groups[index], size)
        if missing > 0 and (neediest < 0 or missing <= _missing(groups.groups[neediest], size)):
            neediest = index
        if group.count < COLOURS:
            short = index
        elif _is_run(group) or heap_in(group).once & OKEY_BIT:
            run = index
    return neediest if neediest >= 0 else short if short >= 0 else max(run, 0)


@kernel
def _okeys_place(group: Group, size: int) -> int:
    """A gap of its run, or else an end that has room."""
    if size == _PAIR or not _is_run(group):
        return group.count
    first, last = _real_ends(group)
    start = group.tiles[first]
    for place in range(first, last + 1):
        if group.tiles[place] != OKEY and (group.tiles[place] - start) % NUMBERS > place - first:
            return place
    return group.count if start % NUMBERS + group.count - first < NUMBERS else 0


@shared
def arrange_finish(rack: Tiles, ace_high: bool, groups: Groups) -> int:
    """The distance of 14 or 15 tiles. The loose tiles, if there are any, are the last group."""
    reach = new_reach()
    measure(rack, ace_high, NO_TILE, reach)
    groups.count = 0
    for part in range(len(reach.groups) - 1, -1, -1):
        if reach.groups[part]:
            _add_part(reach.groups[part] & ALL_FACES, groups)
    size = _MELD if groups.count else _PAIR
    if size == _PAIR:
        _add_pairs(rack, groups)
    for _ in range(min(okeys(rack), CLASSIC_RACK - reach.kept)):
        group = groups.groups[_okeys_group(groups, size)]
        insert(group, _okeys_place(group, size), OKEY)
    groups.count -= groups.groups[groups.count - 1].count == 0
    for index in range(groups.count):
        rack = without(rack, heap_in(groups.groups[index]))
    if rack.once:
        _append(next_group(groups), rack)
    return reach.distance


@entry
def finish_into(rack: Tiles, ace_high: bool, groups: Rows[Groups]) -> int:
    return arrange_finish(rack, ace_high, groups[0])
