"""A hand's moves as two bytes each, a code and a tile, and what one seat may recall of them.

`Knowledge` has no moves, since everything copies it. They come from a table's log, or a view.
"""

from typing import Annotated

import numpy as np

from okey_env.core.deal import full_stock
from okey_env.core.moves import (
    ADD,
    DISCARD,
    DRAW,
    FINISH,
    LAY_PAIR,
    LAY_RUN,
    LAY_SET,
    LOW_END,
    SWAP,
    TAKE,
    move_kind,
    move_meld,
    move_pattern,
    move_size,
    move_tile,
    swap_faces,
)
from okey_env.core.state import (
    MAX_MELDS,
    MAX_SEATS,
    SEE_ALL,
    Knowledge,
    Table,
    next_seat,
)
from okey_env.core.tiles import NO_TILE
from okey_env.encoding.actions import RUN_FORMS, SET_FORMS
from okey_env.encoding.layout import ByteGrid, Bytes, Plane, end_to_end, size_of
from okey_env.jit import count, entry, kernel, lowest, on_stack
from okey_env.jit.intrinsics import address_of, prefetch
from okey_env.jit.structs import Array, IntGrid, Ints, Rows, Struct, bytes_in

MOVE_CODES = end_to_end(
    Plane(name, 0, (size,), meaning)
    for name, size, meaning in (
        ("none", 1, "no move"),
        ("draw", 1, "the tile is given only for the observer's own draws"),
        ("take", 1, "the tile taken"),
        ("pass", 1, "no tile"),
        ("show", 1, "no tile"),
        ("discard", 1, "that tile"),
        ("finish", 1, "with that tile"),
        ("run", RUN_FORMS, "a run of three from that face, by the form of its atomic action"),
        ("set", SET_FORMS, "a set of three of that red face's number, likewise"),
        ("pair", 3, "two of that tile; it and an okey; the indicator's twin alone"),
        ("add", MAX_MELDS, "that tile, on that meld"),
        ("add_low", MAX_MELDS, "an okey, at the low end of that run"),
        ("swap", MAX_MELDS, "with that meld; the tile is the first that was put down"),
    )
)
CODES = size_of(MOVE_CODES)
_DRAW, _RUNS, _SETS, _PAIRS, _ADDS, _LOW_ADDS, _SWAPS = (
    MOVE_CODES[name].offset for name in ("draw", "run", "set", "pair", "add", "add_low", "swap")
)
# In a History, a draw's code names the one seat that saw its tile.
_SECRET = 256 - MAX_SEATS
_MOST_RECALLED = 256


class History(Struct):
    """Like a table, it holds every seat's draws. Set `followed` to 0 for a new hand."""

    followed: int  # moves of the log
    kept: int  # the latest of those, which lie in the arrays
    stock: int
    mover: int
    discarded: int
    codes: Annotated[Array, np.uint8, 2 * _MOST_RECALLED]
    tiles: Annotated[Array, np.uint8, 2 * _MOST_RECALLED]


_new_history = on_stack(History)
_HISTORY_BYTES = bytes_in(History)
_HEAD_BYTES = _HISTORY_BYTES - 4 * _MOST_RECALLED


@kernel
def _table_code(move: int) -> int:
    kind, pattern = move_kind(move), move_pattern(move)
    if kind in (LAY_RUN, LAY_SET):
        return (_RUNS if kind == LAY_RUN else _SETS) + pattern - 1
    if kind == LAY_PAIR:
        return _PAIRS + (2 if move_size(move) == 1 else int(count(pattern) == 1))
    if kind == ADD:
        return (_LOW_ADDS if pattern == LOW_END else _ADDS) + move_meld(move)
    return _SWAPS + move_meld(move)


@kernel
def _note(history: History, table: Table, move: int) -> None:
    kind = move_kind(move)
    code, tile = _DRAW + kind, move_tile(move)
    if kind == DRAW:
        history.stock -= 1
        code, tile = _SECRET + history.mover, table.stock[history.stock]
    elif kind == DISCARD:
        history.mover, history.discarded = next_seat(table.public, history.mover), tile
    elif kind < DISCARD:
        tile = history.discarded if kind == TAKE else NO_TILE
    elif kind > FINISH:
        code, tile = _table_code(move), lowest(swap_faces(move)) if kind == SWAP else tile
    if history.kept == 2 * _MOST_RECALLED:
        history.kept = _MOST_RECALLED
        for place in range(_MOST_RECALLED):
            history.codes[place] = history.codes[_MOST_RECALLED + place]
            history.tiles[place] = history.tiles[_MOST_RECALLED + place]
    history.codes[history.kept] = code
    history.tiles[history.kept] = 0 if tile == NO_TILE else tile + 1
    history.kept += 1


@kernel
def follow(history: History, table: Table, log: Ints, length: int) -> None:
    """Bring the history up to the first `length` moves of the table's log."""
    if history.followed == 0:
        rules = table.public.rules
        history.stock = full_stock(rules)
        history.kept, history.mover = 0, table.public.starter
    for place in range(history.followed, length):
        _note(history, table, log[place])
    history.followed = length


@kernel
def prefetch_history(history: History, log: Ints) -> None:
    """What `follow` and `recall` will touch. A batch's histories outgrow a core's caches."""
    codes = address_of(history) + _HEAD_BYTES
    prefetch(codes, history.kept + 1)
    prefetch(codes + 2 * _MOST_RECALLED, history.kept + 1)
    prefetch(address_of(log) + log.itemsize * history.followed, 1)
    prefetch(address_of(history) + _HISTORY_BYTES, 1)


@kernel
def recall(history: History, knowledge: Knowledge, room: int, observation: Bytes) -> None:
    """Write the latest `room` moves as this seat saw them, at the start of its observation."""
    may_recall = knowledge.public.rules.visible_discards == SEE_ALL
    recalled, own = min(history.kept, room) * may_recall, np.uint8(_SECRET + knowledge.seat)
    first, tiles = np.uint64(history.kept - recalled), np.uint64(room)
    # Unsigned indices let these loops be vectorised.
    for place in range(np.uint64(2 * room)):
        observation[place] = 0
    for place in range(np.uint64(recalled)):
        code, tile = history.codes[first + place], history.tiles[first + place]
        is_draw = code >= np.uint8(_SECRET)
        observation[place] = np.uint8(_DRAW) if is_draw else code
        observation[tiles + place] = np.uint8(0) if is_draw & (code != own) else tile


@entry
def recall_tables(
    tables: Rows[Table],
    which: Ints,
    log: IntGrid,
    lengths: Ints,
    knowledge: Rows[Knowledge],
    room: int,
    observations: ByteGrid,
) -> None:
    """`recall` for the seats to move at the tables of `which`."""
    history = _new_history()
    for row in range(len(which)):
        history.followed = 0
        follow(history, tables[which[row]], log[which[row]], lengths[which[row]])
        recall(history, knowledge[row], room, observations[row])


@entry
def recall_rows(
    tables: Rows[Table],
    log: Ints,
    lengths: Ints,
    knowledge: Rows[Knowledge],
    room: int,
    observations: ByteGrid,
) -> None:
    """`recall` for moments of one hand, in order. `lengths` is how many moves came before each."""
    history = _new_history()
    history.followed = 0
    for row in range(len(lengths)):
        follow(history, tables[0], log, lengths[row])
        recall(history, knowledge[row], room, observations[row])
