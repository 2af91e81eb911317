"""Whether a turn can be completed after a table move, mostly without the planner's search."""

from okey_env.core.state import RUN, WITH_PAIRS, WITH_RUNS, Public
from okey_env.core.tiles import (
    NO_TILE,
    NUMBERS,
    Tiles,
    above,
    below,
    completers,
    minus,
    okeys,
    only,
    points,
    size,
)
from okey_env.jit import kernel
from okey_env.okey101.branch_and_bound import Planner
from okey_env.okey101.melds import fitting_faces
from okey_env.okey101.opening import lone_pair_tile, opening_need, owes_opening
from okey_env.okey101.planner import can_complete
from okey_env.okey101.value import Memo, is_worth, most_pairs

_NO, _YES, _UNSURE = range(3)


@kernel
def _melds_make(public: Public, tiles: Tiles, kind: int, worth: int, memo: Memo) -> bool:
    if kind == WITH_PAIRS:
        return bool(most_pairs(tiles, lone_pair_tile(public)) >= worth)
    return is_worth(tiles, worth, memo)


@kernel
def _settle_opening(public: Public, rack: Tiles, memo: Memo) -> int:
    """_YES or _NO, if best values alone show whether a begun opening can be completed."""
    seat, taken = public.seat, 0 if public.must_use == NO_TILE else 1 << public.must_use
    kind = public.opened[seat]
    lacking = opening_need(public, seat, kind) - public.opening_worth[seat]
    loose = rack.once & ~(completers(rack.once) if kind == WITH_RUNS else rack.twice)
    rest, near = rack, 0
    for index in range(public.meld_count if kind == WITH_RUNS else 0):
        meld = public.melds[index]
        if meld.seat == seat:
            fitting = fitting_faces(meld)
            # Three lay-offs in a row could be a run of their own.
            near |= fitting | (above(fitting) | below(fitting) if meld.kind == RUN else 0)
            fitting &= (loose & rest.once | rest.twice) if public.rules.layoff_cap == 0 else 0
            rest = minus(rest, fitting if meld.kind == RUN else fitting & -fitting)
    # Yes: those lay-offs and new melds, which no option limits, are enough with a tile set aside.
    # If they fall short without the taken tile, then they use it.
    last, still = loose & rest.once & ~taken or rest.once, lacking - points(rack) + points(rest)
    rest = minus(rest, last & -last)
    if last and _melds_make(public, rest, kind, still, memo):
        is_needless = taken != 0 and _melds_make(public, minus(rest, taken), kind, still, memo)
        return _UNSURE if is_needless else _YES
    # No: the best value falls short, even with every tile that might be laid off counted again.
    least = min(lacking, points(rack) - NUMBERS) - points(only(rack, near)) - NUMBERS * okeys(rack)
    return _UNSURE if kind == WITH_PAIRS or is_worth(rack, least, memo) else _NO


@kernel
def can_go_on(public: Public, rack: Tiles, planner: Planner) -> bool:
    """`can_complete` for a seat that has made a table move."""
    owes = owes_opening(public, size(rack))
    answer = _settle_opening(public, rack, planner.memo) if owes else _UNSURE
    return can_complete(public, rack, planner) if answer == _UNSURE else answer == _YES
