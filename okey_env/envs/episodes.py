"""What an environment adds to a table in both games: episodes, rewards and the full state."""

from typing import Annotated

import numpy as np

from okey_env.core.chance import mix, pick
from okey_env.core.compiler import entry, kernel
from okey_env.core.deal import deal
from okey_env.core.knowledge import know
from okey_env.core.machine import copy_record, lowest, on_stack
from okey_env.core.match import MatchState, begin_match, deal_hand, settle_hand
from okey_env.core.records import Array, FlagGrid, Flags, Ints, Record, Rows, dtype_of
from okey_env.core.state import (
    CLASSIC,
    MAX_SEATS,
    NO_SEAT,
    Knowledge,
    Public,
    RuleSet,
    Table,
    rack_of,
    same_side,
)
from okey_env.core.tiles import has
from okey_env.encoding.board import NEARNESS_TO_TOP, halves, row_of
from okey_env.encoding.hints import Memory
from okey_env.encoding.planes import Hidden
from okey_env.encoding.prefetch import address_of, prefetch

REWARDS = ("edge", "points", "win")
EDGE, POINTS, WIN = range(len(REWARDS))
MAX_MATCH_HANDS = 1000
# In place of an action: the table has been changed from outside, and is only looked at.
NO_ACTION = -1
ALL_LEGAL = -1


class Setup(Record):
    rules: RuleSet
    key: int
    tables: int
    reward: int
    reward_scale: float
    shaping: float
    matches: bool
    deals_again: bool
    packed_moves: bool  # the actions have been turned into moves already


class Episode(Record):
    """Table `i` plays the episodes `i`, `i + tables` and so on, whichever thread steps it."""

    next_number: int
    luck: int  # the key of the next action drawn in place of an illegal one
    is_fresh: bool  # the hand has no potentials yet
    potentials: Annotated[Array, np.float64, MAX_SEATS]
    memory: Memory
    match: MatchState


class Outcome(Record):
    """What one step gave. Seats here are the match's players, who never change their numbers."""

    scores: Annotated[Array, np.int64, MAX_SEATS]
    rewards: Annotated[Array, np.float32, MAX_SEATS]
    seat: int
    done: bool
    truncated: bool
    hand_over: bool


new_knowledge = on_stack(Knowledge)
_TABLE_BYTES, _EPISODE_BYTES = dtype_of(Table).itemsize, dtype_of(Episode).itemsize
_SOLVED_BYTES = dtype_of(Memory)["racks"].itemsize


@kernel
def prefetch_next_table(table: Table, episode: Episode) -> None:
    prefetch(address_of(table) + _TABLE_BYTES, _TABLE_BYTES)
    start = address_of(episode)
    prefetch(start + _EPISODE_BYTES, address_of(episode.memory) - start + _SOLVED_BYTES)


@kernel
def _begin(setup: Setup, episode: Episode, table: Table) -> None:
    """Episode 0 is the deal of `Game.deal`, or the match of `Match`, for the same seed."""
    number = episode.next_number
    episode.next_number += setup.tables
    episode.luck = mix(mix(setup.key, number), -4)
    episode.is_fresh = True
    if setup.matches:
        begin_match(episode.match, setup.rules, mix(setup.key, -number) if number else setup.key)
        deal_hand(episode.match, table)
    else:
        deal(table, setup.rules, mix(setup.key, number), NO_SEAT)


@entry
def begin_episodes(setups: Rows[Setup], episodes: Rows[Episode], tables: Rows[Table]) -> None:
    for index in range(len(tables)):
        _begin(setups[0], episodes[index], tables[index])


@entry
def go_on_with_matches(episodes: Rows[Episode], tables: Rows[Table]) -> None:
    for index in range(len(tables)):
        deal_hand(episodes[index].match, tables[index])
        episodes[index].is_fresh = True


@entry
def know_seat(tables: Rows[Table], seat: int, knowledge: Rows[Knowledge]) -> None:
    for index in range(len(tables)):
        know(tables[index], seat, knowledge[index])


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


@kernel
def shape(setup: Setup, episode: Episode, seat: int, now: float) -> float:
    """The bonus for a seat whose potential is `now`."""
    gain = 0.0 if episode.is_fresh else now - episode.potentials[seat]
    episode.potentials[seat] = now
    return float(setup.shaping * gain)


@kernel
def _points_reward(setup: Setup, public: Public, seat: int) -> float:
    own, others, opponents = public.scores[seat], 0, 0
    for other in range(public.rules.players if setup.reward == EDGE else 0):
        if not same_side(public, seat, other):
            others += public.scores[other]
            opponents += 1
    points = own - others / max(opponents, 1)
    return float((points if public.rules.game == CLASSIC else 0 - points) / setup.reward_scale)


@kernel
def _reward_hand(setup: Setup, public: Public, outcome: Outcome) -> None:
    for seat in range(public.rules.players):
        player = player_at(setup, public, seat)
        outcome.scores[player] = public.scores[seat]
        if setup.reward != WIN:
            outcome.rewards[player] += _points_reward(setup, public, seat)
        elif not setup.matches and public.finisher != NO_SEAT:
            outcome.rewards[player] += same_side(public, seat, public.finisher)


@kernel
def close_hand(setup: Setup, episode: Episode, table: Table, outcome: Outcome) -> None:
    """Reward a hand that has just ended, and deal again if the environment does that."""
    match = episode.match
    _reward_hand(setup, table.public, outcome)
    outcome.hand_over = outcome.done = True
    if setup.matches:
        settle_hand(match, table)
        outcome.truncated = not match.over and match.deals >= MAX_MATCH_HANDS
        outcome.done = match.over or outcome.truncated
        for player in range(setup.rules.players if match.over and setup.reward == WIN else 0):
            outcome.rewards[player] += match.places[player] == 1
    if setup.deals_again and outcome.done:
        _begin(setup, episode, table)
    elif setup.deals_again:
        deal_hand(match, table)
        episode.is_fresh = True


@kernel
def player_at(setup: Setup, public: Public, seat: int) -> int:
    return int(public.seating[seat]) if setup.matches else seat


@kernel
def write_hidden(table: Table, hidden: Hidden, knowledge: Knowledge) -> None:
    """Also makes `knowledge` that of the seat to move, with no discard hidden."""
    public = table.public
    copy_record(knowledge.public, public)
    knowledge.seat = public.seat
    knowledge.rack_once, knowledge.rack_twice = rack_of(table, public.seat)
    hidden.mover[public.seat] = 1
    for seat in range(public.rules.players):
        row, tiles = row_of(public, public.seat, seat), table.rack_once[seat]
        while tiles:
            hidden.racks[row, lowest(tiles)] = halves(table.rack_twice[seat], lowest(tiles))
            tiles &= tiles - 1
    met = 0
    for depth in range(public.stock):
        tile = table.stock[public.stock - 1 - depth]
        hidden.stock[int(has(met, tile)), tile] = NEARNESS_TO_TOP[depth]
        met |= 1 << tile
