"""A value net with search, such as `master`."""

import copy
import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from okey_agents.baselines.agents import KERNELS
from okey_agents.champion.shipped import shipped_net
from okey_agents.compiled.agent import CompiledAgent, moves_of
from okey_agents.compiled.bot import NO_VALUE, Bot
from okey_agents.nets.value import ValueAgent
from okey_agents.protocol import FEW_DEALS
from okey_agents.search.rollouts import UNLIMITED, choose_by_search, value_roots
from okey_agents.search.roots import RootTurn, RootTurns, list_roots
from okey_agents.search.sampling import make_likely
from okey_env.core.state import Knowledge
from okey_env.engines import ENGINES
from okey_env.envs.batch import BatchEnv
from okey_env.game.view import View
from okey_env.jit import entry
from okey_env.jit.addresses import Clock
from okey_env.jit.structs import Ints, Rows, Scratch, new, new_rows, scratch
from okey_env.notation.moves import Move
from okey_env.objectives import points_scale
from okey_env.rules import RulesLike, as_rules

# About 50 ms on one core, for a decision that needs them all.
_ROLLOUTS = {"classic": 600, "101": 700}
_APPRAISED = 6  # turns, besides those that the caller names
# The games in which search has shown a gain. In others it plays only if given its rollouts.
_SEARCH_HELPS = ("101",)


class Appraisal(NamedTuple):
    """A turn to its end or its draw, the edge that the hand is then worth, and the standard error
    of its difference from the net's own choice."""

    moves: tuple[Move, ...]
    value: float
    error: float


def search_parts(game: str) -> dict[str, object]:
    """The other seats of a rollout, what is believed of their racks, and the trust in the net."""
    parts = {"baseline": KERNELS["medium"][game], "action_mask": ENGINES[game].action_mask}
    if game == "classic":
        return parts | {"net_deals": 60.0, "net_error": 0.015}
    return parts | {"net_deals": 8.0, "net_error": 0.08, "make_likely": make_likely}


@entry
def _list_roots(
    bots: Rows[Bot], knowledge: Rows[Knowledge], roots: Rows[RootTurns], scratch: Scratch
) -> None:
    list_roots(bots[0], knowledge[0], _APPRAISED, math.inf, roots[0], scratch)


@entry
def _value_roots(
    bots: Rows[Bot],
    knowledge: Rows[Knowledge],
    key: int,
    rollouts: int,
    roots: Rows[RootTurns],
    scratch: Scratch,
) -> None:
    value_roots(bots[0], knowledge[0], key, rollouts, roots[0], scratch)


class SearchAgent(CompiledAgent):
    """It values a net's close choices again, by playing them out."""

    def __init__(self, net: ValueAgent, rollouts: int | None = None) -> None:
        super().__init__(net.rules)
        game, self.key = self.rules.game, net.key
        self.bot = net.bot | search_parts(game)
        self.searches = rollouts is not None or game in _SEARCH_HELPS
        if self.searches:
            self.bot |= {"choose": choose_by_search, "rollouts": rollouts or _ROLLOUTS[game]}
            self.bot |= {"holds_back": True}
            self.deals_at_once = FEW_DEALS

    def actions(self, batch: BatchEnv) -> Ints:
        """A partial lay is no planned action, so it makes one only where actions are atomic."""
        agent = copy.copy(self)
        agent.bot |= {"holds_back": batch.encoding.is_atomic}
        return CompiledAgent.actions(agent, batch)

    def timed(
        self, time_ms: float | None, time_left: Callable[[], float] = lambda: math.inf
    ) -> Self:
        """One whose answer is due in `time_ms` from now, and so plays by the machine's speed.

        `time_left` gives the seconds that it may still use, which may shrink at any time. With
        none left, it plays as its net.
        """
        agent, due = copy.copy(self), time.perf_counter() + (time_ms or math.inf) / 1000
        agent.bot |= {"clock": Clock(lambda: max(time.perf_counter() - due, -time_left()))}
        if self.searches and time_ms:
            agent.bot |= {"rollouts": UNLIMITED}
        return agent

    def appraise(self, view: View, also: Sequence[Sequence[Move]] = ()) -> list[Appraisal]:
        """The best few turns, and the few legal turns in `also`, best first."""
        knowledge = self.knowledge_of([view])
        listed, roots = new_rows(RootTurns, 1), new_rows(RootTurns, 1)
        _list_roots(self.bot.rows, knowledge, listed, scratch())
        # Two planned actions can make the same turn. The net's higher value for it comes first.
        turns: dict[tuple[Move, ...], RootTurn] = {}
        for root in (listed[0].of[place] for place in range(listed[0].count)):
            turns.setdefault(tuple(moves_of(root.turn, view)), root)
        doubt = self.bot.rows[0].net_error * points_scale(self.rules)
        for moves in also:
            turns.setdefault(tuple(moves), _root_of(moves, doubt)).is_kept = True
        for place, root in enumerate(turns.values()):
            # The search would stop once its best turns begin alike.
            root.action = place
            roots[0].of[place], roots[0].count = root, place + 1
        _value_roots(
            self.bot.rows, knowledge, self.key, _ROLLOUTS[self.rules.game], roots, scratch()
        )
        appraisals = (
            Appraisal(moves, float(root.turn.value), float(root.error))
            for moves, root in zip(turns, roots[0].of, strict=False)
        )
        return sorted(appraisals, key=lambda appraisal: -appraisal.value)


def master(rules: RulesLike, seed: int = 0) -> SearchAgent:
    return SearchAgent(ValueAgent(shipped_net(as_rules(rules)), rules, seed))


def _root_of(moves: Sequence[Move], doubt: float) -> RootTurn:
    root = new(RootTurn)
    root.prior, root.doubt, root.turn.length = NO_VALUE, doubt, len(moves)
    root.turn.moves[: len(moves)] = [move.code for move in moves]
    return root
