"""The baselines as agents."""

from functools import cache

import numpy as np

from okey_agents.baselines import classic, okey101
from okey_agents.compiled.agent import CompiledAgent
from okey_agents.compiled.bot import Bot, bot_for, call_baseline, legal_actions, new_mask
from okey_env.core.chance import share_of
from okey_env.core.knowledge import knowledge_key
from okey_env.core.state import Knowledge
from okey_env.engines import ENGINES
from okey_env.jit import shared
from okey_env.jit.addresses import Linked
from okey_env.jit.structs import Scratch
from okey_env.rules import RulesLike

KERNELS: dict[str, dict[str, object]] = {
    "easy": {"classic": classic.easy, "101": okey101.easy},
    "medium": {"classic": classic.medium, "101": okey101.medium},
    "hard": {"classic": classic.hard, "101": okey101.hard},
}
_SEATED_MEDIUM = {"classic": classic.seated_medium, "101": okey101.seated_medium}
BASELINES = ("random", *KERNELS)


@shared
def choose_by_rule(bot: Bot, knowledge: Knowledge, key: int, scratch: Scratch) -> int:
    return call_baseline(bot.baseline, knowledge, key, scratch)


@shared
def choose_at_random(bot: Bot, knowledge: Knowledge, key: int, scratch: Scratch) -> int:
    mask, legal = new_mask(), 0
    legal_actions(bot, knowledge, mask, scratch)
    for action in range(len(mask.allows)):
        legal += mask.allows[action]
    rank = np.float32(share_of(knowledge_key(knowledge, key), 0)) * np.float32(legal)
    action, passed = 0, int(mask.allows[0])
    while passed < rank:
        action += 1
        passed += mask.allows[action]
    return action


@cache
def _bot(name: str, game: str) -> Linked[Bot]:
    if name == "random":
        return bot_for(game, choose_at_random) | {"action_mask": ENGINES[game].action_mask}
    return bot_for(game, choose_by_rule) | {"baseline": KERNELS[name][game]}


class Baseline(CompiledAgent):
    def __init__(self, name: str, rules: RulesLike, seed: int = 0) -> None:
        super().__init__(rules, seed)
        self.bot = _bot(name, self.rules.game)
        self.seated = _SEATED_MEDIUM[self.rules.game] if name == "medium" else None
