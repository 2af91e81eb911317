"""Other hidden racks with which the other seats would have played exactly as they did.

Much of one decision's loss is the luck of who held what. When the other seats' agents are known,
that luck can be averaged out with no bias: swap two hidden tiles, and keep the swap only if those
seats still make every move that they made. This is a Metropolis chain over the deals that fit the
hand so far, and it starts from one of them, the true one, so it needs no warming up.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from okey_agents.arena import CALLER
from okey_agents.protocol import Player
from okey_env.core.chance import mix, pick
from okey_env.core.moves import MAX_PLAN, TAKE
from okey_env.core.state import MAX_SEATS, NO_SEAT, UNOPENED, Table, rack_of, set_rack
from okey_env.core.tiles import OKEY_BIT, has, minus, plus
from okey_env.jit import copy_struct, entry, kernel
from okey_env.jit.structs import (
    Array,
    Ints,
    Rows,
    Struct,
    as_array,
    as_rows,
    dtype_of,
    new_rows,
    row_from,
)
from okey_env.notation.tiles import listed
from okey_env.rules import Rules
from okey_env.tables import Tables, as_ints
from okey_eval.mistakes.turns import JUDGED, Decision, play_turns, rows_of

_STOCK, _NO_MOVE = NO_SEAT, -1
_LONGEST_TURN = 2 * MAX_PLAN


class Slot(Struct):
    """Where a hidden tile lies: at a place of the stock, or in a rack since one of the turns."""

    tile: int
    holder: int
    place: int  # in the stock; or else the first of the turns with this tile in the rack
    end: int  # of the holder's turns
    barred: int  # the tiles that the holder has shown, which stay where they are


class Chain(Struct):
    first_slot: int
    slots: int
    # The swap on trial, and where its trials end.
    one: int
    other: int
    end: int


@kernel
def _replace(table: Table, seat: int, old: int, new: int) -> None:
    set_rack(table, seat, plus(minus(rack_of(table, seat), 1 << old), 1 << new))


@kernel
def _change(table: Table, turn: int, one: Slot, other: Slot) -> bool:
    """Swap the two tiles in the rack of this turn. False if it has neither, or both."""
    has_one = one.holder != _STOCK and one.place <= turn < one.end
    has_other = other.holder != _STOCK and other.place <= turn < other.end
    if has_one and not has_other:
        _replace(table, one.holder, one.tile, other.tile)
    if has_other and not has_one:
        _replace(table, other.holder, other.tile, one.tile)
    return has_one != has_other


@entry
def _propose(
    chains: Rows[Chain],
    slots: Rows[Slot],
    turns: Rows[Table],
    key: int,
    trials: Rows[Table],
    tried: Ints,
) -> int:
    """Choose a swap for each chain, and copy the turns that it changes. Returns their number."""
    count = 0
    for index in range(len(chains)):
        chain, luck = chains[index], mix(key, index)
        chain.one = chain.first_slot + pick(luck, chain.slots)
        chain.other = chain.first_slot + pick(mix(luck, 1), chain.slots)
        one, other = slots[chain.one], slots[chain.other]
        if has(one.barred, other.tile) or has(other.barred, one.tile):
            chain.other = chain.one
        for side in range(2 * (chain.one != chain.other)):
            slot = other if side else one
            for turn in range(slot.place, slot.end):
                if side and one.place <= turn < one.end:
                    break
                copy_struct(trials[count], turns[turn])
                tried[count] = turn
                count += _change(trials[count], turn, one, other)
        chain.end = count
    return count


@kernel
def _put(table: Table, slot: Slot, tile: int) -> None:
    if slot.holder == _STOCK:
        table.stock[slot.place] = tile
    else:
        _replace(table, slot.holder, slot.tile, tile)


@entry
def _accept(
    chains: Rows[Chain],
    slots: Rows[Slot],
    turns: Rows[Table],
    tried: Ints,
    fits: Ints,
    now: Rows[Table],
) -> None:
    first = 0
    for index in range(len(chains)):
        chain, all_fit = chains[index], True
        one, other = slots[chain.one], slots[chain.other]
        for trial in range(first, chain.end):
            all_fit = all_fit and fits[trial] != 0
        if all_fit and chain.one != chain.other:
            for trial in range(first, chain.end):
                _change(turns[tried[trial]], tried[trial], one, other)
            if one.holder != other.holder or one.holder == _STOCK:
                _put(now[index], one, other.tile)
                _put(now[index], other, one.tile)
            one.tile, other.tile = other.tile, one.tile
        first = chain.end


class HandSoFar(NamedTuple):
    """The Table at a decision, and all the decisions of the hand before it."""

    table: bytes
    earlier: Sequence[Decision]
    seating: Ints


class Redealer:
    """One chain for each past. The racks of the judged player stay as they are."""

    def __init__(self, rules: Rules, players: Sequence[Player], pasts: Sequence[HandSoFar]) -> None:
        self._players, self._now = players, as_rows(Table, rows_of([past.table for past in pasts]))
        self._chains, slots = new_rows(Chain, len(pasts)), list[tuple[int, ...]]()
        turns, seatings = list[Decision](), list[Ints]()
        for chain, past, table in zip(self._chains, pasts, self._now, strict=True):
            chain.first_slot = len(slots)
            for seat in np.flatnonzero(past.seating[: rules.players] != JUDGED).tolist():
                own = _turns_of(seat, past.earlier)
                slots += _slots_in_rack(table, seat, own, len(turns))
                turns += own
                seatings += [past.seating] * len(own)
            places = range(int(rules.indicator_drawable), table.public.stock)
            slots += [(int(table.stock[place]), _STOCK, place, 0, 0) for place in places]
            # A chain with nothing to swap still needs a slot to pick.
            if len(slots) == chain.first_slot:
                slots.append((0, _STOCK, 0, 0, 0))
            chain.slots = len(slots) - chain.first_slot
        self._slots = as_rows(Slot, np.array(slots, dtype_of(Slot)))
        self._turns = as_rows(Table, rows_of([each.table for each in turns]))
        self._seatings = np.array(seatings, np.int64).reshape(-1, MAX_SEATS)
        self._moves = np.full((len(turns), _LONGEST_TURN), _NO_MOVE)
        for row, each in zip(self._moves, turns, strict=True):
            row[: len(each.moves)] = [move.code for move in each.moves]
        # One more, for the copy of a turn that proves to be unchanged.
        self._trials = Tables(rules, len(turns) + 1, logged=True)

    def sample(self, count: int, swaps: int, chance: np.random.Generator) -> Array:
        """For each past so many tables, with so many swaps tried between one and the next."""
        samples = np.empty((len(self._now), count), dtype_of(Table))
        for place in range(count):
            for key in chance.integers(2**63, size=swaps).tolist():
                self._try_swaps(key)
            samples[:, place] = as_array(self._now)
        return samples

    def _try_swaps(self, key: int) -> None:
        trials, tried = self._trials, np.zeros(len(self._trials), np.int64)
        count = _propose(self._chains, self._slots, self._turns, key, trials.rows, tried)
        seating = np.full((len(trials), MAX_SEATS), CALLER)
        seating[:count] = self._seatings[tried[:count]]
        trials.log[:count, :_LONGEST_TURN] = _NO_MOVE
        play_turns(trials, self._players, seating)
        moves = self._moves[tried[:count]]
        fits = ((trials.log[:count, :_LONGEST_TURN] == moves) | (moves == _NO_MOVE)).all(axis=1)
        _accept(self._chains, self._slots, self._turns, tried, as_ints(fits), self._now)


def _turns_of(seat: int, decisions: Sequence[Decision]) -> list[Decision]:
    """A take is tried with the rest of its turn, since with other tiles it may be illegal."""
    turns = list[Decision]()
    for each in (each for each in decisions if each.seat == seat):
        if turns and turns[-1].moves[-1].kind == TAKE:
            turns[-1] = turns[-1]._replace(moves=[*turns[-1].moves, *each.moves])
        else:
            turns.append(each)
    return turns


def _slots_in_rack(
    table: Table, seat: int, turns: Sequence[Decision], first: int
) -> list[tuple[int, ...]]:
    """A face that the seat has shown is left alone, since its two copies cannot be told apart."""
    public = table.public
    barred = int(public.taken[seat] | public.known_once[seat]) | 1 << int(public.indicator)
    barred |= OKEY_BIT * (int(public.opened[seat]) != UNOPENED)
    for tile in (tile for turn in turns for move in turn.moves for tile in move.tiles):
        barred |= 1 << tile
    slots, held = list[tuple[int, ...]](), Counter[int]()
    for place, then in enumerate([*(row_from(Table, turn.table)[0] for turn in turns), table]):
        rack = Counter(listed(then.rack_once[seat], then.rack_twice[seat]))
        new, held = [tile for tile in (rack - held).elements() if not barred >> tile & 1], rack
        slots += [(tile, seat, first + place, first + len(turns), barred) for tile in new]
    return slots
