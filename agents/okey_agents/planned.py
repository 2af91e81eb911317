"""Agents that choose planned actions for many seats at once, and how they answer a view."""

import copy
from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Self

import numpy as np

from okey_agents.protocol import MANY_DEALS, BatchAgent
from okey_env.core.chance import key_for
from okey_env.core.knowledge import determinize
from okey_env.core.state import Knowledge, Public, Table
from okey_env.core.tiles import Tiles
from okey_env.encoding.atomic import atomic_actions
from okey_env.engines import ENGINES
from okey_env.envs.batch import BatchEnv
from okey_env.formats.record_form import rack_at
from okey_env.game.view import View
from okey_env.jit.structs import Ints, Rows, as_array, new, row_bytes, row_from
from okey_env.notation.moves import Move, move_of
from okey_env.rules import RulesLike
from okey_env.tables import ONLY_TABLE, Tables, as_ints

# Enough for the half-played plans of a few thousand tables.
_MOST_EXPECTED = 1 << 16


def _position(public: Public, rack: Tiles) -> tuple[object, ...]:
    """All that decides whether the rest of a plan is legal, however the view was made."""
    melds = as_array(public.melds)[: public.meld_count].tobytes()
    turn = (public.seat, public.number, public.must_use, public.opening, public.adds)
    limits = (public.opened_now, public.new_melds, public.grown.tobytes())
    worth = public.opening_worth.tobytes()
    return (rack, melds, turn, limits, worth, public.indicator, row_bytes(public.rules))


class PlannedAgent(BatchAgent):
    """A subclass gives `decide`; every way of asking for a move comes down to it."""

    deals_at_once = MANY_DEALS

    def __init__(self, rules: RulesLike, seed: int = 0) -> None:
        super().__init__(rules)
        self.key = key_for("agent", seed)
        self._expected: OrderedDict[tuple[object, ...], int] = OrderedDict()

    @abstractmethod
    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        """A legal planned action for each of these seats, all of which are to move."""

    def decide_by_keys(self, knowledge: Rows[Knowledge], keys: Ints) -> Ints:
        """The same, where each seat has the `key` of another seed. Override it to use any."""
        return self.decide(knowledge)

    def act_batch(self, views: Iterable[View]) -> list[Move]:
        views = list(views)
        codes = self.next_moves(self.knowledge_of(views))
        return [move_of(code, view.indicator) for code, view in zip(codes, views, strict=True)]

    def actions(self, batch: BatchEnv) -> Ints:
        """An action of the batch's own kind for the seat to move at every table."""
        self.require_game(batch.rules)
        knowledge = batch.knowledge()
        if not batch.encoding.is_atomic:
            return self.decide(knowledge)
        actions = as_ints(self.next_moves(knowledge))
        atomic_actions(knowledge, actions, actions)
        return actions

    def seeded(self, seed: int) -> Self:
        # Building a net costs far more than its move, and a seed changes only the key.
        agent = copy.copy(self)
        agent.key, agent._expected = key_for("agent", seed), OrderedDict()
        return agent

    def warm_up(self) -> None:
        table = Tables(self.rules, 1)
        table.deal(ONLY_TABLE, np.array([key_for("warm-up", 0)]))
        self.decide(table.know(ONLY_TABLE))

    def next_moves(
        self, knowledge: Rows[Knowledge], choose: Callable[[list[int]], Ints] | None = None
    ) -> list[int]:
        """One packed move for each seat. The rest of its plan is kept for the views that follow.

        `choose` may take the place of `decide`. It is given the rows that need an action.
        """
        seats = [row_bytes(seat) for seat in knowledge]
        moves = [self._recall(seat) for seat in knowledge]
        fresh = [index for index, move in enumerate(moves) if move is None]
        if fresh:
            rows = row_from(Knowledge, b"".join(seats[index] for index in fresh))
            actions = choose(fresh) if choose else self.decide(rows)
            for index, action in zip(fresh, actions.tolist(), strict=True):
                moves[index] = self._begin(knowledge[index], action)
        return [move for move in moves if move is not None]

    def _recall(self, seat: Knowledge) -> int | None:
        return self._expected.get(_position(seat.public, _rack(seat))) if self._expected else None

    def _begin(self, seat: Knowledge, action: int) -> int:
        engine = ENGINES[self.rules.game]
        plan = engine.plan(seat.public, _rack(seat), action)
        if len(plan) > 1:
            table = new(Table)
            determinize(seat, 0, table)
            for played, following in pairwise(plan):
                engine.apply(table, played)
                self._expected[_position(table.public, rack_at(table, seat.seat))] = following
            while len(self._expected) > _MOST_EXPECTED:
                self._expected.popitem(last=False)
        return plan[0]


def _rack(seat: Knowledge) -> Tiles:
    return Tiles(int(seat.rack_once), int(seat.rack_twice))
