"""The structs that hold a hand: the whole table, and what one seat knows of it."""

from typing import Annotated

import numpy as np

from okey_env.core.tiles import Tiles
from okey_env.jit import kernel, on_stack
from okey_env.jit.structs import Array, Int8, Int16, Int32, Rows, Struct

MAX_SEATS = 4
NO_SEAT = -1
CLASSIC_RACK = 14
RACK_101 = 21
# Two Classic seats leave a stock of 76, 77 with the indicator; a pile can get that and one more.
MAX_PILE = 78
MAX_STOCK = 77
# A seat lays at most 21 tiles, so ten melds; the indicator's two copies can each add one more.
MAX_MELDS = 42
MAX_LAID = MAX_SEATS * RACK_101

CLASSIC, OKEY_101 = range(2)  # RuleSet.game
SEE_ALL, SEE_NEIGHBOURS, SEE_TOPS = range(3)  # RuleSet.visible_discards
ONE_COLOUR_OFF, ONE_COLOUR_ANY, ONE_COLOUR_RED_BLACK = range(3)  # RuleSet.one_colour
RAISING_OFF, RAISING_ALL, RAISING_OPPONENTS = range(3)  # RuleSet.raising
DOUBLES_ALL, DOUBLES_OKEY = range(2)  # RuleSet.finisher_doubles
CAP_PER_END, CAP_PER_MELD = range(2)  # RuleSet.layoff_cap_per
SWAP_ALL, SWAP_ONE = range(2)  # RuleSet.set_swap
FINE_OFF, FINE_FLAT, FINE_TENS, FINE_TENS_TWENTIES = range(4)  # RuleSet.take_fine
HELD_FLAT, HELD_SCALED, HELD_EVERYONE = range(3)  # RuleSet.held_okey
ONE_GO_FIRST, ONE_GO_ANY, ONE_GO_OFF = range(3)  # RuleSet.in_one_go
OUT_RACKS, OUT_PLAIN, OUT_OKEYS, OUT_NOTHING = range(4)  # RuleSet.stock_out
ANY_PAIRS = -1  # RuleSet.extra_pairs
AT_LIMIT_END, AT_LIMIT_ELIMINATE = range(2)  # RuleSet.at_limit
UNOPENED, WITH_RUNS, WITH_PAIRS = range(3)  # Public.opened
PLAYING, END_FINISH, END_VOID, END_STOCK, END_TURN_LIMIT = range(5)  # Public.end
RUN, SET, PAIR, OTHER = range(4)  # Meld.kind
LOW, HIGH = range(2)  # the ends in Public.grown


class RuleSet(Struct):
    """The options, by their public names. Zero stands for "none", except in `extra_pairs`."""

    max_turns: Int32
    threshold: Int32
    layoff_limit: Int32
    playable_penalty: Int32
    okey_penalty: Int32
    unopened_penalty: int
    show_points: Int32
    extra_pairs: Int32
    layoff_cap: Int32
    swap_fine: Int32
    bonus_points: Int32
    bonus_pairs: Int32
    start_points: Int32
    limit: Int32
    hands: Int32
    max_hands: Int32
    game: Int8
    players: Int8
    visible_discards: Int8
    one_colour: Int8
    min_pairs: Int8
    raising: Int8
    finisher_doubles: Int8
    layoff_cap_per: Int8
    take_fine: Int8
    held_okey: Int8
    in_one_go: Int8
    max_multiplier: Int8
    stock_out: Int8
    at_limit: Int8
    teams: bool
    last_discard: bool
    indicator_drawable: bool
    indicator_pair: bool
    ace_high: bool
    show_after_draw: bool
    counted: bool
    free_take: bool
    okey_swap: bool
    red_black_doubles: bool
    wait_after_opening: bool
    playable_swap: bool
    pairs_finish_doubles: bool
    pair_swap: bool
    set_swap: Int8


class Meld(Struct):
    """A meld on the table. Bit `i` of `real` says that place `i` holds a tile that is no okey.

    Place `i` is the face `base + i` in a run, the colour `i` of the red face `base` in a set,
    and `base` itself in a pair. A pair of okeys has the base OKEY, and a lone twin the size 1.
    A meld of the kind OTHER, which only a view can bring, has no places: its tiles are those of
    `Public.other_tiles` from `base` on.
    """

    real: Int16
    kind: Int8
    seat: Int8
    base: Int8
    size: Int8


class Public(Struct):
    """All that happens in the open. The rules of a move read only this and the mover's rack."""

    rules: RuleSet
    # The tiles lying on the piles and in the melds.
    seen_once: int
    seen_twice: int
    # For each seat: the tiles that all know it holds, and the faces that it has ever taken.
    known_once: Annotated[Array, np.int64, MAX_SEATS]
    known_twice: Annotated[Array, np.int64, MAX_SEATS]
    taken: Annotated[Array, np.int64, MAX_SEATS]
    penalties: Annotated[Array, np.int64, MAX_SEATS]
    scores: Annotated[Array, np.int64, MAX_SEATS]
    # The match before this hand: each seat's total and player, and the hands played.
    totals: Annotated[Array, np.int64, MAX_SEATS]
    seating: Annotated[Array, np.int8, MAX_SEATS]
    hand: Int32
    # The turn: the discards so far, the seat to move, and what it has done.
    number: Int32
    seat: Int8
    drawn: bool
    must_use: Int8
    opening: bool
    opened_now: bool
    adds: Int8
    starter: Int8
    indicator: Int8
    stock: Int8
    shown_by: Int8
    end: Int8
    finisher: Int8
    rack_sizes: Annotated[Array, np.int8, MAX_SEATS]
    opened: Annotated[Array, np.int8, MAX_SEATS]
    opening_worth: Annotated[Array, np.int16, MAX_SEATS]
    meld_count: Int8
    pile_sizes: Annotated[Array, np.int8, MAX_SEATS]
    melds: Annotated[Rows[Meld], Meld, MAX_MELDS]
    # Bottom to top. In a seat's knowledge, NO_TILE stands for a tile that it may not see.
    piles: Annotated[Array, np.int8, MAX_SEATS, MAX_PILE]
    # Kept only under the options that need them: the melds laid in this turn, which are the last
    # ones, and this turn's lay-offs on each end of the older ones. A set's count as HIGH.
    new_melds: Int8
    grown: Annotated[Array, np.int8, MAX_MELDS, 2]
    other_tiles: Annotated[Array, np.int8, MAX_LAID]


class Table(Struct):
    """A whole hand, hidden tiles included."""

    public: Public
    rack_once: Annotated[Array, np.int64, MAX_SEATS]
    rack_twice: Annotated[Array, np.int64, MAX_SEATS]
    # The next tile to be drawn is `stock[public.stock - 1]`, and a drawable indicator `stock[0]`.
    # Drawing leaves the array as it was dealt.
    stock: Annotated[Array, np.int8, MAX_STOCK]
    dealt_once: Annotated[Array, np.int64, MAX_SEATS]
    dealt_twice: Annotated[Array, np.int64, MAX_SEATS]


class Knowledge(Struct):
    """A view, compiled. Agents and encoders get this and never the table."""

    public: Public
    rack_once: int
    rack_twice: int
    seat: Int8


new_public, new_table, new_knowledge = on_stack(Public), on_stack(Table), on_stack(Knowledge)


@kernel
def rack_of(table: Table, seat: int) -> Tiles:
    return Tiles(table.rack_once[seat], table.rack_twice[seat])


@kernel
def set_rack(table: Table, seat: int, rack: Tiles) -> None:
    table.rack_once[seat], table.rack_twice[seat] = rack


@kernel
def own_rack(knowledge: Knowledge) -> Tiles:
    return Tiles(knowledge.rack_once, knowledge.rack_twice)


@kernel
def is_to_move(knowledge: Knowledge) -> bool:
    return knowledge.public.seat == knowledge.seat and knowledge.public.end == PLAYING


@kernel
def known_of(public: Public, seat: int) -> Tiles:
    return Tiles(public.known_once[seat], public.known_twice[seat])


@kernel
def set_known(public: Public, seat: int, known: Tiles) -> None:
    public.known_once[seat], public.known_twice[seat] = known


@kernel
def seen(public: Public) -> Tiles:
    return Tiles(public.seen_once, public.seen_twice)


@kernel
def set_seen(public: Public, tiles: Tiles) -> None:
    public.seen_once, public.seen_twice = tiles


@kernel
def tracks_turn(rules: RuleSet) -> bool:
    """Whether `Public.new_melds` and `Public.grown` are kept."""
    return rules.extra_pairs != ANY_PAIRS or rules.layoff_cap > 0


@kernel
def sides_of(rules: RuleSet) -> int:
    """Partners have one total, so seats 0 and 1 stand for their teams."""
    return 2 if rules.teams else int(rules.players)


@kernel
def next_seat(public: Public, seat: int) -> int:
    return 0 if seat + 1 == public.rules.players else seat + 1


@kernel
def left_seat(public: Public, seat: int) -> int:
    return public.rules.players - 1 if seat == 0 else seat - 1


@kernel
def same_side(public: Public, seat: int, other: int) -> bool:
    return seat == other or (public.rules.teams and (seat ^ other) == 2)


@kernel
def offered_tile(public: Public) -> int:
    """The tile that the seat to move could take. It must not have drawn yet."""
    left = left_seat(public, public.seat)
    return int(public.piles[left, public.pile_sizes[left] - 1])
