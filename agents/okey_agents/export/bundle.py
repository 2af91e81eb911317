"""The agents of one export, and the functions that serve them."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from okey_agents.compiled.agent import CompiledAgent
from okey_agents.export.answering import ExportedAgent, ExportedAgents, begin_request, choose
from okey_agents.export.wire import Request
from okey_agents.nets.value import ValueAgent
from okey_agents.protocol import AgentError
from okey_agents.search.agent import SearchAgent
from okey_agents.search.alternatives import able_to_rank
from okey_agents.spec import Spec, parse, served_name
from okey_env.formats.view_input.parsing import blank
from okey_env.formats.view_input.reader import referee_of
from okey_env.jit.addresses import Linked
from okey_env.jit.objects import CFunction, ImportedClock
from okey_env.jit.structs import Rows, row_from
from okey_env.options import GAMES
from okey_env.rules import Rules
from okey_env.words import quote


class Export(NamedTuple):
    rules: Rules
    agents: dict[str, Linked[ExportedAgent]]

    @classmethod
    def of(cls, specs: Iterable[str], rules: Rules) -> "Export":
        """Each spec may be NAME=SPEC."""
        named: dict[str, Spec] = {}
        for spec in map(_named, map(parse, specs)):
            if named.setdefault(name := spec.name, spec) != spec:
                raise AgentError(f"two agents are named {quote(name)}; write them as NAME=SPEC")
        return cls(rules, {name: _exported(spec, rules) for name, spec in named.items()})

    def symbol(self, verb: str) -> str:
        """With the game in it, so that one program can hold both."""
        return f"okey_{self.rules.game}_{verb}"

    def linked(self, clock: ImportedClock | int = 0) -> Linked[ExportedAgents]:
        first: Linked[ExportedAgent] | int = 0
        for agent in reversed(self.agents.values()):
            first = agent | {"following": first}
        game = self.rules.game
        values = {"game": GAMES.index(game), "referee": referee_of(game), "first": first}
        return Linked(ExportedAgents, values | {"clock": clock})

    def blank_request(self) -> Rows[Request]:
        """For the first agent, under the export's rules."""
        rows = row_from(Request, blank(Request))
        rows[0].agent, rows[0].skill, rows[0].seed = 0, math.nan, 0
        for name in self.rules.to_dict():
            setattr(rows[0].rules, name, getattr(self.rules.compiled, name))
        return rows

    def functions(self, clock: ImportedClock | int = 0) -> dict[str, CFunction]:
        return {
            self.symbol("begin"): CFunction(begin_request, self.blank_request(), 1),
            self.symbol("choose"): CFunction(choose, self.linked(clock), 5),
        }


def _named(spec: Spec) -> Spec:
    """Without a name of its own, champion@0.3 is asked for as "champion"."""
    if spec.is_outside:
        raise _not_exportable(spec, "it is a program of its own")
    if spec.name != spec.text:
        name = spec.name
    elif spec.is_built_in:
        name = spec.target
    else:
        stem = Path(spec.text).resolve().name.removesuffix(".safetensors")
        name = re.sub(r"[^a-zA-Z0-9_.-]+", "-", stem).strip("-_.")[:40] or "net"
    return replace(spec, name=served_name(name))


def _not_exportable(spec: Spec, reason: str) -> AgentError:
    return AgentError(
        f"cannot export {spec.text}: {reason}. Baselines, champion, master and value nets can be "
        "exported, and `okey train imitate` fits a value net to the records of any agent"
    )


def _exported(spec: Spec, rules: Rules) -> Linked[ExportedAgent]:
    values: dict[str, object] = {}
    for field, teams in (("bot", False), ("team_bot", True)):
        agent = spec.load(Rules(rules.game, teams=teams))
        if not isinstance(agent, CompiledAgent):
            raise _not_exportable(spec, "it is a torch policy, which only torch can run")
        values[field] = able_to_rank(agent.bot, rules.game)
        values["takes_skill"] = isinstance(agent, ValueAgent)
        values["takes_style"] = isinstance(agent, ValueAgent | SearchAgent)
    return Linked(ExportedAgent, values)
