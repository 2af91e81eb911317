"""A 101 rack's best value with one more tile, found from the melds that the tile can be in.

What each such meld leaves is a part of the same rack, so one memo serves all the draws. With
okeys that is several times quicker than solving each larger rack anew.
"""

from okey_env.core.tiles import (
    COLOURS,
    NUMBER,
    NUMBERS,
    OKEY,
    OKEY_BIT,
    Tiles,
    face_points,
    okeys,
    plus,
    same_number,
    with_okeys,
    without,
)
from okey_env.jit import count, kernel
from okey_env.okey101.melds import span
from okey_env.okey101.value import LONGEST_RUN, Memo, value_and_spare, value_of


@kernel
def _try_meld(
    rack: Tiles, faces: int, wild: int, worth: int, best: tuple[int, int], memo: Memo
) -> tuple[int, int]:
    """The better of `best` and laying the new tile with these faces and okeys of the rack."""
    if wild and worth + value_of(without(rack, with_okeys(0, wild)), memo) < best[0]:
        return best
    value, spare = value_and_spare(without(rack, with_okeys(faces, wild)), memo)
    if value + worth == best[0]:
        return best[0], best[1] | spare
    return (value + worth, spare) if value + worth > best[0] else best


@kernel
def value_with(rack: Tiles, tile: int, memo: Memo) -> tuple[int, int]:
    """What `value_and_spare` gives for the rack and this tile."""
    bit, wild = 1 << tile, okeys(rack)
    if tile == OKEY or wild == 0:
        return value_and_spare(plus(rack, bit), memo)
    value, spare = value_and_spare(rack, memo)
    best, number = (value, spare | bit), NUMBER[tile]
    for length in range(3, LONGEST_RUN + 1):
        for under in range(max(number + length - 1 - NUMBERS, 0), min(length, number)):
            places = span(tile - under, length)
            # A held tile is never worse here than an okey, which can take its place elsewhere.
            missing = count(places & ~bit & ~rack.once)
            if missing <= wild:
                faces = places & ~bit & rack.once
                best = _try_meld(rack, faces, missing, face_points(places), best, memo)
    mates = faces = rack.once & same_number(tile) & ~bit
    while True:
        for used in range(max(2 - count(faces), 0), min(COLOURS - 1 - count(faces), wild) + 1):
            if used == 0 or faces == mates:
                best = _try_meld(rack, faces, used, (1 + count(faces) + used) * number, best, memo)
        if faces == 0:
            return (best[0], rack.once | bit) if best[1] & OKEY_BIT else best
        faces = (faces - 1) & mates
