"""Which of the unseen tiles each other seat of 101 holds, judged by what it has done.

The model is log-linear. A tile is so many times likelier to lie in a rack than in the stock: the
product of a learned factor for each clue that applies to it.
"""

from typing import Annotated

import numpy as np

from okey_agents.features.v2.belief_factors import LOG_FACTORS
from okey_agents.heuristics.tile_counts import (
    beside,
    discarded_by,
    pile_faces,
    set_mates,
    two_away,
)
from okey_env.core.state import MAX_SEATS, UNOPENED, Public, known_of, left_seat
from okey_env.core.tiles import (
    ALL_FACES,
    NUMBER,
    NUMBERS,
    OKEY_BIT,
    ONES,
    TILES,
    Tiles,
    copies,
    partners,
    size,
)
from okey_env.jit import kernel, lowest, on_stack
from okey_env.jit.structs import Array, Struct
from okey_env.okey101.melds import fitting_faces, playable_faces

# A seat that has not opened, after one or two turns and after more; then the kinds of opening.
STAGES, NO_STAGE = 4, -1
_EARLY_TURNS = 2
_BALANCINGS = 3

NAMES = tuple(LOG_FACTORS)
_CLUES = len(NAMES)
_FACTORS = np.exp(list(LOG_FACTORS.values())).astype(np.float32)


class Clues(Struct):
    """For each of NAMES, the tiles that it applies to."""

    masks: Annotated[Array, np.int64, _CLUES]


class Beliefs(Struct):
    # By seat and tile. The mover's own row stands for the stock.
    odds: Annotated[Array, np.float32, MAX_SEATS, TILES]
    held: Annotated[Array, np.float32, MAX_SEATS, TILES]  # the unseen copies to expect


new_clues, new_beliefs = on_stack(Clues), on_stack(Beliefs)


@kernel
def stage_of(public: Public, seat: int) -> int:
    players = public.rules.players
    turns = (public.number + players - (public.seat - seat) % players) // players
    if seat == public.seat or turns == 0:
        return NO_STAGE
    return int(turns > _EARLY_TURNS if public.opened[seat] == UNOPENED else 1 + public.opened[seat])


@kernel
def _passed_up(public: Public, seat: int) -> int:
    """The faces that an opened seat could have laid off in its last turn."""
    faces, is_old = 0, seat == left_seat(public, public.seat)
    for index in range(public.meld_count - 1, -1, -1):
        meld = public.melds[index]
        is_own_new = meld.seat == public.seat and public.opened_now
        is_old |= meld.seat == seat or (meld.seat == public.seat and not is_own_new)
        faces |= fitting_faces(meld) if is_old and not is_own_new else 0
    return faces


@kernel
def gather_clues(public: Public, seat: int, clues: Clues) -> None:
    left, playable = left_seat(public, seat), playable_faces(public)
    thrown, passed = discarded_by(public, seat), pile_faces(public, left, public.pile_sizes[left])
    last = pile_faces(public, seat, 1)
    lower = ONES * ((1 << (NUMBER[lowest(last)] - 1)) - 1) if last else 0
    masks = (
        OKEY_BIT,
        thrown,
        beside(thrown),
        two_away(thrown),
        set_mates(thrown),
        passed,
        partners(passed),
        lower,
        ALL_FACES & ~(lower | lower << 1 | ONES) if last else 0,
        _passed_up(public, seat),
        playable,
        beside(playable) & ~playable,
    )
    for place in range(len(masks)):
        clues.masks[place] = masks[place]
    for number in range(NUMBERS):
        clues.masks[len(masks) + number] = ONES << number


@kernel
def weigh_tiles(public: Public, beliefs: Beliefs) -> None:
    """Fill in the odds."""
    clues = new_clues()
    for seat in range(public.rules.players):
        for tile in range(TILES):
            beliefs.odds[seat, tile] = 1
        stage = stage_of(public, seat)
        if stage != NO_STAGE:
            gather_clues(public, seat, clues)
        for clue in range(0 if stage == NO_STAGE else _CLUES):
            tiles = clues.masks[clue]
            while tiles:
                beliefs.odds[seat, lowest(tiles)] *= _FACTORS[clue, stage]
                tiles &= tiles - 1


@kernel
def _places(public: Public, seat: int, hidden: Tiles) -> int:
    """How many of the unseen tiles a seat holds; for the mover, how many no rack does."""
    if seat != public.seat:
        return int(public.rack_sizes[seat] - size(known_of(public, seat)))
    places = size(hidden)
    for other in range(public.rules.players):
        places -= 0 if other == seat else _places(public, other, hidden)
    return places


@kernel
def believe(public: Public, hidden: Tiles, beliefs: Beliefs) -> None:
    """Scale the odds until each rack has its size and each tile its copies, as Sinkhorn does."""
    weigh_tiles(public, beliefs)
    players, held = public.rules.players, beliefs.held
    for seat in range(players):
        for tile in range(TILES):
            held[seat, tile] = beliefs.odds[seat, tile] * copies(hidden, tile)
    for _ in range(_BALANCINGS):
        for seat in range(players):
            total = 1e-9
            for tile in range(TILES):
                total += held[seat, tile]
            scale = np.float32(_places(public, seat, hidden) / total)
            for tile in range(TILES):
                held[seat, tile] *= scale
        for tile in range(TILES):
            total = 1e-9
            for seat in range(players):
                total += held[seat, tile]
            for seat in range(players):
                held[seat, tile] *= np.float32(copies(hidden, tile) / total)


@kernel
def expected(beliefs: Beliefs, seat: int, tiles: int) -> float:
    """How many unseen copies of these tiles the seat holds."""
    total = 0.0
    while tiles:
        total += beliefs.held[seat, lowest(tiles)]
        tiles &= tiles - 1
    return total
