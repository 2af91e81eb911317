"""Which moves are legal in Classic, and what each does. Its planned actions are its moves."""

from okey_env.classic.distance import Reach, finishing_tiles, may_finish, measure, new_reach
from okey_env.classic.scoring import lone_twin, score
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH, allow_tiles, clear_mask, single_move
from okey_env.core.faults import Fault
from okey_env.core.moves import (
    DISCARD,
    DRAW,
    FINISH,
    PASS,
    SHOW,
    TAKE,
    Plan,
    append,
    move_kind,
    move_tile,
    tile_move,
)
from okey_env.core.state import CLASSIC_RACK, END_STOCK, NO_SEAT, PLAYING, Public, Table
from okey_env.core.tiles import Tiles, has, size
from okey_env.core.turns import blind_start, discard, draw, finish, start_fault, take
from okey_env.jit import entry, kernel, lowest, shared
from okey_env.jit.structs import Flags, Ints, Scratch


@kernel
def measure_rack(public: Public, seat: int, rack: Tiles, reach: Reach) -> None:
    measure(rack, public.rules.ace_high, lone_twin(public, seat), reach)


@kernel
def seat_may_finish(public: Public, seat: int, rack: Tiles) -> bool:
    """False if the rack has no finishing tile, which spares a mask the search."""
    twin = lone_twin(public, seat)
    return size(rack) > CLASSIC_RACK and may_finish(rack, public.rules.ace_high, twin)


@kernel
def finishes(public: Public, rack: Tiles) -> int:
    """The tiles that the seat to move, having drawn, can finish with."""
    if not seat_may_finish(public, public.seat, rack):
        return 0
    reach = new_reach()
    measure_rack(public, public.seat, rack, reach)
    return finishing_tiles(rack, reach)


@kernel
def show_fault(public: Public, rack: Tiles) -> int:
    if public.rules.show_points == 0:
        return Fault.SHOWS_OFF
    if public.shown_by != NO_SEAT:
        return Fault.ALREADY_SHOWN
    drew = public.drawn and public.number > 0
    if public.number >= public.rules.players or (drew and not public.rules.show_after_draw):
        return Fault.SHOW_TOO_LATE
    return Fault.NONE if has(rack.once, public.indicator) else Fault.NO_TWIN


@shared
def fault(public: Public, rack: Tiles, move: int, _scratch: Scratch) -> int:
    kind = move_kind(move)
    if public.end != PLAYING:
        return Fault.HAND_OVER
    if kind > FINISH:
        return Fault.OTHER_GAME
    if kind == SHOW:
        return show_fault(public, rack)
    if kind <= PASS:
        return start_fault(public, kind)
    if not public.drawn:
        return Fault.NOT_DRAWN
    if not has(rack.once, move_tile(move)):
        return Fault.NOT_HELD
    if kind == FINISH and not has(finishes(public, rack), move_tile(move)):
        return Fault.RACK_INCOMPLETE
    return Fault.NONE


@entry
def legal_moves(public: Public, rack: Tiles, out: Ints, scratch: Scratch) -> int:
    found = 0
    for move in (DRAW, TAKE, PASS, SHOW):
        out[found] = move
        found += fault(public, rack, move, scratch) == Fault.NONE
    if public.drawn and public.end == PLAYING:
        for kind, tiles in ((DISCARD, rack.once), (FINISH, finishes(public, rack))):
            while tiles:
                out[found] = tile_move(kind, lowest(tiles))
                found += 1
                tiles &= tiles - 1
    return found


@entry
def apply(table: Table, move: int) -> None:
    public = table.public
    kind = move_kind(move)
    if kind == DRAW:
        draw(table)
    elif kind == TAKE:
        take(table)
    elif kind == PASS:
        public.end = END_STOCK
    elif kind == SHOW:
        public.shown_by = public.seat
        public.known_once[public.seat] |= 1 << public.indicator
    elif kind == DISCARD:
        discard(table, move_tile(move))
    else:
        finish(table, move_tile(move))
    if public.end != PLAYING:
        score(table, move_tile(move))


@kernel
def fill_mask(public: Public, rack: Tiles, finishing: int, mask: Flags) -> None:
    """The mask, for a caller that has already found the finishing tiles."""
    clear_mask(mask)
    if public.end != PLAYING:
        return
    mask[SHOW] = show_fault(public, rack) == Fault.NONE
    if public.drawn:
        allow_tiles(mask, FIRST_DISCARD, rack.once)
        allow_tiles(mask, FIRST_FINISH, finishing)
    else:
        mask[blind_start(public)] = mask[TAKE] = 1


@shared
def action_mask(public: Public, rack: Tiles, mask: Flags, _scratch: Scratch) -> None:
    has_drawn = public.drawn and public.end == PLAYING
    fill_mask(public, rack, finishes(public, rack) if has_drawn else 0, mask)


@entry
def plan_of(public: Public, rack: Tiles, action: int, plan: Plan, _scratch: Scratch) -> None:
    plan.length = 0
    append(plan, single_move(action))
