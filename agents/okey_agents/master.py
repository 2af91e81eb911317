"""The champion with search."""

import copy
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from okey_agents.champion import Champion
from okey_agents.noise import key_of
from okey_agents.planned import PlannedAgent, moves_in
from okey_agents.protocol import FEW_DEALS, MANY_DEALS, RankedTurn
from okey_agents.search.rollouts import Line, Search
from okey_env.core.moves import SHOW
from okey_env.core.state import Knowledge
from okey_env.game.view import View
from okey_env.jit.structs import Ints, Rows, as_array, as_rows
from okey_env.notation.moves import Move, move_of
from okey_env.rules import RulesLike, points_scale

# About 50 ms on one core.
_ROLLOUTS = {"classic": 600, "101": 300}
# The games in which search is used in play, and not only for advice.
_SEARCH_HELPS = ("101",)
_MOST_LINES = 5
# In play, an action that the net puts further behind than this, in units of its output, is out.
_CLOSE = 0.1


class Appraisal(NamedTuple):
    """A turn to its end or its draw, the edge that the hand is then worth, and the standard error
    of its difference from the net's own choice."""

    moves: tuple[Move, ...]
    value: float
    error: float


class _Option(NamedTuple):
    """A first action, with the net's value and the style's leaning for its best candidate."""

    action: int
    prior: float | None = None
    leaning: float = 0.0

    @property
    def worth(self) -> float:
        return (self.prior or 0.0) + self.leaning


def _no_deadline() -> float:
    return math.inf


class Master(PlannedAgent):
    """It values the champion's close choices again, by playing them out."""

    def __init__(self, rules: RulesLike, seed: int = 0, style: str | None = None) -> None:
        super().__init__(rules, seed)
        self._time_ms: float | None = None
        self._time_left: Callable[[], float] = _no_deadline
        self.searches = self.rules.game in _SEARCH_HELPS
        self.deals_at_once = FEW_DEALS if self.searches else MANY_DEALS
        self.champion = Champion(self.rules, seed, style=style)

    def timed(self, time_ms: float | None, time_left: Callable[[], float] = _no_deadline) -> Self:
        """One that searches each decision for `time_ms`, and so plays by the machine's speed.

        `time_left` gives the seconds until the whole answer is due, which may shrink at any time.
        With none left, it plays as the champion.
        """
        master = copy.copy(self)
        master._time_ms, master._time_left = time_ms, time_left
        return master

    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        if not self.searches or self._time_left() <= 0:
            return self.champion.decide(knowledge)
        rows = (
            as_rows(Knowledge, as_array(knowledge)[row : row + 1]) for row in range(len(knowledge))
        )
        return np.array([self._searched(row)[0][0] for row in rows], np.int64)

    def ranked_turns(self, view: View) -> list[RankedTurn]:
        """The turns that were searched, and then the champion's others, valued no higher."""
        unsearched = self.champion.ranked_turns(view)
        if not self.searches or self._time_left() <= 0:
            return unsearched
        (action, best), *others = self._searched(view.knowledge)
        own = moves_in(view, self.rest_of_turn(view.knowledge, action))
        ranked = [RankedTurn(own, best.value if others else unsearched[0].value)]
        ranked += [RankedTurn(moves_in(view, line.codes), line.value) for _, line in others]
        least = ranked[-1].value or 0.0
        return ranked + [RankedTurn(moves, min(value or 0.0, least)) for moves, value in unsearched]

    def appraise(self, view: View, also: Sequence[Sequence[Move]] = ()) -> list[Appraisal]:
        """The best few turns, and the legal turns in `also`, best first."""
        self.knowledge_of([view])
        # Two planned actions can make the same turn. The net's higher value for it comes first.
        turns: dict[tuple[int, ...], Line] = {}
        for line in self._opening_lines(view.knowledge):
            turns.setdefault(line.codes, line)
        for moves in also:
            codes = tuple(move.code for move in moves)
            turns.setdefault(codes, Line(codes)).kept = True
        lines = list(turns.values())
        self._search(view.knowledge, lines)
        return [
            Appraisal(
                tuple(move_of(code, view.indicator) for code in line.codes), line.value, line.error
            )
            for line in sorted(lines, key=lambda line: -line.value)
        ]

    def _options(self, knowledge: Rows[Knowledge]) -> list[_Option]:
        """The champion's best few, from the best."""
        candidates, values = self.champion.weigh(knowledge)
        leanings, turns = self.champion.leanings(candidates), candidates.turns
        best_rows: dict[int, int] = {}
        for row in np.argsort(-values - leanings, kind="stable").tolist():
            best_rows.setdefault(int(turns["action"][row]), row)
        options = [
            _Option(action, float(values[row]), float(leanings[row]))
            for action, row in best_rows.items()
            if not turns["throws_back"][row]
        ]
        return options[:_MOST_LINES] or [_Option(int(candidates.forced[0]))]

    def _opening_lines(self, knowledge: Rows[Knowledge]) -> list[Line]:
        options = self._options(knowledge)
        if options[0].action != SHOW:
            return [self._line(knowledge, option) for option in options]
        table = self.determinized(knowledge)
        table.step(table.everyone(), np.array([SHOW]))
        shown = self._opening_lines(table.know(table.everyone()))
        return [Line((SHOW, *line.codes), line.prior, line.leaning) for line in shown]

    def _line(self, knowledge: Rows[Knowledge], option: _Option) -> Line:
        codes = tuple(self.champion.rest_of_turn(knowledge, option.action))
        return Line(codes, option.prior, option.leaning)

    def _searched(self, knowledge: Rows[Knowledge]) -> list[tuple[int, Line]]:
        """The close actions and their lines, best first. A clear choice needs no line."""
        options = self._options(knowledge)
        least = options[0].worth - _CLOSE * points_scale(self.rules)
        close = [option for option in options if option.worth > least]
        if len(close) == 1:
            return [(close[0].action, Line(()))]
        lines = {option.action: self._line(knowledge, option) for option in close}
        self._search(knowledge, list(lines.values()))
        return sorted(lines.items(), key=lambda item: -item[1].value)

    def _search(self, knowledge: Rows[Knowledge], lines: list[Line]) -> None:
        search = Search(self.champion, knowledge, lines, key_of(knowledge, self.key))
        # A turn of several moves may hold another decision, which needs time too.
        share = 1 if all(len(line.codes) == 1 for line in lines) else 0.5
        allowed = share * self._time_left()
        seconds = None if self._time_ms is None else min(self._time_ms / 1000, allowed)
        search.run(_ROLLOUTS[self.rules.game], seconds, lambda: self._time_left() <= 0)
