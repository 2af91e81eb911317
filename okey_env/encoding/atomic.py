"""The atomic actions of 101: one number for each atomic move.

Each meld has two swaps. Under `set_swap = "one"` a set with two okeys can have a third, which has
no action. The first is then legal too, since the okey that it wins can replace its tile anywhere.
"""

from typing import Annotated

import numpy as np

from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH, FIRST_PLAN, clear_mask, single_move
from okey_env.core.moves import (
    ADD,
    DISCARD,
    FINISH,
    LAY_PAIR,
    LAY_RUN,
    LAY_SET,
    MAX_LEGAL,
    NO_END,
    Plan,
    add_move,
    lay_move,
    move_kind,
    move_meld,
    move_pattern,
    move_size,
    move_tile,
    swap_faces,
    swap_move,
)
from okey_env.core.state import PAIR, RUN, SET, Knowledge, Public, is_to_move, own_rack
from okey_env.core.tiles import COLOUR, COLOURS, NUMBER, NUMBERS, OKEY, Tiles
from okey_env.encoding.actions import ATOMIC_LAYOUT, RUN_FORMS, RUN_STARTS, SET_FORMS
from okey_env.jit import count, entry, kernel, lowest, on_stack, shared
from okey_env.jit.addresses import array_at
from okey_env.jit.intrinsics import address_of
from okey_env.jit.structs import Array, FlagGrid, Flags, Ints, Rows, Scratch, Struct
from okey_env.okey101.melds import swap_price, swaps_whole
from okey_env.okey101.play import legal_moves

_RUNS, _SETS, _PAIRS, _OKEY_PAIRS, _LONE_PAIR, _ON_RUNS, _ON_SETS, _OKEY_ADDS, _SWAPS = (
    plane.offset for plane in ATOMIC_LAYOUT.values() if plane.offset >= FIRST_PLAN
)
_OKEY_ENDS = 3
NO_ACTION = -2


class _Legal(Struct):
    moves: Annotated[Array, np.int64, MAX_LEGAL]


_new_legal, _moves_at = on_stack(_Legal), array_at(Ints)


@kernel
def _swap_choices(public: Public, rack: Tiles, index: int) -> int:
    """The faces whose two lowest are the meld's swaps."""
    price = swap_price(public, public.melds[index])
    return price & rack.once if public.melds[index].kind == SET else price


@kernel
def _action_on_meld(public: Public, rack: Tiles, move: int) -> int:
    index, tile, pattern = move_meld(move), move_tile(move), move_pattern(move)
    meld = public.melds[index]
    if move_kind(move) != ADD:
        before = count(_swap_choices(public, rack, index) & ((1 << lowest(swap_faces(move))) - 1))
        return _SWAPS + 2 * index + before if before < 2 else NO_ACTION
    if tile == OKEY:
        return _OKEY_ADDS + _OKEY_ENDS * index + pattern
    if meld.kind == RUN:
        return _ON_RUNS + 2 * index + (tile > meld.base)
    return int(_ON_SETS + COLOURS * index + COLOUR[tile])


@kernel
def _action_of(public: Public, rack: Tiles, move: int) -> int:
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
        return _action_on_meld(public, rack, move)
    if move_size(move) == 1:
        return _LONE_PAIR
    return tile + (_OKEY_PAIRS if count(real) == 1 else _PAIRS)


@kernel
def _move_on_meld(public: Public, rack: Tiles, action: int) -> int:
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
    price = _swap_choices(public, rack, index)
    if not swaps_whole(public, public.melds[index]):
        price = 1 << lowest(price & (price - 1) if is_second else price)
    return swap_move(price, index)


@kernel
def move_of_action(public: Public, rack: Tiles, action: int) -> int:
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
    return _move_on_meld(public, rack, action)


@shared
def atomic_plan(public: Public, rack: Tiles, action: int, plan: Plan, _scratch: Scratch) -> None:
    """The game's `plan_of`, for atomic actions."""
    plan.length, plan.moves[0] = 1, move_of_action(public, rack, action)


@shared
def atomic_mask(public: Public, rack: Tiles, mask: Flags, scratch: Scratch) -> None:
    """The game's `action_mask`, for atomic actions."""
    moves = _moves_at(address_of(_new_legal()), (MAX_LEGAL,))
    clear_mask(mask)
    for index in range(legal_moves(public, rack, moves, scratch)):
        action = _action_of(public, rack, moves[index])
        if action != NO_ACTION:
            mask[action] = 1


@entry
def atomic_masks(knowledge: Rows[Knowledge], masks: FlagGrid, scratch: Scratch) -> None:
    """The masks of seats that are not to move are left as they are."""
    for row in range(len(knowledge)):
        if is_to_move(knowledge[row]):
            atomic_mask(knowledge[row].public, own_rack(knowledge[row]), masks[row], scratch)


@entry
def atomic_moves(knowledge: Rows[Knowledge], actions: Ints, moves: Ints) -> None:
    for row in range(len(knowledge)):
        moves[row] = move_of_action(knowledge[row].public, own_rack(knowledge[row]), actions[row])


@entry
def atomic_actions(knowledge: Rows[Knowledge], moves: Ints, actions: Ints, exact: bool) -> None:
    """A third swap is NO_ACTION if `exact`, and otherwise the first."""
    for row in range(len(knowledge)):
        action = _action_of(knowledge[row].public, own_rack(knowledge[row]), moves[row])
        is_replaced = action == NO_ACTION and not exact
        actions[row] = _SWAPS + 2 * move_meld(moves[row]) if is_replaced else action
