"""The agents of one export, the functions that serve them and their game, and its manifest."""

import hashlib
import json
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from okey_agents.compiled.agent import CompiledAgent
from okey_agents.export import dealing, playing
from okey_agents.export.answering import ExportedAgent, ExportedAgents, begin, choose
from okey_agents.export.playing import ExportedGame
from okey_agents.export.wire import Record, Request, Setup
from okey_agents.nets.value import ValueAgent
from okey_agents.protocol import AgentError
from okey_agents.search.agent import SearchAgent
from okey_agents.search.alternatives import able_to_rank
from okey_agents.spec import Kind, Spec, parse, served_name
from okey_env.classic.arranging import arrange_finish
from okey_env.engines import ENGINES
from okey_env.errors import OkeyError
from okey_env.formats.view_input.reader import blank, referee_of
from okey_env.jit.addresses import Linked
from okey_env.jit.objects import CFunction, ImportedClock
from okey_env.jit.structs import row_bytes, row_from
from okey_env.options import GAMES
from okey_env.release import VERSION
from okey_env.rules import Rules
from okey_env.words import quote

FORMAT = 1
_NPM_NAME = re.compile(r"(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*")
_LONGEST_NAME = 214
_GAME_FUNCTIONS: dict[Any, str] = {
    dealing.deal: "ppp",
    playing.legal_moves: "ppp",
    playing.play: "ppp",
    playing.view_of: "pippp",
    playing.breakdown_of: "ppp",
    playing.record_of: "pppp",
    dealing.from_record: "pppp",
    dealing.begin_match: "ppp",
    dealing.next_hand: "ppp",
    dealing.settle: "ppp",
    dealing.analyse: "ppipp",
}


def package_name(text: str | None, rules: Rules) -> str:
    if text is None:
        return f"okey-bots-{rules.game}"
    if not _NPM_NAME.fullmatch(name := text.strip().lower()) or len(name) > _LONGEST_NAME:
        raise OkeyError(
            f"{quote(text)} cannot name a package: use up to {_LONGEST_NAME} of a-z, 0-9, _, . and "
            "-, beginning with a letter or a digit, as in okey-bots or @studio/okey-bots"
        )
    return name


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _described(spec: Spec, rules: Rules) -> dict[str, Any]:
    """Players can read a package, so it names no folders of the machine that made it."""
    is_absolute = spec.kind is Kind.CHECKPOINT and Path(spec.target).is_absolute()
    modifiers = spec.text.removeprefix(spec.target)
    identities = [spec.identity(Rules(rules.game, teams=teams)) for teams in (False, True)]
    return {
        "spec": Path(spec.target).name + modifiers if is_absolute else spec.text,
        "digest": _digest(identities),
        "weights": (identities[rules.teams] or {}).get("weights"),
    }


class Export(NamedTuple):
    name: str
    rules: Rules
    specs: dict[str, Spec]
    agents: dict[str, Linked[ExportedAgent]]

    @classmethod
    def of(cls, specs: Iterable[str], rules: Rules, name: str | None = None) -> "Export":
        """Each spec may be NAME=SPEC."""
        package = package_name(name, rules)
        named: dict[str, Spec] = {}
        for spec in map(_named, map(parse, specs)):
            if named.setdefault(spec.name, spec) != spec:
                raise AgentError(
                    f"two agents are named {quote(spec.name)}; write them as NAME=SPEC"
                )
        return cls(package, rules, named, {key: _exported(named[key], rules) for key in named})

    @property
    def library(self) -> str:
        """Its symbols begin with this, so that one program can hold both games."""
        return f"okey_{self.rules.game}"

    def manifest(self, *content: bytes) -> dict[str, Any]:
        """The version follows all of it but the name. Npm ignores what comes after a plus sign."""
        agents = {name: _described(spec, self.rules) for name, spec in self.specs.items()}
        inside = {"release": VERSION, "rules": self.rules.to_dict(), "agents": agents}
        digest = _digest([inside, [hashlib.sha256(part).hexdigest() for part in content]])
        version = f"{VERSION}-h{digest[:12]}"
        return {"format": FORMAT, "name": self.name, "version": version, **inside}

    def linked(self, clock: ImportedClock | int = 0) -> Linked[ExportedAgents]:
        first: Linked[ExportedAgent] | int = 0
        for agent in reversed(self.agents.values()):
            first = agent | {"following": first}
        game = self.rules.game
        values = {"game": GAMES.index(game), "referee": referee_of(game), "first": first}
        return Linked(ExportedAgents, values | {"clock": clock})

    def _engine(self) -> Linked[ExportedGame]:
        game, names = self.rules.game, ("fault", "apply", "list_legal", "itemise", "list_charges")
        kernels = {name: getattr(ENGINES[game], name) or 0 for name in names}
        kernels["arrange_finish"] = arrange_finish if game == "classic" else 0
        return Linked(ExportedGame, kernels | {"game": GAMES.index(game)})

    def _blank(self, struct: Any, **values: float) -> CFunction:
        """The function that begins such a struct, with these values and the export's rules."""
        rows = row_from(struct, blank(struct))
        for name, value in values.items():
            setattr(rows[0], name, value)
        for name in self.rules.to_dict():
            setattr(rows[0].rules, name, getattr(self.rules.compiled, name))
        words = np.frombuffer(row_bytes(rows), np.int64)
        return CFunction(begin, np.insert(words, 0, len(words)), "p")

    def functions(self, clock: ImportedClock | int = 0) -> dict[str, CFunction]:
        functions = {
            "begin": self._blank(Request, agent=0, skill=math.nan, seed=0),
            "choose": CFunction(choose, self.linked(clock), "ppppp"),
            "begin_setup": self._blank(Setup, seed=0),
            "begin_record": self._blank(Record),
        }
        for kernel, parameters in _GAME_FUNCTIONS.items():
            functions[kernel.__name__] = CFunction(kernel, self._engine(), parameters)
        return {f"{self.library}_{verb}": function for verb, function in functions.items()}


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
