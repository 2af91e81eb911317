"""The tiles themselves: those around the discard, and those that no meld uses.

Faces are placed by their distance from the discard, or by their number, so all colours share
their weights.
"""

from typing import Annotated

import numpy as np

from okey_agents.features.v2.beliefs import Beliefs, expected
from okey_agents.features.v2.okey101_rules import hundreds
from okey_agents.heuristics.rules_of_thumb import OTHERS
from okey_agents.heuristics.tile_counts import (
    beside,
    host_ways,
    other_seat,
    run_ways,
    set_mates,
    set_ways,
)
from okey_env.core.state import NO_SEAT, UNOPENED, WITH_RUNS, Public, next_seat
from okey_env.core.tiles import (
    NO_TILE,
    NUMBER,
    NUMBERS,
    OKEY,
    Tiles,
    above,
    below,
    copies,
    has,
    how_many,
    outs_with,
)
from okey_env.jit import kernel, lowest
from okey_env.jit.structs import Array, Float32, Rows, Struct
from okey_env.okey101.melds import playable_faces, swap_faces_on
from okey_env.okey101.penalties import take_fine

_NEIGHBOURS = 6  # two below and two above, the twin, and the other colours
_BANDS = 3
_BAND = np.searchsorted([5, 10], NUMBER, side="right")


class Around(Struct):
    kept: Annotated[Array, np.float32, _NEIGHBOURS]
    unseen: Annotated[Array, np.float32, 4]
    believed: Annotated[Array, np.float32, _NEIGHBOURS]  # in the next seat's rack
    # The melds of three that the next seat is believed to make with the discard.
    melds: Float32
    opening_melds: Float32
    fined_melds: Float32


class Band(Struct):
    """The loose faces of low, middling or high numbers."""

    playable: Float32
    one_off: Float32
    doubles: Float32
    lone: Float32  # no unseen tile would put it in a meld
    few_outs: Float32
    outs: Float32
    loose_outs: Float32  # those that would break no other meld
    ways: Float32  # melds with two unseen tiles
    hosts: Float32


class Offered(Struct):
    """What a rival is believed to hold that the table now takes."""

    unopened: Float32
    opened: Float32
    share: Float32  # of an opened rack
    price: Float32  # of an okey


class Faces(Struct):
    around: Around
    loose: Annotated[Array, np.float32, NUMBERS]
    bands: Annotated[Rows[Band], Band, _BANDS]
    rivals: Annotated[Rows[Offered], Offered, OTHERS]


@kernel
def _describe_around(
    public: Public, kept: Tiles, hidden: Tiles, tile: int, beliefs: Beliefs, around: Around
) -> None:
    bit, following, held = 1 << tile, next_seat(public, public.seat), around.believed
    near = below(below(bit)), below(bit), above(bit), above(above(bit)), bit, set_mates(bit)
    for place in range(_NEIGHBOURS):
        around.kept[place] = how_many(kept, near[place])
        held[place] = expected(beliefs, following, near[place])
    for place in range(len(around.unseen)):
        around.unseen[place] = how_many(hidden, near[place]) / 2
    around.melds = held[1] * (held[0] + held[2]) + held[2] * held[3] + held[5] ** 2 / 3
    if public.opened[following] == UNOPENED:
        around.opening_melds = around.melds * NUMBER[tile] / NUMBERS
        around.fined_melds = around.melds * hundreds(take_fine(public, tile, WITH_RUNS))


@kernel
def _describe_loose(kept: Tiles, loose: int, hidden: Tiles, playable: int, faces: Faces) -> None:
    rest, one_off = loose, beside(playable & hidden.once) & ~playable
    while rest:
        tile = lowest(rest)
        band, outs = faces.bands[_BAND[tile]], how_many(hidden, outs_with(tile, kept.once))
        faces.loose[NUMBER[tile] - 1] += 0.5
        band.playable += has(playable, tile) / 2
        band.one_off += has(one_off, tile) / 2
        band.doubles += (copies(kept, tile) - 1) / 2
        band.lone += (outs == 0) / 2
        band.few_outs += (0 < outs <= 2) / 2
        band.outs += outs / 10
        band.loose_outs += how_many(hidden, outs_with(tile, loose)) / 6
        band.ways += (run_ways(hidden, tile) + set_ways(hidden, tile)) / 30
        band.hosts += host_ways(hidden, tile) / 20
        rest &= rest - 1


@kernel
def describe_faces(
    public: Public,
    kept: Tiles,
    loose: int,
    hidden: Tiles,
    tile: int,
    beliefs: Beliefs,
    faces: Faces,
) -> None:
    """`public` and `kept` are the table and the rack after the turn, which ends with `tile`."""
    playable, prices = playable_faces(public), swap_faces_on(public)
    if tile != NO_TILE and tile != OKEY:
        _describe_around(public, kept, hidden, tile, beliefs, faces.around)
    _describe_loose(kept, loose, hidden, playable, faces)
    for place in range(OTHERS):
        seat, rival = other_seat(public, place), faces.rivals[place]
        if seat != NO_SEAT:
            fitting = expected(beliefs, seat, playable)
            rival.price = expected(beliefs, seat, prices)
            if public.opened[seat] == UNOPENED:
                rival.unopened = fitting / 4
            else:
                rival.opened, rival.share = fitting, 4 * fitting / max(public.rack_sizes[seat], 1)
