"""Classic's observation and mask, from a seat's knowledge."""

import numpy as np

from okey_env.classic.distance import finishing_tiles, measure_within, new_reach
from okey_env.classic.play import fill_mask
from okey_env.classic.scoring import lone_twin
from okey_env.core.knowledge import unseen
from okey_env.core.state import CLASSIC_RACK, Knowledge, Public, is_to_move, offered_tile, own_rack
from okey_env.core.tiles import (
    ALL_FACES,
    NO_TILE,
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
from okey_env.encoding.memory import Memory, Solved, only_loss
from okey_env.encoding.v1.board import prefetch_next_row, squash, write_board
from okey_env.encoding.v1.hints import (
    MOST_PARTNERS,
    PARTNERS,
    next_seat_holds,
    next_seat_passed,
    outs_of,
    rank_in,
)
from okey_env.encoding.v1.planes import Board, ClassicHints, ClassicTakeRow, floats_in
from okey_env.jit import clear_struct, count, kernel, lowest
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Flags, Floats, Scratch

_FAR = 8
_TABLE_FLOATS = floats_in(Board)
_hints_in = inside(ClassicHints, Board)


@kernel
def _measure(public: Public, seat: int, rack: Tiles, furthest: int, solved: Solved) -> None:
    reach = new_reach()
    measure_within(rack, public.rules.ace_high, lone_twin(public, seat), furthest, reach)
    solved.figure, solved.spare, solved.finishing = reach.distance, 0, 0
    solved.outs[0] = reach.wanted if reach.distance else 0
    if size(rack) > CLASSIC_RACK:
        solved.finishing = finishing_tiles(rack, reach)
        solved.spare = tiles = reach.spare if reach.distance else solved.finishing
        for rank in range(count(tiles)):
            solved.outs[rank] = reach.outs[lowest(tiles)] if reach.distance else 0
            tiles &= tiles - 1


@kernel
def _furthest(solved: Solved, rack: Tiles) -> int:
    """After a draw or a discard the distance is known, which spares the search its weaker tries."""
    before = Tiles(solved.once, solved.twice)
    drawn = only_loss(rack, before)
    if drawn != NO_TILE:
        return max(solved.figure - has(solved.outs[0] | OKEY_BIT, drawn), 0)
    return CLASSIC_RACK if only_loss(before, rack) == NO_TILE else solved.figure + 1


@kernel
def _solve(public: Public, seat: int, rack: Tiles, memory: Memory) -> Solved:
    """The answer for 15 tiles holds the answers for the racks that a spare discard leaves."""
    solved, before = memory.racks[seat], Tiles(memory.racks[seat].once, memory.racks[seat].twice)
    variant = 2 * lone_twin(public, seat) + public.rules.ace_high
    if solved.variant == variant and before == rack:
        return solved
    gone = only_loss(before, rack) if solved.variant == variant else NO_TILE
    if gone != NO_TILE and has(solved.spare, gone):
        solved.outs[0] = solved.outs[rank_in(solved.spare, gone)]
        solved.spare = solved.finishing = 0
    else:
        furthest = _furthest(solved, rack) if solved.variant == variant else CLASSIC_RACK
        _measure(public, seat, rack, furthest, solved)
    solved.once, solved.twice = rack
    solved.variant = variant
    return solved


@kernel
def potential(public: Public, seat: int, rack: Tiles, memory: Memory, _scratch: Scratch) -> float:
    return -min(_solve(public, seat, rack, memory).figure, _FAR) / _FAR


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
    row.distance = min(solved.figure, _FAR) / _FAR
    row.outs = squash(outs, 16)
    row.okeys = okeys(rack) / 2
    row.doubles = count(rack.twice & ALL_FACES) / 7


@kernel
def observe(
    knowledge: Knowledge, memory: Memory, observation: Floats, mask: Flags, _scratch: Scratch
) -> None:
    """The observation has hints if it has room for them."""
    public, rack = knowledge.public, own_rack(knowledge)
    finishing, has_hints = 0, len(observation) > _TABLE_FLOATS
    prefetch_next_row(observation, 0)
    write_board(knowledge, observation)
    prefetch_next_row(observation, 1)
    if has_hints or size(rack) > CLASSIC_RACK:
        finishing = _solve(public, knowledge.seat, rack, memory).finishing
    prefetch_next_row(observation, 2)
    if has_hints:
        _write_hints(knowledge, memory.racks[knowledge.seat], _hints_in(observation))
    prefetch_next_row(observation, 3)
    if is_to_move(knowledge):
        fill_mask(public, rack, finishing, mask)
    else:
        for action in range(len(mask)):
            mask[action] = 0
