"""An environment's step at many tables: the action, its rewards, and the next observation.

It is one loop, so that a table is still in the core's cache when it is observed. The game and the
encoding come into it as kernels.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated

import numpy as np

from okey_env.core.actions import FIRST_PLAN, single_move
from okey_env.core.calls import ApplyKernel, call_action_mask, call_plan_of
from okey_env.core.chance import mix, pick
from okey_env.core.knowledge import know
from okey_env.core.loops import begin, player_at, write_log
from okey_env.core.match import MatchState, deal_hand, settle_hand
from okey_env.core.moves import Plan, new_plan
from okey_env.core.state import (
    MAX_SEATS,
    NO_SEAT,
    PLAYING,
    Public,
    RuleSet,
    Table,
    new_knowledge,
    own_rack,
    rack_of,
)
from okey_env.core.tiles import has
from okey_env.encoding.history import History, follow, prefetch_history, recall
from okey_env.encoding.layout import ByteGrid
from okey_env.encoding.solver_cache import ObserveKernel, PotentialKernel, Solved, SolverCache
from okey_env.jit import clear_struct, entry, kernel
from okey_env.jit.addresses import Address
from okey_env.jit.intrinsics import address_of, prefetch
from okey_env.jit.structs import (
    Array,
    FlagGrid,
    Flags,
    IntGrid,
    Ints,
    Rows,
    Scratch,
    Struct,
    bytes_in,
)
from okey_env.objectives import WIN, payoff, won_match

# In place of an action: the table has been changed from outside, and is only looked at.
NO_ACTION = -1
# In place of an action: the table is left alone. Its results are cleared; its observation stays.
SKIP = -2
ALL_PLAYERS = (1 << MAX_SEATS) - 1


class EpisodeSettings(Struct):
    """What holds for all the episodes of one environment."""

    rules: RuleSet
    stride: int  # from the number of a table's episode to that of its next
    most_moves: int  # that an observation holds
    objective: int
    reward_scale: float
    shaping: float
    deals_again: bool
    # With atomic actions, the kernels that turn one into its move and that write their mask.
    atomic_plan: Address
    atomic_mask: Address


class Episode(Struct):
    """A table's deals follow from its key and their numbers, whichever thread steps it."""

    key: int
    next_number: int
    luck: int  # the key of the next action drawn in place of an illegal one
    watched: int  # a bit for each player who gets observations and shaping
    is_fresh: bool  # the hand has no potentials yet
    potentials: Annotated[Array, np.float64, MAX_SEATS]


class StepResult(Struct):
    """Seats here are the match's players, who never change their numbers."""

    scores: Annotated[Array, np.int64, MAX_SEATS]
    rewards: Annotated[Array, np.float32, MAX_SEATS]
    seat: int
    done: bool
    truncated: bool
    hand_over: bool


_TABLE_BYTES, _CACHE_BYTES = bytes_in(Table), bytes_in(SolverCache)
_SOLVED_BYTES = MAX_SEATS * bytes_in(Solved)


@kernel
def _begin_episode(
    settings: EpisodeSettings,
    tables: Rows[Table],
    matches: Rows[MatchState],
    index: int,
    episode: Episode,
) -> None:
    """Episode 0 is the deal of `Game.deal`, or the match of `Match`, for the same seed."""
    number, key = episode.next_number, mix(episode.key, episode.next_number)
    episode.next_number += settings.stride
    episode.luck, episode.is_fresh = mix(key, -4), True
    if len(matches):
        key = mix(episode.key, -number) if number else episode.key
    begin(tables, matches, index, settings.rules, key, NO_SEAT)


@entry
def begin_episodes(
    settings: Rows[EpisodeSettings],
    tables: Rows[Table],
    matches: Rows[MatchState],
    episodes: Rows[Episode],
    which: Ints,
) -> None:
    for row in range(len(which)):
        _begin_episode(settings[0], tables, matches, which[row], episodes[which[row]])


@kernel
def _observer(public: Public, matches: Rows[MatchState], watched: int) -> int:
    """The seat to move, if it is watched. Once the hand is over any watched seat will do."""
    if has(watched, player_at(matches, public, public.seat)):
        return public.seat
    for seat in range(0 if public.end == PLAYING else public.rules.players):
        if has(watched, player_at(matches, public, seat)):
            return seat
    return NO_SEAT


@kernel
def _close_hand(
    settings: EpisodeSettings,
    table: Table,
    matches: Rows[MatchState],
    index: int,
    result: StepResult,
) -> None:
    """Reward a hand that has just ended. In a match, only the match itself is won."""
    public = table.public
    for seat in range(public.rules.players):
        player = player_at(matches, public, seat)
        result.scores[player] = public.scores[seat]
        if settings.objective != WIN or not len(matches):
            result.rewards[player] += (
                payoff(public, seat, settings.objective) / settings.reward_scale
            )
    result.hand_over = result.done = True
    if len(matches):
        match = matches[index]
        settle_hand(match, table)
        result.done, result.truncated = match.over or match.cut_short, match.cut_short
        for player in range(settings.rules.players if settings.objective == WIN else 0):
            result.rewards[player] += won_match(match, player)


@kernel
def _plan_of(
    settings: EpisodeSettings,
    table: Table,
    solver_cache: SolverCache,
    action: int,
    single: Plan,
    scratch: Scratch,
) -> Plan:
    """A plan that the last mask offered, or one move written to `single`."""
    if settings.atomic_plan:
        rack = rack_of(table, table.public.seat)
        call_plan_of(settings.atomic_plan, table.public, rack, action, single, scratch)
    elif action >= FIRST_PLAN:
        return solver_cache.plans[action - FIRST_PLAN]
    else:
        single.length, single.moves[0] = 1, single_move(action)
    return single


@cache
def advance_loop(
    apply: ApplyKernel, observe: ObserveKernel, potential: PotentialKernel
) -> Callable[..., None]:
    @kernel
    def shape(
        settings: EpisodeSettings,
        table: Table,
        matches: Rows[MatchState],
        episode: Episode,
        solver_cache: SolverCache,
        result: StepResult,
        scratch: Scratch,
    ) -> None:
        """Reward each seat for the change in its potential, which is zero at a hand's end."""
        public = table.public
        for seat in range(public.rules.players):
            now, player = 0.0, player_at(matches, public, seat)
            if not has(episode.watched, player):
                continue
            if public.end == PLAYING:
                now = potential(public, seat, rack_of(table, seat), solver_cache, scratch)
            gain = 0.0 if episode.is_fresh else now - episode.potentials[seat]
            episode.potentials[seat] = now
            result.rewards[player] += settings.shaping * gain

    @entry
    def advance(
        all_settings: Rows[EpisodeSettings],
        tables: Rows[Table],
        matches: Rows[MatchState],
        log: IntGrid,
        lengths: Ints,
        episodes: Rows[Episode],
        solver_caches: Rows[SolverCache],
        histories: Rows[History],
        results: Rows[StepResult],
        observations: ByteGrid,
        masks: FlagGrid,
        actions: Ints,
        scratch: Scratch,
    ) -> None:
        settings, knowledge, single = all_settings[0], new_knowledge(), new_plan()
        for index in range(len(tables)):
            table, episode = tables[index], episodes[index]
            solver_cache, result = solver_caches[index], results[index]
            clear_struct(result)
            result.seat = player_at(matches, table.public, table.public.seat)
            if actions[index] == SKIP:
                continue
            if actions[index] != NO_ACTION:
                plan = _plan_of(settings, table, solver_cache, actions[index], single, scratch)
                for step in range(plan.length):
                    apply(table, plan.moves[step])
                write_log(log, lengths, index, plan)
            if settings.shaping:
                shape(settings, table, matches, episode, solver_cache, result, scratch)
            if table.public.end != PLAYING:
                _close_hand(settings, table, matches, index, result)
            if result.hand_over and settings.deals_again:
                lengths[index], episode.is_fresh = 0, True
                if result.done:
                    _begin_episode(settings, tables, matches, index, episode)
                else:
                    deal_hand(matches[index], table)
                if settings.shaping:
                    shape(settings, table, matches, episode, solver_cache, result, scratch)
            if episode.is_fresh and settings.most_moves:
                histories[index].followed = 0
            episode.is_fresh = False
            result.seat = player_at(matches, table.public, table.public.seat)
            prefetch(address_of(table) + _TABLE_BYTES, _TABLE_BYTES)
            seat = _observer(table.public, matches, episode.watched)
            if seat == NO_SEAT:
                continue
            know(table, seat, knowledge)
            prefetch(address_of(solver_cache) + _CACHE_BYTES, _SOLVED_BYTES)
            if settings.most_moves and index + 1 < len(tables):
                prefetch_history(histories[index + 1], log[index + 1])
            observe(knowledge, solver_cache, observations[index], masks[index], scratch)
            if settings.atomic_mask:
                public, rack = knowledge.public, own_rack(knowledge)
                call_action_mask(settings.atomic_mask, public, rack, masks[index], scratch)
            if settings.most_moves:
                follow(histories[index], table, log[index], lengths[index])
                recall(histories[index], knowledge, settings.most_moves, observations[index])

    return advance


ALL_LEGAL = -1


@entry
def first_illegal(masks: FlagGrid, actions: Ints, forgiving: bool) -> int:
    """The first table with a bad action, or ALL_LEGAL. Forgiving, it checks only the range."""
    for index in range(len(actions)):
        action = actions[index]
        if not 0 <= action < masks.shape[1] or not (forgiving or masks[index, action]):
            return index
    return ALL_LEGAL


@entry
def replace_illegal(masks: FlagGrid, actions: Ints, episodes: Rows[Episode], marks: Flags) -> None:
    for index in range(len(actions)):
        marks[index] = 1 - masks[index, actions[index]]
        if marks[index]:
            episode, legal = episodes[index], 0
            episode.luck = mix(episode.luck, 0)
            for action in range(masks.shape[1]):
                legal += masks[index, action]
            skipped = pick(episode.luck, legal)
            for action in range(masks.shape[1]):
                if masks[index, action] and skipped == 0:
                    actions[index] = action
                skipped -= masks[index, action]
