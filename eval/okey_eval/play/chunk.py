"""Playing one chunk of deals, with all its tables in step."""

import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from okey_agents.arena import Arena, needs_history
from okey_agents.protocol import MANY_DEALS, Player
from okey_env.formats.record_form import record_of
from okey_env.jit.structs import Array, Ints, as_array, new_rows
from okey_env.tables import Tables
from okey_eval.luck.meter import LuckMeter
from okey_eval.mistakes.judge import Departure
from okey_eval.play.counts import SIXTHS, Counts, Notes, Outcome, count_hands, note_openings
from okey_eval.play.forfeits import Forfeits
from okey_eval.play.schedule import Lineup, Schedule
from okey_eval.statistics import Numbers

# For each spec, the one player that has all its seats, or one for each of them.
Copies = Sequence[Sequence[Player]]


@dataclass
class Played:
    """What a chunk gave. A grid has a row for each deal and a column for each rotation."""

    outcomes: Array  # a grid of Outcome
    luck: Numbers  # a grid, of zeros unless it was asked for
    counts: Array  # Counts for each spec, as are the next two
    decisions: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    forfeits: Forfeits = field(default_factory=Counter)
    places: Array | None = None  # A's, in a grid, after matches
    cut_short: int = 0
    records: list[dict[str, Any]] = field(default_factory=list)
    # If the hands are judged by decisions. The reference's own edge has an estimate for each deal.
    departures: list[Departure] = field(default_factory=list)
    reference_edges: Numbers | None = None

    def by_deal(self, name: str) -> Numbers:
        return np.asarray(self.outcomes[name].sum(axis=1), np.float64)

    @property
    def points(self) -> Numbers:
        """The sum of A's edges over each deal."""
        return self.by_deal("sixths") / SIXTHS

    @property
    def edges(self) -> Numbers:
        return self.points / self.by_deal("seated")

    @property
    def adjusted_edges(self) -> Numbers:
        return np.asarray((self.points - self.luck.sum(axis=1)) / self.by_deal("seated"))


class Chunk:
    most_deals = MANY_DEALS

    def __init__(
        self,
        schedule: Schedule,
        deals: range,
        players: Copies,
        lineup: Lineup,
        *,
        adjust: bool = False,
        recorded: bool = False,
        logged: bool = False,
    ) -> None:
        self._schedule, self._recorded = schedule, recorded
        self._names = [copies[0].name for copies in players]
        self._spec_of = [place for place, copies in enumerate(players) for _ in copies]
        seated = [
            self._spec_of.index(place) + lineup[:seat].count(place) % len(players[place])
            for seat, place in enumerate(lineup)
        ]
        self._numbers = schedule.tables(deals)
        count, grid = len(self._numbers), (len(deals), schedule.rotations)
        logged = logged or recorded or needs_history(players[place][0] for place in lineup)
        self._tables = Tables(schedule.rules, count, logged=logged, matches=schedule.matches)
        self._notes = new_rows(Notes, count)
        as_array(self._notes)["players_of_a"] = schedule.players_of_a(self._numbers)
        self._seating = schedule.seating(self._numbers, lineup)
        self._arena = Arena(
            self._tables, [*chain(*players)], schedule.seating(self._numbers, seated)
        )
        self._outcomes, self._counts = new_rows(Outcome, count), new_rows(Counts, len(players))
        self._records: list[list[dict[str, Any]]] = [[] for _ in range(count)]
        self._meter = LuckMeter(self._tables, self._notes) if adjust else None
        self._played = Played(
            as_array(self._outcomes).reshape(grid),
            as_array(self._notes).reshape(grid)["luck"],
            as_array(self._counts),
        )
        self._deal()

    def play(self, stop: threading.Event) -> Played:
        seating, before = self._seating, self._forfeits()
        while len(which := self._tables.playing()):
            self._play_hands(stop)
            count_hands(
                self._tables.rows, self._notes, which, self._outcomes, seating, self._counts
            )
            if self._recorded:
                self._record(which)
            self._tables.deal_next(self._tables.settle(which))
        if self._schedule.matches:
            self._place()
        self._played.forfeits = self._forfeits() - before
        self._played.decisions = self._by_spec(self._arena.decisions)
        self._played.seconds = self._by_spec(self._arena.seconds)
        self._played.records = [record for table in self._records for record in table]
        return self._played

    def _forfeits(self) -> Forfeits:
        counts: Forfeits = Counter()
        for place, player in zip(self._spec_of, self._arena.players, strict=True):
            counts.update({(place, code): turns for code, turns in player.agent.forfeits.items()})
        return counts

    def _by_spec(self, by_copy: Sequence[Any]) -> list[Any]:
        sums = [0] * len(self._names)
        for place, value in zip(self._spec_of, by_copy, strict=True):
            sums[place] += value
        return sums

    def _deal(self) -> None:
        schedule, tables = self._schedule, self._tables
        tables.deal(
            tables.everyone(), schedule.keys(self._numbers), schedule.starters(self._numbers)
        )
        # Duplicate deals have no such luck: it sums to zero over a deal's tables.
        if self._meter and schedule.independent and not schedule.matches:
            self._meter.count_deals()

    def _play_hands(self, stop: threading.Event) -> None:
        while not stop.is_set():
            if self._meter:
                self._meter.count_draws()
            note_openings(self._tables.rows, self._notes)
            if not self._arena.step():
                return
        raise CancelledError

    def _record(self, which: Ints) -> None:
        schedule, tables = self._schedule, self._tables
        for index in which.tolist():
            record = record_of(
                schedule.rules, tables.rows[index], tables.moves(index), schedule.matches
            )
            names = [self._names[place] for place in self._seating[index]]
            seating = record.get("seating", range(schedule.rules.players))
            record["agents"] = [names[player] for player in seating]
            if schedule.matches:
                record["match"] = int(self._numbers[index])
            self._records[index].append(record)

    def _place(self) -> None:
        matches = as_array(self._tables.matches)
        places = matches["places"][
            self._tables.everyone(), self._numbers % self._schedule.rotations
        ]
        self._played.places = places.reshape(self._played.outcomes.shape)
        self._played.cut_short = int(np.count_nonzero(matches["cut_short"]))
