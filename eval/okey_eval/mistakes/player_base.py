"""Every named player of a file of records, rated in one pass."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from okey_agents.nets.value import KIND
from okey_agents.protocol import AgentError, Player
from okey_agents.spec import Kind, parse
from okey_env.core.chance import key_for, mix
from okey_env.formats.fields import whole
from okey_env.formats.played_hands import PlayedHand, PlayedHands, names_in
from okey_env.formats.records import NumberedLine
from okey_env.jit.structs import as_array
from okey_env.objectives import points_scale
from okey_env.rules import Rules
from okey_eval.mistakes.by_values import ValueJudge
from okey_eval.mistakes.judge import Judge, not_quick, require_quick
from okey_eval.mistakes.player_loss import EFFORTS, STAND_IN, hand_of, scoring_of
from okey_eval.play.workers import worker_count
from okey_eval.processes import in_processes
from okey_eval.result import as_json
from okey_eval.statistics import Interval, RatioSums

# The lines in a worker's job, with `quick` and without: each is about a second's work.
_QUICK_LINES, _LINES = 256, 1


@dataclass(frozen=True)
class PlayerLoss:
    name: str
    hands: int
    loss: float
    loss_ci95: Interval


@dataclass(frozen=True, kw_only=True)
class PlayerBase:
    """The fields of `okey rate --all --json`. The players with the least loss come first."""

    reference: str
    quick: bool
    game: str
    hands: int
    players: list[PlayerLoss]
    skipped: int
    rescored: int
    left_out: int

    def to_dict(self) -> dict[str, Any]:
        return as_json(self)


class _Method(NamedTuple):
    path: str
    reference: str
    quick: bool
    seed: int


class _Rated(NamedTuple):
    name: str
    deal: bytes
    loss: float
    swing: float


class _Sums:
    """One player's. Hands of one deal in a row are not independent, and are added up first."""

    def __init__(self, swing: float) -> None:
        self._earlier, self._deal, self._loss, self._hands = RatioSums(swing), b"", 0.0, 0

    def add(self, rated: _Rated) -> None:
        if self._hands and rated.deal != self._deal:
            self._earlier.add_one(self._loss, self._hands)
            self._loss, self._hands = 0.0, 0
        self._deal, self._loss, self._hands = rated.deal, self._loss + rated.loss, self._hands + 1

    def result(self, name: str) -> PlayerLoss:
        sums = replace(self._earlier)
        sums.add_one(self._loss, self._hands)
        loss = sums.estimate()
        return PlayerLoss(name, int(sums.bottom), loss.mean, loss.ci95)


class PlayerBaseRater:
    """Its memory grows with the number of players, and not with that of the hands."""

    def __init__(
        self, path: str | os.PathLike[str], reference: str, quick: bool, seed: int
    ) -> None:
        spec = parse(reference)
        if quick and (spec.modifiers or spec.kind not in (Kind.SHIPPED, Kind.CHECKPOINT)):
            raise _no_values(spec.name)
        if spec.is_outside:
            raise not_quick(spec.name)
        self._reference = spec.name
        self._method = _Method(os.fspath(path), reference, quick, whole("the seed", seed))
        self._played = PlayedHands(path, kind_of=scoring_of, named=True)
        self._players: dict[str, _Sums] = {}

    @property
    def hands(self) -> int:
        return self._played.count

    def play(
        self, workers: int | None = None, show: Callable[[int], None] = lambda _: None
    ) -> None:
        count = worker_count(workers)
        pieces = self._played.games.pieces(_QUICK_LINES if self._method.quick else _LINES)
        # The first hand settles the game, and leaves the kernels compiled for the workers.
        for piece in pieces:
            self._add(*_rate(self._method, None, piece))
            if self.hands:
                break
        with closing(
            in_processes(partial(_rate, self._method, self._played.kind), pieces, count)
        ) as results:
            for result in results:
                self._add(*result)
                show(self.hands)
        self._played.conclude()

    def warn_so_far(self) -> None:
        self._played.warn(" so far")

    def result(self) -> PlayerBase:
        players = (sums.result(name) for name, sums in self._players.items())
        return PlayerBase(
            reference=self._reference,
            quick=self._method.quick,
            game="101" if self._played.kind == "101" else "classic",
            hands=self.hands,
            players=sorted(players, key=lambda player: (player.loss, player.name)),
            skipped=self._played.games.skipped,
            rescored=self._played.games.rescored,
            left_out=self._played.left_out.total(),
        )

    def _add(self, piece: PlayedHands, ratings: list[_Rated]) -> None:
        for rated in ratings:
            if rated.name not in self._players:
                self._players[rated.name] = _Sums(rated.swing)
            self._players[rated.name].add(rated)
        self._played.absorb(piece)


def _rate(
    method: _Method, kind: str | None, lines: list[NumberedLine]
) -> tuple[PlayedHands, list[_Rated]]:
    piece = PlayedHands(method.path, kind=kind, kind_of=scoring_of, named=True, piece=lines)
    return piece, [rated for hand in piece.quietly() for rated in _rate_hand(method, hand)]


def _rate_hand(method: _Method, hand: PlayedHand) -> Iterator[_Rated]:
    game, rules = hand.game, hand.game.rules
    if method.quick:
        losses = _value_judge(method, rules).losses(game, hand.seats)
    else:
        key = mix(key_for("rate", method.seed), hand.line)
        losses = []
        for seat in hand.seats:
            judge = Judge(rules, _players(method, rules), EFFORTS[rules.game], key)
            losses.append(sum(each.loss for each in judge.departures([hand_of(game, seat)])))
    names, table = names_in(hand.record, rules.players), as_array(game.rows)
    deal = table["dealt_once"].tobytes()
    for seat, loss in zip(hand.seats, losses, strict=True):
        yield _Rated(names[seat], deal, loss, points_scale(rules))


@lru_cache(16)
def _value_judge(method: _Method, rules: Rules) -> ValueJudge:
    net = parse(method.reference).checkpoint(rules)
    if net.kind != KIND:
        raise _no_values(method.reference)
    return ValueJudge(net, rules)


@lru_cache(16)
def _players(method: _Method, rules: Rules) -> list[Player]:
    players = [parse(spec).player(rules, method.seed) for spec in (method.reference, STAND_IN)]
    require_quick(players[0])
    return players


def _no_values(name: str) -> AgentError:
    return AgentError(f"--quick judges by the values of a plain value net, and {name} is not one")
