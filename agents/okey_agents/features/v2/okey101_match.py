"""How the match bends the value of the ways in which a hand of 101 could end."""

from typing import Annotated

import numpy as np

from okey_agents.features.candidates import Candidate
from okey_agents.features.v2.match_odds import Exchange, match_gain, new_ending
from okey_agents.features.v2.okey101_stakes import charge, foresee
from okey_agents.heuristics.rules_of_thumb import OTHERS
from okey_agents.heuristics.tile_counts import other_seat
from okey_env.core.state import NO_SEAT, UNOPENED, WITH_RUNS, Public, new_public
from okey_env.core.tiles import NO_TILE, OKEY, Tiles
from okey_env.jit import copy_struct, kernel
from okey_env.jit.structs import Array, Float32, Struct

# The rack that a seat is taken to have at the end, if it opens: these faces, or as many.
_FEW_FACES, _FEW = 0b1010101, 4


class MatchGains(Struct):
    """What each ending is worth in the match, less its edge. Of a pair of figures, the first is
    for the seat's rack as it is, and the second for a small one after its opening."""

    applies: Float32
    now: Float32  # the candidate's own finish
    finish: Float32
    doubled_finish: Float32
    late_finish: Float32  # once all have opened
    stock_out: Annotated[Array, np.float32, 2]
    rival_finishes: Annotated[Array, np.float32, OTHERS, 2]
    rival_opens: Annotated[Array, np.float32, OTHERS]  # and the seat too, before the stock runs out


@kernel
def _open(ended: Public, seat: int) -> None:
    if ended.opened[seat] == UNOPENED:
        ended.opened[seat], ended.rack_sizes[seat] = WITH_RUNS, _FEW


@kernel
def _gain(
    public: Public, opening: int, finisher: int, kept: Tiles, last: int, exchange: Exchange
) -> float:
    """`opening` has a bit for each seat that opens before the end."""
    ended, ending = new_public(), new_ending()
    copy_struct(ended, public)
    ended.finisher, ended.opened_now = finisher, public.opened_now and kept.once == 0
    for seat in range(public.rules.players):
        if opening >> seat & 1 or seat == finisher:
            _open(ended, seat)
    foresee(ended, kept, last, ending)
    for seat in range(public.rules.players):
        charge(public, seat, public.penalties[seat], ending)
    return match_gain(public, ending, exchange)


@kernel
def describe_match_gains(
    public: Public, kept: Tiles, turn: Candidate, exchange: Exchange, gains: MatchGains
) -> None:
    """`public` and `kept` are the table and the rack after the turn."""
    seat, few = public.seat, Tiles(_FEW_FACES, 0)
    gains.applies = 1
    if turn.finishes:
        gains.now = _gain(public, 0, seat, kept, turn.last, exchange)
        return
    gains.finish = _gain(public, 0, seat, kept, NO_TILE, exchange)
    gains.doubled_finish = _gain(public, 0, seat, kept, OKEY, exchange)
    gains.late_finish = _gain(public, -1, seat, kept, NO_TILE, exchange)
    gains.stock_out[0] = _gain(public, 0, NO_SEAT, kept, NO_TILE, exchange)
    gains.stock_out[1] = _gain(public, 1 << seat, NO_SEAT, few, NO_TILE, exchange)
    for place in range(OTHERS):
        rival, finishes = other_seat(public, place), gains.rival_finishes[place]
        if rival != NO_SEAT:
            finishes[0] = _gain(public, 0, rival, kept, NO_TILE, exchange)
            finishes[1] = _gain(public, 1 << seat, rival, few, NO_TILE, exchange)
            both = 1 << seat | 1 << rival
            gains.rival_opens[place] = _gain(public, both, NO_SEAT, few, NO_TILE, exchange)
