"""The shipped nets, at any skill and in any style."""

import warnings
from functools import cache, lru_cache
from importlib import resources

import numpy as np

from okey_agents.features.candidates import Candidates
from okey_agents.nets.checkpoint import Checkpoint
from okey_agents.nets.value import ValueAgent
from okey_agents.noise import fill_uniform
from okey_agents.styles import leanings
from okey_env.core.state import Knowledge
from okey_env.jit.structs import Floats, Rows
from okey_env.rules import Rules, RulesLike, as_rules, points_scale

# At skill 0, in units of the net's output: the spread of misjudgement that plays like `easy`.
_WORST_SPREAD = {"classic": 0.1, "101": 0.6}
# The first errors cost most, so the spread must fall fast for the edge to rise evenly.
_BEND = {"classic": 1.5, "101": 3.0}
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


class Champion(ValueAgent):
    """Below skill 1 it misjudges each candidate a little, so that its mistakes are near misses.

    An okey is never among the candidate discards, and a finish is never misjudged.
    """

    def __init__(
        self,
        rules: RulesLike,
        seed: int = 0,
        skill: float = 1.0,
        name: str = "champion",
        style: str | None = None,
    ) -> None:
        rules = as_rules(rules)
        super().__init__(champion_for(rules, name), rules, seed)
        worst = _WORST_SPREAD[rules.game] * points_scale(rules)
        self._spread = worst * (1 - skill) / (1 + _BEND[rules.game] * skill)
        self._style, self.uses_key = style, skill < 1

    def leanings(self, candidates: Candidates) -> Floats:
        """The points that its style adds to each candidate."""
        if not self._style:
            return np.zeros(len(candidates.turns), np.float32)
        leaning = leanings(self._style, self.rules.game, candidates.features)
        return leaning * np.float32(points_scale(self.rules))

    def judge(self, knowledge: Rows[Knowledge]) -> tuple[Candidates, Floats]:
        candidates, values = self.weigh(knowledge)
        if self._style:
            values += self.leanings(candidates)
        if self._spread and len(values):
            sizes = candidates.sizes
            shares = np.empty((len(knowledge), sizes.max()), np.float32)
            fill_uniform(knowledge, self.key, shares)
            gumbel = -np.log(-np.log(shares[np.arange(sizes.max()) < sizes[:, None]]))
            can_finish = np.logical_or.reduceat(candidates.turns["finishes"], candidates.starts)
            values = values + self._spread * gumbel * np.repeat(~can_finish, sizes[sizes > 0])
        return candidates, values
