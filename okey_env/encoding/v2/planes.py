"""The planes of an observation, declared once: every entry is one byte."""

from typing import Annotated, Any

import numpy as np

from okey_env.core.actions import PLANS
from okey_env.core.state import CLASSIC_RACK, MAX_MELDS, MAX_SEATS, MAX_STOCK, RACK_101
from okey_env.core.tiles import TILES
from okey_env.encoding.layout import Meaning
from okey_env.jit.structs import Array, Rows, Struct

Byte = Annotated[int, np.uint8]
ByTile = Annotated[Array, np.uint8, TILES]

CLASSIC_MOVES, MOVES_101 = 256, 168
# All the piles together hold at most the stock as two seats are dealt it, and one tile more.
CLASSIC_PILES, PILES_101 = 78, 64
HIDDEN_TILE = TILES + 1
# A large number takes two bytes: itself over WIDE, and the remainder.
WIDE = 32
# What a signed entry holds for 0.
MIDDLE = 128
# What `nearness` holds for a potential of 0. Classic's eighths divide it.
NEAREST = 240


def means(text: str, scale: float = 1, zero: float = 0) -> Any:
    meaning = Meaning(text)
    meaning.scale, meaning.zero = scale, zero
    return meaning


_FLAG, _REST = means("0 or 1"), means("the remainder", 4 * WIDE)
_POINTS, _SIGNED = means("points / 32", 8), means("128 + points / 32", 32, MIDDLE)
_KINDS, _TILES = means("each move's code, oldest first", 255), means("its tile + 1, or 0", TILES)
_PILES = means("every pile, from bottom to top: tile + 1, or 54 for a hidden one", HIDDEN_TILE)


class ClassicMoves(Struct):
    move_codes: Annotated[Array, np.uint8, CLASSIC_MOVES] = _KINDS
    move_tiles: Annotated[Array, np.uint8, CLASSIC_MOVES] = _TILES


class Moves101(Struct):
    move_codes: Annotated[Array, np.uint8, MOVES_101] = _KINDS
    move_tiles: Annotated[Array, np.uint8, MOVES_101] = _TILES


class ClassicPiles(Struct):
    piles: Annotated[Array, np.uint8, CLASSIC_PILES] = _PILES


class Piles101(Struct):
    piles: Annotated[Array, np.uint8, PILES_101] = _PILES


class SeatRow(Struct):
    present: Byte = means("1 if somebody sits here")
    to_move: Byte = means("1 for the seat to move")
    starter: Byte = means("1 for the starter")
    ally: Byte = means("1 for the observer and its partner")
    showed: Byte = means("1 if it showed the indicator")
    rack_size: Byte = means("its tiles", RACK_101 + 1)
    pile_size: Byte = means("its pile's tiles", 24)
    total: Byte = means("128 + its match total / 32", 32, MIDDLE)
    total_rest: Byte = means("the remainder", WIDE)


class TurnRow(Struct):
    drawn: Byte = means("1 once the seat to move has drawn or taken")
    over: Byte = means("1 once the hand is over")
    mover: Byte = means("how many seats after the observer the seat to move sits", MAX_SEATS)
    stock: Byte = means("tiles in the stock", 48)
    number: Byte = means("discards so far", 96)
    hand: Byte = means("hands of the match so far", 16)


class ShownRow(Struct):
    indicator: Byte = means("tile + 1", TILES)
    offered: Byte = means("the top of the pile on the observer's left: tile + 1, or 0", TILES)
    must_use: Byte = means("a taken tile that has yet to reach the table: tile + 1, or 0", TILES)


class RulesRow(Struct):
    players: Byte = means("2 to 4", MAX_SEATS)
    teams: Byte = _FLAG
    last_discard: Byte = _FLAG
    indicator_drawable: Byte = _FLAG
    indicator_pair: Byte = _FLAG
    visible_discards: Byte = means("all 0, neighbours 1, top 2", 2)
    max_turns: Byte = means("turns / 32", 8)
    max_turns_rest: Byte = _REST
    ace_high: Byte = _FLAG
    show_after_draw: Byte = _FLAG
    one_colour: Byte = means("off 0, any 1, red_black 2", 2)
    counted: Byte = _FLAG
    show_points: Byte = means("points", 4)
    red_black_doubles: Byte = _FLAG
    threshold: Byte = _POINTS
    threshold_rest: Byte = _REST
    min_pairs: Byte = means("pairs", 10)
    raising: Byte = means("off 0, all 1, opponents 2", 2)
    free_take: Byte = _FLAG
    okey_swap: Byte = _FLAG
    layoff_limit: Byte = means("lay-offs; 0 for none", 8)
    playable_penalty: Byte = _POINTS
    playable_penalty_rest: Byte = _REST
    okey_penalty: Byte = _POINTS
    okey_penalty_rest: Byte = _REST
    unopened_penalty: Byte = means("points / 32", 16)
    unopened_penalty_rest: Byte = _REST
    finisher_doubles: Byte = means("all 0, okey 1")
    wait_after_opening: Byte = _FLAG
    extra_pairs: Byte = means("pairs + 1; 0 for none", 8)
    layoff_cap: Byte = means("lay-offs; 0 for none", 4)
    layoff_cap_per: Byte = means("end 0, meld 1")
    take_fine: Byte = means("off 0, flat 1, tens 2, tens_twenties 3", 3)
    swap_fine: Byte = _POINTS
    swap_fine_rest: Byte = _REST
    bonus_points: Byte = means("points / 32; 0 for none", 8)
    bonus_points_rest: Byte = _REST
    bonus_pairs: Byte = means("pairs; 0 for none", 10)
    playable_swap: Byte = _FLAG
    held_okey: Byte = means("flat 0, scaled 1, everyone 2", 2)
    in_one_go: Byte = means("first 0, any 1, off 2", 2)
    pairs_finish_doubles: Byte = _FLAG
    max_multiplier: Byte = means("1, 2 or 4; 0 for none", 4)
    stock_out: Byte = means("racks 0, plain 1, okeys 2, nothing 3", 3)
    start_points: Byte = _SIGNED
    start_points_rest: Byte = means("the remainder", WIDE)
    limit: Byte = _SIGNED
    limit_rest: Byte = means("the remainder", WIDE)
    at_limit: Byte = means("end 0, eliminate 1")
    hands: Byte = means("hands / 32; 0 for none", 8)
    hands_rest: Byte = means("the remainder", WIDE)


class Board(Struct):
    """What a seat sees in either game."""

    rack: ByTile = means("copies held", 2)
    placed: ByTile = means(
        "copies whose place all know, as digits in base 3. From the lowest: in each seat's rack, "
        "and in the melds",
        2 * 3**MAX_SEATS,
    )
    seats: Annotated[Rows[SeatRow], SeatRow, MAX_SEATS] = means("each seat")
    turn: TurnRow = means("the state of the hand")
    shown: ShownRow = means("single tiles")
    rules: RulesRow = means("the options; those of the other game hold their defaults")
    more_rules: Annotated[Array, np.uint8, 12] = means(
        'byte 0 is 1 under `set_swap = "one"`, and byte 1 without `pair_swap`. The rest are 0'
    )


class OpeningRow(Struct):
    with_runs: Byte = means("1 if it opened with runs and sets")
    with_pairs: Byte = means("1 if it opened with pairs")
    worth: Byte = means("its opening's points or pairs", 200)
    penalties: Byte = means("128 + its penalties / 32", 8, MIDDLE)
    penalties_rest: Byte = means("the remainder", 8 * WIDE)


class LayingRow(Struct):
    opening: Byte = means("1 while an opening goes on")
    opened_now: Byte = means("1 if it began in this turn")
    must_wait: Byte = means("1 if `wait_after_opening` allows only the opening in this turn")
    adds: Byte = means("lay-offs in this turn", 8)
    adds_left: Byte = means("lay-offs that `layoff_limit` still allows, or 99", 99)
    new_melds: Byte = means("with `extra_pairs` or `layoff_cap`: melds laid in this turn", 8)
    pairs_left: Byte = means("pairs that `extra_pairs` still allows, or 99", 99)


class MeldRow(Struct):
    shape: Byte = means(
        "64 × kind (run 0, set 1, pair 2, other 3) + 16 × its seat's row + its size", 255
    )
    tile: Byte = means("its lowest face + 1; for a set the red one; 0 for the kind other", TILES)
    okeys: Byte = means(
        "run: the first okey's place from 1, + 16 × the second's. Set or pair: bit i if colour "
        "or place i holds a tile that is no okey",
        255,
    )


class Laid(Struct):
    """What 101 adds."""

    openings: Annotated[Rows[OpeningRow], OpeningRow, MAX_SEATS] = means("each seat's opening")
    laying: LayingRow = means("the table moves of this turn, and its limits")
    melds: Annotated[Rows[MeldRow], MeldRow, MAX_MELDS] = means("the melds, by their numbers")
    grown: Annotated[Array, np.uint8, RACK_101] = means(
        "with `extra_pairs` or `layoff_cap`, each lay-off of this turn on an older meld: "
        "1 + 2 × the meld, + 1 unless at a run's low end",
        2 * MAX_MELDS,
    )


_DISCARDS = means("each held tile, in the order of `rack`, as the discard or the last tile")
_UNSEEN = means("copies that the seat cannot place", 2)
_NEAR_PASSED = means("its twin and the faces that share a meld with it, in the seat's pile", 8)


class ClassicRackRow(Struct):
    distance: Byte = means("tiles to exchange for a finish", 8)
    outs: Byte = means("unseen tiles that would lower it, after the best discard", 48)
    okeys: Byte = means("okeys held", 2)
    doubles: Byte = means("faces held twice", 7)


class ClassicTakeRow(Struct):
    lowers: Byte = means("1 if the tile lowers the distance")
    melds: Byte = means("1 if it makes a meld with two tiles of the rack")
    partners: Byte = means("held faces that share some meld with it", 7)
    outs: Byte = means("unseen tiles that make a meld with it and a held tile", 14)


class ClassicDiscardRow(Struct):
    spare: Byte = means("1 if the distance stays as it is; otherwise it rises by one")
    outs: Byte = means("if spare: unseen tiles that would then lower the distance", 48)
    outs_lost: Byte = means("how many fewer those are than the best discard's; at most 8", 8)
    partners: Byte = means("held faces that share some meld with it", 7)
    near_taken: Byte = means("faces known in the next rack that share some meld with it", 7)
    near_passed: Byte = _NEAR_PASSED


class ClassicHints(Struct):
    unseen: ByTile = _UNSEEN
    rack_hints: ClassicRackRow = means("the rack as it is")
    take_hints: ClassicTakeRow = means("the tile on offer, before the draw")
    discard_hints: Annotated[Rows[ClassicDiscardRow], ClassicDiscardRow, CLASSIC_RACK + 1] = (
        _DISCARDS
    )


class Rack101Row(Struct):
    opened: Byte = means("1 once the seat has opened")
    value: Byte = means("the rack's best value in runs and sets", 200)
    value_over: Byte = means("128 + before opening: that value less the points needed", 64, MIDDLE)
    pairs: Byte = means("the most pairs", 11)
    pairs_over: Byte = means("128 + before opening: those pairs less the pairs needed", 4, MIDDLE)
    points: Byte = means("the sum of the rack's numbers", 200)
    okeys: Byte = means("okeys held", 2)
    shortest_rack: Byte = means("the tiles of the opponent who holds fewest", RACK_101 + 1)


class Take101Row(Struct):
    gain: Byte = means("what the tile adds to the best value", 40)
    playable: Byte = means("1 if it fits a meld on the table")
    frees_okey: Byte = means("1 if it is, or is part of, the price of an okey on the table")


class Discard101Row(Struct):
    spare: Byte = means("1 if the rack keeps its best value without it")
    outs: Byte = means("unseen tiles that make a meld with it and a held tile", 14)
    spare_outs: Byte = means("the same, where that held tile is spare", 14)
    fits: Byte = means("2 if it fits a meld on the table, + 1 if it would help to free an okey", 2)
    near_passed: Byte = _NEAR_PASSED


class PlanRow(Struct):
    finishes: Byte = means("1 if one tile is left")
    opens: Byte = means("1 if the plan begins the seat's opening")
    pairs: Byte = means("1 if the seat is then a pairs opener")
    worth: Byte = means("its opening's points or pairs afterwards", 200)
    tiles_left: Byte = means("tiles left", RACK_101 + 1)
    points_left: Byte = means("the sum of their numbers", 100)
    okeys_left: Byte = means("okeys left", 2)
    playable_left: Byte = means("tiles left that fit a meld on the table", 4)
    no_free_discard: Byte = means("1 if several tiles are left, each playable or an okey")


class Hints101(Struct):
    unseen: ByTile = _UNSEEN
    rack_hints: Rack101Row = means("the rack as it is")
    take_hints: Take101Row = means("the tile on offer, while `take` is legal")
    discard_hints: Annotated[Rows[Discard101Row], Discard101Row, RACK_101 + 1] = _DISCARDS
    plan_hints: Annotated[Rows[PlanRow], PlanRow, PLANS] = means("each plan that is offered")


class Hidden(Struct):
    """What `state()` has in front of the table's planes."""

    racks: Annotated[Array, np.uint8, MAX_SEATS, TILES] = means("copies in each rack", 2)
    nearness: Annotated[Array, np.uint8, MAX_SEATS] = means(
        "240 × (1 + each seat's potential), as `shaping` uses it", NEAREST, NEAREST
    )
    stock: Annotated[Array, np.uint8, MAX_STOCK] = means("in drawing order: tile + 1", TILES)
    mover: Annotated[Array, np.uint8, MAX_SEATS] = means("1 at the number of the seat to move")
