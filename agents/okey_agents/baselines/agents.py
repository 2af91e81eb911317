"""The baselines as agents."""

from collections.abc import Callable

import numpy as np

from okey_agents.baselines import classic, hard_classic, hard_okey101, okey101
from okey_agents.noise import fill_uniform_by_keys
from okey_agents.planned import PlannedAgent
from okey_env.core.state import Knowledge
from okey_env.engines import ENGINES
from okey_env.jit import entry
from okey_env.jit.structs import Ints, Rows, Scratch, scratch
from okey_env.rules import RulesLike
from okey_env.tables import as_ints


def _for_rows(choose: Callable[[Knowledge, int, Scratch], int]) -> Callable[..., None]:
    @entry
    def choose_rows(
        knowledge: Rows[Knowledge], keys: Ints, actions: Ints, scratch: Scratch
    ) -> None:
        for row in range(len(knowledge)):
            actions[row] = choose(knowledge[row], keys[row], scratch)

    return choose_rows


_CHOICES = {
    "easy": {"classic": _for_rows(classic.easy), "101": _for_rows(okey101.easy)},
    "medium": {"classic": _for_rows(classic.medium), "101": _for_rows(okey101.medium)},
    "hard": {"classic": _for_rows(hard_classic.hard), "101": _for_rows(hard_okey101.hard)},
}
BASELINES = ("random", *_CHOICES)


class Baseline(PlannedAgent):
    def __init__(self, name: str, rules: RulesLike, seed: int = 0) -> None:
        super().__init__(rules, seed)
        self._name = name

    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        return self.decide_by_keys(knowledge, np.full(len(knowledge), self.key))

    def decide_by_keys(self, knowledge: Rows[Knowledge], keys: Ints) -> Ints:
        if self._name == "random":
            return self._at_random(knowledge, keys)
        actions = np.empty(len(knowledge), np.int64)
        _CHOICES[self._name][self.rules.game](knowledge, keys, actions, scratch())
        return actions

    def _at_random(self, knowledge: Rows[Knowledge], keys: Ints) -> Ints:
        legal = ENGINES[self.rules.game].masks(knowledge).cumsum(axis=1, dtype=np.int16)
        share = np.empty((len(knowledge), 1), np.float32)
        fill_uniform_by_keys(knowledge, keys, share)
        return as_ints((legal >= share * legal[:, -1:]).argmax(axis=1))
