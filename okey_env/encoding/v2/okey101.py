"""101's observation and mask, from a seat's knowledge."""

from okey_env.core.actions import ACTIONS_101, PLANS
from okey_env.core.knowledge import unseen
from okey_env.core.moves import TAKE
from okey_env.core.state import (
    HIGH,
    LOW,
    MAX_SEATS,
    OTHER,
    RACK_101,
    RUN,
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
    tracks_turn,
)
from okey_env.core.tiles import (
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
from okey_env.encoding.shared import PARTNERS, next_seat_passed, outs_of, prefetch_next_row, row_of
from okey_env.encoding.solved_101 import offer_actions, solve
from okey_env.encoding.solver_cache import Solved, SolverCache
from okey_env.encoding.v2.board import DIGITS, byte, signed, write_board, write_piles
from okey_env.encoding.v2.planes import (
    MIDDLE,
    PILES_101,
    Board,
    Hints101,
    Laid,
    MeldRow,
    Moves101,
    Piles101,
    PlanRow,
    Rack101Row,
    Take101Row,
)
from okey_env.jit import clear_struct, count, highest, kernel, lowest, shared
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Flags, Scratch, bytes_in
from okey_env.okey101.branch_and_bound import new_planner
from okey_env.okey101.melds import meld_tiles, playable_faces, swap_faces_on
from okey_env.okey101.opening import adds_left, lone_pair_tile, must_wait, opening_need, pairs_left
from okey_env.okey101.planned import Offers, new_offers
from okey_env.okey101.value import Memo, most_pairs, value_of

_MOVES_BYTES, _TABLE_BYTES = bytes_in(Moves101), bytes_in(Moves101, Piles101, Board, Laid)
_board_in, _laid_in = inside(Board, Piles101), inside(Laid, Piles101, Board)
_hints_in = inside(Hints101, Moves101, Piles101, Board, Laid)


@kernel
def _write_meld(meld: Meld, seat_row: int, row: MeldRow) -> None:
    row.shape = 64 * meld.kind + 16 * seat_row + meld.size
    row.tile = (meld.base + 1) * (meld.kind != OTHER)
    wild = ((1 << meld.size) - 1) & ~meld.real
    if meld.kind != RUN:
        row.okeys = meld.real
    elif wild:
        row.okeys = lowest(wild) + 1 + 16 * (count(wild) - 1) * (highest(wild) + 1)


@kernel
def _write_laying(public: Public, laid: Laid) -> None:
    row, kind = laid.laying, public.opened[public.seat]
    row.opening, row.opened_now = public.opening, public.opened_now
    row.must_wait = must_wait(public)
    row.adds, row.adds_left = public.adds, byte(adds_left(public, kind))
    row.new_melds, row.pairs_left = public.new_melds, byte(pairs_left(public, kind))
    noted = 0
    for index in range(public.meld_count if tracks_turn(public.rules) else 0):
        for end in (LOW, HIGH):
            for _ in range(min(public.grown[index, end], RACK_101 - noted)):
                laid.grown[noted] = 1 + 2 * index + end
                noted += 1


@shared
def write_table(knowledge: Knowledge, row: Bytes) -> None:
    public, board, laid, melded = knowledge.public, _board_in(row), _laid_in(row), Tiles(0, 0)
    write_piles(knowledge, row[:PILES_101])
    write_board(knowledge, board)
    board.more_rules[0], board.more_rules[1] = public.rules.set_swap, not public.rules.pair_swap
    clear_struct(laid)
    for index in range(public.meld_count):
        meld = public.melds[index]
        _write_meld(meld, row_of(public, knowledge.seat, meld.seat), laid.melds[index])
        melded = joined(melded, meld_tiles(public, meld))
    for tile in range(TILES if public.meld_count else 0):
        board.placed[tile] += DIGITS[MAX_SEATS] * copies(melded, tile)
    for seat in range(public.rules.players):
        opening = laid.openings[row_of(public, knowledge.seat, seat)]
        opening.with_runs = public.opened[seat] == WITH_RUNS
        opening.with_pairs = public.opened[seat] == WITH_PAIRS
        opening.worth = byte(public.opening_worth[seat])
        opening.penalties, opening.penalties_rest = signed(public.penalties[seat])
    _write_laying(public, laid)


@kernel
def _write_rack(knowledge: Knowledge, value: int, row: Rack101Row) -> None:
    public, seat, rack = knowledge.public, knowledge.seat, own_rack(knowledge)
    pairs, unopened = most_pairs(rack, lone_pair_tile(public)), public.opened[seat] == UNOPENED
    row.opened, row.value, row.pairs = not unopened, byte(value), pairs
    row.value_over = byte(MIDDLE + unopened * (value - opening_need(public, seat, WITH_RUNS)))
    row.pairs_over = byte(MIDDLE + unopened * (pairs - opening_need(public, seat, WITH_PAIRS)))
    row.points, row.okeys, row.shortest_rack = byte(points(rack)), okeys(rack), RACK_101 + 1
    for other in range(public.rules.players):
        if not same_side(public, seat, other):
            row.shortest_rack = min(row.shortest_rack, public.rack_sizes[other])


@kernel
def _write_take(public: Public, rack: Tiles, value: int, memo: Memo, row: Take101Row) -> None:
    tile = offered_tile(public)
    row.gain = byte(value_of(plus(rack, 1 << tile), memo) - value)
    row.playable = has(playable_faces(public), tile)
    row.frees_okey = has(swap_faces_on(public), tile)


@kernel
def _write_discards(knowledge: Knowledge, spare: int, loose: Tiles, hints: Hints101) -> None:
    playable, prices = playable_faces(knowledge.public), swap_faces_on(knowledge.public)
    tiles, passed = knowledge.rack_once, next_seat_passed(knowledge)
    for place in range(count(tiles)):
        tile, row = lowest(tiles), hints.discard_hints[place]
        tiles &= tiles - 1
        row.spare = has(spare, tile)
        row.outs = how_many(loose, outs_of(tile, knowledge.rack_once))
        row.spare_outs = how_many(loose, outs_of(tile, spare))
        row.fits = 2 * has(playable, tile) + has(prices, tile)
        row.near_passed = count(passed & (PARTNERS[tile] | 1 << tile))


@kernel
def _write_plan(before: Public, after: Public, left: Tiles, row: PlanRow) -> None:
    seat, playable = before.seat, playable_faces(after)
    row.finishes = size(left) == 1
    row.opens = before.opened[seat] == UNOPENED
    row.pairs = after.opened[seat] == WITH_PAIRS
    row.worth = byte(after.opening_worth[seat])
    row.tiles_left, row.points_left, row.okeys_left = size(left), byte(points(left)), okeys(left)
    row.playable_left = how_many(left, playable)
    row.no_free_discard = size(left) > 1 and left.once & ~(playable | OKEY_BIT) == 0


@kernel
def _write_hints(knowledge: Knowledge, solved: Solved, offers: Offers, hints: Hints101) -> None:
    public, loose = knowledge.public, unseen(knowledge)
    clear_struct(hints)
    for tile in range(TILES):
        hints.unseen[tile] = copies(loose, tile)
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
    """All but the moves. The observation has hints if it has room for them."""
    public, offers, has_hints = knowledge.public, new_offers(), len(observation) > _TABLE_BYTES
    rack, planner = own_rack(knowledge), new_planner(scratch)
    write_table(knowledge, observation[_MOVES_BYTES:])
    prefetch_next_row(observation, 0)
    prefetch_next_row(observation, 1)
    # The value comes first, since the mask can then read it from the memo.
    if has_hints:
        solve(knowledge.seat, rack, public.drawn, cache, planner.memo)
    if has_hints or len(mask) == ACTIONS_101:
        offer_actions(knowledge, cache, planner, offers, mask)
    prefetch_next_row(observation, 2)
    prefetch_next_row(observation, 3)
    if has_hints:
        solved, hints = cache.racks[knowledge.seat], _hints_in(observation)
        _write_hints(knowledge, solved, offers, hints)
        if mask[TAKE]:
            _write_take(public, rack, solved.figure, planner.memo, hints.take_hints)
