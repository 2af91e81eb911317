"""The most that a rack is worth in runs and sets, and the most pairs that it makes."""

from typing import Annotated

import numpy as np

from okey_env.core.compiler import entry, kernel
from okey_env.core.machine import count, highest, on_stack
from okey_env.core.records import Array, Record
from okey_env.core.tiles import (
    ALL_FACES,
    ALL_TILES,
    NO_TILE,
    NUMBER,
    NUMBERS,
    OKEY_BIT,
    Tiles,
    copies,
    has,
    in_some_meld,
    minus,
    okeys,
    only,
    same_number,
    with_okeys,
    without,
)

LONGEST_RUN = 5  # a longer one is two runs
_MEMO_BITS = 10
_VALUE_SHIFT = 53
_ODD_A, _ODD_B = 0x2545F4914F6CDD1D, 0x1B873593CC9E2D51


class Memo(Record):
    """Racks already solved. Similar racks share most of their work, so keep one across them."""

    once: Annotated[Array, np.int64, 1 << _MEMO_BITS]
    twice: Annotated[Array, np.int64, 1 << _MEMO_BITS]
    answer: Annotated[Array, np.int64, 1 << _MEMO_BITS]
    filled: Annotated[Array, np.int8, 1 << _MEMO_BITS]


new_memo = on_stack(Memo)


@kernel
def clear_memo(memo: Memo) -> None:
    for slot in range(1 << _MEMO_BITS):
        memo.filled[slot] = 0


@kernel
def _better(first: int, second: int) -> int:
    """An answer is a value over a mask of spare tiles; a tie has the spare tiles of both."""
    if first >> _VALUE_SHIFT == second >> _VALUE_SHIFT:
        return first | second
    return max(first, second)


@kernel
def _solve(rack: Tiles, memo: Memo) -> int:
    """Branch on the highest face: it is left out, or tops a run, or is a set's last colour."""
    live = in_some_meld(rack)
    if live == 0:
        return rack.once
    dead = rack.once & ALL_FACES & ~live
    rack = only(rack, live | OKEY_BIT)
    slot = ((rack.once * _ODD_A + rack.twice * _ODD_B) >> 40) & ((1 << _MEMO_BITS) - 1)
    if memo.filled[slot] and memo.once[slot] == rack.once and memo.twice[slot] == rack.twice:
        return int(memo.answer[slot]) | dead
    top, wild = highest(live), okeys(rack)
    number, rest = NUMBER[top], minus(rack, 1 << top)
    best = _solve(rest, memo) | 1 << top
    for over in range(min(wild, NUMBERS - number) + 1):
        used, faces, value = over, 0, number + over * number + over * (over + 1) // 2
        for under in range(min(LONGEST_RUN - over, number)):
            if under:
                # A held tile is never worse here than an okey, which can take its place elsewhere.
                held = has(rest.once, top - under)
                faces |= int(held) << (top - under)
                used += not held
                value += number - under
            if used > wild:
                break
            if over + under >= 2:
                after = _solve(without(rest, with_okeys(faces, used)), memo)
                best = _better(best, after + (value << _VALUE_SHIFT))
    mates = faces = rest.once & same_number(top) & ~(1 << top)
    while True:
        for used in range(max(2 - count(faces), 0), min(3 - count(faces), wild) + 1):
            if used == 0 or faces == mates:
                after = _solve(without(rest, with_okeys(faces, used)), memo)
                best = _better(best, after + ((1 + count(faces) + used) * number << _VALUE_SHIFT))
        if faces == 0:
            break
        faces = (faces - 1) & mates
    memo.filled[slot], memo.answer[slot] = 1, best
    memo.once[slot], memo.twice[slot] = rack
    return best | dead


@kernel
def value_of(rack: Tiles, memo: Memo) -> int:
    return _solve(rack, memo) >> _VALUE_SHIFT


@kernel
def value_and_spare(rack: Tiles, memo: Memo) -> tuple[int, int]:
    """The best value, and the tiles whose loss would keep it."""
    answer = _solve(rack, memo)
    # An okey with no work to do can replace any tile.
    return answer >> _VALUE_SHIFT, rack.once if answer & OKEY_BIT else answer & ALL_TILES


@entry
def best_value(rack: Tiles) -> tuple[int, int]:
    """`value_and_spare` for a single rack."""
    memo = new_memo()
    clear_memo(memo)
    return value_and_spare(rack, memo)


@entry
def most_pairs(rack: Tiles, twin: int) -> int:
    """`twin` is a tile that is a pair by itself, or NO_TILE."""
    lone = 0 if twin == NO_TILE else copies(rack, twin)
    faces = only(rack, ALL_FACES & ~(1 << twin) if lone else ALL_FACES)
    matched = min(count(faces.once & ~faces.twice), okeys(rack))
    return lone + count(faces.twice) + matched + (okeys(rack) - matched) // 2
