"""What each legal move of 101 does to the table."""

from okey_env.core.moves import (
    ADD,
    DISCARD,
    DRAW,
    FINISH,
    LAY_PAIR,
    LAY_RUN,
    PASS,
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
    END_STOCK,
    END_VOID,
    PLAYING,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
    Table,
    left_seat,
    offered_tile,
    seen,
    set_seen,
    tracks_turn,
)
from okey_env.core.tiles import NO_TILE, Tiles, has, joined, with_okeys, without
from okey_env.core.turns import discard, draw, finish, part_with, receive, take
from okey_env.jit import entry, kernel, shared
from okey_env.okey101.melds import end_reached, free_okeys, lay_off, okeys_freed, tiles_of, worth_of
from okey_env.okey101.opening import seats_opened
from okey_env.okey101.penalties import discard_penalty, opening_bonus, swap_fine, take_fine
from okey_env.okey101.scoring import score


@kernel
def tiles_laid(move: int) -> Tiles:
    """The tiles that a table move takes from the rack."""
    kind, tile = move_kind(move), move_tile(move)
    if kind == ADD:
        return Tiles(1 << tile, 0)
    if kind == SWAP:
        return Tiles(swap_faces(move), 0)
    return tiles_of(kind - LAY_RUN, tile, move_size(move), move_pattern(move))


@kernel
def tiles_won(public: Public, move: int) -> Tiles:
    freed = okeys_freed(public, public.melds[move_meld(move)]) if move_kind(move) == SWAP else 0
    return with_okeys(0, freed)


@kernel
def belongs_to_opening(public: Public, move: int) -> bool:
    """Whether a table move begins the seat's opening, or goes on with it."""
    kind, opened = move_kind(move), public.opened[public.seat]
    if opened == UNOPENED:
        return kind < ADD
    if not public.opening or kind == SWAP:
        return False
    if kind == ADD:
        return public.melds[move_meld(move)].seat == public.seat
    return bool(opened == (WITH_PAIRS if kind == LAY_PAIR else WITH_RUNS))


@kernel
def _change_melds(public: Public, move: int) -> int:
    """Return the worth that the move adds to its meld."""
    kind, tile = move_kind(move), move_tile(move)
    if kind == SWAP:
        meld = public.melds[move_meld(move)]
        free_okeys(meld, swap_faces(move))
        public.penalties[meld.seat] += swap_fine(public, meld)
        return 0
    if kind == ADD:
        meld = public.melds[move_meld(move)]
        before = worth_of(meld.kind, meld.base, meld.size)
        if tracks_turn(public.rules) and move_meld(move) < public.meld_count - public.new_melds:
            public.grown[move_meld(move), end_reached(meld, tile, move_pattern(move))] += 1
        lay_off(meld, tile, move_pattern(move))
        public.adds += 1
        return worth_of(meld.kind, meld.base, meld.size) - before
    meld = public.melds[public.meld_count]
    public.meld_count += 1
    public.new_melds += tracks_turn(public.rules)
    meld.kind, meld.seat, meld.base = kind - LAY_RUN, public.seat, tile
    meld.size, meld.real = move_size(move), move_pattern(move)
    return worth_of(meld.kind, meld.base, meld.size)


@kernel
def _begin_opening(public: Public, kind: int) -> None:
    public.opened[public.seat] = kind
    public.opening = public.opened_now = True
    if public.must_use != NO_TILE:
        public.penalties[left_seat(public, public.seat)] += take_fine(public, public.must_use, kind)


@kernel
def _end_opening(public: Public) -> None:
    """Any move that is no part of the opening fixes its worth."""
    public.penalties[public.seat] += opening_bonus(public)
    public.opening = False


@shared
def lay_openly(public: Public, move: int) -> None:
    """All that a table move does but for changing the rack."""
    laid, seat = tiles_laid(move), public.seat
    set_seen(public, joined(without(seen(public), tiles_won(public, move)), laid))
    if public.opened[seat] == UNOPENED:
        _begin_opening(public, WITH_PAIRS if move_kind(move) == LAY_PAIR else WITH_RUNS)
    elif not belongs_to_opening(public, move):
        _end_opening(public)
    if public.must_use != NO_TILE and has(laid.once, public.must_use):
        public.must_use = NO_TILE
    worth = _change_melds(public, move)
    if public.opening:
        public.opening_worth[seat] += worth


@entry
def apply(table: Table, move: int) -> None:
    public = table.public
    kind, tile = move_kind(move), move_tile(move)
    if kind == DRAW:
        draw(table)
    elif kind == TAKE:
        public.must_use = NO_TILE if public.rules.free_take else offered_tile(public)
        take(table)
    elif kind == PASS:
        public.end = END_STOCK
    elif kind == DISCARD:
        _end_opening(public)
        public.penalties[public.seat] += discard_penalty(public, tile)
        if seats_opened(public, WITH_PAIRS) == public.rules.players:
            public.end = END_VOID
        discard(table, tile)
    elif kind == FINISH:
        _end_opening(public)
        finish(table, tile)
    else:
        part_with(table, tiles_laid(move))
        receive(table, tiles_won(public, move), True)
        lay_openly(public, move)
    if public.end != PLAYING:
        score(table, tile)
