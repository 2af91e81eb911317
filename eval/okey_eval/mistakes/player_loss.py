"""How well one player played in a file of records."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from okey_agents.spec import parse
from okey_env.core.chance import key_for, mix
from okey_env.core.deal import as_dealt
from okey_env.core.state import MAX_SEATS, Table
from okey_env.errors import OkeyError
from okey_env.formats.played_hands import PlayedHands
from okey_env.game.game import Game
from okey_env.jit.structs import new, row_bytes
from okey_env.objectives import points_scale
from okey_env.rules import Rules
from okey_env.words import plural
from okey_eval.mistakes.judge import Effort, Judge, require_quick
from okey_eval.mistakes.leaks import Leak, LeakTally
from okey_eval.mistakes.turns import JUDGED, Hand
from okey_eval.reports.wording import with_interval
from okey_eval.result import as_json
from okey_eval.statistics import Interval, RatioSums

# Who the opponents really were is unknown, so this agent plays on for them.
STAND_IN = "medium"
EFFORTS = {"classic": Effort(64), "101": Effort(24)}


@dataclass(frozen=True, kw_only=True)
class PlayRating:
    """The fields of `okey rate --json`. A hand in which the player had two seats counts twice."""

    agent: str
    reference: str
    game: str
    hands: int
    decisions: int
    loss: float
    loss_ci95: Interval
    leaks: list[Leak]
    skipped: int
    rescored: int
    left_out: int

    def to_dict(self) -> dict[str, Any]:
        return as_json(self)

    @property
    def heading(self) -> str:
        counts = f"{plural(self.hands, 'hand')}, {plural(self.decisions, 'decision')}"
        return f"{self.agent} in {self.game}: {counts}"

    @property
    def verdict(self) -> str:
        return (
            f"Its loss against {self.reference} is {with_interval(self.loss, self.loss_ci95)} "
            f"points a hand. This is an estimate, which takes the others to play like {STAND_IN}."
        )


class _Seated(NamedTuple):
    number: int
    rules: Rules
    hand: Hand


class Rater:
    """The player is the one with this name among a record's `agents`, or else the one in `seat`."""

    def __init__(
        self, path: str | os.PathLike[str], agent: str | None, seat: int | None, reference: str
    ) -> None:
        if agent is None and seat is None:
            raise OkeyError("name the player with --agent, or with --seat; or rate them --all")
        self._played = PlayedHands(path, agent, seat, kind_of=scoring_of)
        self._name, self._reference = f"seat {seat}" if agent is None else agent, parse(reference)
        self.hands = self._decisions = 0
        # These wait for the first hand, which settles the game.
        self._game, self._loss, self._tally = "", RatioSums(), LeakTally(1.0)

    @property
    def deals(self) -> int:
        return self._loss.deals

    def play(self, seed: int = 0, show: Callable[[int], None] = lambda hands: None) -> None:
        for rules, hands in groupby(self._hands(), lambda each: each.rules):
            with closing(self._reference.player(rules, seed)) as player:
                require_quick(player)
                players = [player, parse(STAND_IN).player(rules, seed)]
                # Hands of one deal are not independent.
                for _, deal in groupby(hands, lambda each: each.hand.dealt):
                    seated = list(deal)
                    key = mix(key_for("rate", seed), seated[0].number)
                    self._add(Judge(rules, players, EFFORTS[rules.game], key), seated)
                    show(self.hands)

    def warn_so_far(self) -> None:
        self._played.warn(" so far")

    def result(self) -> PlayRating:
        loss = self._loss.estimate()
        return PlayRating(
            agent=self._name,
            reference=self._reference.name,
            game=self._game,
            hands=self.hands,
            decisions=self._decisions,
            loss=loss.mean,
            loss_ci95=loss.ci95,
            leaks=self._tally.leaks(),
            skipped=self._played.games.skipped,
            rescored=self._played.games.rescored,
            left_out=self._played.left_out.total(),
        )

    def _add(self, judge: Judge, deal: list[_Seated]) -> None:
        departures = judge.departures([each.hand for each in deal])
        loss = self._tally.add(departures, [0] * len(deal), [each.number for each in deal])
        self._loss.add(loss, np.full(1, float(len(deal))))
        self._decisions += judge.decisions
        self.hands += len(deal)

    def _hands(self) -> Iterator[_Seated]:
        for number, _, _, game, seats in self._played:
            if not self._game:
                self._game, swing = game.rules.game, points_scale(game.rules)
                self._loss, self._tally = RatioSums(swing), LeakTally(swing)
            for seat in seats:
                yield _Seated(number, game.rules, hand_of(game, seat))


def hand_of(game: Game, seat: int) -> Hand:
    """With that seat to be judged, and the stand-in in the others."""
    as_dealt(game.rows[0], dealt := new(Table))
    seating = np.where(np.arange(MAX_SEATS) == seat, JUDGED, JUDGED + 1)
    return Hand(row_bytes(dealt), game.moves, seating)


def scoring_of(rules: Rules) -> str:
    """The points of hands cannot be added up if this differs."""
    return "counted" if rules.counted else rules.game
