"""In how many ways the unseen tiles can complete a Classic rack, for every discard at once.

A way is a choice of four melds, and of unseen tiles for their missing places. Each part gets a
small polynomial that counts its own ways by the meld's extra tiles and by the rack's okeys used;
multiplying four of them counts the ways of a finish. The rare 4+5+5 finishes are left out.
"""

from typing import Annotated

import numpy as np

from okey_agents.heuristics.lookahead.face_rates import DRAWN, OFFERED, FaceRates, read_piles
from okey_env.classic.distance import PAIRS_NEEDED
from okey_env.classic.parts import (
    HOLES,
    MAX_EXTRA,
    MAX_PARTS,
    SINGLE,
    TOO_LONG,
    Parts,
    list_parts,
    part_extra,
    part_row,
    part_size,
)
from okey_env.core.state import Knowledge
from okey_env.core.tiles import ALL_FACES, FACES, OKEY, Tiles, copies, minus, okeys, only
from okey_env.jit import count, kernel, lowest, on_stack, shared
from okey_env.jit.structs import Array, Struct

_MELDS = 4
_EXTRAS = MAX_EXTRA + 1
_WILDS = 3
# An unseen okey fills any place, but comes only from the stock and so half as often as a face.
_OKEY_WEIGHT = 0.4


class Ways(Struct):
    """Indexed by discard, then by 0 for the finishes that keep `kept` tiles and 1 for one fewer."""

    ways: Annotated[Array, np.float32, FACES, 2]
    with_okey_last: Annotated[Array, np.float32, FACES, 2]
    weights: Annotated[Array, np.float32, FACES]
    faces: FaceRates
    kept: int
    wild: int
    found: Parts
    # Each listed part's polynomial, then each single tile's; and the product at each depth.
    factors: Annotated[Array, np.float32, MAX_PARTS + FACES, _EXTRAS, _WILDS]
    factor_of: Annotated[Array, np.int16, len(HOLES[0])]
    products: Annotated[Array, np.float32, _MELDS + 1, _EXTRAS, _WILDS]


new_ways = on_stack(Ways)


@kernel
def _fill_factor(ways: Ways, part: int, ace_high: bool, slot: int) -> None:
    row = part_row(part)
    ways.factor_of[row] = slot
    for extra in range(_EXTRAS):
        plain = one_okey = two_okeys = 0.0
        for frame in range(HOLES.shape[3]):
            holes = HOLES[int(ace_high), row, extra, frame]
            if holes < 0:
                break
            none, one, two = 1.0, 0.0, 0.0
            while holes:
                weight = ways.weights[lowest(holes)]
                none, one, two = none * weight, one * weight + none, two * weight + one
                holes &= holes - 1
            plain, one_okey, two_okeys = plain + none, one_okey + one, two_okeys + two
        ways.factors[slot, extra, 0] = plain
        ways.factors[slot, extra, 1] = one_okey
        ways.factors[slot, extra, 2] = two_okeys


@kernel
def _term(ways: Ways, melds: int, slot: int, extra: int, wild: int) -> float:
    """One coefficient of the product so far, times one more part."""
    total = np.float32(0)
    for own_extra in range(extra + 1):
        for own_wild in range(wild + 1):
            earlier = ways.products[melds, extra - own_extra, wild - own_wild]
            total += earlier * ways.factors[slot, own_extra, own_wild]
    return float(total)


@kernel
def _include(ways: Ways, part: int, melds: int, kept: int, left_out: int) -> None:
    slot = ways.factor_of[part_row(part)]
    if melds > 1:
        for extra in range(_EXTRAS):
            for wild in range(ways.wild + 1):
                ways.products[melds - 1, extra, wild] = _term(ways, melds, slot, extra, wild)
        return
    level = ways.kept - kept
    every = _term(ways, 1, slot, MAX_EXTRA, ways.wild)
    okey_last = _term(ways, 1, slot, MAX_EXTRA, ways.wild - 1)
    while left_out:
        ways.ways[lowest(left_out), level] += every
        ways.with_okey_last[lowest(left_out), level] += okey_last
        left_out &= left_out - 1


@kernel
def _add_singles(ways: Ways, singles: int, rest: Tiles, kept: int, melds: int) -> None:
    while singles:
        after = minus(rest, singles & -singles)
        _include(ways, SINGLE[lowest(singles)], melds, kept + 1, after.once)
        singles &= singles - 1
        if melds > 1:
            _add_singles(ways, singles, after, kept + 1, melds - 1)


@kernel
def _add_parts(
    ways: Ways, first: int, end: int, rest: Tiles, kept: int, melds: int, slack: int
) -> None:
    parts, enough = ways.found.parts, ways.kept - 1
    for index in range(first, end):
        part = parts[index]
        held, slack_after = part_size(part), slack - part_extra(part)
        if kept + held * melds < enough:
            break
        if kept + held + (3 * (melds - 1) + slack_after if melds > 1 else 0) < enough:
            continue
        after = minus(rest, part & ALL_FACES)
        blocked, fitting = (ALL_FACES & ~after.once) | TOO_LONG[slack_after], end
        for later in range(index, end if melds > 1 else index):
            parts[fitting] = parts[later]
            fitting += parts[later] & blocked == 0
        largest = part_size(parts[end]) if fitting > end else 1
        if kept + held + largest * (melds - 1) >= enough:
            _include(ways, part, melds, kept + held, after.once)
            if melds > 1:
                _add_parts(ways, end, fitting, after, kept + held, melds - 1, slack_after)
    if kept + melds >= enough:
        _add_singles(ways, rest.once, rest, kept, melds)


@shared
def weigh_draws(knowledge: Knowledge, hidden: Tiles, ways: Ways) -> None:
    """Weigh each face by its unseen copies, and by how likely each is to be drawn or offered."""
    read_piles(knowledge.public, hidden, ways.faces)
    for face in range(FACES):
        comes = (ways.faces.rates[face, DRAWN] + ways.faces.rates[face, OFFERED]) / 2
        ways.weights[face] = comes * copies(hidden, face) + _OKEY_WEIGHT * copies(hidden, OKEY)


@kernel
def coming_outs(ways: Ways, hidden: Tiles, outs: int) -> tuple[float, float, float]:
    """The unseen copies of these faces, weighed by their rates: drawn, offered, and the mean."""
    drawn = offered = np.float32(0)
    either, outs = 0.0, outs & ALL_FACES
    while outs:
        face = lowest(outs)
        held, rates = np.float32(copies(hidden, face)), ways.faces.rates
        # Frozen play depends on how each of the three sums is rounded.
        drawn, offered = drawn + held * rates[face, DRAWN], offered + held * rates[face, OFFERED]
        either += held * (rates[face, DRAWN] + rates[face, OFFERED]) / 2
        outs &= outs - 1
    return float(drawn), float(offered), float(either)


@shared
def count_ways(rack: Tiles, ace_high: bool, kept: int, ways: Ways) -> None:
    """For 15 tiles whose nearest finish keeps `kept` of them, once the faces are weighed."""
    faces = only(rack, ALL_FACES)
    ways.kept, ways.wild = kept, okeys(rack)
    listed = list_parts(faces, ace_high, faces.twice, ways.found)
    for index in range(listed):
        _fill_factor(ways, ways.found.parts[index], ace_high, index)
    singles = faces.once
    while singles:
        face = lowest(singles)
        _fill_factor(ways, SINGLE[face], ace_high, MAX_PARTS + face)
        for level in range(2):
            ways.ways[face, level] = ways.with_okey_last[face, level] = 0
        singles &= singles - 1
    for extra in range(_EXTRAS):
        for wild in range(_WILDS):
            ways.products[_MELDS, extra, wild] = extra == wild == 0
    _add_parts(ways, 0, listed, faces, 0, _MELDS, MAX_EXTRA)


@kernel
def pair_ways(rack: Tiles, ways: Ways) -> tuple[int, float]:
    """For 14 tiles: how many more make seven pairs, and in how many ways if four or fewer."""
    singles = rack.once & ~rack.twice & ALL_FACES
    missing = max(PAIRS_NEEDED - count(rack.twice & ALL_FACES) - okeys(rack), 0)
    one = two = three = four = 0.0
    while singles:
        weight = ways.weights[lowest(singles)]
        four, three, two = four + three * weight, three + two * weight, two + one * weight
        one += weight
        singles &= singles - 1
    return missing, (1.0, one, two, three, four, 0.0)[min(missing, 5)]
