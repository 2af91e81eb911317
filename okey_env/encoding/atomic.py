"""The atomic actions of 101: one number for each atomic move."""

from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH, FIRST_PLAN, single_move
from okey_env.core.moves import (
    ADD,
    DISCARD,
    FINISH,
    LAY_PAIR,
    LAY_RUN,
    LAY_SET,
    NO_END,
    add_move,
    lay_move,
    move_kind,
    move_meld,
    move_pattern,
    move_size,
    move_tile,
    swap_move,
)
from okey_env.core.state import PAIR, RUN, SET, Knowledge, Public, is_to_move, own_rack
from okey_env.core.tiles import COLOUR, COLOURS, NUMBER, NUMBERS, OKEY
from okey_env.encoding.actions import ATOMIC_LAYOUT, RUN_FORMS, RUN_STARTS, SET_FORMS
from okey_env.jit import count, entry, highest, kernel, lowest
from okey_env.jit.structs import FlagGrid, Ints, Rows, Scratch
from okey_env.okey101.melds import swap_price
from okey_env.okey101.play import legal_moves

_RUNS, _SETS, _PAIRS, _OKEY_PAIRS, _LONE_PAIR, _ON_RUNS, _ON_SETS, _OKEY_ADDS, _SWAPS = (
    plane.offset for plane in ATOMIC_LAYOUT.values() if plane.offset >= FIRST_PLAN
)
_OKEY_ENDS = 3


@kernel
def _action_on_meld(public: Public, move: int) -> int:
    index, tile, pattern = move_meld(move), move_tile(move), move_pattern(move)
    meld = public.melds[index]
    if move_kind(move) != ADD:
        is_second = meld.kind == RUN and NUMBER[lowest(swap_price(meld))] != NUMBER[tile]
        return int(_SWAPS + 2 * index + is_second)
    if tile == OKEY:
        return _OKEY_ADDS + _OKEY_ENDS * index + pattern
    if meld.kind == RUN:
        return _ON_RUNS + 2 * index + (tile > meld.base)
    return int(_ON_SETS + COLOURS * index + COLOUR[tile])


@kernel
def _action_of(public: Public, move: int) -> int:
    kind, tile, real = move_kind(move), move_tile(move), move_pattern(move)
    if kind < DISCARD:
        return kind
    if kind <= FINISH:
        return tile + (FIRST_DISCARD if kind == DISCARD else FIRST_FINISH)
    if kind == LAY_RUN:
        return int(_RUNS + (RUN_STARTS * COLOUR[tile] + NUMBER[tile] - 1) * RUN_FORMS + real - 1)
    if kind == LAY_SET:
        return _SETS + tile * SET_FORMS + real - 1
    if kind != LAY_PAIR:
        return _action_on_meld(public, move)
    if move_size(move) == 1:
        return _LONE_PAIR
    return tile + (_OKEY_PAIRS if count(real) == 1 else _PAIRS)


@kernel
def _move_on_meld(public: Public, action: int) -> int:
    if action < _ON_SETS:
        index, is_high = divmod(action - _ON_RUNS, 2)
        meld = public.melds[index]
        return add_move(meld.base + (meld.size if is_high else -1), index, NO_END)
    if action < _OKEY_ADDS:
        index, colour = divmod(action - _ON_SETS, COLOURS)
        return add_move(public.melds[index].base + NUMBERS * colour, index, NO_END)
    if action < _SWAPS:
        index, end = divmod(action - _OKEY_ADDS, _OKEY_ENDS)
        return add_move(OKEY, index, end)
    index, is_second = divmod(action - _SWAPS, 2)
    price = swap_price(public.melds[index])
    if public.melds[index].kind == RUN:
        price = 1 << (highest(price) if is_second else lowest(price))
    return swap_move(price, index)


@kernel
def move_of_action(public: Public, action: int) -> int:
    """The packed move of a legal action."""
    if action < _RUNS:
        return single_move(action)
    if action < _SETS:
        start, form = divmod(action - _RUNS, RUN_FORMS)
        return lay_move(RUN, start // RUN_STARTS * NUMBERS + start % RUN_STARTS, 3, form + 1)
    if action < _PAIRS:
        base, form = divmod(action - _SETS, SET_FORMS)
        return lay_move(SET, base, 3, form + 1)
    if action < _OKEY_PAIRS:
        return lay_move(PAIR, action - _PAIRS, 2, 0 if action - _PAIRS == OKEY else 0b11)
    if action < _LONE_PAIR:
        return lay_move(PAIR, action - _OKEY_PAIRS, 2, 0b01)
    if action == _LONE_PAIR:
        return lay_move(PAIR, public.indicator, 1, 0b01)
    return _move_on_meld(public, action)


@entry
def atomic_masks(knowledge: Rows[Knowledge], masks: FlagGrid, room: Ints, scratch: Scratch) -> None:
    """`room` holds MAX_LEGAL moves."""
    for row in range(len(knowledge)):
        seat = knowledge[row]
        for action in range(masks.shape[1]):
            masks[row, action] = 0
        legal = legal_moves(seat.public, own_rack(seat), room, scratch) if is_to_move(seat) else 0
        for index in range(legal):
            masks[row, _action_of(seat.public, room[index])] = 1


@entry
def atomic_moves(knowledge: Rows[Knowledge], actions: Ints, moves: Ints) -> None:
    for row in range(len(knowledge)):
        moves[row] = move_of_action(knowledge[row].public, actions[row])


@entry
def atomic_actions(knowledge: Rows[Knowledge], moves: Ints, actions: Ints) -> None:
    for row in range(len(knowledge)):
        actions[row] = _action_of(knowledge[row].public, moves[row])
