"""What one more tile would do for a 101 rack, for each discard, over all the unseen tiles.

A draw is solved once for the whole rack. Only a discard that the solution uses is solved again.
"""

from typing import Annotated

import numpy as np

from okey_agents.heuristics.tile_counts import beside
from okey_env.core.moves import new_plan
from okey_env.core.state import WITH_PAIRS, WITH_RUNS, Public
from okey_env.core.tiles import (
    ALL_FACES,
    ALL_TILES,
    COLOURS,
    NUMBER,
    NUMBERS,
    OKEY,
    OKEY_BIT,
    ONES,
    TILES,
    Tiles,
    completers,
    copies,
    face_points,
    has,
    joined,
    minus,
    okeys,
    only,
    partners,
    plus,
    points,
    same_number,
    size,
    with_okeys,
    without,
)
from okey_env.jit import clear_struct, count, kernel, lowest, on_stack
from okey_env.jit.structs import Array, Rows, Struct
from okey_env.okey101.branch_and_bound import LEAST_HELD, Planner
from okey_env.okey101.effects import tiles_laid, tiles_won
from okey_env.okey101.melds import playable_faces, span, swap_faces_on
from okey_env.okey101.opening import opening_need, seats_opened
from okey_env.okey101.planner import plan_turn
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
    """What `value_and_spare` gives for the rack and this tile, from the melds that it can be in.

    What each such meld leaves is a part of the same rack, so one memo serves all the draws. With
    okeys that is several times quicker than solving each larger rack anew.
    """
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


# Among the discards, this stands for keeping the whole rack.
NO_DISCARD = TILES
NEAR = 15  # points short of an opening that one more lucky draw can make up
GAINS = 48  # a greater gain is counted as the greatest of these


class Growth(Struct):
    """Of an unopened rack. All but `value` are means over the next draw."""

    value: float
    opens: float
    nears: float  # comes within NEAR points
    gains: float
    gain: float
    gain_squared: float
    loose: float  # faces then neither in a meld nor playable
    clears: float  # at most one such face is left
    offered: float  # opens with a tile that the seat on the left could discard without a penalty
    offered_low: float  # the same, weighing low tiles more, since they are discarded first
    by_gain: Annotated[Array, np.float32, GAINS]


class Shedding(Struct):
    """Of an opened rack that lays all it can after the next draw: means over that draw."""

    finishes: float
    finishes_with_okey: float
    nearly: float  # is left with one tile after the discard
    lays: float  # does better than with a useless tile
    size: float
    points: float  # left after discarding the highest tile
    idle_size: float  # the same two, for a useless tile
    idle_points: float
    offered_finishes: float  # these two count only tiles that are free to discard
    offered_lays: float


class Outlook(Struct):
    growth: Annotated[Rows[Growth], Growth, TILES + 1]
    shedding: Annotated[Rows[Shedding], Shedding, TILES + 1]


new_outlook = on_stack(Outlook)


@kernel
def _note_growth(growth: Growth, chance: float, value: int, need: int, loose: int) -> None:
    gain = value - growth.value
    growth.by_gain[min(max(int(gain), 0), GAINS - 1)] += chance
    growth.opens += chance * (value >= need)
    growth.nears += chance * (value >= need - NEAR)
    growth.gains += chance * (gain > 0)
    growth.gain += chance * gain
    growth.gain_squared += chance * gain * gain
    growth.loose += chance * loose
    growth.clears += chance * (loose <= 1)


@kernel
def look_unopened(
    public: Public, rack: Tiles, hidden: Tiles, discards: int, memo: Memo, outlook: Outlook
) -> None:
    need, unplayable = opening_need(public, public.seat, WITH_RUNS), ~playable_faces(public)
    useful = (partners(rack.once) if rack.once & OKEY_BIT else completers(rack.once)) | OKEY_BIT
    useful = hidden.once & (ALL_TILES if rack.twice & OKEY_BIT else useful)
    # Two okeys make the draws slow to try, and a rack that can open has little need of them.
    useful = 0 if rack.twice & OKEY_BIT and value_of(rack, memo) >= need else useful
    each = 1 / max(size(hidden), 1)
    idle = 1 - each * size(only(hidden, useful))
    tiles = discards
    while tiles:
        growth = outlook.growth[lowest(tiles)]
        value, spare = value_and_spare(minus(rack, tiles & -tiles), memo)
        clear_struct(growth)
        growth.value = value
        _note_growth(growth, idle, value, need, count(spare & unplayable) + 1)
        tiles &= tiles - 1
    while useful:
        drawn, chance = plus(rack, useful & -useful), each * copies(hidden, lowest(useful))
        whole, spare = value_with(rack, lowest(useful), memo)
        tiles = discards
        while tiles:
            tile, growth = lowest(tiles), outlook.growth[lowest(tiles)]
            value, loose = whole, count(spare & unplayable & ~(tiles & -tiles & ~drawn.twice))
            if tile != NO_DISCARD and not has(spare, tile):
                if whole > growth.value:
                    value = value_with(minus(rack, 1 << tile), lowest(useful), memo)[0]
                loose += 2 * (value < whole)
            _note_growth(growth, chance, value, need, loose)
            if value >= need and value > growth.value and useful & -useful & unplayable & ALL_FACES:
                growth.offered += chance
                growth.offered_low += chance * (1 - NUMBER[lowest(useful)] / NUMBERS)
            tiles &= tiles - 1
        useful &= useful - 1


@kernel
def useful_draws(public: Public, rack: Tiles, kind: int) -> int:
    swaps = swap_faces_on(public)
    if rack.once & (OKEY_BIT | swaps):
        return ALL_TILES
    useful = playable_faces(public)
    for _ in range(2):
        useful |= beside(useful & rack.once)
    useful |= completers(rack.once) if kind == WITH_RUNS else 0
    may_pair = kind == WITH_PAIRS or seats_opened(public, WITH_PAIRS) > 0
    return useful | swaps | OKEY_BIT | (rack.once if may_pair else 0)


@kernel
def after_laying(public: Public, rack: Tiles, kind: int, planner: Planner) -> Tiles:
    plan = new_plan()
    plan_turn(public, rack, kind, LEAST_HELD, planner, plan)
    for index in range(plan.length):
        move = plan.moves[index]
        rack = joined(without(rack, tiles_laid(move)), tiles_won(public, move))
    return rack


@kernel
def highest_number(tiles: Tiles) -> int:
    for number in range(NUMBERS, 0, -1):
        if tiles.once & (ONES << (number - 1)):
            return number
    return 0


@kernel
def _note_shedding(shedding: Shedding, chance: float, rest: Tiles, is_free: bool) -> None:
    kept = size(rest) - 1
    shedding.offered_finishes += chance * (is_free and kept == 0)
    shedding.offered_lays += chance * (is_free and kept < shedding.idle_size)
    shedding.finishes += chance * (kept == 0)
    shedding.finishes_with_okey += chance * (kept == 0 and rest.once == OKEY_BIT)
    shedding.nearly += chance * (kept == 1)
    shedding.lays += chance * (kept < shedding.idle_size)
    shedding.size += chance * kept
    shedding.points += chance * (points(rest) - highest_number(rest))


@kernel
def _note_useless(
    shedding: Shedding, rest: Tiles, hidden: Tiles, useless: int, each: float
) -> None:
    """`rest` is what the rack leaves, apart from the useless tile."""
    held, top = points(rest), highest_number(rest)
    clear_struct(shedding)
    shedding.idle_size, shedding.idle_points = size(rest), held
    chance = each * size(only(hidden, useless))
    shedding.finishes, shedding.nearly = chance * (size(rest) == 0), chance * (size(rest) == 1)
    shedding.size = chance * size(rest)
    while useless:
        tile = lowest(useless)
        shedding.points += each * copies(hidden, tile) * (held - max(top - NUMBER[tile], 0))
        useless &= useless - 1


@kernel
def look_opened(
    public: Public, rack: Tiles, hidden: Tiles, discards: int, planner: Planner, outlook: Outlook
) -> None:
    """`public` is the table at the start of the seat's next turn."""
    kind = public.opened[public.seat]
    useful = hidden.once & useful_draws(public, rack, kind)
    useless, each = hidden.once & ~useful, 1 / max(size(hidden), 1)
    stand_in, free = useless & -useless, ALL_FACES & ~playable_faces(public)
    tiles = discards
    while tiles:
        rest = after_laying(public, plus(minus(rack, tiles & -tiles), stand_in), kind, planner)
        _note_useless(outlook.shedding[lowest(tiles)], minus(rest, stand_in), hidden, useless, each)
        tiles &= tiles - 1
    while useful:
        drawn, chance = plus(rack, useful & -useful), each * copies(hidden, lowest(useful))
        whole = after_laying(public, drawn, kind, planner)
        tiles = discards
        while tiles:
            bit = tiles & -tiles
            rest = minus(whole, bit)
            if lowest(bit) != NO_DISCARD and (not whole.once & bit or rest.once == 0):
                rest = after_laying(public, minus(drawn, bit), kind, planner)
            _note_shedding(outlook.shedding[lowest(bit)], chance, rest, has(free, lowest(useful)))
            tiles ^= bit
        useful &= useful - 1
