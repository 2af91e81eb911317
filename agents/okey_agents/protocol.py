"""What an agent is. A user's needs only `act`; the toolkit asks more, and adopts it for that."""

import copy
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple, Protocol, Self

import numpy as np

from okey_env.core.chance import key_for
from okey_env.core.knowledge import determinize
from okey_env.core.moves import DRAW
from okey_env.core.state import Knowledge, Public, Table
from okey_env.core.tiles import Tiles
from okey_env.encoding import Encoding
from okey_env.encoding.atomic import atomic_actions
from okey_env.engines import ENGINES
from okey_env.envs.batch import BatchEnv
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.formats.record_form import rack_at
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.jit.structs import Array, FlagGrid, Ints, Rows, as_array, new, row_bytes, row_from
from okey_env.notation.moves import Move, move_of
from okey_env.rules import Rules, RulesLike, as_rules
from okey_env.tables import ONLY_TABLE, Tables, as_ints

# The deals that suit an agent at one time. Many hide Python's cost of a step. Few share a slow
# agent among the workers, and lose little when a run stops.
MANY_DEALS, SOME_DEALS, FEW_DEALS = 512, 64, 4


class AgentError(OkeyError):
    """An agent that cannot be loaded, or cannot play what it is given."""


class IllegalAgentMoveError(AgentError, IllegalMoveError):
    """An agent's move that breaks a rule."""


def illegal_move(name: str, view: View, error: IllegalMoveError) -> IllegalAgentMoveError:
    message = f"{name} made an illegal move, holding {' '.join(view.rack)}: {error}"
    return IllegalAgentMoveError(message, error.code)


class Agent(Protocol):
    def act(self, view: View) -> str: ...


class BatchAgent(ABC):
    """An agent for many tables at once. Whoever loads one closes it."""

    deals_at_once = SOME_DEALS
    # The turns that it has failed to play, and a stand-in played for it, by the failure's code.
    forfeits: Mapping[str, int] = MappingProxyType({})

    def __init__(self, rules: RulesLike) -> None:
        self.rules = as_rules(rules)

    @abstractmethod
    def act_batch(self, views: Iterable[View]) -> Sequence[str]:
        """One atomic move for each view."""

    def act(self, view: View) -> str:
        return self.act_batch([view])[0]

    def turn(self, view: View) -> Sequence[str]:
        """The seat's moves as far as its next draw, whose tile it must see, or its turn's end."""
        game, moves = Game.from_view(view, seed=0), [self.act(view := view.for_bot())]
        game.play(moves[-1])
        while not game.over and game.seat == view.seat and game.moves[-1].kind != DRAW:
            later = game.view(view.seat)
            later.table = view.table
            moves.append(self.act(later))
            game.play(moves[-1])
        return moves

    def seeded(self, seed: int) -> Self:
        """An agent like this one, whose chance comes from this seed."""
        return self

    def warm_up(self) -> None:  # noqa: B027
        """Do the work of a first move, such as compiling, before any clock starts."""

    def close(self) -> None:  # noqa: B027
        """Release what it holds, such as a process."""

    def require_game(self, rules: Rules) -> None:
        if rules.game != self.rules.game:
            raise AgentError(f"this agent was loaded for {self.rules.game}, not for {rules.game}")

    def knowledge_of(self, views: Sequence[View]) -> Rows[Knowledge]:
        """The views, compiled. Each must be of this game, and of the seat to move."""
        for view in views:
            if not isinstance(view, View):
                raise AgentError("an agent needs a View, from game.view(seat) or View.from_dict(d)")
            self.require_game(view.rules)
            if view.over:
                raise AgentError("the hand is over, so there is no move to make")
            if not view.to_move:
                raise AgentError(
                    f"this is seat {view.seat}'s view, but seat {view.public.seat} moves"
                )
        return row_from(Knowledge, b"".join(row_bytes(view.knowledge) for view in views))


class Player(NamedTuple):
    """An agent under the name that errors and records give it."""

    name: str
    agent: BatchAgent
    is_borrowed: bool = False  # it is the caller's object, and the caller's to close

    def close(self) -> None:
        if not self.is_borrowed:
            self.agent.close()


class ObservingAgent(BatchAgent):
    """It plays from an environment's observations, which the arena makes far faster than views."""

    deals_at_once = MANY_DEALS
    encoding: Encoding
    reads_moves: bool

    @abstractmethod
    def choose(
        self, knowledge: Rows[Knowledge], observations: Array, masks: FlagGrid, keys: Ints | None
    ) -> Ints:
        """A legal action of its encoding for each row. `keys` may take the place of its seed."""


# Enough for the half-played plans of a few thousand tables.
_MOST_EXPECTED = 1 << 16


def position_of(public: Public, rack: Tiles) -> tuple[object, ...]:
    """All that decides whether the rest of a plan is legal, however the view was made."""
    melds = as_array(public.melds)[: public.meld_count].tobytes()
    turn = (
        public.seat,
        public.number,
        public.must_use,
        public.opening,
        public.adds,
        public.shown_by,
    )
    limits = (public.opened_now, public.new_melds, public.grown.tobytes())
    worth = public.opening_worth.tobytes()
    return (rack, melds, turn, limits, worth, public.indicator, row_bytes(public.rules))


class PlannedAgent(BatchAgent):
    """A subclass gives `decide_by_keys`; every way of asking for a move comes down to it."""

    deals_at_once = MANY_DEALS
    # A kernel that makes the same choices faster for an arena: see `call_seated` there.
    seated: object = None

    def __init__(self, rules: RulesLike, seed: int = 0) -> None:
        super().__init__(rules)
        self.key = key_for("agent", seed)
        self._expected: OrderedDict[tuple[object, ...], int] = OrderedDict()

    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        """A legal planned action for each of these seats, all of which are to move.

        A search may give a partial lay, which `Tables` plays and no environment does.
        """
        return self.decide_by_keys(knowledge, np.full(len(knowledge), self.key))

    @abstractmethod
    def decide_by_keys(self, knowledge: Rows[Knowledge], keys: Ints) -> Ints:
        """The same, where each seat has the `key` of a seed of its own."""

    def act_batch(self, views: Iterable[View]) -> list[Move]:
        views = list(views)
        codes = self.next_moves(self.knowledge_of(views))
        return [move_of(code, view.indicator_face) for code, view in zip(codes, views, strict=True)]

    def actions(self, batch: BatchEnv) -> Ints:
        """An action of the batch's own kind for the seat to move at every table."""
        self.require_game(batch.rules)
        knowledge = batch.knowledge()
        if not batch.encoding.is_atomic:
            return self.decide(knowledge)
        actions = as_ints(self.next_moves(knowledge))
        atomic_actions(knowledge, actions, actions, False)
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
        return self._expected.get(position_of(seat.public, _rack(seat))) if self._expected else None

    def _begin(self, seat: Knowledge, action: int) -> int:
        engine = ENGINES[self.rules.game]
        plan = engine.plan(seat.public, _rack(seat), action)
        if len(plan) > 1:
            table = new(Table)
            determinize(seat, 0, table)
            for played, following in pairwise(plan):
                engine.apply(table, played)
                self._expected[position_of(table.public, rack_at(table, seat.seat))] = following
            while len(self._expected) > _MOST_EXPECTED:
                self._expected.popitem(last=False)
        return plan[0]


def _rack(seat: Knowledge) -> Tiles:
    return Tiles(int(seat.rack_once), int(seat.rack_twice))
