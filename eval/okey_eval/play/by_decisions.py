"""A chunk whose hands are also judged by A's decisions."""

import threading
from dataclasses import replace
from typing import Any

import numpy as np

from okey_agents.protocol import FEW_DEALS
from okey_env.core.chance import key_for, mix
from okey_env.jit.structs import row_bytes
from okey_eval.mistakes.judge import Effort, Judge, require_quick
from okey_eval.mistakes.turns import Hand, logged_moves
from okey_eval.play.chunk import Chunk, Copies, Played
from okey_eval.play.schedule import Lineup, Schedule
from okey_eval.statistics import Numbers

REFERENCE = "medium"
EFFORTS = {"classic": Effort(256, swaps=8), "101": Effort(128, swaps=8)}
# For each deal of A's. So many keep the reference's own edge from widening the interval.
_REFERENCE_DEALS = 128


class JudgedChunk(Chunk):
    """A is the first of the players, and the reference the last."""

    most_deals = FEW_DEALS

    def __init__(
        self,
        schedule: Schedule,
        deals: range,
        players: Copies,
        lineup: Lineup,
        **options: Any,
    ) -> None:
        super().__init__(schedule, deals, players, lineup, logged=True, **options)
        self._deals, self._lineup = deals, lineup
        self._with_reference = [copies[0] for copies in (players[-1], *players[1:-1])]
        for player in self._with_reference:
            require_quick(player)

    def play(self, stop: threading.Event) -> Played:
        schedule, tables = self._schedule, self._tables
        dealt = [row_bytes(table) for table in tables.rows]
        played = super().play(stop)
        hands = [*map(Hand, dealt, logged_moves(tables), self._seating)]
        key = mix(key_for(f"{schedule.purpose} shuffles", schedule.seed), self._deals.start)
        effort = EFFORTS[schedule.rules.game]
        judge = Judge(schedule.rules, self._with_reference, effort, key, stop)
        played.departures = judge.departures(hands)
        played.reference_edges = self._reference_edges(stop)
        return played

    def _reference_edges(self, stop: threading.Event) -> Numbers:
        """For each deal, the mean of many others that the reference plays in A's place."""
        schedule, deals, players = self._schedule, self._deals, self._with_reference
        if len({player.name for player in players}) == 1:
            return np.zeros(len(deals))
        own = replace(schedule.apart("reference"), independent=False)
        many = range(deals.start * _REFERENCE_DEALS, deals.stop * _REFERENCE_DEALS)
        edges = Chunk(own, many, [[player] for player in players], self._lineup).play(stop).edges
        return np.asarray(edges.reshape(len(deals), -1).mean(axis=1))
