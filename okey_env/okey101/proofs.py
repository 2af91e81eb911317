"""What the planner needs to prove quickly that a branch is no use, once a search has grown long.

A proof looks first at the tiles that are hardest to lay, so that it fails early, and remembers the
states that it has refuted. The search itself keeps its order, which decides between equal plans.
"""

from typing import Annotated

import numpy as np

from okey_env.core.chance import mix
from okey_env.core.tiles import ALL_FACES, OKEY, OKEY_BIT, TILES, Tiles, has, okeys
from okey_env.jit import count, kernel, lowest
from okey_env.jit.structs import Array, Struct
from okey_env.okey101.pieces import MAX_PIECES, NEW, NO_PIECE, Pieces

_SLOTS = 1 << 13
_MOST_FACES = 24


class Proofs(Struct):
    # The rack's faces from the hardest to lay, and then OKEY; and the pieces by their hardest.
    order: Annotated[Array, np.int8, _MOST_FACES]
    first: Annotated[Array, np.int16, TILES]
    next: Annotated[Array, np.int16, MAX_PIECES]
    ways: Annotated[Array, np.int64, TILES]
    # The ends of melds that have chains, those that take an okey alone, and each one's tiles.
    ends: int
    okey_ends: int
    tiles_of_end: Annotated[Array, np.int64, 64]
    # A hash table of refuted states, each with the least cost at which it was.
    filled: Annotated[Array, np.int8, _SLOTS]
    states: Annotated[Array, np.int64, _SLOTS]
    costs: Annotated[Array, np.int32, _SLOTS]


@kernel
def hardest(proofs: Proofs, faces: int) -> int:
    """Of some of the rack's faces; OKEY if there are none."""
    place = 0
    while not has(faces | OKEY_BIT, proofs.order[place]):
        place += 1
    return int(proofs.order[place])


@kernel
def _order_faces(proofs: Proofs, found: Pieces) -> None:
    for tile in range(TILES):
        proofs.ways[tile], proofs.first[tile] = 0, NO_PIECE
    for index in range(found.count):
        faces, weight = found.pieces[index].faces, 1 << 8 * (2 - found.pieces[index].okeys)
        while faces:
            proofs.ways[lowest(faces)] += weight
            faces &= faces - 1
    faces = found.once & ALL_FACES
    proofs.order[count(faces)] = OKEY
    for place in range(count(faces)):
        best, rest = lowest(faces), faces
        while rest:
            best = lowest(rest) if proofs.ways[lowest(rest)] < proofs.ways[best] else best
            rest &= rest - 1
        proofs.order[place], faces = best, faces ^ 1 << best


@kernel
def prepare_proofs(proofs: Proofs, found: Pieces) -> None:
    _order_faces(proofs, found)
    for slot in range(_SLOTS):
        proofs.filled[slot] = 0
    proofs.ends = proofs.okey_ends = 0
    for index in range(found.count - 1, -1, -1):
        piece = found.pieces[index]
        face = hardest(proofs, piece.faces)
        proofs.next[index], proofs.first[face] = proofs.first[face], index
        if piece.meld != NEW:
            end = lowest(piece.end_bit)
            known = proofs.tiles_of_end[end] if proofs.ends & piece.end_bit else 0
            proofs.tiles_of_end[end] = known | piece.faces | (OKEY_BIT if piece.core_size else 0)
            proofs.ends |= piece.end_bit
            proofs.okey_ends |= piece.end_bit if piece.faces == piece.core_size == 0 else 0


@kernel
def _ends_that_matter(proofs: Proofs, rest: Tiles, used: int) -> int:
    """An end that only an okey could still go on does not, while the okeys have others."""
    wanted, ends = 0, proofs.ends
    while ends:
        wanted |= ends & -ends if proofs.tiles_of_end[lowest(ends)] & rest.once else 0
        ends &= ends - 1
    return used & wanted if count(proofs.okey_ends & ~wanted & ~used) >= okeys(rest) else used


@kernel
def state_key(proofs: Proofs, rest: Tiles, ends: int, duties: int) -> int:
    key = mix(mix(0, rest.once), rest.twice)
    return mix(mix(key, _ends_that_matter(proofs, rest, ends)), duties)


@kernel
def is_refuted(proofs: Proofs, state: int, cost: int) -> bool:
    slot = state & (_SLOTS - 1)
    return bool(proofs.filled[slot] and proofs.states[slot] == state and proofs.costs[slot] <= cost)


@kernel
def note_refuted(proofs: Proofs, state: int, cost: int) -> None:
    slot = state & (_SLOTS - 1)
    proofs.filled[slot], proofs.states[slot], proofs.costs[slot] = 1, state, cost
