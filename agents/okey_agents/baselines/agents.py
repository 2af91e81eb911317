"""The baselines as agents."""

import numpy as np

from okey_agents.baselines import classic, hard_classic, hard_okey101, okey101
from okey_agents.noise import fill_uniform
from okey_agents.planned import PlannedAgent
from okey_env.core.records import Ints, Rows
from okey_env.core.state import Knowledge
from okey_env.tables import as_ints, masks_of


class Random(PlannedAgent):
    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        legal = masks_of(self.rules, knowledge).cumsum(axis=1, dtype=np.int16)
        share = np.empty((len(knowledge), 1), np.float32)
        fill_uniform(knowledge, self.key, share)
        return as_ints((legal >= share * legal[:, -1:]).argmax(axis=1))


class Easy(PlannedAgent):
    weighs_discards = False

    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        actions = np.empty(len(knowledge), np.int64)
        choose_rows = classic.choose_rows if self.rules.game == "classic" else okey101.choose_rows
        choose_rows(knowledge, self.key, self.weighs_discards, actions)
        return actions


class Medium(Easy):
    weighs_discards = True


class Hard(PlannedAgent):
    def decide(self, knowledge: Rows[Knowledge]) -> Ints:
        actions = np.empty(len(knowledge), np.int64)
        game = hard_classic if self.rules.game == "classic" else hard_okey101
        game.choose_rows(knowledge, actions)
        return actions


BASELINES: dict[str, type[PlannedAgent]] = {
    "random": Random,
    "easy": Easy,
    "medium": Medium,
    "hard": Hard,
}
