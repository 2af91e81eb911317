"""What an agent is. A user's needs only `act`; the toolkit asks more, and adopts it for that."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol, Self

from okey_env.core.moves import DRAW
from okey_env.core.state import Knowledge
from okey_env.errors import OkeyError
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.jit.structs import Rows, row_bytes, row_from
from okey_env.rules import Rules, RulesLike, as_rules

# The deals that suit an agent at one time. Many hide Python's cost of a step. Few share a slow
# agent among the workers, and lose little when a run stops.
MANY_DEALS, SOME_DEALS, FEW_DEALS = 512, 64, 4


class AgentError(OkeyError):
    """An agent that cannot be loaded, or cannot play what it is given."""


class Agent(Protocol):
    def act(self, view: View) -> str: ...


class BatchAgent(ABC):
    """An agent for many tables at once. Whoever loads one closes it."""

    deals_at_once = SOME_DEALS
    forfeits = 0  # the turns that it has failed to play, and a stand-in played for it

    def __init__(self, rules: RulesLike) -> None:
        self.rules = as_rules(rules)

    @abstractmethod
    def act_batch(self, views: Iterable[View]) -> Sequence[str]:
        """One atomic move for each view."""

    def act(self, view: View) -> str:
        return self.act_batch([view])[0]

    def turn(self, view: View) -> Sequence[str]:
        """The seat's moves as far as its next draw, whose tile it must see, or its turn's end."""
        game, moves = Game.from_view(view, seed=0), [self.act(view)]
        game.play(moves[-1])
        while not game.over and game.seat == view.seat and game.moves[-1].kind != DRAW:
            moves.append(self.act(game.view(view.seat)))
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


class _Adopted(BatchAgent):
    """A user's object. This is the one place that looks for its optional methods."""

    def __init__(self, agent: Any, rules: Rules) -> None:
        super().__init__(rules)
        if not callable(getattr(agent, "act", None)):
            name = type(agent).__name__
            raise AgentError(
                f"an agent is a spec or an object with act(view), and this is a {name}"
            )
        self._agent, self._in_batches = agent, hasattr(agent, "act_batch")
        self.deals_at_once = SOME_DEALS if self._in_batches else FEW_DEALS

    def act_batch(self, views: Iterable[View]) -> list[str]:
        return list(
            self._agent.act_batch(views) if self._in_batches else map(self._agent.act, views)
        )

    def close(self) -> None:
        if hasattr(self._agent, "close"):
            self._agent.close()


def adopted(agent: Agent, rules: Rules) -> BatchAgent:
    """Any agent, as one that the arena can seat under these rules."""
    if not isinstance(agent, BatchAgent):
        return _Adopted(agent, rules)
    agent.require_game(rules)
    return agent


class Player(NamedTuple):
    """An agent under the name that errors and records give it."""

    name: str
    agent: BatchAgent
    is_borrowed: bool = False  # it is the caller's object, and the caller's to close

    def close(self) -> None:
        if not self.is_borrowed:
            self.agent.close()
