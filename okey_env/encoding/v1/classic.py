"""Classic's observation and mask, from a seat's knowledge."""

import numpy as np

from okey_env.classic.play import fill_mask, seat_may_finish
from okey_env.core.actions import clear_mask
from okey_env.core.knowledge import unseen
from okey_env.core.state import CLASSIC_RACK, Knowledge, is_to_move, offered_tile, own_rack
from okey_env.core.tiles import (
    ALL_FACES,
    NUMBER,
    NUMBERS,
    OKEY,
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
    MOST_PARTNERS,
    PARTNERS,
    next_seat_holds,
    next_seat_passed,
    outs_of,
    prefetch_next_row,
    rank_in,
)
from okey_env.encoding.solved_classic import FAR, solve
from okey_env.encoding.solver_cache import Solved, SolverCache
from okey_env.encoding.v1.board import squash, write_board
from okey_env.encoding.v1.planes import Board, ClassicHints, ClassicTakeRow
from okey_env.jit import clear_struct, count, kernel, lowest
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Flags, Scratch, bytes_in

_TABLE_BYTES = bytes_in(Board)
_hints_in = inside(ClassicHints, Board)


@kernel
def _write_take(tile: int, rack: Tiles, wanted: int, loose: Tiles, row: ClassicTakeRow) -> None:
    row.lowers = has(wanted, tile)
    row.okey = tile == OKEY
    row.held = has(rack.once, tile)
    row.melds = has(completers(rack.once), tile)
    row.partners = count(rack.once & PARTNERS[tile]) / MOST_PARTNERS
    row.outs = how_many(loose, outs_of(tile, rack.once)) / (2 * MOST_PARTNERS)


@kernel
def _write_discards(knowledge: Knowledge, solved: Solved, loose: Tiles, hints: ClassicHints) -> int:
    """Return the outs of the best discard."""
    most = 0
    for rank in range(count(solved.spare)):
        most = max(most, how_many(loose, solved.outs[rank]))
    collected, passed = next_seat_holds(knowledge), next_seat_passed(knowledge)
    tiles = knowledge.rack_once
    while tiles:
        tile = lowest(tiles)
        tiles &= tiles - 1
        row, near, spare = hints.discard_hints[tile], PARTNERS[tile], has(solved.spare, tile)
        outs = spare * how_many(loose, solved.outs[spare * rank_in(solved.spare, tile)])
        row.spare = spare
        row.outs = squash(outs, 16)
        row.outs_lost = max(squash(most - outs, 2), 1 - spare)
        row.okey = tile == OKEY
        row.twice = has(knowledge.rack_twice, tile)
        row.number = NUMBER[tile] * (1 / NUMBERS)
        row.partners = count(knowledge.rack_once & near) * (1 / MOST_PARTNERS)
        row.near_taken = count(collected & near) * (1 / MOST_PARTNERS)
        row.near_passed = count(passed & (near | 1 << tile)) / (MOST_PARTNERS + 1)
    return most


@kernel
def _write_hints(knowledge: Knowledge, solved: Solved, hints: ClassicHints) -> None:
    public, rack, loose = knowledge.public, own_rack(knowledge), unseen(knowledge)
    clear_struct(hints)
    for tile in range(TILES):
        hints.unseen[tile] = np.float32(copies(loose, tile)) * np.float32(0.5)
    if size(rack) > CLASSIC_RACK:
        outs = _write_discards(knowledge, solved, loose, hints)
    else:
        outs = how_many(loose, solved.outs[0])
        if is_to_move(knowledge):
            wanted = solved.outs[0] | (OKEY_BIT if solved.figure else 0)
            _write_take(offered_tile(public), rack, wanted, loose, hints.take_hints)
    row = hints.rack_hints
    row.distance = min(solved.figure, FAR) / FAR
    row.outs = squash(outs, 16)
    row.okeys = okeys(rack) / 2
    row.doubles = count(rack.twice & ALL_FACES) / 7


@kernel
def observe(
    knowledge: Knowledge,
    cache: SolverCache,
    observation: Bytes,
    mask: Flags,
    _scratch: Scratch,
) -> None:
    """The observation has hints if it has room for them."""
    public, rack = knowledge.public, own_rack(knowledge)
    finishing, has_hints = 0, len(observation) > _TABLE_BYTES
    prefetch_next_row(observation, 0)
    write_board(knowledge, observation)
    prefetch_next_row(observation, 1)
    if has_hints or seat_may_finish(public, knowledge.seat, rack):
        finishing = solve(public, knowledge.seat, rack, cache.racks[knowledge.seat]).finishing
    prefetch_next_row(observation, 2)
    if has_hints:
        _write_hints(knowledge, cache.racks[knowledge.seat], _hints_in(observation))
    prefetch_next_row(observation, 3)
    if is_to_move(knowledge):
        fill_mask(public, rack, finishing, mask)
    else:
        clear_mask(mask)
