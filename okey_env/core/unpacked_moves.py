"""Moves and melds as text spells them, with their tiles in a list, to and from their packed forms.

Python and the exported bots each turn words into these numbers, and share all the rest.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from okey_env.core.moves import (
    ADD,
    DISCARD,
    HIGH_END,
    LAY_RUN,
    NO_END,
    SWAP,
    Plan,
    add_move,
    append,
    lay_move,
    move_kind,
    move_meld,
    move_pattern,
    move_size,
    move_tile,
    swap_move,
    tile_move,
)
from okey_env.core.state import MAX_MELDS, PAIR, RUN, SET, Meld
from okey_env.core.tiles import COLOUR, COLOURS, NUMBERS, OKEY, Tiles, plus, same_number, size
from okey_env.jit import clear_struct, copy_struct, count, entry, kernel, lowest, on_stack
from okey_env.jit.structs import Array, Int16, Struct

# One more than the longest run, which also makes a move's size a multiple of 8 bytes.
MAX_MOVE_TILES = NUMBERS + 1
# In place of a move's kind, for a meld on the table that no move lays.
LAID_OTHER = SWAP + 1


class UnpackedMove(Struct):
    """A meld on the table is written as the move that would lay all of it."""

    seat: Int16  # in a history, or of a meld on the table
    kind: Int16
    meld: Int16  # of a lay-off or a swap: the meld's place on the table, from 0
    end: Int16  # of an okey that is laid off on a run
    count: Int16
    tiles: Annotated[Array, np.int8, MAX_MOVE_TILES]


class Misspelling(IntEnum):
    NONE = 0
    MALFORMED = 1
    NOT_A_MELD = 2
    NEEDLESS_END = 3
    NOT_A_SWAP = 4
    NO_SUCH_MELD = 5


new_unpacked, new_meld = on_stack(UnpackedMove), on_stack(Meld)


@entry
def spell_meld(kind: int, base: int, length: int, real: int, unpacked: UnpackedMove) -> None:
    """A run goes from low to high, and the others have their okeys last."""
    unpacked.kind, unpacked.count = LAY_RUN + kind, 0
    for place in range(length if kind == RUN else COLOURS):
        is_real = real >> place & 1
        if is_real or kind == RUN:
            step = 1 if kind == RUN else NUMBERS if kind == SET else 0
            unpacked.tiles[unpacked.count] = base + step * place if is_real else OKEY
            unpacked.count += 1
    while unpacked.count < length:
        unpacked.tiles[unpacked.count] = OKEY
        unpacked.count += 1


@entry
def spell_move(move: int, unpacked: UnpackedMove) -> None:
    """Its tiles are those that leave the rack."""
    kind = move_kind(move)
    clear_struct(unpacked)
    if kind == SWAP:
        spell_meld(SET, move_tile(move), 0, move_pattern(move), unpacked)
    elif LAY_RUN <= kind < ADD:
        spell_meld(kind - LAY_RUN, move_tile(move), move_size(move), move_pattern(move), unpacked)
    elif kind >= DISCARD:
        unpacked.tiles[0], unpacked.count, unpacked.end = move_tile(move), 1, move_pattern(move)
    unpacked.kind, unpacked.meld = kind, move_meld(move)


@kernel
def heap_laid(unpacked: UnpackedMove) -> Tiles:
    """A third copy of a tile is lost."""
    tiles = Tiles(0, 0)
    for place in range(unpacked.count):
        tiles = plus(tiles, 1 << unpacked.tiles[place])
    return tiles


@kernel
def _in_order(unpacked: UnpackedMove, ordered: UnpackedMove) -> None:
    copy_struct(ordered, unpacked)
    for end in range(unpacked.count if unpacked.kind != LAY_RUN else 0):
        for place in range(end):
            if ordered.tiles[place] > ordered.tiles[end]:
                ordered.tiles[place], ordered.tiles[end] = ordered.tiles[end], ordered.tiles[place]


@entry
def read_meld(unpacked: UnpackedMove, meld: Meld) -> bool:
    """Whether these tiles spell a meld of their kind. One tile alone passes for a pair."""
    kind, length = unpacked.kind - LAY_RUN, unpacked.count
    least, most = (1, 2) if kind == PAIR else (3, NUMBERS) if kind == RUN else (3, COLOURS)
    if not least <= length <= most:
        return False
    ordered, spelt, base, real = new_unpacked(), new_unpacked(), OKEY, 0
    _in_order(unpacked, ordered)
    for place in range(length - 1, -1, -1):
        tile = int(ordered.tiles[place])
        if tile != OKEY:
            base = tile - place if kind == RUN else tile % NUMBERS if kind == SET else tile
            real |= 1 << (COLOUR[tile] if kind == SET else place)
    meld.kind, meld.seat, meld.base, meld.size, meld.real = kind, unpacked.seat, base, length, real
    if real == 0:
        return kind == PAIR and length == 2
    spell_meld(kind, base, length, real, spelt)
    for place in range(length):
        if spelt.tiles[place] != ordered.tiles[place]:
            return False
    return kind != RUN or base // NUMBERS == (base + length - 1) // NUMBERS


@kernel
def _pack_meld(unpacked: UnpackedMove, melds: int, plan: Plan) -> int:
    ordered, meld = new_unpacked(), new_meld()
    if not read_meld(unpacked, meld) or size(heap_laid(unpacked)) != unpacked.count:
        return Misspelling.NOT_A_MELD
    _in_order(unpacked, ordered)
    ordered.count = min(unpacked.count, 3)
    read_meld(ordered, meld)
    append(plan, lay_move(meld.kind, meld.base, meld.size, meld.real))
    for place in range(3, unpacked.count):
        tile = ordered.tiles[place]
        end = HIGH_END if tile == OKEY and meld.kind == RUN else NO_END
        # On a fuller table than any hand has, the first move is illegal and these are not tried.
        append(plan, add_move(tile, min(melds, MAX_MELDS), end))
    return Misspelling.NONE


@kernel
def _pack_swap(unpacked: UnpackedMove, plan: Plan) -> int:
    faces = heap_laid(unpacked).once if 1 <= unpacked.count <= 3 else 0
    if faces == 0 or faces >> OKEY or count(faces & same_number(lowest(faces))) != unpacked.count:
        return Misspelling.NOT_A_SWAP
    append(plan, swap_move(faces, unpacked.meld))
    return Misspelling.NONE


@entry
def pack_move(unpacked: UnpackedMove, melds: int, plan: Plan) -> int:
    """Write its atomic moves, several for a meld of more than three. `melds` lie on the table.

    The tiles must be tiles. Each move is then well formed, which is all that the rules need.
    """
    kind, plan.length = unpacked.kind, 0
    if not 0 <= kind <= SWAP or not NO_END <= unpacked.end <= (HIGH_END if kind == ADD else NO_END):
        return Misspelling.MALFORMED
    if LAY_RUN <= kind < ADD:
        return _pack_meld(unpacked, melds, plan)
    if kind >= ADD and not 0 <= unpacked.meld < MAX_MELDS:
        return Misspelling.NO_SUCH_MELD
    if kind == SWAP:
        return _pack_swap(unpacked, plan)
    if unpacked.count != int(kind >= DISCARD):
        return Misspelling.MALFORMED
    tile = unpacked.tiles[0] if unpacked.count else 0
    if unpacked.end != NO_END and tile != OKEY:
        return Misspelling.NEEDLESS_END
    append(
        plan, add_move(tile, unpacked.meld, unpacked.end) if kind == ADD else tile_move(kind, tile)
    )
    return Misspelling.NONE
