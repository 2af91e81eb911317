"""The melds that make up a rack's best value, read off the solver that knows only that value."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from okey_env.core.groups import Group, Groups, heap_in, insert, new_group, next_group
from okey_env.core.tiles import (
    COLOURS,
    FACES,
    NUMBERS,
    OKEY,
    Tiles,
    contains,
    face_points,
    has,
    with_okeys,
    without,
)
from okey_env.jit import copy_struct, count, entry, kernel, lowest
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Rows, Scratch
from okey_env.okey101.value import LONGEST_RUN, Memo, clear_memo, value_of

_FIRST, _FACES = range(2)


def _frames() -> Iterator[list[int]]:
    """The faces of every run of up to five and of every set; a high 1 is always last."""
    for length in range(LONGEST_RUN, 2, -1):
        for first in range(0, FACES, NUMBERS):
            for low in range(NUMBERS + 2 - length):
                yield [first + place % NUMBERS for place in range(low, low + length)]
        for number in range(NUMBERS):
            for colours in combinations(range(COLOURS), length):
                yield [NUMBERS * colour + number for colour in colours]


_LISTED = sorted(_frames(), key=lambda frame: frame[-1] < frame[0])
_FRAMES = np.array([(frame[0], sum(1 << face for face in frame)) for frame in _LISTED])
_FIRST_HIGH = sum(frame[-1] > frame[0] for frame in _LISTED)
# The places of a frame that okeys may fill, as bits: the fewest okeys first.
_WILD = np.array(
    [
        sum(1 << place for place in places)
        for wild in range(3)
        for places in combinations(range(LONGEST_RUN), wild)
    ]
)
_memo_in = inside(Memo)


@kernel
def _fills(frame: int, wild: int, rack: Tiles, meld: Group) -> bool:
    """Whether the rack can lay this frame with okeys in these places. `meld` becomes that."""
    first, faces = _FRAMES[frame, _FIRST], _FRAMES[frame, _FACES]
    if wild >> count(faces) or count(faces & ~rack.once) > count(wild):
        return False
    is_set, real = not has(faces, first + 1), 0
    meld.count = 0
    for place in range(count(faces)):
        face = lowest(faces >> first << first if faces >> first else faces)
        faces ^= 1 << face
        if has(wild, place):
            insert(meld, place, OKEY)
        else:
            insert(meld, count(real) if is_set else place, face)
            real |= 1 << face
    return contains(rack, with_okeys(real, count(wild)))


@kernel
def _worth(frame: int) -> int:
    return face_points(_FRAMES[frame, _FACES])


@kernel
def _best(rack: Tiles, first_high: int, memo: Memo) -> int:
    """The best value, with those runs that end in a high 1 from this frame on."""
    best, meld = value_of(rack, memo), new_group()
    for frame in range(first_high, len(_FRAMES)):
        for wild in range(len(_WILD)):
            if _fills(frame, _WILD[wild], rack, meld):
                best = max(best, _worth(frame) + _best(without(rack, heap_in(meld)), frame, memo))
    return best


@kernel
def _lay(rack: Tiles, frame: int, first_high: int, melds: Groups, memo: Memo) -> Tiles:
    """Lay each meld on this frame whose rest still makes up the best value. Return the rest."""
    meld, is_high = new_group(), frame >= _FIRST_HIGH
    # A rack can hold a meld twice, so each placing of the okeys is tried twice.
    for attempt in range(2 * len(_WILD)):
        if _fills(frame, _WILD[attempt // 2 if is_high else attempt % len(_WILD)], rack, meld):
            rest, best = without(rack, heap_in(meld)), _best(rack, first_high, memo)
            is_needed = not is_high or best > value_of(rack, memo)
            if is_needed and _worth(frame) + _best(rest, first_high, memo) == best:
                copy_struct(next_group(melds), meld)
                rack = rest
    return rack


@kernel
def _sort(melds: Groups) -> None:
    """By their lowest faces. Equal ones keep their order."""
    moved = new_group()
    for end in range(melds.count):
        copy_struct(moved, melds.groups[end])
        place, face = end, lowest(heap_in(moved).once)
        while place and lowest(heap_in(melds.groups[place - 1]).once) > face:
            copy_struct(melds.groups[place], melds.groups[place - 1])
            place -= 1
        copy_struct(melds.groups[place], moved)


@kernel
def arrange_melds(rack: Tiles, ace_high: bool, melds: Groups, scratch: Scratch) -> int:
    """The highest total value in runs and sets. A 1 is worth 1 at either end."""
    memo, first_high = _memo_in(scratch), _FIRST_HIGH if ace_high else len(_FRAMES)
    clear_memo(memo)
    best, melds.count = _best(rack, first_high, memo), 0
    for frame in range(first_high, len(_FRAMES)):
        rack = _lay(rack, frame, frame, melds, memo)
    for frame in range(_FIRST_HIGH):
        rack = _lay(rack, frame, len(_FRAMES), melds, memo)
    _sort(melds)
    return best


@entry
def melds_into(rack: Tiles, ace_high: bool, melds: Rows[Groups], scratch: Scratch) -> int:
    return arrange_melds(rack, ace_high, melds[0], scratch)
