"""Which side has each seat, and what finished hands add to each agent's counts."""

from typing import Annotated

import numpy as np

from okey_env.classic.scoring import is_seven_pairs, lone_twin
from okey_env.core.state import (
    CLASSIC,
    MAX_SEATS,
    PLAYING,
    UNOPENED,
    WITH_PAIRS,
    Public,
    Table,
    rack_of,
    seen,
)
from okey_env.core.tiles import OKEY, okeys, points
from okey_env.jit import entry, kernel
from okey_env.jit.structs import Array, IntGrid, Ints, Rows, Struct
from okey_env.objectives import edge_of, won_hand
from okey_env.okey101.scoring import is_in_one_go


class Notes(Struct):
    """What a finished table does not show by itself."""

    players_of_a: int  # a mask of bits
    luck: float  # A's, in points, if it is being measured
    # The turn of each seat, from 1, in which it opened.
    opened_in: Annotated[Array, np.int64, MAX_SEATS]


@kernel
def is_seat_of_a(public: Public, players_of_a: int, seat: int) -> bool:
    return bool((players_of_a >> public.seating[seat]) & 1)


@kernel
def turn_of_mover(public: Public) -> int:
    return public.number // public.rules.players + 1


@entry
def note_openings(tables: Rows[Table], notes: Rows[Notes]) -> None:
    """Call it after every step."""
    for index in range(len(tables)):
        public, noted = tables[index].public, notes[index]
        if public.opened_now and noted.opened_in[public.seat] == 0 and public.end == PLAYING:
            noted.opened_in[public.seat] = turn_of_mover(public)


# An edge is a mean over one, two or three opponents, so in sixths of a point it is whole.
SIXTHS = 6


class Counts(Struct):
    """Sums over all the seats that one agent has held."""

    seats: int
    score: int
    finishes: int
    plain_finishes: int
    doubled_finishes: int
    okey_finishes: int
    pairs_finishes: int
    one_go_finishes: int
    turns_to_finish: int
    discards: int
    discards_taken: int
    shows: int
    openings: int
    pairs_openings: int
    turns_to_open: int
    penalties: int
    # Of seats that had opened and did not finish.
    left_holding: int
    points_held: int
    okeys_held: int


class Outcome(Struct):
    """A's sums over the hands of one table: one hand, or a match."""

    hands: int
    seated: int  # fewer than the hands, once A is eliminated
    sixths: int
    wins: int


@kernel
def _finished_with_okey(table: Table) -> bool:
    """The last tile lies nowhere, so an okey is missing if it was one."""
    public = table.public
    found = okeys(seen(public))
    for seat in range(public.rules.players):
        found += okeys(rack_of(table, seat))
    for place in range(public.stock):
        found += table.stock[place] == OKEY
    return found < 2


@kernel
def _count_finish(table: Table, counts: Counts) -> None:
    public, seat = table.public, table.public.finisher
    okey, pairs, one_go = _finished_with_okey(table), public.opened[seat] == WITH_PAIRS, False
    if public.rules.game == CLASSIC:
        pairs = is_seven_pairs(rack_of(table, seat), lone_twin(public, seat))
    elif public.opened_now:
        one_go = is_in_one_go(public, public.opened[seat])
    counts.finishes += 1
    counts.plain_finishes += not (okey or pairs or one_go)
    counts.doubled_finishes += okey or pairs or one_go
    counts.okey_finishes += okey
    counts.pairs_finishes += pairs
    counts.one_go_finishes += one_go
    counts.turns_to_finish += turn_of_mover(public)


@kernel
def _count_seat(table: Table, noted: Notes, seat: int, counts: Counts) -> None:
    public = table.public
    counts.seats += 1
    counts.score += public.scores[seat]
    players = public.rules.players
    discards = (public.number - (seat - public.starter) % players + players - 1) // players
    counts.discards += discards
    counts.discards_taken += discards - public.pile_sizes[seat]
    counts.shows += public.shown_by == seat
    counts.penalties += public.penalties[seat]
    if public.finisher == seat:
        _count_finish(table, counts)
    if public.opened[seat] == UNOPENED:
        return
    counts.openings += 1
    counts.pairs_openings += public.opened[seat] == WITH_PAIRS
    counts.turns_to_open += noted.opened_in[seat]
    if public.finisher != seat:
        counts.left_holding += 1
        counts.points_held += points(rack_of(table, seat))
        counts.okeys_held += okeys(rack_of(table, seat))


@kernel
def _count_edge(public: Public, players_of_a: int, outcome: Outcome) -> None:
    outcome.hands += 1
    for seat in range(public.rules.players):
        if is_seat_of_a(public, players_of_a, seat):
            outcome.seated += 1
            outcome.sixths += round(SIXTHS * edge_of(public, seat))
            outcome.wins += won_hand(public, seat)
            return


@entry
def count_hands(
    tables: Rows[Table],
    notes: Rows[Notes],
    which: Ints,
    outcomes: Rows[Outcome],
    seating: IntGrid,
    counts: Rows[Counts],
) -> None:
    """Add up these finished hands, and clear their notes for the next."""
    for row in range(len(which)):
        table, noted = tables[which[row]], notes[which[row]]
        _count_edge(table.public, noted.players_of_a, outcomes[which[row]])
        for seat in range(table.public.rules.players):
            _count_seat(table, noted, seat, counts[seating[which[row], table.public.seating[seat]]])
            noted.opened_in[seat] = 0
