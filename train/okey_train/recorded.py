"""The decisions in a file of records, hand by hand, for a data set or for imitation."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from okey_env.core.actions import FIRST_PLAN
from okey_env.core.state import Knowledge
from okey_env.encoding.replay import UNPLANNED, Replay, replayed
from okey_env.errors import RecordError
from okey_env.formats.records import UsableGames
from okey_env.game.game import Game
from okey_env.jit.structs import Array, Ints, Rows, as_array, row_from
from okey_env.objectives import payoffs_at
from okey_env.words import did_you_mean, plural, quote

_MOST_NAMES = 12


class RecordedHand(NamedTuple):
    line: int
    game: Game
    replay: Replay
    places: Ints  # in the replay, of the decisions that were asked for

    @property
    def knowledge(self) -> Rows[Knowledge]:
        rows = as_array(self.replay.knowledge)
        # As plain bytes, since numpy copies structs field by field.
        return row_from(
            Knowledge, rows.view(np.uint8).reshape(len(rows), -1)[self.places].tobytes()
        )

    @property
    def seats(self) -> Array:
        return as_array(self.replay.knowledge)["seat"][self.places]

    @property
    def edges(self) -> Array:
        """For each decision, the edge with which its seat ended the hand."""
        return np.take(payoffs_at(self.game.rows)[0], self.seats.astype(np.int64))


class RecordedHands:
    """One pass over a file's finished hands of one game: by default that of the first.

    `player` is a name in the records' "agents". What was left out is told in warnings at the end.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        player: str | None = None,
        is_atomic: bool = False,
        game: str | None = None,
    ) -> None:
        self.games, self._player, self._is_atomic = UsableGames(path), player, is_atomic
        self._game, self._names = game, set[str]()
        self.hands = self.plans = self.unplanned = 0
        self.left_out = Counter[str]()

    def __iter__(self) -> Iterator[RecordedHand]:
        for line, record, game in self.games:
            if seats := self._seats_in(record.get("agents"), game):
                replay = replayed(game, self._is_atomic)
                is_asked = np.array(seats)[as_array(replay.knowledge)["seat"]]
                actions = replay.actions[is_asked]
                self.hands += 1
                self.plans += 0 if self._is_atomic else int((actions >= FIRST_PLAN).sum())
                self.unplanned += int((actions == UNPLANNED).sum())
                yield RecordedHand(
                    line, game, replay, np.flatnonzero(is_asked & (replay.actions >= 0))
                )
        causes = [f"{plural(count, 'hand')} {cause}" for cause, count in self.left_out.items()]
        if not self.hands:
            raise RecordError(f"{self.games.path} has {self._lack(causes)}")
        for cause in causes:
            warnings.warn(f"{self.games.path}: left out {cause}", stacklevel=1)

    def _seats_in(self, names: object, game: Game) -> list[bool]:
        """Whether each seat's decisions are wanted, or nothing if no seat's are."""
        seats = [True] * game.rules.players
        if self._player is not None:
            names = names if isinstance(names, list) and len(names) == len(seats) else []
            if len(self._names) < 1000:
                self._names.update(map(str, names))
            seats = [str(name) == self._player for name in names]
        if not any(seats):
            return []
        self._game = self._game or game.rules.game
        if game.over and game.rules.game == self._game:
            return seats
        self.left_out[f"not of the game {self._game}" if game.over else "not played out"] += 1
        return []

    def _lack(self, causes: list[str]) -> str:
        if causes:
            return f"only {' and '.join(causes)}"
        if self._player is None or not self.games.usable:
            return "no hands"
        names = sorted(self._names)
        listed = ", ".join(map(quote, names[:_MOST_NAMES])) + ", …" * (len(names) > _MOST_NAMES)
        known = f"; its players are {listed}" if names else '; no record lists its "agents"'
        return f"no hand of {quote(self._player)}{did_you_mean(self._player, names) or known}"
