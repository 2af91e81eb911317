"""From an agent spec, such as "medium" or "py:mybot:make", to an agent."""

import importlib
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

from okey_agents.baselines.agents import BASELINES, Baseline
from okey_agents.champion.shipped import CHAMPIONS, champion_for
from okey_agents.champion.styles import manner_of
from okey_agents.nets.loading import load_checkpoint
from okey_agents.nets.value import ValueAgent
from okey_agents.outside import DEFAULT_BOTS, MOVE_TIMEOUT, BotSettings, CommandAgent
from okey_agents.outside.forfeiting import Forfeiting
from okey_agents.protocol import Agent, AgentError, BatchAgent, Player, adopted
from okey_agents.search.agent import MASTERS, Master
from okey_env.errors import OkeyError
from okey_env.rules import Rules, RulesLike, as_rules
from okey_env.words import did_you_mean, quote

BUILT_IN = (*BASELINES, *CHAMPIONS, *MASTERS)
# The first release had only these names, so a path or a served net may have any later one.
RESERVED = (*BASELINES, "champion", "master")
SERVED_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,39}")

Entrant: TypeAlias = str | os.PathLike[str] | Agent


def base_name(spec: str) -> str:
    """Of a built-in agent's spec, what comes before its manner."""
    return re.split("[@:]", spec.strip().lower())[0]


def is_built_in(spec: str) -> bool:
    """Whether the spec names an agent of this package, and so no file and no outside code."""
    return base_name(spec) in BUILT_IN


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
    rules = as_rules(rules)
    if not isinstance(spec, str | Path):
        raise AgentError(f"an agent spec is text or a path, not {type(spec).__name__}")
    text = str(spec).strip()
    is_own_path = text.lower().partition("@")[0] not in RESERVED and os.path.lexists(text)
    if isinstance(spec, str) and is_built_in(text) and not is_own_path:
        return built_in(text.lower(), rules, seed)
    if text.startswith("py:"):
        return _python_agent(text, rules, seed)
    if text.startswith("cmd:"):
        return CommandAgent(
            text.removeprefix("cmd:"), rules, BotSettings(move_timeout, move_timeout)
        )
    path, manner = _path_and_manner(text)
    if manner:
        return in_manner(load_checkpoint(path, rules, seed), manner, path)
    if isinstance(spec, Path) or re.search(r"[/\\]|\.safetensors$", text) or is_own_path:
        return load_checkpoint(text, rules, seed)
    raise AgentError(f"unknown agent {quote(text)}{did_you_mean(text, BUILT_IN)}")


def _path_and_manner(text: str) -> tuple[str, str]:
    """As in runs/house@0.7:bold, unless that whole text is a path."""
    found = re.fullmatch(r"(.+?)([@:][^/\\]*)", text)
    if found and os.path.lexists(found[1]) and not os.path.lexists(text):
        return found[1], found[2].lower()
    return text, ""


def check_name(name: str) -> str:
    """The name by which a server's or an export's caller asks for an agent."""
    if not SERVED_NAME.fullmatch(name := name.strip().lower()):
        raise OkeyError(
            f"{quote(name)} cannot name an agent: use up to 40 of a-z, 0-9, _, . and -, "
            "beginning with a letter or a digit"
        )
    return name


class Entry(NamedTuple):
    """An entrant, and its name in reports and records."""

    name: str
    entrant: Entrant

    @property
    def is_spec(self) -> bool:
        return isinstance(self.entrant, str | os.PathLike)


def as_list(entrants: Entrant | Sequence[Entrant]) -> list[Entrant]:
    """One entrant may stand for a list of it alone."""
    return list(entrants) if isinstance(entrants, list | tuple) else [cast(Entrant, entrants)]


def name_of(entrant: Entrant) -> str:
    return os.fspath(entrant) if isinstance(entrant, str | os.PathLike) else type(entrant).__name__


def entry_of(entrant: Entrant) -> Entry:
    """Reads `NAME=SPEC`, unless that whole text is a path."""
    if isinstance(entrant, str) and not os.path.lexists(text := entrant.strip()):
        if named := re.fullmatch(r"([\w.-]+)=(.*)", text, re.DOTALL):
            return Entry(*named.groups())
    return Entry(name_of(entrant), entrant)


def as_it_was(spec: str, champion: str) -> str:
    """Today's spec for the agent that this one named while `champion` meant that net."""
    found = re.fullmatch(r"(champion|master)([@:].*)?", spec.strip().lower())
    if not found or champion == CHAMPIONS["champion"]:
        return spec
    name = champion.replace("champion", found[1])
    if name not in BUILT_IN or os.path.lexists(name):
        raise AgentError(f"{spec} then meant {name}, which is not a built-in agent here")
    return name + (found[2] or "")


def player_of(
    entrant: Entrant,
    rules: Rules,
    seed: int = 0,
    bots: BotSettings = DEFAULT_BOTS,
    name: str | None = None,
) -> Player:
    """A spec, loaded with this seed; or the caller's own agent, as it is."""
    name = name or name_of(entrant)
    if not isinstance(entrant, str | os.PathLike):
        return Player(name, adopted(entrant, rules), is_borrowed=True)
    if isinstance(entrant, str) and entrant.strip().startswith("cmd:"):
        bot = CommandAgent(entrant.strip().removeprefix("cmd:"), rules, bots, name)
        return Player(name, Forfeiting(bot, seed) if bots.on_failure == "forfeit" else bot)
    spec = entrant if isinstance(entrant, str) else Path(entrant)
    return Player(name, adopted(load(spec, rules, seed), rules))


def imported(module_name: str, name: str) -> Any:
    """Something of a user's own, from an installed module or one in the working folder."""
    # Last, so that a user's own files never hide a library.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return getattr(importlib.import_module(module_name), name)


def built_in(spec: str, rules: Rules, seed: int = 0) -> BatchAgent:
    """The agent of a spec in lower case, such as "champion@0.7:bold"."""
    name = base_name(spec)
    manner = spec.removeprefix(name)
    if name in CHAMPIONS:
        return in_manner(ValueAgent(champion_for(rules, name), rules, seed), manner, name)
    if name in MASTERS and not manner.startswith("@"):
        return Master(rules, seed, manner_of(manner), MASTERS[name])
    return in_manner(
        Master(rules) if name in MASTERS else Baseline(name, rules, seed), manner, name
    )


def in_manner(agent: BatchAgent, manner: str, name: str) -> BatchAgent:
    """The agent as a text such as "@0.7:bold,match" asks, which may be empty."""
    if not manner:
        return agent
    if isinstance(agent, ValueAgent):
        return agent.in_manner(manner_of(manner))
    if manner.startswith("@"):
        raise AgentError(f"only champion and other value nets take a skill, not {name}")
    raise AgentError(
        f"only champion, master and other value nets take a style or match, not {name}"
    )


def _python_agent(spec: str, rules: Rules, seed: int) -> Agent:
    module_name, _, call = spec.removeprefix("py:").partition(":")
    factory_name, *argument = call.split(":", 1)
    if not module_name or not factory_name or module_name.startswith("."):
        raise AgentError(f"write a Python agent as py:module:factory, not {quote(spec)}")
    try:
        agent: Agent = imported(module_name, factory_name)(rules, seed, *argument)
    except Exception as error:
        raise AgentError(f"cannot load {spec}: {type(error).__name__}: {error}") from error
    if not callable(getattr(agent, "act", None)):
        raise AgentError(f"{spec} returned {type(agent).__name__}, which has no act(view) method")
    return agent
