"""The numbers that describe one candidate position in 101."""

import math
from typing import Annotated

import numpy as np

from okey_agents.heuristics.lookahead.draws import NO_DISCARD, Growth, Shedding
from okey_agents.heuristics.lookahead.odds import opening_odds
from okey_agents.heuristics.rules_of_thumb import OTHERS
from okey_agents.heuristics.tile_counts import (
    Danger,
    beside,
    describe_danger,
    draws_left,
    host_ways,
    other_seat,
)
from okey_env.core.state import (
    NO_SEAT,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
    next_seat,
    same_side,
)
from okey_env.core.tiles import (
    ALL_FACES,
    NO_TILE,
    NUMBER,
    NUMBERS,
    OKEY,
    Tiles,
    completers,
    has,
    how_many,
    minus,
    okeys,
    partners,
    points,
    size,
)
from okey_env.jit import clear_struct, count, kernel, lowest
from okey_env.jit.structs import Array, Float32, Rows, Struct
from okey_env.okey101.melds import playable_faces, swap_faces_on
from okey_env.okey101.opening import lone_pair_tile, opening_need, seats_opened
from okey_env.okey101.penalties import opening_bonus
from okey_env.okey101.scoring import is_first_to_open
from okey_env.okey101.value import most_pairs

_DRAWS = 6
_SIZES = 5
_PAIRS_SHORT = 4


class Rival(Struct):
    present: Float32
    is_partner: Float32
    runs: Float32
    pairs: Float32
    tiles: Float32  # these three are of an opened seat's rack
    few_tiles: Float32
    last_tile: Float32
    draws: Float32
    no_draw: Float32
    okey: Float32
    # The numbers of its last discards: high ones tell of few spare tiles, or of a near finish.
    last_thrown: Float32
    earlier_thrown: Float32


class Stance(Struct):
    """The table that a plan leaves."""

    draws: Annotated[Array, np.float32, _DRAWS]
    stock: Float32
    rounds: Float32
    before_draw: Float32
    runs: Float32
    pairs: Float32
    in_one_go: Float32
    none_opened: Float32
    pairs_allowed: Float32
    playable: Float32  # these three count unseen tiles
    nearly_playable: Float32
    swappable: Float32
    unseen: Float32
    unseen_okeys: Float32
    need: Float32
    rivals_need: Float32
    rivals: Annotated[Rows[Rival], Rival, OTHERS]


class Unopened(Struct):
    value: Float32
    short: Float32
    enough: Float32
    opens: Float32
    opens_in_two: Float32
    opens_in_time: Float32
    offered: Float32
    offered_low: Float32
    nears: Float32
    gains: Float32
    gain: Float32
    spread: Float32
    loose: Float32
    clears: Float32
    pairs_short: Annotated[Array, np.float32, _PAIRS_SHORT]
    pair_outs: Float32
    pairs_in_time: Float32
    playable: Float32


class Laid(Struct):
    """The rack once all is laid that can be: now, or by a rack that waits to open."""

    applies: Float32
    with_pairs: Float32
    sizes: Annotated[Array, np.float32, _SIZES]
    idle_size: Float32
    idle_points: Float32
    held_back: Float32
    finishes: Float32
    finishes_with_okey: Float32
    nearly: Float32
    lays: Float32
    size: Float32
    points: Float32
    one_off: Float32  # held faces that one more lay-off would make playable
    paired_up: Float32
    meld_outs: Float32
    swaps: Float32
    offered_finishes: Float32
    offered_lays: Float32
    hosts: Float32  # how likely the held faces are to fit melds that are yet to be laid
    fewest_hosts: Float32


class Row(Struct):
    stance: Stance
    danger: Danger
    unopened: Unopened
    laid: Laid
    finish: Float32
    finish_with_okey: Float32
    size: Float32
    points: Float32
    okeys: Float32
    unused: Float32  # always 0, but stored weights have a column for it
    gives_okey: Float32  # the discard would win the next seat an okey
    gives_one_off: Float32
    gives_opening: Float32  # how well it would fit the next seat's opening, if that is yet to come


@kernel
def _thrown(public: Public, seat: int, depth: int) -> float:
    place = public.pile_sizes[seat] - depth
    if place < 0 or public.piles[seat, place] == NO_TILE:
        return 0.0
    return float(NUMBER[public.piles[seat, place]] / NUMBERS)


@kernel
def _describe_rival(public: Public, seat: int, first: int, rival: Rival) -> None:
    rival.present, rival.is_partner = 1, same_side(public, public.seat, seat)
    rival.runs, rival.pairs = public.opened[seat] == WITH_RUNS, public.opened[seat] == WITH_PAIRS
    if public.opened[seat] != UNOPENED:
        tiles = public.rack_sizes[seat]
        rival.tiles, rival.few_tiles, rival.last_tile = tiles / 8, 2 / max(tiles, 1), tiles == 1
    draws = draws_left(public, seat, first)
    rival.draws, rival.no_draw = min(draws, _DRAWS) / 4, draws == 0
    rival.okey = has(public.known_once[seat], OKEY)
    rival.last_thrown, rival.earlier_thrown = _thrown(public, seat, 1), _thrown(public, seat, 2)


@kernel
def describe_stance(public: Public, hidden: Tiles, before_draw: bool, stance: Stance) -> None:
    clear_struct(stance)
    seat, players = public.seat, public.rules.players
    first = seat if before_draw else seat + 1
    stance.draws[min(draws_left(public, seat, first), _DRAWS - 1)] = 1
    stance.stock = math.log1p(public.stock / players) / 2
    stance.rounds = min(public.number / players, 12) / 4
    stance.before_draw = before_draw
    stance.runs, stance.pairs = public.opened[seat] == WITH_RUNS, public.opened[seat] == WITH_PAIRS
    alone = is_first_to_open(public)
    stance.in_one_go, stance.none_opened = alone and public.opened_now, alone
    stance.pairs_allowed = seats_opened(public, WITH_PAIRS) > 0
    playable = playable_faces(public)
    stance.playable = how_many(hidden, playable) / 12
    stance.nearly_playable = how_many(hidden, beside(playable) & ~playable) / 16
    stance.swappable = how_many(hidden, swap_faces_on(public)) / 2
    stance.unseen, stance.unseen_okeys = size(hidden) / 80, okeys(hidden)
    stance.need = min(opening_need(public, seat, WITH_RUNS) - 101, 60) / 30
    stance.rivals_need = (
        min(opening_need(public, next_seat(public, seat), WITH_RUNS) - 101, 60) / 30
    )
    for place in range(OTHERS):
        if other_seat(public, place) != NO_SEAT:
            _describe_rival(public, other_seat(public, place), first, stance.rivals[place])


@kernel
def penalty_edge(public: Public) -> float:
    """The penalties so far are added to the net's value, and hidden from it."""
    share = 1.0 if public.rules.teams else 1 / (public.rules.players - 1)
    edge = float(-opening_bonus(public))
    for seat in range(public.rules.players):
        edge += public.penalties[seat] * (-1 if same_side(public, public.seat, seat) else share)
    return edge


@kernel
def describe_discard(public: Public, rack: Tiles, hidden: Tiles, tile: int, row: Row) -> None:
    kept = minus(rack, 1 << tile)
    row.size, row.points, row.okeys = size(kept) / 16, points(kept) / 100, okeys(kept)
    if tile == NO_DISCARD:
        return
    if tile != OKEY and (public.stock > 0 or public.rules.last_discard):
        describe_danger(public, hidden, tile, row.danger)
        row.gives_okey = has(swap_faces_on(public), tile)
        row.gives_one_off = has(beside(playable_faces(public)), tile)
        if public.opened[next_seat(public, public.seat)] == UNOPENED:
            row.gives_opening = (row.danger.run_ways + row.danger.set_ways) * row.danger.number


@kernel
def describe_growth(public: Public, rack: Tiles, hidden: Tiles, growth: Growth, row: Row) -> None:
    unopened, need = row.unopened, opening_need(public, public.seat, WITH_RUNS)
    first = public.seat if row.stance.before_draw else public.seat + 1
    # A seat also sees the discards on its left, so it has about two chances a turn.
    draws = min(draws_left(public, public.seat, first), _DRAWS)
    chances = 2.0 * draws
    unopened.value, unopened.short = growth.value / 100, max(need - growth.value, 0) / 30
    unopened.enough, unopened.opens = growth.value >= need, 2 * growth.opens
    unopened.opens_in_two, unopened.opens_in_time = opening_odds(growth, need, draws)
    unopened.offered, unopened.offered_low = 3 * growth.offered, 6 * growth.offered_low
    unopened.nears = 2 * growth.nears
    unopened.gains = 3 * growth.gains
    unopened.gain = growth.gain / 5
    unopened.spread = math.sqrt(growth.gain_squared) / 10
    unopened.loose, unopened.clears = growth.loose / 8, 3 * growth.clears
    short = opening_need(public, public.seat, WITH_PAIRS) - most_pairs(rack, lone_pair_tile(public))
    if short < _PAIRS_SHORT:
        unopened.pairs_short[max(short, 0)] = 1
    singles = (rack.once & ~rack.twice) | 1 << OKEY
    chance = how_many(hidden, singles) / max(size(hidden), 1)
    unopened.pair_outs = 4 * chance
    unopened.pairs_in_time = (1 - (1 - chance) ** (chances / short)) ** short if short > 0 else 1
    unopened.playable = how_many(rack, playable_faces(public)) / 4


@kernel
def describe_shedding(
    public: Public, rack: Tiles, hidden: Tiles, shedding: Shedding, row: Row
) -> None:
    laid, playable = row.laid, playable_faces(public)
    laid.applies, laid.with_pairs = 1, public.opened[public.seat] == WITH_PAIRS
    if shedding.idle_size < _SIZES:
        laid.sizes[int(shedding.idle_size)] = 1
    laid.idle_size, laid.idle_points = shedding.idle_size / 6, shedding.idle_points / 30
    laid.held_back = (size(rack) - shedding.idle_size) / 4
    laid.finishes, laid.finishes_with_okey = 3 * shedding.finishes, 3 * shedding.finishes_with_okey
    laid.nearly, laid.lays = 3 * shedding.nearly, 3 * shedding.lays
    laid.size, laid.points = 3 * (shedding.idle_size - shedding.size), shedding.points / 30
    faces = rack.once & ALL_FACES & ~playable
    laid.one_off = count(faces & beside(playable & hidden.once)) / 2
    laid.paired_up = count(faces & partners(faces)) / 4
    laid.meld_outs = how_many(hidden, completers(faces)) / 6
    laid.swaps = count(rack.once & swap_faces_on(public))
    laid.offered_finishes = 4 * shedding.offered_finishes
    laid.offered_lays = 4 * shedding.offered_lays
    laid.fewest_hosts = 2
    each = 1 / max(count(faces), 1)
    while faces:
        hosts = host_ways(hidden, lowest(faces)) * (NUMBER[lowest(faces)] + 5) / 120
        laid.hosts, laid.fewest_hosts = laid.hosts + each * hosts, min(laid.fewest_hosts, hosts)
        faces &= faces - 1
