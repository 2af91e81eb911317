"""What the piles of Classic say about each face: whether it will come, and whether it is wanted.

A sign is a set of faces, such as those beside a tile that the seat on the left threw away. Each
sign multiplies three rates by factors that `scripts/fit_face_rates.py` measures in `medium`'s play.
"""

import math
from typing import Annotated

import numpy as np

from okey_agents.heuristics.lookahead.face_factors import LOG_FACTORS
from okey_agents.heuristics.tile_counts import (
    beside,
    discarded_by,
    other_seat,
    pile_faces,
    set_mates,
    two_away,
)
from okey_env.core.state import NO_SEAT, Public, left_seat
from okey_env.core.tiles import ALL_FACES, FACES, NUMBERS, ONES, Tiles, above, below, recoloured
from okey_env.jit import clear_struct, kernel, lowest, on_stack
from okey_env.jit.structs import Array, Struct

# Of a face's unseen copy, over the rate of any unseen tile: being drawn, and being offered.
# Of a face: the chance that it would bring the next seat nearer to a finish.
DRAWN, OFFERED, WANTED = range(3)
RATES = 3

_RELATIONS = ("it", "a neighbour", "a face two away", "a mate")
_EVENTS = ("threw", "just threw", "passed over", "holds")
SIGNS = (
    *(
        f"{seat} {event} {relation}"
        for seat in ("next", "across", "left")
        for event in _EVENTS
        for relation in _RELATIONS
    ),
    *(
        f"{how_many} {relation} {state}"
        for state in ("all placed", "unseen twice")
        for relation in ("neighbour", "face two away", "mate")
        for how_many in ("a", "a second")
    ),
    *("unseen", "unseen twice", "a 1", "a 2", "a 12", "a 13", "any face"),
)
_SIGNS = len(SIGNS)
_LOG_FACTORS = np.array([LOG_FACTORS[sign] for sign in SIGNS], np.float32)
_LATE_ROUNDS = 8


class Signs(Struct):
    faces: Annotated[Array, np.int64, _SIGNS]
    listed: int
    lateness: float  # from 0 to 1: the factors go from their early values to their late ones


class FaceRates(Struct):
    rates: Annotated[Array, np.float32, FACES, RATES]


_new_signs = on_stack(Signs)


@kernel
def _note(signs: Signs, faces: int) -> None:
    signs.faces[signs.listed] = faces & ALL_FACES
    signs.listed += 1


@kernel
def _note_event(signs: Signs, faces: int) -> None:
    for related in (faces, beside(faces), two_away(faces), set_mates(faces)):
        _note(signs, related)


@kernel
def _note_surroundings(signs: Signs, faces: int) -> None:
    for up, down in ((above(faces), below(faces)), (above(above(faces)), below(below(faces)))):
        _note(signs, up | down)
        _note(signs, up & down)
    first, second, third = recoloured(faces, 1), recoloured(faces, 2), recoloured(faces, 3)
    _note(signs, first | second | third)
    _note(signs, (first & second) | (third & (first | second)))


@kernel
def gather_signs(public: Public, hidden: Tiles, signs: Signs) -> None:
    """In the order of SIGNS, for the seat to move."""
    signs.listed, signs.lateness = 0, min(public.number / public.rules.players / _LATE_ROUNDS, 1)
    for place in range(3):
        seat, thrown, lately, passed, held = other_seat(public, place), 0, 0, 0, 0
        if seat != NO_SEAT:
            giver = left_seat(public, seat)
            thrown, lately = discarded_by(public, seat), pile_faces(public, seat, 2)
            passed = pile_faces(public, giver, public.pile_sizes[giver])
            held = public.known_once[seat] & ALL_FACES
        for faces in (thrown, lately, passed, held):
            _note_event(signs, faces)
    _note_surroundings(signs, ALL_FACES & ~hidden.once)
    _note_surroundings(signs, ALL_FACES & hidden.twice)
    _note(signs, hidden.once)
    _note(signs, hidden.twice)
    for number in (1, 2, NUMBERS - 1, NUMBERS):
        _note(signs, ONES << (number - 1))
    _note(signs, ALL_FACES)


@kernel
def read_piles(public: Public, hidden: Tiles, found: FaceRates) -> None:
    signs = _new_signs()
    gather_signs(public, hidden, signs)
    clear_struct(found)
    for sign in range(_SIGNS):
        for rate in range(RATES):
            early, late = _LOG_FACTORS[sign, 2 * rate], _LOG_FACTORS[sign, 2 * rate + 1]
            factor, faces = np.float32(early + signs.lateness * (late - early)), signs.faces[sign]
            while faces:
                found.rates[lowest(faces), rate] += factor
                faces &= faces - 1
    for face in range(FACES):
        for rate in range(RATES):
            found.rates[face, rate] = math.exp(found.rates[face, rate])
