"""An agent spec, such as "champion@0.7:bold" or "py:mybot:make": parsed once, and then loaded."""

import importlib.util
import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, cast

from okey_agents.baselines.agents import BASELINES, Baseline
from okey_agents.champion.shipped import MASTERS, SHIPPED, shipped_net
from okey_agents.champion.skills import LOWEST_SKILL
from okey_agents.champion.styles import STYLES
from okey_agents.nets.checkpoint import Checkpoint, CheckpointError
from okey_agents.nets.value import KIND as VALUE_NET
from okey_agents.nets.value import ValueAgent
from okey_agents.outside import DEFAULT_BOTS, MOVE_TIMEOUT, BotSettings, CommandAgent
from okey_agents.outside.agent import FORFEIT, STOP
from okey_agents.outside.answers import OutsideAgent
from okey_agents.outside.forfeiting import Forfeiting
from okey_agents.outside.python import PythonAgent, PythonBot, adopted
from okey_agents.protocol import Agent, AgentError, BatchAgent, Player
from okey_agents.search.agent import SearchAgent
from okey_env.errors import OkeyError
from okey_env.rules import Rules, RulesLike, as_rules
from okey_env.words import did_you_mean, either, quote

BUILT_IN = (*BASELINES, *SHIPPED, *MASTERS)
MOST_ROLLOUTS = 1_000_000
_PROGRAM = r".*\.(py|js|mjs|jar|sh|exe)( .*)?"
# The code behind each kind of net and each modifier. Raise a number whenever that code comes to
# play otherwise, so that a stored comparison knows that its agent has changed.
CODE_VERSIONS = {
    "value": 1,
    "policy": 1,
    "skill": 1,
    "style": 1,
    "match": 1,
    "search": 4,
    "sample": 1,
}
# The modifiers that are one word, each a field of `Spec`; and the kind of net that takes each.
_FLAGS = ("match", "search", "sample")
_TAKEN_BY = dict.fromkeys(("skill", "style", "match", "search"), VALUE_NET) | {"sample": "policy"}


class Kind(Enum):
    BASELINE = auto()
    SHIPPED = auto()
    CHECKPOINT = auto()
    PYTHON = auto()
    COMMAND = auto()
    OBJECT = auto()  # the caller's own


@dataclass(frozen=True)
class Spec:
    name: str  # in reports and records
    text: str = field(compare=False)  # as it was written, without NAME=
    kind: Kind
    target: str = ""  # a built-in name, a path, "module:factory", a command line or an id
    # The caller's object, or a checkpoint that has been read already.
    given: Any = field(default=None, compare=False)
    skill: float | None = None
    style: str | None = None
    match: bool = False
    search: bool = False
    rollouts: int | None = None
    sample: bool = False

    @property
    def is_built_in(self) -> bool:
        return self.kind in (Kind.BASELINE, Kind.SHIPPED)

    @property
    def is_outside(self) -> bool:
        """Whether it is a program that we know nothing of, and that may remember what it sees."""
        return self.kind in (Kind.PYTHON, Kind.COMMAND)

    @property
    def modifiers(self) -> dict[str, Any]:
        """Those that it has."""
        values = {name: getattr(self, name) for name in (*_TAKEN_BY, "rollouts")}
        return {
            name: each for name, each in values.items() if each is not None and each is not False
        }

    @property
    def pinned(self) -> str:
        """The text with a numbered name for a shipped net, so that no upgrade changes the net."""
        if self.kind is not Kind.SHIPPED:
            return self.text
        numbered = SHIPPED[MASTERS.get(self.target, self.target)]
        numbered = numbered.replace("champion", "master") if self.target in MASTERS else numbered
        return numbered + self.text.lower().removeprefix(self.target)

    def checkpoint(self, rules: Rules) -> Checkpoint:
        if self.kind is Kind.SHIPPED:
            return shipped_net(rules, MASTERS.get(self.target, self.target))
        if self.kind is not Kind.CHECKPOINT:
            raise AgentError(f"{self.text} is no net")
        return self.given or self._file

    @cached_property
    def _file(self) -> Checkpoint:
        """Read once, so that all copies and the identity agree even while a run trains on."""
        try:
            return Checkpoint.read(self.target)
        except CheckpointError:
            if Path(self.target).is_file():
                _refuse_a_program(self.target)
            raise

    def identity(self, rules: Rules) -> dict[str, Any] | None:
        """All that its play depends on besides its seed, as JSON; None if that cannot be known."""
        if self.kind is Kind.BASELINE:
            return {"baseline": self.target}
        if self.kind not in (Kind.SHIPPED, Kind.CHECKPOINT):
            return None
        net, modifiers = self.checkpoint(rules), self.modifiers
        code = {
            part: CODE_VERSIONS[part] for part in (net.kind, *modifiers) if part in CODE_VERSIONS
        }
        return {"weights": net.digest, "modifiers": modifiers, "code": code}

    def load(self, rules: Rules, seed: int = 0, bots: BotSettings = DEFAULT_BOTS) -> Agent:
        match self.kind:
            case Kind.BASELINE:
                return Baseline(self.target, rules, seed)
            case Kind.SHIPPED | Kind.CHECKPOINT:
                return self._net_agent(rules, seed)
            case Kind.PYTHON:
                return self._python_agent(rules, seed)
            case Kind.COMMAND:
                return CommandAgent(self.target, rules, bots, self.name)
        return cast(Agent, self.given)

    def player(self, rules: Rules, seed: int = 0, bots: BotSettings = DEFAULT_BOTS) -> Player:
        stand_in = stand_in_for(bots.on_failure)
        kind = PythonBot if self.kind is Kind.PYTHON else PythonAgent
        agent = adopted(self.load(rules, seed, bots), rules, self.name, kind)
        if stand_in and self.is_outside and isinstance(agent, OutsideAgent):
            with ExitStack() as on_error:
                on_error.callback(agent.close)
                other = stand_in.player(rules, seed, replace(bots, on_failure=STOP))
                on_error.pop_all()
            agent = Forfeiting(agent, other)
        return Player(self.name, agent, is_borrowed=self.kind is Kind.OBJECT)

    def _net_agent(self, rules: Rules, seed: int) -> BatchAgent:
        agent = net_agent(checkpoint := self.checkpoint(rules), rules, seed, self.sample)
        _require_modifiers_for(self, checkpoint.kind)
        if not isinstance(agent, ValueAgent):
            return agent
        agent = agent.modified(self.skill, self.style, self.match)
        return SearchAgent(agent, self.rollouts) if self.search else agent

    def _python_agent(self, rules: Rules, seed: int) -> Agent:
        module_name, factory_name, *argument = self.target.split(":", 2)
        try:
            agent: Agent = imported(module_name, factory_name)(rules, seed, *argument)
        except Exception as error:
            call = f"{factory_name}({', '.join(['rules', 'seed', *map(quote, argument)])})"
            source = getattr(sys.modules.get(module_name), "__file__", module_name)
            raise AgentError(
                f"cannot load {self.text}: {type(error).__name__}: {error}\n"
                f"That spec calls {call} of {source}"
            ) from error
        if not callable(getattr(agent, "act", None)):
            made = type(agent).__name__
            raise AgentError(f"{self.text} returned {made}, which has no act(view) method")
        return agent


AgentLike: TypeAlias = str | os.PathLike[str] | Spec | Agent


def load(
    spec: str | Path,
    rules: RulesLike = "classic",
    seed: int = 0,
    *,
    move_timeout: float = MOVE_TIMEOUT,
) -> Agent:
    """The agent that a spec names. Its play depends only on `seed` and the views that it gets.

    `move_timeout` is the seconds that a `cmd:` agent has for each answer.
    """
    if not isinstance(spec, str | os.PathLike):
        raise AgentError(f"an agent spec is text or a path, not {type(spec).__name__}")
    return parse(spec).load(as_rules(rules), seed, BotSettings(move_timeout, move_timeout))


def parse(agent: AgentLike) -> Spec:
    """Text may be NAME=SPEC, unless all of it is a path. A `Path` never names a built-in agent."""
    if isinstance(agent, Spec):
        return agent
    if isinstance(agent, os.PathLike):
        return replace(_parse_text(path_spec(agent), is_path=True), name=os.fspath(agent))
    if not isinstance(agent, str):
        return Spec(name := type(agent).__name__, name, Kind.OBJECT, str(id(agent)), agent)
    named = re.fullmatch(r"([\w.-]+)=(.*)", text := agent.strip(), re.DOTALL)
    if named and not os.path.lexists(text):
        return replace(_parse_text(named[2].strip()), name=named[1])
    return _parse_text(text)


def parse_all(agents: AgentLike | Sequence[AgentLike]) -> list[Spec]:
    """One agent may stand for a list of it alone."""
    listed = agents if isinstance(agents, list | tuple) else [agents]
    return [parse(cast(AgentLike, agent)) for agent in listed]


def parse_name(text: str, nets: Mapping[str, Checkpoint]) -> Spec:
    """A built-in agent or one of these nets, with any modifiers. It never names a file or code."""
    name, names = _first_word(text), [*BUILT_IN, *nets]
    if name not in names:
        hint = did_you_mean(name, names) or f"; the agents are {', '.join(names)}"
        raise AgentError(f"unknown agent {quote(text)}{hint}")
    kind = Kind.CHECKPOINT if name in nets else Kind.BASELINE if name in BASELINES else Kind.SHIPPED
    spec = Spec(text, text, kind, name, nets.get(name), search=name in MASTERS)
    return _with_modifiers(spec, text.lower().removeprefix(name))


def path_spec(path: str | os.PathLike[str]) -> str:
    """What to type for this file or folder, so that it is taken for nothing else."""
    text = os.fspath(path)
    return f".{os.sep}{text}" if _first_word(text) in (*BUILT_IN, "py", "cmd") else text


def served_name(name: str) -> str:
    """The name by which a server's or an export's caller asks for an agent."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,39}", name := name.strip().lower()):
        raise OkeyError(
            f"{quote(name)} cannot name an agent: use up to 40 of a-z, 0-9, _, . and -, "
            "beginning with a letter or a digit"
        )
    return name


def net_agent(
    checkpoint: Checkpoint, rules: Rules, seed: int = 0, sample: bool = False
) -> BatchAgent:
    """A PlannedAgent, unless the net was trained on atomic actions or reads the hand's moves."""
    if checkpoint.kind == VALUE_NET:
        return ValueAgent(checkpoint, rules, seed)
    if checkpoint.kind == "policy":
        if not importlib.util.find_spec("torch"):
            raise AgentError("a policy net needs torch, which a plain `pip install .` brings")
        # Imported here, since only this kind needs torch.
        from okey_agents.nets.policy import load_policy

        return load_policy(checkpoint, rules, seed, sample=sample)
    kind = quote(checkpoint.kind)
    raise CheckpointError(f"{checkpoint.source} holds a {kind} net, which this release cannot play")


def imported(module_name: str, name: str) -> Any:
    """Something of a user's own, from an installed module or one in the working folder."""
    # Last, so that a user's own files never hide a library.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return getattr(importlib.import_module(module_name), name)


def stand_in_for(on_failure: str) -> Spec | None:
    if on_failure == STOP:
        return None
    try:
        return parse("random" if on_failure == FORFEIT else on_failure)
    except OkeyError as error:
        raise AgentError(f'on_failure is "stop" or "forfeit", or an agent: {error}') from None


def _first_word(text: str) -> str:
    return re.split("[@:]", text.lower())[0]


def _parse_text(text: str, is_path: bool = False) -> Spec:
    if _first_word(text) in BUILT_IN:
        return parse_name(text, {})
    prefix, colon, rest = text.partition(":")
    if colon and prefix.lower() == "cmd":
        return Spec(text, text, Kind.COMMAND, rest)
    if colon and prefix.lower() == "py":
        if not re.match("[^.:][^:]*:[^:]", rest):
            raise AgentError(f"write a Python agent as py:module:factory, not {quote(text)}")
        return Spec(text, text, Kind.PYTHON, rest)
    # A path may have @ and : in it, so the longest one that exists is meant.
    ends = [found.start() for found in re.finditer(r"[@:](?![^/\\]*[/\\])", text)]
    for end in (len(text), *reversed(ends)):
        if os.path.lexists(path := text[:end]):
            return _with_modifiers(Spec(text, text, Kind.CHECKPOINT, path), text[end:].lower())
    _refuse_a_program(text)
    if is_path or re.search(r"[/\\]|\.safetensors\b", text):
        raise CheckpointError(f"{text}: there is no such checkpoint file or run folder")
    raise AgentError(f"unknown agent {quote(text)}{did_you_mean(_first_word(text), BUILT_IN)}")


def _refuse_a_program(text: str) -> None:
    if re.fullmatch(_PROGRAM, text):
        raise AgentError(
            f'{quote(text)} looks like a program: write "cmd:node bot.js", or py:module:factory'
        )


def _with_modifiers(spec: Spec, text: str) -> Spec:
    """From a text in lower case such as "@0.7:bold,match". Any part may be left out."""
    skill, has_words, words = text.partition(":")
    spec = replace(spec, skill=_skill(skill[1:])) if skill else spec
    for word in (word.strip() for word in words.split(",") if has_words):
        if word in _FLAGS:
            spec = replace(spec, **cast(dict[str, Any], {word: True}))
        elif found := re.fullmatch(r"search *=(.*)", word):
            spec = replace(spec, search=True, rollouts=_rollouts(found[1].strip()))
        elif word not in STYLES:
            hint = did_you_mean(word, [*STYLES, *_FLAGS]) or f"; a style is {either(STYLES)}"
            raise AgentError(f"unknown style {quote(word)}{hint}")
        elif spec.style:
            raise AgentError(f"an agent has one style, not {spec.style} and {word}")
        else:
            spec = replace(spec, style=word)
    if spec.search and spec.skill is not None:
        raise AgentError(f"an agent that searches takes no skill, as {spec.text} would")
    if spec.kind is Kind.BASELINE:
        _require_modifiers_for(spec, "baseline")
    return spec


def _require_modifiers_for(spec: Spec, kind: str) -> None:
    for name, takers in _TAKEN_BY.items():
        if name in spec.modifiers and kind != takers:
            what = name if name in _FLAGS else f"a {name}"
            raise AgentError(f"only {takers} nets take {what}, not {spec.target}")


def _skill(text: str) -> float:
    number = text.strip().replace(",", ".")
    if not re.fullmatch(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)", number) or not (
        LOWEST_SKILL <= float(number) <= 1
    ):
        raise AgentError(
            f"a skill is a number from {LOWEST_SKILL} to 1, as in champion@0.6, not {quote(text)}"
        )
    return float(number)


def _rollouts(text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= MOST_ROLLOUTS:
        raise AgentError(
            f"search takes from 1 to {MOST_ROLLOUTS} rollouts, as in search=2000, not {quote(text)}"
        )
    return int(text)
