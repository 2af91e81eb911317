"""What TD(λ) learns from: whole hands, and forks of them that compare a decision's candidates."""

from typing import NamedTuple

import numpy as np

from okey_agents.features.candidates import Candidates
from okey_agents.nets.value import ValueAgent, points_scale
from okey_agents.scores import edges_of
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH
from okey_env.core.records import Array, FloatGrid, Floats, Ints, as_array
from okey_env.core.state import END_STOCK, PLAYING
from okey_env.tables import Tables
from okey_train.league import League

_ANY_CHOICE = 1e6  # a temperature at which values do not matter
# Branches that take, lay or finish share less luck than discards do, so their fork weighs less.
_UNLIKE_BRANCHES = 0.2


class Experience(NamedTuple):
    """Targets are in units of the net's output."""

    features: FloatGrid
    targets: Floats
    # By fork and branch. A fork with fewer candidates than branches has some of no weight.
    fork_features: Array
    fork_targets: FloatGrid
    fork_weights: FloatGrid


class _Choices(NamedTuple):
    """What the learner's seats chose at one moment."""

    tables: Ints
    seats: Ints
    features: FloatGrid
    certain: Floats
    chosen: Floats
    best: Floats


def _bytes(tables: Tables) -> Array:
    return as_array(tables.rows).view(np.uint8).reshape(len(tables), -1)


class _Fork:
    """One decision of each hand, drawn evenly from those with a choice, and its best actions."""

    def __init__(self, tables: Tables, branches: int, width: int) -> None:
        self.start = _bytes(tables).copy()
        self.priority = np.zeros(len(tables))
        self.actions = np.full((len(tables), branches), -1)
        self.features = np.zeros((len(tables), branches, width), np.float32)
        self.certain = np.zeros((len(tables), branches), np.float32)

    def offer(
        self, tables: Tables, choosing: Ints, candidates: Candidates, rows: Array, luck: Array
    ) -> None:
        """`rows` are each seat's best rows of different actions, and -1 where it has no more."""
        wins = (luck > self.priority[choosing]) & (rows[:, 1] >= 0)
        which, rows = choosing[wins], rows[wins]
        self.priority[which], self.start[which] = luck[wins], _bytes(tables)[which]
        self.actions[which] = np.where(rows >= 0, candidates.actions[rows], -1)
        self.features[which], self.certain[which] = (
            candidates.features[rows],
            candidates.certain[rows],
        )

    def weights(self) -> FloatGrid:
        real = self.actions >= 0
        discards = (self.actions >= FIRST_DISCARD) & (self.actions < FIRST_FINISH)
        alike = (discards == real).all(axis=1, keepdims=True)
        return (real * np.where(alike, 1, _UNLIKE_BRANCHES)).astype(np.float32)


def _best_of_each_action(candidates: Candidates, scores: Array, branches: int) -> Array:
    scores, sizes = scores.copy(), candidates.sizes[candidates.seats]
    rows = np.empty((len(sizes), branches), np.int64)
    for branch in range(branches):
        best = candidates.best_rows(scores)
        rows[:, branch] = np.where(np.isfinite(scores[best]), best, -1)
        scores[candidates.actions == np.repeat(candidates.actions[best], sizes)] = -np.inf
    return rows


class Session:
    """Hands played by one agent, with exploring, against itself and the league if there is one."""

    def __init__(
        self, agent: ValueAgent, league: League | None, count: int, random: np.random.Generator
    ) -> None:
        self._agent, self._league, self._random = agent, league, random
        self._scale = points_scale(agent.rules)
        self._tables = Tables(agent.rules, count, logged=bool(league and league.needs_history))
        self._tables.deal(self._tables.everyone(), random.integers(-(2**63), 2**63, count))

    def play(
        self, temperature: float, random_share: float, trace: float, forks: int, branches: int
    ) -> Experience:
        tables, history = self._tables, []
        # A fork has no log of moves, which an outside opponent would need.
        forks = 0 if tables.log.size else forks
        marks = [_Fork(tables, branches, self._agent.width) for _ in range(forks)]
        while len(which := self._learner_to_move(tables)):
            candidates, values = self._agent.weigh(tables.know(which))
            at_random = self._random.random(len(which)) < random_share
            spread = np.where(at_random, _ANY_CHOICE, temperature * self._scale)
            # Gumbel noise makes the best noisy value a draw from the softmax.
            noise = np.repeat(spread, candidates.sizes) * self._random.gumbel(size=len(values))
            rows = _best_of_each_action(candidates, values + noise, branches)
            choosing, chosen = which[candidates.seats], rows[:, 0]
            for mark in marks:
                mark.offer(tables, choosing, candidates, rows, self._random.random(len(rows)))
            seats, best = tables.column("seat")[choosing], values[candidates.best_rows(values)]
            features, certain = candidates.features[chosen], candidates.certain[chosen]
            history.append(_Choices(choosing, seats, features, certain, values[chosen], best))
            tables.step(which, candidates.actions_of(chosen))
        features, targets = self._returns(history, trace)
        return Experience(features, targets, *self._compare(marks, branches))

    def _learner_to_move(self, tables: Tables) -> Ints:
        if self._league:
            self._league.play(tables)
        return tables.playing()

    def _returns(self, history: list[_Choices], trace: float) -> tuple[FloatGrid, Floats]:
        returns, targets = edges_of(self._tables), []
        for moment in reversed(history):
            target = returns[moment.tables, moment.seats]
            targets.append((target - moment.certain) / self._scale)
            # Starting from the best value, not the chosen one, leaves exploring out of the return.
            returns[moment.tables, moment.seats] = moment.best + trace * (target - moment.chosen)
        features = np.concatenate([moment.features for moment in reversed(history)])
        return features, np.concatenate(targets).astype(np.float32)

    def _compare(self, marks: list[_Fork], branches: int) -> tuple[Array, FloatGrid, FloatGrid]:
        features = np.zeros((0, branches, self._agent.width), np.float32)
        targets = weights = np.zeros((0, branches), np.float32)
        for mark in marks:
            worth = np.stack([self._branch(mark.start, actions) for actions in mark.actions.T], 1)
            kept = mark.priority > 0
            features = np.concatenate([features, mark.features[kept]])
            targets = np.concatenate([targets, ((worth - mark.certain) / self._scale)[kept]])
            weights = np.concatenate([weights, mark.weights()[kept]])
        return features, targets.astype(np.float32), weights

    def _branch(self, start: Array, actions: Ints) -> Array:
        """What each action is worth once the seat has drawn again. All meet the same tiles."""
        tables = Tables(self._agent.rules, len(start))
        _bytes(tables)[:] = start
        seat, number, drawn, end = map(tables.column, ("seat", "number", "drawn", "end"))
        forked_seat, forked_at = seat.copy(), number.copy()
        worth, settled = np.zeros(len(start)), actions < 0
        end[settled] = END_STOCK
        tables.step(np.flatnonzero(~settled), actions[~settled])
        while len(which := self._learner_to_move(tables)):
            candidates, values = self._agent.weigh(tables.know(which))
            best = candidates.best_rows(values)
            worth[which[candidates.seats]] = values[best]
            settled |= (end == PLAYING) & (seat == forked_seat) & drawn & (number > forked_at)
            going_on = ~settled[which]
            tables.step(which[going_on], candidates.actions_of(best)[going_on])
            # Only so that nobody plays on at these tables.
            end[settled] = END_STOCK
        return np.where(settled, worth, edges_of(tables)[tables.everyone(), forked_seat])
