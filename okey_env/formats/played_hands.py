"""One player's finished hands of one game in a file of records, for rating it or copying it."""

import os
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from okey_env.errors import RecordError
from okey_env.formats.records import NumberedLine, UsableGames
from okey_env.game.game import Game
from okey_env.rules import Rules
from okey_env.words import did_you_mean, plural, quote

_MOST_NAMES_LISTED, _MOST_NAMES_KEPT = 12, 1000


class PlayedHand(NamedTuple):
    number: int  # from 1, as `okey review --hand` counts
    line: int
    record: dict[str, Any]
    game: Game
    seats: list[int]  # the player's


class PlayedHands:
    """`player` is a name in the records' "agents". With neither that nor `seat`, all seats count.

    `named` keeps only the seats that have a name. Only hands whose `kind_of` is `kind` are given:
    by default that of the first. With a `piece` of the file, only those lines are read.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        player: str | None = None,
        seat: int | None = None,
        kind: str | None = None,
        kind_of: Callable[[Rules], str] = attrgetter("game"),
        named: bool = False,
        piece: list[NumberedLine] | None = None,
    ) -> None:
        self.games = UsableGames(path, piece)
        self.kind, self._kind_of = kind, kind_of
        self._player = None if player is None else _name(player)
        self._seat, self._named = seat, named
        self.count = 0
        self.left_out, self._names = Counter[str](), Counter[str]()

    def __iter__(self) -> Iterator[PlayedHand]:
        yield from self.quietly()
        self.conclude()

    def quietly(self) -> Iterator[PlayedHand]:
        """The hands, without the warnings and refusals of `conclude`."""
        games = self.games
        for line, record, game in filter(None, games.lines()):
            if not (seats := self._seats_in(record, game.rules.players)):
                continue
            if not game.over:
                self.left_out["not played out"] += 1
                continue
            self.kind = self.kind or self._kind_of(game.rules)
            if self._kind_of(game.rules) != self.kind:
                self.left_out[f"not of the game {self.kind}"] += 1
                continue
            self.count += 1
            yield PlayedHand(games.usable + games.skipped, line, record, game, seats)

    def absorb(self, piece: "PlayedHands") -> None:
        self.games.absorb(piece.games)
        self.count, self.kind = self.count + piece.count, self.kind or piece.kind
        self.left_out += piece.left_out

    def conclude(self) -> None:
        """Refuse a file that had no such hand, and tell of what was left out."""
        games = self.games
        if games.first_errors and not games.usable:
            raise games.first_errors[0]
        if not self.count:
            games.warn()
            raise RecordError(f"{games.path} has {self._lack()}")
        self.warn()

    def warning_early(self) -> Iterator[PlayedHand]:
        """For a reader that may stop early: warn at a fault's 1st, 10th, 100th time and so on."""
        told = [0, 0]
        for hand in self:
            counts = (self.games.skipped, self.games.rescored, *self.left_out.values())
            if (digits := [count and len(str(count)) for count in counts]) != told:
                self.warn(" so far")
            told = digits
            yield hand

    def warn(self, when: str = "") -> None:
        self.games.warn(when)
        for cause in self._causes():
            warnings.warn(f"{self.games.path}: left out {cause}{when}", stacklevel=1)

    def _causes(self) -> list[str]:
        return [f"{plural(count, 'hand')} {cause}" for cause, count in self.left_out.items()]

    def _seats_in(self, record: dict[str, Any], players: int) -> list[int]:
        seats = [seat for seat in range(players) if self._seat in (None, seat)]
        names = names_in(record, players)
        if self._player is None:
            return [seat for seat in seats if names[seat] or not self._named]
        if len(self._names) < _MOST_NAMES_KEPT:
            self._names.update(filter(None, names))
        return [seat for seat in seats if names[seat] == self._player]

    def _lack(self) -> str:
        if self.left_out:
            return f"only {' and '.join(self._causes())}"
        if not self.games.usable:
            return "no hands"
        if self._named:
            return 'no record that lists its "agents"'
        if self._player is None or self._player in self._names:
            return f"no hand with that player in seat {self._seat}"
        listed = ", ".join(quote(name) for name, _ in self._names.most_common(_MOST_NAMES_LISTED))
        known = f"; the players are {listed}" if listed else '; no record lists its "agents"'
        return f"no hand of {quote(self._player)}{did_you_mean(self._player, self._names) or known}"


def names_in(record: dict[str, Any], players: int) -> list[str]:
    """For each seat; empty where the record gives none."""
    agents = record.get("agents")
    if not isinstance(agents, list) or len(agents) != players:
        return [""] * players
    return ["" if name is None else _name(name) for name in agents]


def _name(name: object) -> str:
    """Some systems store a letter and its accent apart."""
    return unicodedata.normalize("NFC", str(name))
