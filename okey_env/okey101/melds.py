"""Melds on the table: their tiles, what fits on them, and what frees their okeys."""

from typing import Annotated

import numpy as np

from okey_env.core.moves import ALL_COLOURS, HIGH_END, LOW_END, NO_END, SET_FACES, colours_of
from okey_env.core.state import HIGH, LOW, OTHER, PAIR, RUN, SET, SWAP_ALL, Meld, Public
from okey_env.core.tiles import (
    COLOUR,
    COLOURS,
    NUMBER,
    NUMBERS,
    OKEY,
    OKEY_BIT,
    Tiles,
    above,
    below,
    face_points,
    has,
    plus,
    with_okeys,
)
from okey_env.jit import count, entry, kernel, on_stack
from okey_env.jit.structs import Array, Struct


@kernel
def span(base: int, size: int) -> int:
    """The faces of a run."""
    return ((1 << size) - 1) << base


@kernel
def tiles_of(kind: int, base: int, size: int, real: int) -> Tiles:
    wild = size - count(real)
    if kind == RUN:
        return with_okeys(real << base, wild)
    if kind == SET:
        return with_okeys(SET_FACES[real] << base, wild)
    tiles = with_okeys((real & 1) << base, wild)
    return Tiles(tiles.once, tiles.twice | (real >> 1) << base)


@kernel
def meld_tiles(public: Public, meld: Meld) -> Tiles:
    if meld.kind != OTHER:
        return tiles_of(meld.kind, meld.base, meld.size, meld.real)
    tiles = Tiles(0, 0)
    for place in range(meld.base, meld.base + meld.size):
        tiles = plus(tiles, 1 << public.other_tiles[place])
    return tiles


@entry
def worth_of(kind: int, base: int, size: int) -> int:
    """What a meld adds to an opening: points, or one pair."""
    if kind == PAIR:
        return 1
    return face_points(span(base, size)) if kind == RUN else int(NUMBER[base]) * size


@kernel
def fitting_faces(meld: Meld) -> int:
    """The faces that can be laid off on the meld."""
    if meld.kind == RUN:
        faces = span(meld.base, meld.size)
        return (above(faces) | below(faces)) & ~faces
    if meld.kind == SET and meld.size < COLOURS:
        return int(SET_FACES[ALL_COLOURS & ~meld.real]) << meld.base
    return 0


@kernel
def playable_faces(public: Public) -> int:
    faces = 0
    for index in range(public.meld_count):
        faces |= fitting_faces(public.melds[index])
    return faces


@kernel
def fits(meld: Meld, tile: int, end: int) -> bool:
    if tile != OKEY:
        return end == NO_END and has(fitting_faces(meld), tile)
    if meld.kind != RUN:
        return end == NO_END and fitting_faces(meld) != 0
    if end == LOW_END:
        return bool(NUMBER[meld.base] > 1)
    return end == HIGH_END and NUMBER[meld.base + meld.size - 1] < NUMBERS


@kernel
def end_reached(meld: Meld, tile: int, end: int) -> int:
    """LOW or HIGH, for a tile that fits."""
    return LOW if meld.kind == RUN and (end == LOW_END or tile < meld.base) else HIGH


@kernel
def lay_off(meld: Meld, tile: int, end: int) -> None:
    real = int(tile != OKEY)
    if meld.kind == SET:
        meld.real |= real << COLOUR[tile]
    elif end_reached(meld, tile, end) == LOW:
        meld.base -= 1
        meld.real = meld.real << 1 | real
    else:
        meld.real |= real << meld.size
    meld.size += 1


@kernel
def okeys_in(meld: Meld) -> int:
    return meld.size - count(meld.real)


@entry
def swaps_whole(public: Public, meld: Meld) -> bool:
    """Whether a swap pays all of the meld's price for all its okeys, and not one face for one."""
    return bool(meld.kind == SET and public.rules.set_swap == SWAP_ALL)


@entry
def swap_price(public: Public, meld: Meld) -> int:
    """The faces that can be put down for the meld's okeys; none if no okey can be taken."""
    if okeys_in(meld) == 0 or meld.real == 0:
        return 0
    if meld.kind == RUN:
        return span(meld.base, meld.size) & ~(meld.real << meld.base)
    if meld.kind == SET:
        return int(SET_FACES[ALL_COLOURS & ~meld.real]) << meld.base
    return 1 << meld.base if public.rules.pair_swap else 0


@kernel
def swap_faces_on(public: Public) -> int:
    """The faces that are the price of an okey on the table, or a part of it."""
    faces = 0
    for index in range(public.meld_count if public.seen_once & OKEY_BIT else 0):
        faces |= swap_price(public, public.melds[index])
    return faces if public.rules.okey_swap else 0


@kernel
def pays_for_swap(public: Public, meld: Meld, faces: int) -> bool:
    price = swap_price(public, meld)
    if swaps_whole(public, meld):
        return faces != 0 and faces == price
    return count(faces) == 1 and faces & price != 0


@kernel
def okeys_freed(public: Public, meld: Meld) -> int:
    return okeys_in(meld) if swaps_whole(public, meld) else 1


@kernel
def free_okeys(meld: Meld, faces: int) -> None:
    if meld.kind == RUN:
        meld.real |= faces >> meld.base
    else:
        meld.real |= colours_of(faces) if meld.kind == SET else 0b11
        meld.size = max(meld.size, count(meld.real))


# There are two okeys, and under `set_swap = "one"` either of two colours may free each.
_MOST_SWAPS = 4


class Swaps(Struct):
    """For each swap, its meld and the faces that it puts down."""

    count: int
    melds: Annotated[Array, np.int64, _MOST_SWAPS]
    prices: Annotated[Array, np.int64, _MOST_SWAPS]
    # A face of the price that is first laid off on the seat's own set, to count in its opening.
    openers: Annotated[Array, np.int64, _MOST_SWAPS]


new_swaps = on_stack(Swaps)


@kernel
def list_swaps(public: Public, rack: Tiles, swaps: Swaps) -> None:
    swaps.count = 0
    if not public.rules.okey_swap or not has(public.seen_once, OKEY):
        return
    for index in range(public.meld_count):
        meld = public.melds[index]
        prices = swap_price(public, meld)
        while prices:
            price = prices if swaps_whole(public, meld) else prices & -prices
            prices ^= price
            if price & ~rack.once == 0:
                swaps.melds[swaps.count], swaps.prices[swaps.count] = index, price
                swaps.count += 1


@kernel
def faces_paid(swaps: Swaps, made: int, meld: int) -> int:
    """What the swaps that are marked in `made` put on this meld."""
    faces = 0
    for choice in range(swaps.count):
        faces |= swaps.prices[choice] if has(made, choice) and swaps.melds[choice] == meld else 0
    return faces
