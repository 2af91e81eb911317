"""All that goes into a seat's penalties during a hand of 101: fines, and the bonus for opening."""

from okey_env.core.state import (
    FINE_FLAT,
    FINE_OFF,
    FINE_TENS_TWENTIES,
    WITH_PAIRS,
    Meld,
    Public,
    same_side,
)
from okey_env.core.tiles import NUMBER, OKEY, has, okey_face
from okey_env.jit import count, entry, kernel
from okey_env.okey101.melds import playable_faces, swap_price, swaps_whole

FLAT_FINE = 101
BONUS = -101


@kernel
def penalised_faces(public: Public) -> int:
    """The faces that count as playable when they are discarded."""
    faces = playable_faces(public)
    if public.rules.playable_swap and public.rules.okey_swap:
        for index in range(public.meld_count):
            meld = public.melds[index]
            if not swaps_whole(public, meld) or count(swap_price(public, meld)) == 1:
                faces |= swap_price(public, meld)
    return faces


@entry
def discard_penalty(public: Public, tile: int) -> int:
    if tile == OKEY:
        return public.rules.okey_penalty
    return public.rules.playable_penalty if has(penalised_faces(public), tile) else 0


@kernel
def printed_number(public: Public, tile: int) -> int:
    return int(NUMBER[okey_face(public.indicator) if tile == OKEY else tile])


@kernel
def take_fine(public: Public, tile: int, kind: int) -> int:
    """For the seat whose discard is taken for an opening of this kind."""
    if public.rules.take_fine == FINE_OFF:
        return 0
    if public.rules.take_fine == FINE_FLAT:
        return FLAT_FINE
    twenties = public.rules.take_fine == FINE_TENS_TWENTIES and kind == WITH_PAIRS
    return printed_number(public, tile) * (20 if twenties else 10)


@kernel
def swap_fine(public: Public, meld: Meld) -> int:
    """For the seat that laid the meld, if the seat to move takes an okey from it."""
    return 0 if same_side(public, public.seat, meld.seat) else public.rules.swap_fine


@kernel
def opening_bonus(public: Public) -> int:
    """What the opening of the seat to move earns if it ends now. Zero if none is going on."""
    with_pairs = public.opened[public.seat] == WITH_PAIRS
    least = public.rules.bonus_pairs if with_pairs else public.rules.bonus_points
    return BONUS if public.opening and 0 < least <= public.opening_worth[public.seat] else 0
