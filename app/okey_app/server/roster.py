"""The agents that a request may name, and their answers."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.protocol import AgentError, BatchAgent
from okey_agents.search.agent import SearchAgent
from okey_agents.search.alternatives import alternatives
from okey_agents.spec import BUILT_IN, Spec, parse_name, served_name
from okey_app.server.limits import MAX_ROLLOUTS
from okey_app.server.refusals import Reason, RefusalError
from okey_app.server.request import Question
from okey_env.errors import OkeyError
from okey_env.rules import Rules
from okey_env.words import quote

Answer = dict[str, Any]

# Requests choose the rules and the skill, so only the agents last used are kept.
_KEPT_AGENTS = 64


def read_registrations(texts: Iterable[str]) -> dict[str, str]:
    """The path for each name, from the operator's NAME=PATH."""
    paths: dict[str, str] = {}
    for text in texts:
        name, _, path = text.partition("=")
        if not path.strip():
            raise OkeyError(f"write --agent as NAME=PATH, as in house=runs/a, not {quote(text)}")
        name = served_name(name)
        if name in BUILT_IN or name in paths:
            raise OkeyError(f"there is already an agent named {quote(name)}")
        paths[name] = path.strip()
    return paths


class Roster:
    """Files are read here, once. Nothing that a request says is ever taken for a path."""

    def __init__(self, paths: Mapping[str, str]) -> None:
        self._checkpoints = {name: Checkpoint.read(path) for name, path in paths.items()}
        self._spec = lru_cache(_KEPT_AGENTS)(self._parse)
        self._agent = lru_cache(_KEPT_AGENTS)(self._load)
        for name, checkpoint in self._checkpoints.items():
            self._agent(name, checkpoint.rules)

    @property
    def names(self) -> list[str]:
        return [*BUILT_IN, *self._checkpoints]

    def plays(self, name: str, rules: Rules) -> bool:
        return name not in self._checkpoints or self._checkpoints[name].rules.game == rules.game

    def searches(self, name: str) -> bool:
        return self._spec(name).search

    def listed_name(self, name: str) -> str:
        """The one of `names` that this is, whatever its modifiers."""
        return self._spec(name).target

    def answer(
        self, question: Question, time_left: Callable[[], float] = lambda: math.inf
    ) -> Answer:
        """Safe in several threads at once, since no agent changes as it gives a turn."""
        view = question.view
        agent = self._agent(question.agent, view.rules).seeded(question.seed)
        if isinstance(agent, SearchAgent):
            agent = agent.timed(question.time_ms, time_left)
        if question.alternatives is None:
            return {"moves": list(agent.turn(view))}
        choices = alternatives(agent, view, question.alternatives)
        return {"moves": choices[0].moves, "choices": [choice._asdict() for choice in choices]}

    def _parse(self, name: str) -> Spec:
        try:
            spec = parse_name(name, self._checkpoints)
        except AgentError as error:
            raise RefusalError(Reason.UNKNOWN_AGENT, error) from None
        if (spec.rollouts or 0) > MAX_ROLLOUTS:
            limit = f"a request may ask for {MAX_ROLLOUTS:,} rollouts, not {spec.rollouts:,}"
            raise RefusalError(Reason.UNKNOWN_AGENT, limit)
        return spec

    def _load(self, name: str, rules: Rules) -> BatchAgent:
        spec = self._spec(name)
        if not self.plays(spec.target, rules):
            wrong = f"{spec.target} does not play the game {rules.game}"
            raise RefusalError(Reason.WRONG_GAME, wrong)
        try:
            return spec.player(rules).agent
        except AgentError as error:
            raise RefusalError(Reason.UNKNOWN_AGENT, error) from None
