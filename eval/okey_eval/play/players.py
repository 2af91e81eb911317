"""An agent at many tables: asked through compiled knowledge if it can be, else through views."""

import os
from typing import Any, TypeAlias

import numpy as np

from okey_agents.planned import Agent, AgentError, PlannedAgent
from okey_env.core.chance import key_for
from okey_env.core.records import Ints
from okey_env.errors import IllegalMoveError
from okey_env.game.game import Game
from okey_env.rules import Rules
from okey_env.tables import Tables

Entrant: TypeAlias = str | os.PathLike[str] | Agent

# Deals in a chunk. Large chunks hide Python's cost of a step. Small ones share a slow agent
# among the workers, and lose little when a run stops.
_PLANNED_CHUNK, _BATCH_CHUNK, _SLOW_CHUNK = 512, 64, 4


def name_of(entrant: Entrant) -> str:
    return os.fspath(entrant) if isinstance(entrant, str | os.PathLike) else type(entrant).__name__


def player_for(agent: Any, name: str, rules: Rules) -> "Player":
    if isinstance(agent, PlannedAgent) or (hasattr(agent, "decide") and not hasattr(agent, "act")):
        return PlannedPlayer(agent, name, rules)
    if not hasattr(agent, "act"):
        raise AgentError(f"an agent is a spec or an object with act(view), and this is a {name}")
    return Player(agent, name)


class Player:
    """Any agent. It sees views, and each of its moves is checked."""

    needs_history = True

    def __init__(self, agent: Any, name: str) -> None:
        self.agent = agent
        self.name = name

    @property
    def chunk(self) -> int:
        if getattr(self.agent, "slow", False):
            return _SLOW_CHUNK
        if not self.needs_history:
            return _PLANNED_CHUNK
        return _BATCH_CHUNK if hasattr(self.agent, "act_batch") else _SLOW_CHUNK

    def question(self, tables: Tables, which: Ints) -> Any:
        """What the agent is shown of these tables."""
        self._games = [
            Game.from_table(tables.rules, tables.rows[index], tables.moves(index))
            for index in which.tolist()
        ]
        return [game.view(game.seat) for game in self._games]

    def answer(self, question: Any) -> Any:
        """The agent's own work, which is all that is timed."""
        if not hasattr(self.agent, "act_batch"):
            return [self.agent.act(view) for view in question]
        moves = list(self.agent.act_batch(question))
        if len(moves) != len(question):
            raise AgentError(f"{self.name} gave {len(moves)} moves for {len(question)} views")
        return moves

    def play(self, tables: Tables, which: Ints, answer: Any) -> None:
        tables.make_room()
        for index, game, move in zip(which.tolist(), self._games, answer, strict=True):
            try:
                game.play(move)
            except IllegalMoveError as error:
                rack = " ".join(game.view(game.seat).rack)
                message = f"{self.name} made an illegal move, holding {rack}: {error}"
                raise IllegalMoveError(message, error.code) from None
            tables.rows[index] = game.tables[0]
            for played in game.moves[tables.log_lengths[index] :]:
                tables.log[index, tables.log_lengths[index]] = played.code
                tables.log_lengths[index] += 1


class PlannedPlayer(Player):
    needs_history = False

    def __init__(self, agent: Any, name: str, rules: Rules) -> None:
        super().__init__(agent, name)
        if (game := getattr(agent, "rules", rules).game) != rules.game:
            raise AgentError(f"{name} was loaded for {game}, not for {rules.game}")
        # A first decision loads or compiles the agent's kernels, which is no part of its time.
        table = Tables(rules, 1)
        table.deal(table.everyone(), np.array([key_for("warm-up", 0)]))
        agent.decide(table.know(table.everyone()))

    def question(self, tables: Tables, which: Ints) -> Any:
        return tables.know(which)

    def answer(self, question: Any) -> Any:
        return self.agent.decide(question)

    def play(self, tables: Tables, which: Ints, answer: Any) -> None:
        tables.step(which, answer)
