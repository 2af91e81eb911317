"""Classic's observation and mask, from a seat's knowledge."""

from okey_env.classic.play import fill_mask, seat_may_finish
from okey_env.core.actions import clear_mask
from okey_env.core.knowledge import unseen
from okey_env.core.state import CLASSIC_RACK, Knowledge, is_to_move, offered_tile, own_rack
from okey_env.core.tiles import (
    ALL_FACES,
    OKEY_BIT,
    TILES,
    Tiles,
    completers,
    copies,
    has,
    how_many,
    okeys,
    size,
)
from okey_env.encoding.layout import Bytes
from okey_env.encoding.shared import (
    PARTNERS,
    next_seat_holds,
    next_seat_passed,
    outs_of,
    prefetch_next_row,
    rank_in,
)
from okey_env.encoding.solved_classic import solve
from okey_env.encoding.solver_cache import Solved, SolverCache
from okey_env.encoding.v2.board import write_board, write_piles
from okey_env.encoding.v2.planes import (
    CLASSIC_PILES,
    Board,
    ClassicHints,
    ClassicMoves,
    ClassicPiles,
    ClassicTakeRow,
)
from okey_env.jit import clear_struct, count, kernel, lowest
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Flags, Scratch, bytes_in

_MOST_OUTS_LOST = 8
_MOVES_BYTES, _TABLE_BYTES = bytes_in(ClassicMoves), bytes_in(ClassicMoves, ClassicPiles, Board)
_board_in = inside(Board, ClassicPiles)
_hints_in = inside(ClassicHints, ClassicMoves, ClassicPiles, Board)


@kernel
def write_table(knowledge: Knowledge, row: Bytes) -> None:
    write_piles(knowledge, row[:CLASSIC_PILES])
    write_board(knowledge, _board_in(row))


@kernel
def _write_take(tile: int, rack: Tiles, wanted: int, loose: Tiles, row: ClassicTakeRow) -> None:
    row.lowers = has(wanted, tile)
    row.melds = has(completers(rack.once), tile)
    row.partners = count(rack.once & PARTNERS[tile])
    row.outs = how_many(loose, outs_of(tile, rack.once))


@kernel
def _write_discards(knowledge: Knowledge, solved: Solved, loose: Tiles, hints: ClassicHints) -> int:
    """Return the outs of the best discard."""
    most = 0
    for rank in range(count(solved.spare)):
        most = max(most, how_many(loose, solved.outs[rank]))
    collected, passed = next_seat_holds(knowledge), next_seat_passed(knowledge)
    tiles = knowledge.rack_once
    for place in range(count(tiles)):
        tile = lowest(tiles)
        tiles &= tiles - 1
        row, near, spare = hints.discard_hints[place], PARTNERS[tile], has(solved.spare, tile)
        outs = spare * how_many(loose, solved.outs[spare * rank_in(solved.spare, tile)])
        row.spare, row.outs = spare, outs
        row.outs_lost = min(most - outs + _MOST_OUTS_LOST * (1 - spare), _MOST_OUTS_LOST)
        row.partners = count(knowledge.rack_once & near)
        row.near_taken = count(collected & near)
        row.near_passed = count(passed & (near | 1 << tile))
    return most


@kernel
def _write_hints(knowledge: Knowledge, solved: Solved, hints: ClassicHints) -> None:
    public, rack, loose = knowledge.public, own_rack(knowledge), unseen(knowledge)
    clear_struct(hints)
    for tile in range(TILES):
        hints.unseen[tile] = copies(loose, tile)
    row = hints.rack_hints
    row.distance, row.okeys, row.doubles = solved.figure, okeys(rack), count(rack.twice & ALL_FACES)
    if size(rack) > CLASSIC_RACK:
        row.outs = _write_discards(knowledge, solved, loose, hints)
    else:
        row.outs = how_many(loose, solved.outs[0])
        if is_to_move(knowledge):
            wanted = solved.outs[0] | (OKEY_BIT if solved.figure else 0)
            _write_take(offered_tile(public), rack, wanted, loose, hints.take_hints)


@kernel
def observe(
    knowledge: Knowledge,
    cache: SolverCache,
    observation: Bytes,
    mask: Flags,
    _scratch: Scratch,
) -> None:
    """All but the moves. The observation has hints if it has room for them."""
    public, rack = knowledge.public, own_rack(knowledge)
    finishing, has_hints = 0, len(observation) > _TABLE_BYTES
    write_table(knowledge, observation[_MOVES_BYTES:])
    prefetch_next_row(observation, 0)
    prefetch_next_row(observation, 1)
    if has_hints or seat_may_finish(public, knowledge.seat, rack):
        finishing = solve(public, knowledge.seat, rack, cache.racks[knowledge.seat]).finishing
    prefetch_next_row(observation, 2)
    prefetch_next_row(observation, 3)
    if has_hints:
        _write_hints(knowledge, cache.racks[knowledge.seat], _hints_in(observation))
    if is_to_move(knowledge):
        fill_mask(public, rack, finishing, mask)
    else:
        clear_mask(mask)
