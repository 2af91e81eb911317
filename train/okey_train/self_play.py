"""A batch of tables for a learner: the league plays its own seats, and the learner all others."""

from typing import Any

import numpy as np

from okey_agents.arena import CALLER
from okey_env.envs.batch import BatchEnv, BatchStep
from okey_env.envs.steps import NO_ACTION, SKIP
from okey_env.jit.structs import Ints
from okey_train.league import League


class SelfPlayEnv(BatchEnv):
    """A step goes on until one of the learner's seats is to move at every table.

    Its rewards and scores are those of the episode in which the action was played.
    """

    def __init__(self, league: League, tables: int, seed: int, **options: Any) -> None:
        super().__init__(league.rules, tables, seed, purpose="train", **options)
        self._league = league

    def _advance(self, actions: Ints) -> BatchStep:
        episodes, players = self._episodes, self.rules.players
        arena, everyone = self._league.arena(episodes.tables), episodes.tables.everyone()
        episodes.watch(everyone, (arena.seating == CALLER) @ (1 << np.arange(players)))
        out, results = super()._advance(actions), episodes.results
        while (waiting := arena.seating[everyone, results["seat"]] != CALLER).any():
            arena.play()
            episodes.advance(np.where(waiting, NO_ACTION, SKIP))
            going = ~out.done
            out.rewards[going] += results["rewards"][going, :players]
            out.scores[going] += results["scores"][going, :players]
            out.truncated[going], out.done[going] = (
                results["truncated"][going],
                results["done"][going],
            )
        out.action_mask[:], out.seat[:] = episodes.masks, results["seat"]
        return out
