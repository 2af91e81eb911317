"""The shipped nets."""

import warnings
from functools import cache, lru_cache
from importlib import resources

from okey_agents.features.v3 import HIGH_THRESHOLD, MOST_SHOW_POINTS
from okey_agents.nets.checkpoint import Checkpoint
from okey_env.rules import Rules

FIRST_CHAMPION = "champion-1"
# The folder of weights behind each name. A numbered one is frozen, like the baselines.
SHIPPED = {f"champion-{number}": f"champion-{number}" for number in (1, 2, 3)}
SHIPPED["champion"] = "champion-3"
POLICIES = {"policy-1": "policy-1", "policy": "policy-1"}  # these need torch
SHIPPED |= POLICIES
# Each of these is short for a champion with `:search`.
MASTERS = {name.replace("champion", "master"): name for name in SHIPPED if "champion" in name}
_MATCH_OPTIONS = ("start_points", "limit", "at_limit", "hands", "max_hands")


class NearestChampionWarning(UserWarning):
    """`champion-1` was not trained for these rules, and cannot see them."""


def shipped_net(rules: Rules, name: str = "champion") -> Checkpoint:
    """`champion-1` has a net for each of four presets, and the others have a net for each game."""
    folder = SHIPPED[name]
    return _shipped(folder, _nearest_preset(rules) if folder == FIRST_CHAMPION else rules.game)


@cache
def _shipped(folder: str, net: str) -> Checkpoint:
    weights = resources.files("okey_agents") / "weights" / folder
    with resources.as_file(weights / f"{net}.safetensors") as file:
        return Checkpoint.read(file)


def plays_alike(earlier: str, later: str, rules: Rules) -> bool:
    """Whether these two specs differ only in champions that play the same under these rules."""
    is_usual = rules.max_turns >= Rules(rules.game).max_turns and rules.threshold <= HIGH_THRESHOLD
    is_usual &= rules.show_points <= MOST_SHOW_POINTS
    return is_usual and earlier.replace("champion-2", "champion-3", 1) == later


def _preset_of(rules: Rules) -> str:
    solo, team = ("classic", "team") if rules.game == "classic" else ("101", "team101")
    return team if rules.teams else solo


def unseen_by_first(rules: Rules) -> list[str]:
    """The options of a hand in which these rules differ from those of `champion-1`'s training."""
    trained = Rules.preset(_preset_of(rules)).to_dict()
    return [key for key in rules.to_dict() if key not in (*trained, *_MATCH_OPTIONS)]


@lru_cache(64)
def _nearest_preset(rules: Rules) -> str:
    """If it is only the nearest, say so once."""
    preset = _preset_of(rules)
    if others := unseen_by_first(rules):
        message = f"{FIRST_CHAMPION} plays with its net for {preset}, the nearest to rules that"
        warnings.warn(f"{message} change {', '.join(others)}", NearestChampionWarning, stacklevel=3)
    return preset
