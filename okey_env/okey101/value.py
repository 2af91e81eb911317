"""The most that a rack is worth in runs and sets, and the most pairs that it makes."""

from itertools import combinations
from typing import Annotated

import numpy as np

from okey_env.core.tiles import (
    ALL_FACES,
    ALL_TILES,
    COLOURS,
    NO_TILE,
    NUMBER,
    NUMBERS,
    OKEY_BIT,
    ONE_COLOUR,
    ONES,
    Tiles,
    completers,
    copies,
    face_points,
    has,
    meldable,
    minus,
    okeys,
    only,
    points,
    same_number,
)
from okey_env.jit import count, entry, highest, kernel, shared
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Array, Scratch, Struct

LONGEST_RUN = 5  # a longer one is two runs
_MEMO_BITS = 11
_MEMO_SLOTS = 1 << _MEMO_BITS
_VALUE_SHIFT = 53
_ODD_A, _ODD_B = 0x2545F4914F6CDD1D, 0x1B873593CC9E2D51
_UNKNOWN = -1

# A shape is a meld with okeys, apart from where it begins: its real faces as if it began at R1,
# the faces that it can begin at, the places that constrain it and the step between them, its size,
# and what it is worth beyond its size times its first number.
_REAL, _ROOM, _PLACES, _STEP, _SIZE, _CLIMB = range(6)


def _shapes(wild: int) -> list[tuple[int, ...]]:
    shapes: list[tuple[int, ...]] = []
    for size in range(3, LONGEST_RUN + 1):
        for real in combinations(range(size), size - wild):
            # An okey is worth more on top of a run than below it, unless the top is 13.
            room = ONES * ((1 << (NUMBERS + 1 - size)) - (1 << (NUMBERS - size) if real[0] else 1))
            shapes.append((sum(1 << at for at in real), room, size, 1, size, sum(range(size))))
        for real in combinations(range(COLOURS), size - wild) if size <= COLOURS else ():
            faces = sum(1 << (NUMBERS * colour) for colour in real)
            shapes.append((faces, ONE_COLOUR, COLOURS, NUMBERS, size, 0))
    return shapes


_SHAPES = np.array(_shapes(1) + _shapes(2))
_FIRST_SHAPE = np.array([0, len(_shapes(1)), len(_SHAPES)])
_MOST_WILD_MELDS = sum(int(room).bit_count() for room in _SHAPES[:, _ROOM])
_BEST_MELD = sum(range(NUMBERS, NUMBERS - LONGEST_RUN, -1))


class _WildMelds(Struct):
    """Melds with okeys, each packed as its worth above its faces; and the best value with each."""

    melds: Annotated[Array, np.int64, _MOST_WILD_MELDS]
    values: Annotated[Array, np.int64, _MOST_WILD_MELDS]
    shapes: Annotated[Array, np.int64, len(_SHAPES)]
    anchors: Annotated[Array, np.int64, len(_SHAPES)]


class Memo(Struct):
    """Racks already solved. Similar racks share most of their work, so keep one across them."""

    once: Annotated[Array, np.int64, _MEMO_SLOTS]
    twice: Annotated[Array, np.int64, _MEMO_SLOTS]
    answer: Annotated[Array, np.int64, _MEMO_SLOTS]
    wild: _WildMelds
    filled: Annotated[Array, np.int8, _MEMO_SLOTS]


_memo_in = inside(Memo)


@kernel
def clear_memo(memo: Memo) -> None:
    for slot in range(_MEMO_SLOTS):
        memo.filled[slot] = 0


@kernel
def _better(first: int, second: int) -> int:
    """An answer packs a value above a mask of spare tiles; a tie has the spare tiles of both."""
    if first >> _VALUE_SHIFT == second >> _VALUE_SHIFT:
        return first | second
    return max(first, second)


@kernel
def _slot(rack: Tiles) -> int:
    """The top bits of a product, since only they depend on every tile."""
    return ((rack.once * _ODD_A + rack.twice * _ODD_B) >> (64 - _MEMO_BITS)) & (_MEMO_SLOTS - 1)


@kernel
def _recall(memo: Memo, rack: Tiles) -> int:
    slot = _slot(rack)
    known = memo.filled[slot] and memo.once[slot] == rack.once and memo.twice[slot] == rack.twice
    return int(memo.answer[slot]) if known else _UNKNOWN


@kernel
def _remember(memo: Memo, rack: Tiles, answer: int) -> None:
    slot = _slot(rack)
    memo.filled[slot], memo.answer[slot] = 1, answer
    memo.once[slot], memo.twice[slot] = rack


@kernel
def _solve_faces(rack: Tiles, memo: Memo) -> int:
    """With no okey. The highest face is left out, or tops a run, or is a set's last colour."""
    live = rack.once & completers(rack.once)
    dead = rack.once & ~live
    rack = only(rack, live)
    if count(live) <= 3:
        # At most one meld, which there may be enough tiles to lay twice.
        if rack.twice == live:
            return points(rack) << _VALUE_SHIFT | dead
        return face_points(live) << _VALUE_SHIFT | dead | rack.twice
    best = _recall(memo, rack)
    if best != _UNKNOWN:
        return best | dead
    top = highest(live)
    number, faces = NUMBER[top], 1 << top
    best = _solve_faces(minus(rack, faces), memo) | faces
    for under in range(1, LONGEST_RUN):
        if under >= number or not has(live, top - under):
            break
        faces |= 1 << (top - under)
        if under > 1:
            after = _solve_faces(minus(rack, faces), memo)
            best = _better(best, after + (face_points(faces) << _VALUE_SHIFT))
    mates = live & same_number(top)
    if count(mates) >= 3:
        after = _solve_faces(minus(rack, mates), memo)
        best = _better(best, after + (count(mates) * number << _VALUE_SHIFT))
    omitted = mates & ~(1 << top) if count(mates) == COLOURS else 0
    while omitted:
        after = _solve_faces(minus(rack, mates & ~(omitted & -omitted)), memo)
        best = _better(best, after + (3 * number << _VALUE_SHIFT))
        omitted &= omitted - 1
    _remember(memo, rack, best)
    return best | dead


@kernel
def _anchors(shape: int, held: int, standable: int) -> int:
    """The lowest faces of the melds of this shape whose okeys are all on `standable` faces."""
    anchors = int(_SHAPES[shape, _ROOM])
    for place in range(_SHAPES[shape, _PLACES]):
        shift = place * _SHAPES[shape, _STEP]
        anchors &= (held if has(_SHAPES[shape, _REAL], shift) else standable) >> shift
    return anchors


@kernel
def _list_melds(wild: int, held: int, standable: int, found: _WildMelds) -> int:
    """List the melds with this many okeys, and return how many they are."""
    listed = fitting = 0
    for shape in range(_FIRST_SHAPE[wild - 1], _FIRST_SHAPE[wild]):
        anchors = _anchors(shape, held, standable)
        found.shapes[fitting], found.anchors[fitting] = shape, anchors
        fitting += anchors != 0
        listed += count(anchors)
    # One loop over all the melds has one branch to guess wrongly, not one for each shape.
    at = 0
    for index in range(listed):
        shape, anchor = found.shapes[at], highest(found.anchors[at])
        worth = NUMBER[anchor] * _SHAPES[shape, _SIZE] + _SHAPES[shape, _CLIMB]
        found.melds[index] = worth << _VALUE_SHIFT | _SHAPES[shape, _REAL] << anchor
        found.anchors[at] ^= 1 << anchor
        at += found.anchors[at] == 0
    return listed


@kernel
def _with_meld(best: int, faces: Tiles, meld: int, ceiling: int, memo: Memo) -> int:
    """The better of an answer and this meld with the rest, which is worth at most `ceiling`."""
    worth = meld >> _VALUE_SHIFT
    needed = (best >> _VALUE_SHIFT) - worth
    if ceiling < needed:
        return best
    rest = minus(faces, meld & ALL_FACES)
    if points(only(rest, completers(rest.once))) < needed:
        return best
    return _better(best, _solve_faces(rest, memo) + (worth << _VALUE_SHIFT))


@kernel
def _with_two_melds(
    best: int, faces: Tiles, found: _WildMelds, first: int, end: int, memo: Memo
) -> int:
    """Try one listed meld with each of those before `end`."""
    worth, real = found.melds[first] >> _VALUE_SHIFT, found.melds[first] & ALL_FACES
    rest, ceiling = minus(faces, real), found.values[first] - worth
    for second in range(end):
        meld = found.melds[second]
        most = min(ceiling + (meld >> _VALUE_SHIFT), found.values[second]) + worth
        if (most >= best >> _VALUE_SHIFT) & (meld & ALL_FACES & ~rest.once == 0):
            best = _with_meld(best, rest, meld + (worth << _VALUE_SHIFT), ceiling, memo)
    return best


@kernel
def _solve_two_okeys(faces: Tiles, plain: int, memo: Memo) -> int:
    """The best value with each meld of one okey bounds that of each pair of such melds."""
    found, best, leader = memo.wild, plain | OKEY_BIT, 0
    listed = _list_melds(1, faces.once, ALL_FACES, found)
    for index in range(listed):
        meld = found.melds[index]
        answer = _solve_faces(minus(faces, meld & ALL_FACES), memo) + (meld & ~ALL_FACES)
        found.values[index] = answer >> _VALUE_SHIFT
        leader = index if answer > best else leader
        best = max(best, answer | OKEY_BIT)
    if listed:
        best = _with_two_melds(best, faces, found, leader, listed, memo)
    for index in range(listed):
        best = _with_two_melds(best, faces, found, index, index + 1, memo)
    ceiling = plain >> _VALUE_SHIFT
    if ceiling + _BEST_MELD >= best >> _VALUE_SHIFT:
        for index in range(_list_melds(2, faces.once, ALL_FACES, found)):
            best = _with_meld(best, faces, found.melds[index], ceiling, memo)
    return best


@shared
def _solve(rack: Tiles, memo: Memo) -> int:
    """Try each meld that an okey could be in, unless it cannot reach the best value so far."""
    if not rack.once & OKEY_BIT:
        return _solve_faces(rack, memo)
    best = _recall(memo, rack)
    if best != _UNKNOWN:
        return best
    faces = only(rack, ALL_FACES)
    plain = _solve_faces(faces, memo)
    if rack.twice & OKEY_BIT:
        best = _solve_two_okeys(faces, plain, memo)
    else:
        found, best = memo.wild, plain | OKEY_BIT
        # An okey need not stand for a held tile that no other meld could use.
        standable = ~faces.once | meldable(faces.once)
        for index in range(_list_melds(1, faces.once, standable, found)):
            best = _with_meld(best, faces, found.melds[index], plain >> _VALUE_SHIFT, memo)
    _remember(memo, rack, best)
    return best


@kernel
def value_of(rack: Tiles, memo: Memo) -> int:
    return _solve(rack, memo) >> _VALUE_SHIFT


@kernel
def is_worth(rack: Tiles, least: int, memo: Memo) -> bool:
    """Whether `value_of` is at least this. It stops at the first way that is enough."""
    if rack.once & OKEY_BIT and _recall(memo, rack) != _UNKNOWN:
        return _recall(memo, rack) >> _VALUE_SHIFT >= least
    faces = only(rack, ALL_FACES)
    plain = _solve_faces(faces, memo) >> _VALUE_SHIFT
    if plain >= least or plain + okeys(rack) * _BEST_MELD < least:
        return plain >= least
    found, short = memo.wild, (least << _VALUE_SHIFT) - 1
    for index in range(_list_melds(1, faces.once, ~faces.once | meldable(faces.once), found)):
        if _with_meld(short, faces, found.melds[index], plain, memo) > short:
            return True
    return okeys(rack) == 2 and value_of(rack, memo) >= least


@kernel
def value_and_spare(rack: Tiles, memo: Memo) -> tuple[int, int]:
    """The best value, and the tiles whose loss would keep it."""
    answer = _solve(rack, memo)
    # An okey with no work to do can replace any tile.
    return answer >> _VALUE_SHIFT, rack.once if answer & OKEY_BIT else answer & ALL_TILES


@entry
def best_value(rack: Tiles, scratch: Scratch) -> int:
    """`value_of` for a single rack."""
    memo = _memo_in(scratch)
    clear_memo(memo)
    return value_of(rack, memo)


@entry
def most_pairs(rack: Tiles, twin: int) -> int:
    """`twin` is a tile that is a pair by itself, or NO_TILE."""
    lone = 0 if twin == NO_TILE else copies(rack, twin)
    faces = only(rack, ALL_FACES & ~(1 << twin) if lone else ALL_FACES)
    matched = min(count(faces.once & ~faces.twice), okeys(rack))
    return lone + count(faces.twice) + matched + (okeys(rack) - matched) // 2
