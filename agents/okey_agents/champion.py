"""The shipped nets."""

import warnings
from functools import cache, lru_cache
from importlib import resources

from okey_agents.nets.checkpoint import Checkpoint
from okey_env.rules import Rules

# The folder of weights behind each name. A numbered one is frozen, like the baselines.
CHAMPIONS = {"champion-1": "champion-1", "champion": "champion-1"}
_MATCH_OPTIONS = ("start_points", "limit", "at_limit", "hands")


class NearestChampionWarning(UserWarning):
    """No shipped net was trained for exactly these rules."""


@cache
def _shipped(name: str, preset: str) -> Checkpoint:
    weights = resources.files("okey_agents") / "weights" / CHAMPIONS[name]
    with resources.as_file(weights / f"{preset}.safetensors") as file:
        return Checkpoint.read(file)


@lru_cache(64)
def champion_for(rules: Rules, name: str = "champion") -> Checkpoint:
    """The net for these rules. If it is only the nearest one, say so once."""
    solo, team = ("classic", "team") if rules.game == "classic" else ("101", "team101")
    preset = team if rules.teams else solo
    trained = Rules.preset(preset).to_dict()
    others = [key for key in rules.to_dict() if key not in (*trained, *_MATCH_OPTIONS)]
    if others:
        message = f"{name} plays with its net for {preset}, the nearest to rules that change"
        warnings.warn(f"{message} {', '.join(others)}", NearestChampionWarning, stacklevel=2)
    return _shipped(name, preset)
