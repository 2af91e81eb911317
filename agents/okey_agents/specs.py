"""From an agent spec, such as "medium" or "py:mybot:make", to an agent."""

import importlib
import os
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from okey_agents.baselines.agents import BASELINES, Baseline
from okey_agents.champion import CHAMPIONS, Champion
from okey_agents.master import Master
from okey_agents.outside import DEFAULT_BOTS, MOVE_TIMEOUT, BotSettings, CommandAgent
from okey_agents.outside.forfeiting import Forfeiting
from okey_agents.planned import PlannedAgent
from okey_agents.protocol import Agent, AgentError, Player, adopted
from okey_agents.styles import STYLES
from okey_env.rules import Rules, RulesLike, as_rules
from okey_env.words import did_you_mean, either, quote

BUILT_IN = (*BASELINES, *CHAMPIONS, "master")
# The first release had only these names, so a path or a served net may have any later one.
RESERVED = (*BASELINES, "champion", "master")

Entrant: TypeAlias = str | os.PathLike[str] | Agent


def base_name(spec: str) -> str:
    """Of a built-in agent's spec, what comes before its skill and its style."""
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
    if isinstance(spec, Path) or re.search(r"[/\\]|\.safetensors$", text) or is_own_path:
        from okey_agents.nets.loading import load_checkpoint

        return load_checkpoint(text, rules, seed)
    raise AgentError(f"unknown agent {quote(text)}{did_you_mean(text, BUILT_IN)}")


class Entry(NamedTuple):
    """An entrant, and its name in reports and records."""

    name: str
    entrant: Entrant

    @property
    def is_spec(self) -> bool:
        return isinstance(self.entrant, str | os.PathLike)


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


def built_in(spec: str, rules: Rules, seed: int = 0) -> PlannedAgent:
    """The agent of a spec in lower case, such as "champion@0.7:bold"."""
    head, has_style, tail = spec.partition(":")
    name, has_skill, skill = head.partition("@")
    if has_skill and name not in CHAMPIONS:
        raise AgentError(f"only champion takes a skill, not {name}")
    if has_style and name not in ("champion", "master"):
        raise AgentError(f"only champion and master take a style, not {name}")
    style = _style(tail.strip()) if has_style else None
    if name in CHAMPIONS:
        return Champion(rules, seed, _skill(skill) if has_skill else 1.0, name, style)
    return Master(rules, seed, style) if name == "master" else Baseline(name, rules, seed)


def _style(text: str) -> str:
    if text not in STYLES:
        hint = did_you_mean(text, STYLES) or f"; a style is {either(STYLES)}"
        raise AgentError(f"unknown style {quote(text)}{hint}")
    return text


def _skill(text: str) -> float:
    number = text.strip().replace(",", ".")
    if not re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", number) or float(number) > 1:
        raise AgentError(f"a skill is a number from 0 to 1, as in champion@0.6, not {quote(text)}")
    return float(number)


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
