"""What TD(λ) learns from: the positions chosen in whole hands, their returns, and a buffer."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from okey_agents.features.candidates import Candidates
from okey_agents.features.v2.match_odds import match_worth_rows
from okey_agents.nets.value import ValueAgent
from okey_env.core.state import Knowledge
from okey_env.jit.structs import Array, FloatGrid, Floats, Ints, Rows, as_array, as_rows
from okey_env.objectives import payoffs_at, points_scale
from okey_env.tables import Tables
from okey_train.league import League

_ANY_CHOICE = 1e6  # a temperature at which values do not matter
_HANDS_A_MATCH, _MOST_HANDS = 3, 6  # about so many, and no more
_FEWEST_SEATS = 12  # for which it pays to wake a thread
# A step with far fewer positions than this is taken to be as noisy as the others.
_TELLING_POSITIONS = 500

_Weigh = Callable[[Rows[Knowledge]], tuple[Candidates, Floats]]


class Experience(NamedTuple):
    features: FloatGrid
    targets: Floats  # in units of the net's output
    errors: Floats  # each target less the value that the playing net gave


class _Choices(NamedTuple):
    """What the learner's seats chose at one moment."""

    tables: Ints
    seats: Ints
    features: FloatGrid
    certain: Floats
    chosen: Floats
    best: Floats


class Hands:
    """Hands played by one agent, with exploring, against itself and the league if there is one.

    An agent that plays for the match gets fewer tables, and several hands of a match at each.
    """

    def __init__(
        self, agent: ValueAgent, league: League | None, count: int, random: np.random.Generator
    ) -> None:
        count = -(-count // _HANDS_A_MATCH) if agent.plays_for_match else count
        self._agent, self._random = agent, random
        self._scale = points_scale(agent.rules)
        self._tables = Tables(
            agent.rules,
            count,
            logged=bool(league and league.needs_history),
            matches=agent.plays_for_match,
        )
        self._arena = league.arena(self._tables) if league else None
        self._tables.deal(self._tables.everyone(), random.integers(-(2**63), 2**63, count))

    def play(
        self, temperature: float, random_share: float, trace: float, threads: int = 1
    ) -> Experience:
        """The result does not depend on the number of threads."""
        tables, going = self._tables, self._tables.everyone()
        played: list[Experience] = []
        with ThreadPoolExecutor(threads, "okey-td") as pool:
            weigh = partial(_weigh, self._agent, pool, threads)
            while len(going) and len(played) < _MOST_HANDS:
                history = self._play_hand(weigh, temperature, random_share)
                played.append(self._returns(history, trace))
                tables.deal_next(going := tables.settle(going))
        return Experience(*map(np.concatenate, zip(*played, strict=True)))

    def _play_hand(self, weigh: _Weigh, temperature: float, random_share: float) -> list[_Choices]:
        tables, history = self._tables, []
        while len(which := self._learner_to_move()):
            candidates, values = weigh(tables.know(which))
            at_random = self._random.random(len(which)) < random_share
            spread = np.where(at_random, _ANY_CHOICE, temperature * self._scale)
            # Gumbel noise makes the best noisy value a draw from the softmax.
            noise = np.repeat(spread, candidates.sizes) * self._random.gumbel(size=len(values))
            choosing, chosen = which[candidates.seats], candidates.best_rows(values + noise)
            seats, best = tables.column("seat")[choosing], values[candidates.best_rows(values)]
            features, certain = candidates.features[chosen], candidates.turns["certain"][chosen]
            history.append(_Choices(choosing, seats, features, certain, values[chosen], best))
            tables.step(which, candidates.actions_of(chosen))
        return history

    def _learner_to_move(self) -> Ints:
        return self._arena.play() if self._arena else self._tables.playing()

    def _returns(self, history: list[_Choices], trace: float) -> Experience:
        returns = payoffs_at(self._tables.rows)
        if self._agent.plays_for_match:
            match_worth_rows(self._tables.rows, returns)
        # A hand may end before the learner has had a choice.
        no_features = np.zeros((0, self._agent.features.width))
        parts: list[tuple[Array, ...]] = [(no_features, np.zeros(0), np.zeros(0))]
        for moment in reversed(history):
            target = returns[moment.tables, moment.seats]
            estimated, error = target - moment.certain, target - moment.chosen
            parts.append((moment.features, estimated / self._scale, error / self._scale))
            # Starting from the best value, not the chosen one, leaves exploring out of the return.
            returns[moment.tables, moment.seats] = moment.best + trace * error
        return Experience(
            *(np.concatenate(each, dtype=np.float32) for each in zip(*parts, strict=True))
        )


def _weigh(
    agent: ValueAgent, pool: ThreadPoolExecutor, threads: int, knowledge: Rows[Knowledge]
) -> tuple[Candidates, Floats]:
    """Most of a step's time goes here, so each thread takes a share, this one included."""
    shares = min(threads, len(knowledge) // _FEWEST_SEATS)
    if shares < 2:
        return agent.weigh(knowledge)
    parts = np.array_split(as_array(knowledge), shares)
    own, *others = (as_rows(Knowledge, part) for part in parts)
    pending = pool.map(agent.weigh, others)
    candidates, values = zip(agent.weigh(own), *pending, strict=True)
    return Candidates(*map(np.concatenate, zip(*candidates, strict=True))), np.concatenate(values)


class ReplayBuffer:
    def __init__(self) -> None:
        self._steps: deque[Experience] = deque()

    def add(self, played: Experience, most: int) -> None:
        self._steps.append(played)
        while len(self._steps) > most:
            self._steps.popleft()

    def draw(self, minibatches: int, size: int, random: np.random.Generator) -> list[Array]:
        """Features, targets and weights by minibatch, each with an equal share of every step."""
        share, drawn = -(-size // len(self._steps)), []
        for (features, targets, _), weight in zip(self._steps, self._weights(), strict=True):
            shape = minibatches, share if len(targets) else 0
            rows = random.integers(max(len(targets), 1), size=shape)
            drawn.append((features[rows], targets[rows], np.full(shape, weight)))
        return [np.concatenate(parts, axis=1) for parts in zip(*drawn, strict=True)]

    def _weights(self) -> Floats:
        """The inverse of each step's variance, scaled to a mean of 1.

        Under some rules, teams above all, targets scatter several times as much. Unweighted, their
        noise would drown what the other steps teach.
        """
        squares = np.array([np.square(step.errors).sum() for step in self._steps])
        counts = np.array([len(step.errors) for step in self._steps])
        pooled = (squares.sum() + 1) / (counts.sum() + 1)
        inverse = (counts + _TELLING_POSITIONS) / (squares + _TELLING_POSITIONS * pooled)
        weights: Floats = (inverse / inverse.mean()).astype(np.float32)
        return weights
