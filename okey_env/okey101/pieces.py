"""Every piece that a rack could lay in one turn: new melds, and chains of lay-offs.

A seat that still owes its opening must make it before it swaps or lays off on another's meld.
So a piece has a *core*, the places that belong to the opening, and the rest is laid afterwards.
"""

from typing import Annotated

import numpy as np

from okey_env.core.state import (
    CAP_PER_MELD,
    HIGH,
    LOW,
    MAX_MELDS,
    PAIR,
    RUN,
    SET,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
)
from okey_env.core.tiles import (
    ALL_FACES,
    COLOURS,
    NO_TILE,
    NUMBER,
    NUMBERS,
    OKEY,
    TILES,
    Tiles,
    above,
    as_red,
    below,
    face_points,
    has,
    in_some_meld,
    okeys,
    same_number,
)
from okey_env.jit import count, highest, kernel, lowest
from okey_env.jit.structs import Array, Int8, Int16, Rows, Struct
from okey_env.okey101.melds import Swaps, faces_paid, fitting_faces, span
from okey_env.okey101.opening import adds_left, lone_pair_tile, pairs_left, room_on, seats_opened
from okey_env.okey101.value import LONGEST_RUN

NEW = -1
NO_PIECE = -1
# Dense racks with two okeys stay below 4,000.
MAX_PIECES = 6144
MANY_WILD = 256


class Piece(Struct):
    """Places are faces, except in a new set or pair, where okeys take no face."""

    faces: int  # the real tiles
    places: int  # of a run or a chain: every face covered, by a real tile or an okey
    core: int  # of those, or of a set's or pair's faces, the ones in the opening
    needless: int  # while one of these faces is held, it can take the place of an okey here
    end_bit: int  # the end of a meld that a chain occupies
    next: Int16  # the next piece with the same highest tile
    worth: Int16  # of the core
    kind: Int8
    meld: Int8  # the meld that it is laid off on, or NEW
    size: Int8
    okeys: Int8
    core_size: Int8
    core_okeys: Int8
    # What it spends of the turn's allowance, which is of lay-offs for a pairs opener, and of pairs
    # for a runs opener.
    spends: Int8
    doubled: bool  # a pair of one face


class Pieces(Struct):
    # Set by the caller: the rack after any swaps, the okeys held before them, and the duties.
    once: int
    twice: int
    early_okeys: int
    opens_with: int
    owes_opening: bool
    opening_only: bool
    # Faces that a piece other than a new run or set uses: without an okey, and with one.
    plain_uses: int
    wild_uses: int
    exchangeable: int
    count: int
    # The pieces with an okey, and their faces if they are fewer than MANY_WILD.
    wild_count: int
    wild_faces: Annotated[Array, np.int64, MANY_WILD]
    # Under `layoff_cap_per = "meld"`, the lay-offs that the two ends of each meld share.
    shares_room: bool
    room: Annotated[Array, np.int8, MAX_MELDS]
    first: Annotated[Array, np.int16, TILES]  # by highest tile; OKEY for pieces of okeys alone
    pieces: Annotated[Rows[Piece], Piece, MAX_PIECES]


@kernel
def _rack(found: Pieces) -> Tiles:
    return Tiles(found.once, found.twice)


@kernel
def _add(found: Pieces, kind: int, meld: int, faces: int, size: int, wild: int) -> Piece:
    """A piece with nothing in the opening; the caller fills in the rest."""
    if found.count == MAX_PIECES:
        raise MemoryError("more pieces than any rack can have")
    piece = found.pieces[found.count]
    piece.kind, piece.meld, piece.size, piece.okeys = kind, meld, size, wild
    piece.faces = piece.places = faces
    piece.core = piece.needless = piece.end_bit = 0
    piece.worth = piece.core_size = piece.core_okeys = 0
    piece.doubled = False
    if found.opens_with == WITH_PAIRS:
        piece.spends = 0 if meld == NEW else size
    else:
        piece.spends = kind == PAIR
    top = highest(faces) if faces else OKEY
    piece.next, found.first[top] = found.first[top], found.count
    found.count += 1
    found.wild_faces[min(found.wild_count, MANY_WILD - 1)] = faces
    found.wild_count += wild > 0
    if meld != NEW or kind == PAIR:
        found.wild_uses |= faces
        found.plain_uses |= 0 if wild else faces
    return piece


@kernel
def _add_stretch(found: Pieces, meld: int, end_bit: int, places: int, core: int, wild: int) -> None:
    """Every way to fill these places of a run, with okeys on `wild` and perhaps elsewhere."""
    wild |= places & ~found.once
    spare = okeys(_rack(found)) - count(wild)
    if spare < 0:
        return
    # Bit 62 is never a place, and stands for "no further okey".
    firsts = (places & ~wild if spare > 0 else 0) | 1 << 62
    while firsts:
        first = firsts & -firsts
        firsts ^= first
        seconds = (firsts if spare > 1 else 0) | 1 << 62
        while seconds:
            chosen = (wild | first | (seconds & -seconds)) & places
            seconds &= seconds - 1
            if count(chosen & core) <= found.early_okeys:
                piece = _add(found, RUN, meld, places & ~chosen, count(places), count(chosen))
                piece.places, piece.core, piece.end_bit = places, core, end_bit
                piece.needless = chosen & found.exchangeable
                piece.worth, piece.core_size = face_points(core), count(core)
                piece.core_okeys = count(chosen & core)


@kernel
def _has_late_okeys(found: Pieces) -> bool:
    return found.owes_opening and okeys(_rack(found)) > found.early_okeys


@kernel
def _add_late_runs(found: Pieces, core: int) -> None:
    """This run after the opening; or in it, and then lengthened from an okey won by a swap."""
    _add_stretch(found, NEW, 0, core, 0, 0)
    low, high = below(core) & ~core, above(core) & ~core
    # A tail of three would be a run of its own.
    for low_tail in (0, low, low | below(low)):
        for high_tail in (0, high, high | above(high)):
            tails = low_tail | high_tail
            if tails:
                _add_stretch(found, NEW, 0, core | tails, core, tails & (low | high))


@kernel
def _add_runs(found: Pieces, live: int) -> None:
    wild = okeys(_rack(found))
    second, third = below(live), below(below(live))
    if wild == 0:
        starts = live & second & third
    elif wild == 1:
        starts = (live & (second | third)) | (second & third)
    else:
        starts = live | second | third
    while starts:
        start = lowest(starts)
        starts &= starts - 1
        for length in range(3, min(LONGEST_RUN, NUMBERS + 1 - NUMBER[start]) + 1):
            places = span(start, length)
            if count(places & ~live) > wild:
                break
            _add_stretch(found, NEW, 0, places, places if found.owes_opening else 0, 0)
            if _has_late_okeys(found):
                _add_late_runs(found, places)


@kernel
def _add_set(found: Pieces, faces: int, wild: int) -> None:
    size, mates = count(faces) + wild, same_number(lowest(faces))
    late = _has_late_okeys(found)
    for early in range(0 if late else wild, min(wild, found.early_okeys) + 1):
        if found.owes_opening and count(faces) + early >= 3:
            piece = _add(found, SET, NEW, faces, size, wild)
            piece.core, piece.core_size, piece.core_okeys = faces, count(faces) + early, early
            piece.worth = piece.core_size * NUMBER[lowest(faces)]
            piece.needless = mates & ~faces & found.exchangeable if wild else 0
    if not found.owes_opening or (late and wild):
        piece = _add(found, SET, NEW, faces, size, wild)
        piece.needless = mates & ~faces & found.exchangeable if wild else 0


@kernel
def _add_sets(found: Pieces, live: int) -> None:
    wild = okeys(_rack(found))
    numbers = as_red(live)
    while numbers:
        faces = held = live & same_number(lowest(numbers))
        numbers &= numbers - 1
        while faces and count(held) + wild >= 3:
            for used in range(max(3 - count(faces), 0), min(COLOURS - count(faces), wild) + 1):
                _add_set(found, faces, used)
            faces = (faces - 1) & held


@kernel
def _add_pair(found: Pieces, faces: int, size: int, wild: int) -> None:
    for in_opening in (False, True):
        if in_opening:
            wanted = found.owes_opening and found.opens_with == WITH_PAIRS
            wanted = wanted and wild <= found.early_okeys
        else:
            wanted = not found.owes_opening or found.opens_with == WITH_RUNS
            wanted = wanted or (wild > 0 and _has_late_okeys(found))
        if wanted:
            piece = _add(found, PAIR, NEW, faces, size, wild)
            piece.doubled = size == 2 and wild == 0
            if in_opening:
                piece.core, piece.worth, piece.core_size, piece.core_okeys = faces, 1, size, wild


@kernel
def _add_pairs(found: Pieces, twin: int) -> None:
    wild = okeys(_rack(found))
    faces = (found.once if wild else found.twice) & ALL_FACES
    while faces:
        bit = faces & -faces
        faces ^= bit
        if found.twice & bit:
            _add_pair(found, bit, 2, 0)
        if wild:
            _add_pair(found, bit, 2, 1)
    if wild == 2:
        _add_pair(found, 0, 2, 2)
    if twin != NO_TILE and has(found.once, twin):
        _add_pair(found, 1 << twin, 1, 0)


@kernel
def _add_chains(found: Pieces, meld: int, end_bit: int, step: int, most: int, own: bool) -> None:
    """Lay-offs on one end of a run, from the face `step` outwards: down if `most` is negative."""
    places, inner = 0, 0
    for _ in range(abs(most)):
        inner, places = places, places | step
        if step == 0 or count(places & ~found.once) > okeys(_rack(found)):
            return
        _add_stretch(found, meld, end_bit, places, places if own else 0, 0)
        if own and _has_late_okeys(found):
            _add_stretch(found, meld, end_bit, places, 0, 0)
            _add_stretch(found, meld, end_bit, places, inner, step)
        step = above(step) if most > 0 else below(step)


@kernel
def _add_to_set(found: Pieces, meld: int, end_bit: int, fitting: int, own: bool) -> None:
    number = NUMBER[lowest(fitting)]
    tiles = found.once & (fitting | 1 << OKEY)
    while tiles:
        faces = tiles & -tiles & ALL_FACES
        tiles &= tiles - 1
        wild = int(faces == 0)
        if own and wild <= found.early_okeys:
            piece = _add(found, SET, meld, faces, 1, wild)
            piece.end_bit, piece.core, piece.core_okeys = end_bit, faces, wild
            piece.worth, piece.core_size = number, 1
        if not own or (wild and _has_late_okeys(found)):
            _add(found, SET, meld, faces, 1, wild).end_bit = end_bit


@kernel
def _add_lay_offs(found: Pieces, public: Public, swaps: Swaps, made: int) -> None:
    # A runs opener lays three in a row as a run of their own.
    most = min(
        adds_left(public, found.opens_with), NUMBERS if found.opens_with == WITH_PAIRS else 2
    )
    # At most 84 tiles lie on the table, so 28 runs: their ends fit in one mask.
    end_bit, found.shares_room = 1, public.rules.layoff_cap_per == CAP_PER_MELD
    for index in range(public.meld_count if most > 0 else 0):
        meld = public.melds[index]
        fitting = fitting_faces(meld)
        if fitting & found.once == 0 and (fitting == 0 or not has(found.once, OKEY)):
            continue
        own = found.owes_opening and meld.seat == public.seat
        if found.opening_only and not own:
            continue
        found.room[index] = room_on(public, index, HIGH)
        if meld.kind == RUN:
            low = fitting & ((1 << meld.base) - 1)
            down = min(most, room_on(public, index, LOW))
            up = min(most, room_on(public, index, HIGH))
            _add_chains(found, index, end_bit, low, -down, own)
            _add_chains(found, index, end_bit << 1, fitting ^ low, up, own)
        elif fitting != faces_paid(swaps, made, index):
            _add_to_set(found, index, end_bit, fitting ^ faces_paid(swaps, made, index), own)
        end_bit <<= 2


@kernel
def list_pieces(found: Pieces, public: Public, swaps: Swaps, made: int) -> None:
    """`made` marks the swaps whose okeys have been taken into the rack."""
    found.count = found.wild_count = found.plain_uses = found.wild_uses = 0
    for tile in range(TILES):
        found.first[tile] = NO_PIECE
    twin = lone_pair_tile(public)
    # An okey and a real tile can change places unless it matters when, or alone, either is laid.
    found.exchangeable = 0 if _has_late_okeys(found) else ALL_FACES
    if twin != NO_TILE:
        found.exchangeable &= ~(1 << twin)
    if found.opens_with == WITH_RUNS:
        live = in_some_meld(_rack(found))
        _add_runs(found, live)
        _add_sets(found, live)
    later_pairs = not found.opening_only and seats_opened(public, WITH_PAIRS) > 0
    later_pairs = later_pairs and pairs_left(public, WITH_RUNS) > 0
    if found.opens_with == WITH_PAIRS or later_pairs:
        _add_pairs(found, twin)
    _add_lay_offs(found, public, swaps, made)
