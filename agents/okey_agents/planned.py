"""Agents that choose planned actions for many seats at once, and how they answer a view."""

from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np

from okey_env.core.chance import key_for
from okey_env.core.loops import imagine_rows
from okey_env.core.moves import DISCARD, DRAW, FINISH, PASS, TILE_SHIFT
from okey_env.core.records import Ints, Rows, as_array, new_rows
from okey_env.core.state import PLAYING, Knowledge, Table
from okey_env.engines import engine_for
from okey_env.errors import OkeyError
from okey_env.game.stepping import row_bytes, row_from
from okey_env.game.view import View
from okey_env.notation.moves import Move, move_of
from okey_env.rules import Rules, RulesLike, as_rules
from okey_env.tables import Tables

_ONLY_TABLE = np.zeros(1, np.int64)
_KIND = (1 << TILE_SHIFT) - 1
_LAST_MOVES = (DRAW, PASS, DISCARD, FINISH)
# Enough for the half-played plans of a few thousand tables.
_MOST_EXPECTED = 1 << 16


class AgentError(OkeyError):
    """An agent that cannot be loaded, or cannot play what it is given."""


class Agent(Protocol):
    def act(self, view: View) -> str: ...


class Batch(Protocol):
    tables: Tables


def _position(table: Table | Knowledge, once: int, twice: int) -> tuple[object, ...]:
    """All that decides whether the rest of a plan is legal, however the view was made."""
    public = table.public
    melds = as_array(public.melds)[: public.meld_count].tobytes()
    turn = (public.seat, public.number, public.must_use, public.opening, public.adds)
    worth = public.opening_worth.tobytes()
    return (once, twice, melds, turn, worth, public.indicator, row_bytes(public.rules))


class PlannedAgent(ABC):
    """A subclass gives `decide`; every way of asking for a move comes down to it."""

    def __init__(self, rules: RulesLike, seed: int = 0) -> None:
        self.rules: Rules = as_rules(rules)
        self.key = key_for("agent", seed)
        self._expected: OrderedDict[tuple[object, ...], Move] = OrderedDict()

    @abstractmethod
    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        """A legal planned action for each of these seats, all of which are to move."""

    def act(self, view: View) -> Move:
        """One atomic move. The rest of its plan is kept for the views that follow."""
        return self.act_batch([view])[0]

    def act_batch(self, views: Sequence[View]) -> list[Move]:
        for view in views:
            self._check(view)
        moves = {index: self._recall(view) for index, view in enumerate(views)}
        fresh = [index for index, move in moves.items() if move is None]
        if fresh:
            rows = b"".join(row_bytes(views[index].knowledge) for index in fresh)
            actions = self.decide(row_from(Knowledge, rows))
            for index, action in zip(fresh, actions.tolist(), strict=True):
                moves[index] = self._begin(views[index], action)
        return [move for move in moves.values() if move is not None]

    def turn(self, view: View) -> list[Move]:
        """The seat's moves as far as its next draw, or the end of its turn."""
        self._check(view)
        codes = self.rest_of_turn(view.knowledge, int(self.decide(view.knowledge)[0]))
        return [move_of(code, view.indicator) for code in codes]

    def rest_of_turn(self, knowledge: Rows[Knowledge], action: int) -> list[int]:
        """The packed moves of one seat's turn, if it goes on from this action."""
        table = self._imagine(knowledge)
        table.step(_ONLY_TABLE, np.array([action]))
        while (codes := table.moves(0))[-1] & _KIND not in _LAST_MOVES:
            table.step(_ONLY_TABLE, self.decide(table.know(_ONLY_TABLE)))
        return codes

    def actions(self, batch: Batch) -> Ints:
        """A planned action for the seat to move at every table."""
        tables = batch.tables
        self._check_game(tables.rules)
        return self.decide(tables.know(tables.everyone()))

    def _check_game(self, rules: Rules) -> None:
        if rules.game != self.rules.game:
            raise AgentError(f"this agent was loaded for {self.rules.game}, not for {rules.game}")

    def _check(self, view: View) -> None:
        if not isinstance(view, View):
            raise AgentError("an agent needs a View, from game.view(seat) or View.from_dict(d)")
        self._check_game(view.rules)
        if view.public.end != PLAYING:
            raise AgentError("the hand is over, so there is no move to make")
        if view.public.seat != view.seat:
            raise AgentError(f"this is seat {view.seat}'s view, but seat {view.public.seat} moves")

    def _imagine(self, knowledge: Rows[Knowledge]) -> Tables:
        """A table on which the seat's own moves can be tried. Its hidden tiles are made up."""
        table = Tables(self.rules, 1, logged=True)
        imagine_rows(knowledge, _ONLY_TABLE, table.rows)
        return table

    def _recall(self, view: View) -> Move | None:
        if not self._expected:
            return None
        seat = view.knowledge[0]
        return self._expected.get(_position(seat, seat.rack_once, seat.rack_twice))

    def _begin(self, view: View, action: int) -> Move:
        table = self._imagine(view.knowledge)
        table.step(_ONLY_TABLE, np.array([action]))
        codes = table.moves(0)
        if len(codes) > 1:
            self._expect(view, codes)
        return move_of(codes[0], view.indicator)

    def _expect(self, view: View, codes: list[int]) -> None:
        rows = new_rows(Table, 1)
        imagine_rows(view.knowledge, _ONLY_TABLE, rows)
        table, apply = rows[0], engine_for(view.rules.compiled.game).apply
        for played, following in pairwise(codes):
            apply(table, played)
            position = _position(table, table.rack_once[view.seat], table.rack_twice[view.seat])
            self._expected[position] = move_of(following, view.indicator)
        while len(self._expected) > _MOST_EXPECTED:
            self._expected.popitem(last=False)
