"""What a candidate of 101 stands to win and lose under the rules in force."""

import math

from okey_agents.features.v1 import okey101_row as v1
from okey_agents.features.v2.match_odds import Ending, edge_at, new_ending
from okey_agents.features.v2.okey101_rules import hundreds
from okey_agents.heuristics.tile_counts import (
    discarded_by,
    pile_faces,
    run_ways,
    set_ways,
)
from okey_env.core.state import (
    FINE_OFF,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
    known_of,
    new_public,
    next_seat,
    same_side,
)
from okey_env.core.tiles import (
    NO_TILE,
    NUMBERS,
    OKEY,
    Tiles,
    copies,
    has,
    how_many,
    joined,
    okeys,
    only,
)
from okey_env.jit import clear_struct, copy_struct, count, kernel, lowest
from okey_env.jit.structs import Float32, Struct
from okey_env.okey101.melds import swap_faces_on, swap_price, swaps_whole
from okey_env.okey101.opening import lone_pair_tile
from okey_env.okey101.penalties import take_fine
from okey_env.okey101.scoring import finish_multiplier, is_first_to_open, seat_score, total_of
from okey_env.okey101.value import most_pairs

# Another seat's rack is taken to hold tiles like this one, a 6.
_TYPICAL_TILE = 1 << 5


class Feeding(Struct):
    """Of the discard and an unopened next seat."""

    fit: Float32
    fine: Float32
    fined_fit: Float32
    late_fined_fit: Float32
    fined_pair: Float32
    # The same for the tiles that the seat will have to discard later.
    safest_left: Float32
    typical_left: Float32
    fine_won: Float32  # for opening with a tile from the left


class Exposure(Struct):
    """Okeys on the table, counted by the unseen tiles that would free them."""

    own: Float32
    own_fined: Float32
    own_fined_soon: Float32  # while an opponent has opened
    rivals_fined: Float32
    given_fined: Float32  # the discard frees one of its own
    held_price_fined: Float32
    held_okeys_fined: Float32


class Endings(Struct):
    """Edges that the scoring would give, with typical racks for the other seats."""

    now: Float32  # of a finish in this turn
    next_turn: Float32  # of one in the next, times its chance
    stock_out: Float32
    last_stock_out: Float32  # where the seat has no draw left
    doubled: Float32  # the finish now, or the chance of one next turn, if it is doubled
    near_bonus: Float32
    near_pairs_bonus: Float32


class Stakes(Struct):
    feeding: Feeding
    exposure: Exposure
    endings: Endings


@kernel
def fit_of(public: Public, hidden: Tiles, tile: int) -> float:
    """Roughly how likely the next seat is to open with this face, from 0 to about 1."""
    following = next_seat(public, public.seat)
    thrown = discarded_by(public, following)
    passed = pile_faces(public, public.seat, public.pile_sizes[public.seat])
    likely = joined(only(hidden, ~thrown), known_of(public, following))
    fit = (1 + run_ways(likely, tile) + set_ways(likely, tile) + 2 * copies(likely, tile)) / 24
    return fit * (0.3 if has(thrown, tile) else 0.6 if has(passed, tile) else 1.0)


@kernel
def can_feed(public: Public) -> bool:
    has_a_turn = public.stock > 0 or public.rules.last_discard
    return bool(has_a_turn and public.opened[next_seat(public, public.seat)] == UNOPENED)


@kernel
def _describe_feeding(
    public: Public, spare: int, hidden: Tiles, tile: int, base: v1.Row, feeding: Feeding
) -> None:
    feeding.fine_won = base.unopened.offered * hundreds(take_fine(public, NUMBERS // 2, WITH_RUNS))
    if not can_feed(public):
        return
    if tile != NO_TILE and tile != OKEY:
        fit, fine = fit_of(public, hidden, tile), hundreds(take_fine(public, tile, WITH_RUNS))
        feeding.fit, feeding.fine, feeding.fined_fit = fit * base.danger.number, fine, fine * fit
        feeding.late_fined_fit = fine * fit * min(base.stance.rounds, 1.5)
        feeding.fined_pair = (
            hundreds(take_fine(public, tile, WITH_PAIRS)) * copies(hidden, tile) / 2
        )
    if public.rules.take_fine != FINE_OFF:
        feeding.safest_left, each = 1, 1 / max(count(spare), 1)
        while spare:
            face = lowest(spare)
            risk = fit_of(public, hidden, face) * hundreds(take_fine(public, face, WITH_RUNS))
            feeding.safest_left = min(feeding.safest_left, 2 * risk)
            feeding.typical_left += each * risk
            spare &= spare - 1


@kernel
def _describe_exposure(
    public: Public, kept: Tiles, hidden: Tiles, tile: int, exposure: Exposure
) -> None:
    fine = min(hundreds(public.rules.swap_fine), 2)
    exposure.held_okeys_fined = fine * okeys(kept)
    for index in range(public.meld_count if swap_faces_on(public) else 0):
        meld = public.melds[index]
        price = swap_price(public, meld)
        is_single = not swaps_whole(public, meld) or count(price) == 1
        # Both missing colours of a set are seldom in one rack, but one may be laid off first.
        outs = (
            how_many(hidden, price)
            / (2 if is_single else 8)
            * (is_single or price & ~hidden.once == 0)
        )
        if same_side(public, public.seat, meld.seat):
            exposure.own += outs
            exposure.given_fined += fine * (tile != NO_TILE and is_single and has(price, tile))
        else:
            exposure.rivals_fined += fine * outs
            exposure.held_price_fined += fine * (
                price != 0 and is_single and price & kept.once != 0
            )
    exposure.own_fined = fine * exposure.own
    exposure.own_fined_soon = exposure.own_fined * (not is_first_to_open(public))


@kernel
def foresee(ended: Public, kept: Tiles, last: int, ending: Ending) -> None:
    """The points of a hand that ends so, before penalties, with typical racks for the others."""
    clear_struct(ending)
    for seat in range(ended.rules.players):
        is_own = seat == ended.seat
        score = seat_score(ended, seat, kept if is_own else Tiles(_TYPICAL_TILE, 0), last)
        more, tiles = 0 if is_own else ended.rack_sizes[seat] - 1, score.tiles
        charge(
            ended,
            seat,
            total_of(score) + more * tiles.points * tiles.for_pairs * tiles.multiplier,
            ending,
        )


@kernel
def charge(public: Public, seat: int, figure: int, ending: Ending) -> None:
    ending.points[seat] -= figure
    ending.points[seat ^ 2] -= figure * public.rules.teams


@kernel
def _edge_at_end(ended: Public, kept: Tiles, last: int) -> float:
    ending = new_ending()
    foresee(ended, kept, last, ending)
    return hundreds(edge_at(ended, ending, ended.seat))


@kernel
def _describe_endings(
    public: Public, kept: Tiles, tile: int, base: v1.Row, endings: Endings
) -> None:
    seat, ended = public.seat, new_public()
    if not base.finish:
        endings.stock_out = _edge_at_end(public, kept, NO_TILE) / 2
        endings.last_stock_out = endings.stock_out * base.stance.draws[0]
    chance = 1.0 if base.finish else base.laid.finishes / 3
    if chance:
        copy_struct(ended, public)
        ended.finisher = seat
        if not base.finish:
            ended.opened_now = public.opened[seat] == UNOPENED
            ended.opened[seat] = WITH_PAIRS if base.laid.with_pairs else WITH_RUNS
        last = tile if base.finish else NO_TILE
        edge = _edge_at_end(ended, kept, last) / 2
        endings.now, endings.next_turn = (edge, 0.0) if base.finish else (0.0, 2 * chance * edge)
        is_doubled = finish_multiplier(ended, last) > 1
        endings.doubled = chance if is_doubled else base.laid.finishes_with_okey / 3
    if public.opened[seat] == UNOPENED:
        rules, pairs = public.rules, most_pairs(kept, lone_pair_tile(public))
        short = rules.bonus_points - 100 * base.unopened.value
        endings.near_bonus = math.exp(-max(short, 0) / 15) if rules.bonus_points else 0
        endings.near_pairs_bonus = (
            0.4 ** max(rules.bonus_pairs - pairs, 0) if rules.bonus_pairs else 0
        )


@kernel
def describe_stakes(
    public: Public, kept: Tiles, spare: int, hidden: Tiles, tile: int, base: v1.Row, stakes: Stakes
) -> None:
    """`public` and `kept` are the table and the rack after the turn, which ends with `tile`."""
    clear_struct(stakes)
    if not base.finish:
        _describe_feeding(public, spare, hidden, tile, base, stakes.feeding)
        _describe_exposure(public, kept, hidden, tile, stakes.exposure)
    _describe_endings(public, kept, tile, base, stakes.endings)
