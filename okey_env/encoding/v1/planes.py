"""The planes of an observation, declared once.

Kernels write these structs by field name, straight into a row of floats. `layout.py` reads the
same declarations for the offsets, the size and the manual's tables.
"""

from typing import Annotated, Any

import numpy as np

from okey_env.core.actions import PLANS
from okey_env.core.state import MAX_MELDS, MAX_SEATS
from okey_env.core.tiles import TILES
from okey_env.jit.structs import Array, Float32, Rows, Struct

ByTile = Annotated[Array, np.float32, TILES]
BySeat = Annotated[Array, np.float32, MAX_SEATS]
BySeatAndTile = Annotated[Array, np.float32, MAX_SEATS, TILES]


def means(text: str) -> Any:
    """A field's line in the manual. There `s(x, k)` is `x / (|x| + k)`."""
    return text


class SeatRow(Struct):
    present: Float32 = means("1 if somebody sits here")
    to_move: Float32 = means("1 for the seat to move")
    starter: Float32 = means("1 for the starter")
    ally: Float32 = means("1 for the observer and its partner")
    showed: Float32 = means("1 if it showed the indicator")
    rack_size: Float32 = means("tiles / 22")
    pile_size: Float32 = means("s(tiles, 8)")
    total: Float32 = means("s(its match total, 20); in 101, s(total, 500)")


class TurnRow(Struct):
    drawn: Float32 = means("1 once the seat to move has drawn or taken")
    over: Float32 = means("1 once the hand is over")
    stock: Float32 = means("s(tiles in the stock, 16)")
    number: Float32 = means("s(discards so far, 32)")
    hand: Float32 = means("s(hands of the match so far, 8)")


class RulesRow(Struct):
    players: Float32 = means("players / 4")
    teams: Float32 = means("0 or 1")
    last_discard: Float32 = means("0 or 1")
    indicator_drawable: Float32 = means("0 or 1")
    indicator_pair: Float32 = means("0 or 1")
    visible_discards: Float32 = means("all 0, neighbours 0.5, top 1")
    max_turns: Float32 = means("s(turns, 32)")
    ace_high: Float32 = means("0 or 1")
    show_after_draw: Float32 = means("0 or 1")
    one_colour: Float32 = means("off 0, any 0.5, red_black 1")
    counted: Float32 = means("0 or 1")
    threshold: Float32 = means("s(points, 101)")
    min_pairs: Float32 = means("pairs / 10")
    raising: Float32 = means("off 0, all 0.5, opponents 1")
    free_take: Float32 = means("0 or 1")
    okey_swap: Float32 = means("0 or 1")
    layoff_limit: Float32 = means("s(limit, 4); 0 for none")
    playable_penalty: Float32 = means("s(points, 101)")
    okey_penalty: Float32 = means("s(points, 101)")
    unopened_penalty: Float32 = means("s(points, 101)")
    finisher_doubles: Float32 = means("all 0, okey 1")
    start_points: Float32 = means("scaled like a seat's total")
    limit: Float32 = means("scaled like a seat's total")
    at_limit: Float32 = means("end 0, eliminate 1")
    hands: Float32 = means("s(hands, 8); 0 for none")


class Board(Struct):
    """What a seat sees in either game."""

    rack: ByTile = means("copies held / 2")
    indicator: ByTile = means("1 for the indicator")
    piles: BySeatAndTile = means("1 / place from the top of that seat's pile, of the upper copy")
    pile_twins: ByTile = means("the same for the lower copy, where one pile has both")
    taken: BySeatAndTile = means("1 if the seat has taken this tile")
    known: BySeatAndTile = means("copies that all know the seat holds / 2")
    seats: Annotated[Rows[SeatRow], SeatRow, MAX_SEATS] = means("each seat")
    turn: TurnRow = means("the state of the hand")
    rules: RulesRow = means("the options; those of the other game hold their defaults")


class OpeningRow(Struct):
    with_runs: Float32 = means("1 if it opened with runs and sets")
    with_pairs: Float32 = means("1 if it opened with pairs")
    worth: Float32 = means("s(its opening's points, 101), or s(its pairs, 5)")
    penalties: Float32 = means("s(its discard penalties, 101)")


class LayingRow(Struct):
    opening: Float32 = means("1 while an opening goes on")
    opened_now: Float32 = means("1 if it began in this turn")
    adds: Float32 = means("s(lay-offs in this turn, 4)")


class MeldRow(Struct):
    kind: Float32 = means("run 1/3, set 2/3, pair 1")
    seat: Float32 = means("(the row of the seat that laid it + 1) / 4")
    size: Float32 = means("tiles / 13")
    number: Float32 = means("its lowest number / 13; 0 for a pair of okeys")
    colours: Float32 = means("(1 for red + 2 for yellow + 4 for blue + 8 for black) / 15")
    first_okey: Float32 = means("(the first okey's place, from 1) / 13; 0 for none")
    second_okey: Float32 = means("the same for a second okey")


class Laid(Struct):
    """What 101 adds."""

    table: ByTile = means("copies in the melds / 2")
    must_use: ByTile = means("1 for a taken tile that has yet to reach the table")
    openings: Annotated[Rows[OpeningRow], OpeningRow, MAX_SEATS] = means("each seat's opening")
    laying: LayingRow = means("the table moves of this turn")
    melds: Annotated[Rows[MeldRow], MeldRow, MAX_MELDS] = means("the melds, by their numbers")


class ClassicRackRow(Struct):
    distance: Float32 = means("tiles to exchange for a finish / 8, at most 1")
    outs: Float32 = means("s(unseen tiles that would lower it, 16), after the best discard")
    okeys: Float32 = means("okeys held / 2")
    doubles: Float32 = means("faces held twice / 7")


class ClassicTakeRow(Struct):
    lowers: Float32 = means("1 if the tile lowers the distance")
    okey: Float32 = means("1 for an okey")
    held: Float32 = means("1 if its twin is in the rack")
    melds: Float32 = means("1 if it makes a meld with two tiles of the rack")
    partners: Float32 = means("held faces that share some meld with it / 7")
    outs: Float32 = means("unseen tiles that make a meld with it and a held tile / 14")


class ClassicDiscardRow(Struct):
    spare: Float32 = means("1 if the distance stays as it is; otherwise it rises by one")
    outs: Float32 = means("if spare: s(unseen tiles that would then lower the distance, 16)")
    outs_lost: Float32 = means("s(how many fewer those are than the best discard's, 2); else 1")
    okey: Float32 = means("1 for an okey")
    twice: Float32 = means("1 if held twice")
    number: Float32 = means("its number / 13")
    partners: Float32 = means("held faces that share some meld with it / 7")
    near_taken: Float32 = means("faces known in the next rack that share some meld with it / 7")
    near_passed: Float32 = means("such faces, or its twin, that the next seat passed over / 8")


class ClassicHints(Struct):
    unseen: ByTile = means("copies that the seat cannot place / 2")
    rack_hints: ClassicRackRow = means("the rack as it is")
    take_hints: ClassicTakeRow = means("the tile on offer, before the draw")
    discard_hints: Annotated[Rows[ClassicDiscardRow], ClassicDiscardRow, TILES] = means(
        "each held tile as the discard or the last tile, after the draw"
    )


class Rack101Row(Struct):
    opened: Float32 = means("1 once the seat has opened")
    value: Float32 = means("s(the rack's best value in runs and sets, 101)")
    value_over: Float32 = means("before opening: s(that value less the points needed, 16)")
    pairs: Float32 = means("the most pairs / 11")
    pairs_over: Float32 = means("before opening: s(those pairs less the pairs needed, 1)")
    points: Float32 = means("s(the sum of the rack's numbers, 50)")
    okeys: Float32 = means("okeys held / 2")
    shortest_rack: Float32 = means("the tiles of the opponent who holds fewest / 22")


class Take101Row(Struct):
    gain: Float32 = means("s(what the tile adds to the best value, 16)")
    okey: Float32 = means("1 for an okey")
    held: Float32 = means("1 if its twin is in the rack")
    number: Float32 = means("its number / 13")
    playable: Float32 = means("1 if it fits a meld on the table")
    frees_okey: Float32 = means("1 if it is, or is part of, the price of an okey on the table")


class Discard101Row(Struct):
    spare: Float32 = means("1 if the rack keeps its best value without it")
    number: Float32 = means("its number / 13")
    outs: Float32 = means("unseen tiles that make a meld with it and a held tile / 14")
    spare_outs: Float32 = means("the same, where that held tile is spare")
    okey: Float32 = means("1 for an okey")
    twice: Float32 = means("1 if held twice")
    playable: Float32 = means("1 if it fits a meld on the table")
    frees_okey: Float32 = means("1 if it is, or is part of, the price of an okey on the table")
    unseen_partners: Float32 = means("unseen tiles that share some meld with it / 14")
    near_taken: Float32 = means("faces known in the next rack that share some meld with it / 7")
    near_passed: Float32 = means("such faces, or its twin, that the next seat passed over / 8")


class PlanRow(Struct):
    finishes: Float32 = means("1 if one tile is left")
    okey_last: Float32 = means("1 if that tile is an okey")
    opens: Float32 = means("1 if the plan begins the seat's opening")
    pairs: Float32 = means("1 if the seat is then a pairs opener")
    worth: Float32 = means("its opening's worth afterwards, scaled as in `openings`")
    tiles_left: Float32 = means("tiles left / 22")
    points_left: Float32 = means("s(the sum of their numbers, 50)")
    okeys_left: Float32 = means("okeys left / 2")
    playable_left: Float32 = means("s(tiles left that fit a meld on the table, 2)")
    no_free_discard: Float32 = means("1 if several tiles are left, each playable or an okey")


class Hints101(Struct):
    unseen: ByTile = means("copies that the seat cannot place / 2")
    rack_hints: Rack101Row = means("the rack as it is")
    take_hints: Take101Row = means("the tile on offer, while `take` is legal")
    discard_hints: Annotated[Rows[Discard101Row], Discard101Row, TILES] = means(
        "each held tile as the discard or the last tile, after the draw"
    )
    plan_hints: Annotated[Rows[PlanRow], PlanRow, PLANS] = means("each plan that is offered")


class Hidden(Struct):
    """What `state()` has in front of the table's planes."""

    racks: BySeatAndTile = means("copies in each rack / 2")
    nearness: BySeat = means("each seat's potential, as `shaping` uses it")
    stock: Annotated[Array, np.float32, 2, TILES] = means(
        "1 / place in the drawing order, of the first copy and of the second"
    )
    mover: BySeat = means("1 at the number of the seat to move")
