"""101's observation and mask, from a seat's knowledge."""

import numpy as np

from okey_env.core.actions import ACTIONS_101, PLANS
from okey_env.core.knowledge import unseen
from okey_env.core.moves import ALL_COLOURS, TAKE
from okey_env.core.state import (
    OTHER,
    SET,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Knowledge,
    Meld,
    Public,
    is_to_move,
    offered_tile,
    own_rack,
    same_side,
)
from okey_env.core.tiles import (
    COLOUR,
    NO_TILE,
    NUMBER,
    NUMBERS,
    OKEY,
    OKEY_BIT,
    TILES,
    Tiles,
    copies,
    has,
    how_many,
    joined,
    okeys,
    plus,
    points,
    size,
)
from okey_env.encoding.layout import Bytes
from okey_env.encoding.shared import (
    MOST_PARTNERS,
    PARTNERS,
    next_seat_holds,
    next_seat_passed,
    outs_of,
    prefetch_next_row,
    row_of,
)
from okey_env.encoding.solved_101 import offer_actions, solve
from okey_env.encoding.solver_cache import Solved, SolverCache
from okey_env.encoding.v1.board import LARGEST_RACK, squash, write_board
from okey_env.encoding.v1.planes import (
    Board,
    Hints101,
    Laid,
    MeldRow,
    PlanRow,
    Rack101Row,
    Take101Row,
)
from okey_env.jit import clear_struct, count, highest, kernel, lowest, shared
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Flags, Scratch, bytes_in
from okey_env.okey101.branch_and_bound import new_planner
from okey_env.okey101.melds import meld_tiles, playable_faces, swap_faces_on
from okey_env.okey101.opening import lone_pair_tile, opening_need
from okey_env.okey101.planned import Offers, new_offers
from okey_env.okey101.value import Memo, most_pairs, value_of

_TABLE_BYTES = bytes_in(Board, Laid)
_laid_in = inside(Laid, Board)
_hints_in = inside(Hints101, Board, Laid)


@kernel
def _worth(public: Public, seat: int) -> float:
    return squash(public.opening_worth[seat], 5 if public.opened[seat] == WITH_PAIRS else 101)


@kernel
def _write_meld(meld: Meld, row: MeldRow) -> None:
    if meld.kind == OTHER:
        return
    row.kind = (meld.kind + 1) * (1 / 3)
    row.size = meld.size * (1 / NUMBERS)
    row.number = NUMBER[meld.base] * (1 / NUMBERS)
    wild = ((1 << meld.size) - 1) & ~meld.real
    colours = (1 << COLOUR[meld.base]) & ALL_COLOURS
    if meld.kind == SET:
        # A set's okeys are written last.
        colours, wild = meld.real, (1 << meld.size) - (1 << count(meld.real))
    row.colours = colours * (1 / ALL_COLOURS)
    if wild:
        row.first_okey = (lowest(wild) + 1) / NUMBERS
        row.second_okey = (count(wild) - 1) * (highest(wild) + 1) / NUMBERS


@kernel
def write_table(knowledge: Knowledge, observation: Bytes) -> None:
    write_board(knowledge, observation)
    public, laid = knowledge.public, _laid_in(observation)
    clear_struct(laid)
    melded = Tiles(0, 0)
    for index in range(public.meld_count):
        meld = public.melds[index]
        _write_meld(meld, laid.melds[index])
        laid.melds[index].seat = (row_of(public, knowledge.seat, meld.seat) + 1) / 4
        melded = joined(melded, meld_tiles(public, meld))
    for tile in range(TILES if melded.once else 0):
        laid.table[tile] = np.float32(copies(melded, tile)) * np.float32(0.5)
    if public.must_use != NO_TILE:
        laid.must_use[public.must_use] = 1
    for seat in range(public.rules.players):
        row = laid.openings[row_of(public, knowledge.seat, seat)]
        row.with_runs = public.opened[seat] == WITH_RUNS
        row.with_pairs = public.opened[seat] == WITH_PAIRS
        row.worth = _worth(public, seat)
        row.penalties = squash(public.penalties[seat], 101)
    laid.laying.opening = public.opening
    laid.laying.opened_now = public.opened_now
    laid.laying.adds = squash(public.adds, 4)


@kernel
def _write_rack(knowledge: Knowledge, value: int, row: Rack101Row) -> None:
    public, seat, rack = knowledge.public, knowledge.seat, own_rack(knowledge)
    pairs = most_pairs(rack, lone_pair_tile(public))
    row.value = squash(value, 101)
    row.pairs = pairs / 11
    row.opened = public.opened[seat] != UNOPENED
    if public.opened[seat] == UNOPENED:
        row.value_over = squash(value - opening_need(public, seat, WITH_RUNS), 16)
        row.pairs_over = squash(pairs - opening_need(public, seat, WITH_PAIRS), 1)
    row.points = squash(points(rack), 50)
    row.okeys = okeys(rack) / 2
    shortest = LARGEST_RACK
    for other in range(public.rules.players):
        if not same_side(public, seat, other):
            shortest = min(shortest, public.rack_sizes[other])
    row.shortest_rack = shortest / LARGEST_RACK


@kernel
def _write_take(public: Public, rack: Tiles, value: int, memo: Memo, row: Take101Row) -> None:
    tile = offered_tile(public)
    row.gain = squash(value_of(plus(rack, 1 << tile), memo) - value, 16)
    row.okey = tile == OKEY
    row.held = has(rack.once, tile)
    row.number = NUMBER[tile] / NUMBERS
    row.playable = has(playable_faces(public), tile)
    row.frees_okey = has(swap_faces_on(public), tile)


@kernel
def _write_discards(knowledge: Knowledge, spare: int, loose: Tiles, hints: Hints101) -> None:
    playable, prices = playable_faces(knowledge.public), swap_faces_on(knowledge.public)
    collected, passed = next_seat_holds(knowledge), next_seat_passed(knowledge)
    tiles = knowledge.rack_once
    while tiles:
        tile = lowest(tiles)
        tiles &= tiles - 1
        row, near = hints.discard_hints[tile], PARTNERS[tile]
        row.spare = has(spare, tile)
        row.number = NUMBER[tile] * (1 / NUMBERS)
        row.outs = how_many(loose, outs_of(tile, knowledge.rack_once)) * (0.5 / MOST_PARTNERS)
        row.spare_outs = how_many(loose, outs_of(tile, spare)) * (0.5 / MOST_PARTNERS)
        row.okey = tile == OKEY
        row.twice = has(knowledge.rack_twice, tile)
        row.playable = has(playable, tile)
        row.frees_okey = has(prices, tile)
        row.unseen_partners = how_many(loose, near) * (0.5 / MOST_PARTNERS)
        row.near_taken = count(collected & near) * (1 / MOST_PARTNERS)
        row.near_passed = count(passed & (near | 1 << tile)) / (MOST_PARTNERS + 1)


@kernel
def _write_plan(before: Public, after: Public, left: Tiles, row: PlanRow) -> None:
    seat, playable = before.seat, playable_faces(after)
    row.finishes = size(left) == 1
    row.okey_last = size(left) == 1 and left.once == OKEY_BIT
    row.opens = before.opened[seat] == UNOPENED
    row.pairs = after.opened[seat] == WITH_PAIRS
    row.worth = _worth(after, seat)
    row.tiles_left = size(left) / LARGEST_RACK
    row.points_left = squash(points(left), 50)
    row.okeys_left = okeys(left) / 2
    row.playable_left = squash(how_many(left, playable), 2)
    row.no_free_discard = size(left) > 1 and left.once & ~(playable | OKEY_BIT) == 0


@kernel
def _write_hints(knowledge: Knowledge, solved: Solved, offers: Offers, hints: Hints101) -> None:
    public, loose = knowledge.public, unseen(knowledge)
    clear_struct(hints)
    for tile in range(TILES):
        hints.unseen[tile] = np.float32(copies(loose, tile)) * np.float32(0.5)
    _write_rack(knowledge, solved.figure, hints.rack_hints)
    if is_to_move(knowledge) and public.drawn:
        _write_discards(knowledge, solved.spare, loose, hints)
        for name in range(PLANS):
            if offers.plans[name].length:
                left = Tiles(offers.once[name], offers.twice[name])
                _write_plan(public, offers.after[name], left, hints.plan_hints[name])


@shared
def observe(
    knowledge: Knowledge,
    cache: SolverCache,
    observation: Bytes,
    mask: Flags,
    scratch: Scratch,
) -> None:
    """The observation has hints if it has room for them."""
    public, offers, has_hints = knowledge.public, new_offers(), len(observation) > _TABLE_BYTES
    rack, planner = own_rack(knowledge), new_planner(scratch)
    prefetch_next_row(observation, 0)
    write_table(knowledge, observation)
    prefetch_next_row(observation, 1)
    if has_hints:
        solve(knowledge.seat, rack, public.drawn, cache, planner.memo)
    if has_hints or len(mask) == ACTIONS_101:
        offer_actions(knowledge, cache, planner, offers, mask)
    prefetch_next_row(observation, 2)
    if has_hints:
        solved, hints = cache.racks[knowledge.seat], _hints_in(observation)
        _write_hints(knowledge, solved, offers, hints)
        if mask[TAKE]:
            _write_take(public, rack, solved.figure, planner.memo, hints.take_hints)
    prefetch_next_row(observation, 3)
