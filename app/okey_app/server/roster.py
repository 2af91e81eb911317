"""The agents that a request may name, and their answers."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from okey_agents.alternatives import alternatives
from okey_agents.master import Master
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.loading import load_checkpoint
from okey_agents.protocol import AgentError, BatchAgent
from okey_agents.specs import BUILT_IN, RESERVED, base_name, built_in, is_built_in
from okey_app.server.refusals import Reason, RefusalError
from okey_app.server.request import Question
from okey_env.errors import OkeyError
from okey_env.rules import Rules
from okey_env.words import did_you_mean, quote

Answer = dict[str, Any]

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,39}")
# Requests choose the rules and the skill, so only the agents last used are kept.
_KEPT_AGENTS = 64


def read_registrations(texts: Iterable[str]) -> dict[str, str]:
    """The path for each name, from the operator's NAME=PATH."""
    paths: dict[str, str] = {}
    for text in texts:
        name, _, path = text.partition("=")
        name = name.strip().lower()
        if not path.strip():
            raise OkeyError(f"write --agent as NAME=PATH, as in house=runs/a, not {quote(text)}")
        if not _NAME.fullmatch(name):
            raise OkeyError(
                f"{quote(name)} cannot name an agent: use up to 40 of a-z, 0-9, _, . and -, "
                "beginning with a letter or a digit"
            )
        if name in RESERVED or name in paths:
            raise OkeyError(f"there is already an agent named {quote(name)}")
        paths[name] = path.strip()
    return paths


class Roster:
    """Files are read here, once. Nothing that a request says is ever taken for a path."""

    def __init__(self, paths: Mapping[str, str]) -> None:
        self._checkpoints = {name: Checkpoint.read(path) for name, path in paths.items()}
        self._agent = lru_cache(_KEPT_AGENTS)(self._load)
        for name, checkpoint in self._checkpoints.items():
            self._agent(name, checkpoint.rules)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*BUILT_IN, *self._checkpoints]))

    def plays(self, name: str, rules: Rules) -> bool:
        return name not in self._checkpoints or self._checkpoints[name].rules.game == rules.game

    def searches(self, name: str) -> bool:
        return base_name(name) == "master"

    def listed_name(self, name: str) -> str:
        """The one of `names` that this is, at any skill and style, or else nothing."""
        found = _NAME.match(name)
        return found[0] if found and found[0] in self.names else ""

    def answer(
        self, question: Question, time_left: Callable[[], float] = lambda: math.inf
    ) -> Answer:
        """Safe in several threads at once, since no agent changes as it gives a turn."""
        view = question.view
        agent = self._agent(question.agent, view.rules).seeded(question.seed)
        if isinstance(agent, Master):
            agent = agent.timed(question.time_ms, time_left)
        if question.alternatives is None:
            return {"moves": list(agent.turn(view))}
        choices = alternatives(agent, view, question.alternatives)
        return {"moves": choices[0].moves, "choices": [choice._asdict() for choice in choices]}

    def _load(self, name: str, rules: Rules) -> BatchAgent:
        if not self.plays(name, rules):
            raise RefusalError(Reason.WRONG_GAME, f"{name} does not play the game {rules.game}")
        if name in self._checkpoints:
            return load_checkpoint(self._checkpoints[name], rules)
        if not is_built_in(name):
            hint = did_you_mean(name, self.names) or f"; the agents are {', '.join(self.names)}"
            raise RefusalError(Reason.UNKNOWN_AGENT, f"unknown agent {quote(name)}{hint}")
        try:
            return built_in(name, rules)
        except AgentError as error:
            raise RefusalError(Reason.UNKNOWN_AGENT, error) from None
