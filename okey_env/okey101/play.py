"""Which moves are legal in 101."""

from okey_env.core.faults import Fault
from okey_env.core.moves import (
    ADD,
    ALL_COLOURS,
    DISCARD,
    FINISH,
    HIGH_END,
    LAY_PAIR,
    NO_END,
    PASS,
    SHOW,
    SWAP,
    TAKE,
    add_move,
    colours_of,
    lay_move,
    move_kind,
    move_meld,
    move_pattern,
    move_size,
    move_tile,
    swap_faces,
    swap_move,
    tile_move,
)
from okey_env.core.state import (
    PAIR,
    PLAYING,
    RUN,
    SET,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
    new_public,
    offered_tile,
)
from okey_env.core.tiles import (
    ALL_FACES,
    NO_TILE,
    NUMBER,
    NUMBERS,
    OKEY,
    Tiles,
    as_red,
    below,
    contains,
    has,
    in_some_meld,
    joined,
    okeys,
    plus,
    same_number,
    size,
    without,
)
from okey_env.core.turns import blind_start, start_fault
from okey_env.jit import copy_struct, count, entry, kernel, lowest, shared
from okey_env.jit.structs import Ints, Scratch
from okey_env.okey101.branch_and_bound import Planner, new_planner
from okey_env.okey101.completion import can_go_on
from okey_env.okey101.effects import belongs_to_opening, lay_openly, tiles_laid, tiles_won
from okey_env.okey101.melds import (
    end_reached,
    fits,
    fitting_faces,
    list_swaps,
    new_swaps,
    pays_for_swap,
)
from okey_env.okey101.opening import (
    adds_left,
    is_sufficient,
    lone_pair_tile,
    must_wait,
    pairs_left,
    room_on,
    seats_opened,
)
from okey_env.okey101.planner import can_complete, may_open


@kernel
def can_use_offered(public: Public, rack: Tiles, planner: Planner) -> bool:
    """Whether the tile on the left could reach the table in this turn."""
    after = new_public()
    copy_struct(after, public)
    after.must_use = offered_tile(public)
    return can_complete(after, plus(rack, 1 << after.must_use), planner)


@kernel
def can_take(public: Public, rack: Tiles, planner: Planner) -> bool:
    return public.rules.free_take or can_use_offered(public, rack, planner)


@kernel
def _opening_fault(public: Public, rack: Tiles) -> int:
    """What stands against a move that would end the seat's opening."""
    if public.opening and not is_sufficient(public, size(rack)):
        return Fault.OPENING_TOO_SMALL
    return Fault.TAKEN_TILE_UNUSED if public.opening and public.must_use != NO_TILE else Fault.NONE


@kernel
def ending_fault(public: Public, rack: Tiles) -> int:
    """What stands against ending the turn now."""
    return Fault.TAKEN_TILE_UNUSED if public.must_use != NO_TILE else _opening_fault(public, rack)


@kernel
def _new_meld_fault(public: Public, move: int) -> int:
    opened = public.opened[public.seat]
    if move_kind(move) != LAY_PAIR:
        return Fault.PAIRS_ONLY if opened == WITH_PAIRS else Fault.NONE
    if move_size(move) == 1 and move_tile(move) != lone_pair_tile(public):
        return Fault.NO_LONE_PAIR
    if opened != UNOPENED and seats_opened(public, WITH_PAIRS) == 0:
        return Fault.NO_PAIRS_YET
    if opened != UNOPENED and pairs_left(public, opened) <= 0:
        return Fault.EXTRA_PAIRS
    return Fault.NONE


@kernel
def _old_meld_fault(public: Public, move: int) -> int:
    opened = public.opened[public.seat]
    if move_kind(move) == SWAP and not public.rules.okey_swap:
        return Fault.SWAPS_OFF
    if move_meld(move) >= public.meld_count:
        return Fault.NO_SUCH_MELD
    if opened == UNOPENED:
        return Fault.NOT_OPENED
    if move_kind(move) == SWAP:
        pays = pays_for_swap(public, public.melds[move_meld(move)], swap_faces(move))
        return Fault.NONE if pays else Fault.NOTHING_TO_SWAP
    meld, tile, end = public.melds[move_meld(move)], move_tile(move), move_pattern(move)
    if not fits(meld, tile, end):
        return Fault.DOES_NOT_FIT
    if room_on(public, move_meld(move), end_reached(meld, tile, end)) <= 0:
        return Fault.LAYOFF_CAP
    return Fault.NONE if adds_left(public, opened) > 0 else Fault.LAYOFF_LIMIT


@kernel
def _table_fault(public: Public, rack: Tiles, move: int, explains: bool, planner: Planner) -> int:
    """Telling a stranded tile from a small opening takes a second search, only if it `explains`."""
    is_new = move_kind(move) < ADD
    found = _new_meld_fault(public, move) if is_new else _old_meld_fault(public, move)
    if found:
        return found
    laid = tiles_laid(move)
    if not contains(rack, laid):
        return Fault.NOT_HELD
    if not belongs_to_opening(public, move) and must_wait(public):
        return Fault.WAIT_AFTER_OPENING
    if not belongs_to_opening(public, move) and _opening_fault(public, rack):
        return _opening_fault(public, rack)
    rest = joined(without(rack, laid), tiles_won(public, move))
    if rest.once == 0:
        return Fault.MUST_KEEP_TILE
    # No table move gives a duty to a seat that has opened and could end its turn.
    if public.opened[public.seat] != UNOPENED and ending_fault(public, rack) == Fault.NONE:
        return Fault.NONE
    after = new_public()
    copy_struct(after, public)
    lay_openly(after, move)
    if can_go_on(after, rest, planner):
        return Fault.NONE
    after.must_use = NO_TILE
    is_stranded = explains and can_complete(after, rest, planner)
    return Fault.TAKEN_TILE_STRANDED if is_stranded else Fault.OPENING_OUT_OF_REACH


@shared
def fault(public: Public, rack: Tiles, move: int, scratch: Scratch) -> int:
    kind, planner = move_kind(move), new_planner(scratch)
    if public.end != PLAYING:
        return Fault.HAND_OVER
    if kind == SHOW:
        return Fault.OTHER_GAME
    if kind <= PASS:
        if start_fault(public, kind):
            return start_fault(public, kind)
        is_unusable = kind == TAKE and not can_take(public, rack, planner)
        return Fault.TAKE_UNUSABLE if is_unusable else Fault.NONE
    if not public.drawn:
        return Fault.NOT_DRAWN
    if kind > FINISH:
        return _table_fault(public, rack, move, True, planner)
    if not has(rack.once, move_tile(move)):
        return Fault.NOT_HELD
    if (size(rack) == 1) != (kind == FINISH):
        return Fault.RACK_INCOMPLETE if kind == FINISH else Fault.MUST_FINISH
    return ending_fault(public, rack)


@kernel
def _list_threes(rack: Tiles, face: int, out: Ints, listed: int) -> int:
    """The runs that begin at this face, and for a red one the sets of its number."""
    held = (rack.once >> face) & 0b111 if NUMBER[face] <= NUMBERS - 2 else 0
    in_set = rack.once & same_number(face) if face < NUMBERS else 0
    colours = colours_of(in_set) if in_set else 0
    places = held | colours
    real = places & -places
    while 0 < real < ALL_COLOURS:
        for kind, possible in ((RUN, held), (SET, colours)):
            out[listed] = lay_move(kind, face, 3, real)
            listed += (real & ~possible == 0) & (count(real) + okeys(rack) >= 3)
        real = (real - places) & places
    return listed


@kernel
def _list_new_melds(
    public: Public, rack: Tiles, with_runs: bool, with_pairs: bool, out: Ints, listed: int
) -> int:
    live, wild = in_some_meld(rack) if with_runs else 0, okeys(rack)
    starts = live | below(live) | below(below(live)) if wild else live & below(live)
    starts |= as_red(live)
    paired = rack.once if wild else rack.twice | rack.once & 1 << public.indicator
    paired &= ALL_FACES if with_pairs else 0
    faces = starts | paired
    while faces:
        face = lowest(faces)
        faces &= faces - 1
        if has(starts, face):
            listed = _list_threes(rack, face, out, listed)
        for length, real in ((2, 0b11), (2, 0b01), (1, 0b01)):
            out[listed] = lay_move(PAIR, face, length, real)
            listed += has(paired, face)
    out[listed] = lay_move(PAIR, OKEY, 2, 0)
    return listed + with_pairs


@kernel
def _list_on_melds(public: Public, rack: Tiles, out: Ints, listed: int) -> int:
    for index in range(public.meld_count):
        meld = public.melds[index]
        tiles = fitting_faces(meld) & rack.once
        while tiles:
            out[listed] = add_move(lowest(tiles), index, NO_END)
            listed += 1
            tiles &= tiles - 1
        for end in range(HIGH_END + 1 if has(rack.once, OKEY) else 0):
            if fits(meld, OKEY, end):
                out[listed] = add_move(OKEY, index, end)
                listed += 1
    swaps = new_swaps()
    list_swaps(public, rack, swaps)
    for choice in range(swaps.count):
        out[listed + choice] = swap_move(swaps.prices[choice], swaps.melds[choice])
    return listed + swaps.count


@kernel
def _list_table_moves(public: Public, rack: Tiles, planner: Planner, out: Ints, listed: int) -> int:
    """The table moves that the rack has the tiles for, of the kinds that the seat might lay."""
    opened = public.opened[public.seat]
    if opened == UNOPENED:
        # A first meld is legal only as part of a whole opening of its kind.
        with_runs = may_open(public, rack, WITH_RUNS, planner.memo)
        with_pairs = may_open(public, rack, WITH_PAIRS, planner.memo)
    else:
        with_runs, with_pairs = opened == WITH_RUNS, seats_opened(public, WITH_PAIRS) > 0
    listed = _list_new_melds(public, rack, with_runs, with_pairs, out, listed)
    return listed if opened == UNOPENED else _list_on_melds(public, rack, out, listed)


@entry
def legal_moves(public: Public, rack: Tiles, out: Ints, scratch: Scratch) -> int:
    """The moves without a `fault`."""
    if public.end != PLAYING:
        return 0
    planner = new_planner(scratch)
    if not public.drawn:
        start, takes = blind_start(public), can_take(public, rack, planner)
        out[0], out[1] = (TAKE, PASS) if takes and start == PASS else (start, TAKE)
        return 1 + takes
    legal, tiles = 0, rack.once if ending_fault(public, rack) == Fault.NONE else 0
    while tiles:
        out[legal] = tile_move(FINISH if size(rack) == 1 else DISCARD, lowest(tiles))
        legal += 1
        tiles &= tiles - 1
    for index in range(legal, _list_table_moves(public, rack, planner, out, legal)):
        out[legal] = out[index]
        legal += _table_fault(public, rack, out[legal], False, planner) == Fault.NONE
    return legal
