"""What an opening must be worth, and what each seat may lay."""

from okey_env.core.state import (
    ANY_PAIRS,
    CAP_PER_MELD,
    HIGH,
    LOW,
    PAIR,
    RAISING_ALL,
    RAISING_OFF,
    UNOPENED,
    WITH_PAIRS,
    WITH_RUNS,
    Public,
    same_side,
)
from okey_env.core.tiles import NO_TILE
from okey_env.jit import entry, kernel

NO_LIMIT = 99


@entry
def opening_need(public: Public, seat: int, kind: int) -> int:
    """The points, or the pairs, that this seat's opening of this kind needs."""
    rules = public.rules
    need = rules.threshold if kind == WITH_RUNS else rules.min_pairs
    if rules.raising == RAISING_OFF:
        return need
    for other in range(rules.players):
        counts = rules.raising == RAISING_ALL or not same_side(public, seat, other)
        if other != seat and counts and public.opened[other] == kind:
            need = max(need, public.opening_worth[other] + 1)
    return need


@kernel
def is_sufficient(public: Public, rack_size: int) -> bool:
    """Whether the opening that the seat to move has begun is enough."""
    kind = public.opened[public.seat]
    if kind == WITH_RUNS and rack_size == 1:
        return True
    return bool(public.opening_worth[public.seat] >= opening_need(public, public.seat, kind))


@kernel
def must_wait(public: Public) -> bool:
    """Whether the seat to move may make no table moves in this turn but those of its opening."""
    is_opening_turn = public.opened[public.seat] == UNOPENED or public.opened_now
    return bool(public.rules.wait_after_opening and is_opening_turn)


@kernel
def owes_opening(public: Public, rack_size: int) -> bool:
    """Whether the seat to move can lay nothing but an opening, or more of one, for now."""
    if public.opened[public.seat] == UNOPENED:
        return True
    return public.opening and (public.must_use != NO_TILE or not is_sufficient(public, rack_size))


@kernel
def seats_opened(public: Public, kind: int) -> int:
    seats = 0
    for seat in range(public.rules.players):
        seats += public.opened[seat] == kind
    return seats


@kernel
def adds_left(public: Public, kind: int) -> int:
    """The lay-offs that remain in this turn for a seat that opens, or opened, with this kind."""
    limited = kind == WITH_PAIRS and public.rules.layoff_limit > 0
    return min(public.rules.layoff_limit - public.adds, NO_LIMIT) if limited else NO_LIMIT


@kernel
def pairs_left(public: Public, kind: int) -> int:
    """The new pairs that remain in this turn for a seat that opens, or opened, with this kind."""
    if kind == WITH_PAIRS or public.rules.extra_pairs == ANY_PAIRS:
        return NO_LIMIT
    left = public.rules.extra_pairs
    for index in range(public.meld_count - public.new_melds, public.meld_count):
        left -= public.melds[index].kind == PAIR
    return min(left, NO_LIMIT)


@kernel
def room_on(public: Public, index: int, end: int) -> int:
    """The lay-offs that `layoff_cap` still allows in this turn on the LOW or HIGH end of a meld."""
    if public.rules.layoff_cap == 0 or index >= public.meld_count - public.new_melds:
        return NO_LIMIT
    made = public.grown[index, end]
    if public.rules.layoff_cap_per == CAP_PER_MELD:
        made = public.grown[index, LOW] + public.grown[index, HIGH]
    return int(min(public.rules.layoff_cap - made, NO_LIMIT))


@kernel
def lone_pair_tile(public: Public) -> int:
    return public.indicator if public.rules.indicator_pair else NO_TILE
