"""How much a copy must err to be as weak as the players that it copies.

A net that always plays its likeliest turn smooths its source's errors away, and so is stronger. The
copy therefore gets errors, until it gives away as much in a turn as its source, by the values of
the champions. That is measured in its own play, since one error leads to others.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from okey_agents.arena import Arena
from okey_agents.champion.shipped import shipped_net
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.value import ValueAgent
from okey_agents.protocol import Player
from okey_env.core.actions import FIRST_DISCARD, FIRST_PLAN
from okey_env.core.chance import key_for
from okey_env.core.moves import DISCARD, FINISH
from okey_env.core.state import MAX_SEATS
from okey_env.game.game import Game
from okey_env.rules import Rules
from okey_env.tables import Tables
from okey_eval.mistakes.by_values import ValueJudge
from okey_train.recorded import RecordedHand

# Hands of one seat. They measure the source's loss to about 1.5%, and the copy's to about 2.5%.
_SOURCE_HANDS, _OWN_HANDS = 4_000, 1_200
_LEVELS, _HALVINGS, _MOST_NOISE = 3.0, 5, 100  # the noise is in temperatures


class SourceErrors:
    def __init__(self, rules: Rules, temperature: float) -> None:
        self._temperature = temperature
        self._rules, self._judge = rules, ValueJudge(shipped_net(rules, "champion-2"), rules)
        self._loss, self._turns, self._hands, self._last_line = 0.0, 0, 0, 0

    def add(self, hands: Iterable[RecordedHand]) -> None:
        """Hands that have been met before are passed over."""
        for hand in hands:
            if hand.line > self._last_line and self._hands < _SOURCE_HANDS:
                seats, actions = np.unique(hand.seats).tolist(), hand.replay.actions[hand.places]
                self._loss += sum(self._judge.losses(hand.game, seats))
                self._turns += int(((actions >= FIRST_DISCARD) & (actions < FIRST_PLAN)).sum())
                self._hands, self._last_line = self._hands + len(seats), hand.line

    def erring(self, copy: Checkpoint) -> Checkpoint:
        """At the level of errors that makes it as weak, found by bisection."""
        low, high = 0.0, _LEVELS
        below, above = self._surplus(copy), math.inf
        if below >= 0:
            return copy
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if (surplus := self._surplus(self._at_level(copy, middle))) < 0:
                low, below = middle, surplus
            else:
                high, above = middle, surplus
        return self._at_level(copy, low + (high - low) * below / (below - above))

    def _at_level(self, copy: Checkpoint, level: float) -> Checkpoint:
        """The errors that are most like the source's come first.

        Up to 1 it comes to play each candidate as often as it has learned that the source does. Up
        to 2 more and more discards are careless ones, which need not be candidates. Beyond that it
        misjudges all its choices ever more.
        """
        noise = self._temperature * min(level, 1) * _MOST_NOISE ** max(level - 2, 0)
        errors = {"noise": round(noise, 4), "slips": round(min(max(level - 1, 0), 1), 4)}
        return replace(copy, net=copy.net | errors)

    def _surplus(self, copy: Checkpoint) -> float:
        """What it gives away in a turn beyond its source, with itself in every seat."""
        rules, seats = self._rules, list(range(self._rules.players))
        tables = Tables(rules, math.ceil(min(self._hands, _OWN_HANDS) / len(seats)), logged=True)
        keys = [key_for("imitate errors", number) for number in range(len(tables))]
        tables.deal(tables.everyone(), np.array(keys))
        player = Player("the copy", ValueAgent(copy, rules))
        Arena(tables, [player], np.zeros((len(tables), MAX_SEATS), np.int64)).play()
        games = [
            Game.from_table(rules, tables.rows[at], tables.moves(at)) for at in range(len(tables))
        ]
        loss = sum(sum(self._judge.losses(game, seats)) for game in games)
        turns = sum(move.kind in (DISCARD, FINISH) for game in games for move in game.moves)
        return loss / turns - self._loss / self._turns
