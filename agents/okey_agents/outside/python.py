"""A user's Python object as an agent."""

import traceback
from collections.abc import Iterator, Sequence
from typing import Any

from okey_agents.outside.agent import BotError
from okey_agents.outside.answers import OutsideAgent
from okey_agents.protocol import SOME_DEALS, Agent, AgentError, BatchAgent, illegal_move
from okey_env.errors import IllegalMoveError
from okey_env.game.view import View
from okey_env.rules import Rules


class PythonAgent(OutsideAgent):
    """This is the one place that looks for the object's optional methods."""

    def __init__(self, agent: Any, rules: Rules, name: str) -> None:
        super().__init__(rules)
        if not callable(getattr(agent, "act", None)):
            kind = type(agent).__name__
            raise AgentError(
                f"an agent is a spec or an object with act(view), and this is a {kind}"
                + "; okey_agents.from_net makes one of a net" * hasattr(agent, "forward")
            )
        self._agent, self._name, self._in_batches = agent, name, hasattr(agent, "act_batch")
        if self._in_batches:
            self.deals_at_once = SOME_DEALS

    def ask(self, views: Sequence[View]) -> Iterator[str | Exception]:
        for batch in [views] if self._in_batches else ([view] for view in views):
            try:
                answers = self._answers(batch)
            except Exception as error:
                yield from [self._failure(error)] * len(batch)
            else:
                yield from map(self._checked, batch, answers)

    def close(self) -> None:
        if hasattr(self._agent, "close"):
            self._agent.close()

    def _answers(self, views: Sequence[View]) -> list[object]:
        agent = self._agent
        answers = list(agent.act_batch(views)) if self._in_batches else [agent.act(views[0])]
        if len(answers) != len(views):
            raise AgentError(f"{self._name} gave {len(answers)} moves for {len(views)} views")
        return answers

    def _failure(self, error: Exception) -> Exception:
        """The caller gets its own object's error as it was raised."""
        return error

    def _checked(self, view: View, answer: object) -> str | Exception:
        try:
            return self.first_move(view, answer)
        except IllegalMoveError as error:
            return illegal_move(self._name, view, error)


class PythonBot(PythonAgent):
    """A `py:` agent. Its error is told as a crash, with the lines of its own that led there."""

    def _failure(self, error: Exception) -> Exception:
        stack = traceback.walk_tb(error.__traceback__)
        own = (each for each in stack if not _is_ours(each[0].f_globals.get("__name__", "")))
        lines = traceback.StackSummary.extract(own).format()
        cause = f'the bot "{self._name}" raised {type(error).__name__}: {error}\n'
        crash = BotError("".join([cause, *lines]).rstrip())
        crash.__cause__ = error
        return crash


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] in ("okey_env", "okey_agents")


def adopted(
    agent: Agent, rules: Rules, name: str = "the agent", kind: type[PythonAgent] = PythonAgent
) -> BatchAgent:
    """Any agent, as one that the arena can seat under these rules."""
    if not isinstance(agent, BatchAgent):
        return kind(agent, rules, name)
    agent.require_game(rules)
    return agent
