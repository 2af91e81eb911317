"""Agents in their seats at many tables. All play between agents goes through here."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from okey_agents.protocol import ObservingAgent, PlannedAgent, Player, illegal_move
from okey_env.core.calls import call_apply
from okey_env.core.knowledge import know
from okey_env.core.loops import player_at, write_log
from okey_env.core.match import MatchState
from okey_env.core.moves import MAX_PLAN, Plan, new_plan
from okey_env.core.state import MAX_SEATS, PLAYING, Knowledge, Table, new_knowledge
from okey_env.encoding.solver_cache import Solved
from okey_env.engines import ENGINES
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.game.game import Game
from okey_env.jit import entry
from okey_env.jit.addresses import Address, address_here, indirect
from okey_env.jit.structs import HoldsArrays, IntGrid, Ints, Rows, Scratch, new_rows, scratch
from okey_env.rules import Rules
from okey_env.tables import Tables, as_ints
from okey_env.words import plural

Who = TypeVar("Who")

CALLER = -1  # in a seating: the arena leaves this seat to its caller


def other_seats(rules: Rules, opponents: Sequence[Who], partner: Who | None) -> list[Who]:
    """Who sits in each seat after one's own, in the order of play. A short list is repeated."""
    if partner is not None and not rules.teams:
        raise OkeyError("partner needs rules with teams, such as team or team101")
    seats = rules.players - 1 - (partner is not None)
    if not 1 <= len(opponents) <= seats:
        raise OkeyError(f"opponents lists {plural(len(opponents), 'agent')} for {seats} seats")
    if rules.teams and len(opponents) < 3:
        return [opponents[0], opponents[0] if partner is None else partner, opponents[-1]]
    return [opponents[place % len(opponents)] for place in range(seats)]


def needs_history(players: Iterable[Player]) -> bool:
    """Whether their tables must be logged, since some of them are shown views."""
    return not all(isinstance(player.agent, PlannedAgent) for player in players)


@entry
def _sort_by_mover(
    tables: Rows[Table], matches: Rows[MatchState], seating: IntGrid, queues: IntGrid, lengths: Ints
) -> None:
    for queue in range(len(lengths)):
        lengths[queue] = 0
    for index in range(len(tables)):
        public = tables[index].public
        if public.end == PLAYING:
            mover = seating[index, player_at(matches, public, public.seat)]
            queues[mover, lengths[mover]] = index
            lengths[mover] += 1


@indirect
def call_seated(
    kernel: Address, knowledge: Knowledge, key: int, solved: Solved, plan: Plan, scratch: Scratch
) -> None:
    """Writes the moves of an action. `solved` is this seat's alone, and lasts between its turns."""
    raise NotImplementedError


@entry
def _play_seated(
    seated: Address,
    apply: Address,
    player: int,
    tables: Rows[Table],
    matches: Rows[MatchState],
    seating: IntGrid,
    solved: Rows[Solved],
    log: IntGrid,
    lengths: Ints,
    which: Ints,
    keys: Ints,
    scratch: Scratch,
) -> None:
    """At each of these tables, as long as the same player is to move and the log has room."""
    knowledge, plan = new_knowledge(), new_plan()
    for row in range(len(which)):
        index, public = which[row], tables[which[row]].public
        while public.end == PLAYING and not 0 < log.shape[1] < lengths[index] + MAX_PLAN:
            if seating[index, player_at(matches, public, public.seat)] != player:
                break
            know(tables[index], public.seat, knowledge)
            own = solved[MAX_SEATS * index + public.seat]
            call_seated(seated, knowledge, keys[row], own, plan, scratch)
            for step in range(plan.length):
                call_apply(apply, tables[index], plan.moves[step])
            write_log(log, lengths, index, plan)


class Arena(HoldsArrays):
    """`seating[table, seat]` is an index into `players`, or CALLER.

    In a match the seats are those of its first hand. A planned agent is given compiled knowledge
    and an observing one observations, and both are trusted. Any other is shown views, and each of
    its moves is checked.
    """

    def __init__(self, tables: Tables, players: Sequence[Player], seating: IntGrid) -> None:
        self.tables, self.players, self.seating = tables, players, as_ints(seating)
        # Unless empty, each table's key for the planned agents, in the place of their own.
        self.keys = np.empty(0, np.int64)
        # Each player's decisions in `step`, and its own time for them.
        self.decisions, self.seconds = [0] * len(players), [0.0] * len(players)
        # The tables that wait for each player, and last for the caller.
        self._queues = np.empty((len(players) + 1, len(tables)), np.int64)
        self._lengths = np.empty(len(players) + 1, np.int64)

    def play(self) -> Ints:
        """Play until only the caller can move. Return the tables at which it is to."""
        while self._step(self._move_on):
            pass
        return self._queues[CALLER, : self._lengths[CALLER]].copy()

    def step(self) -> bool:
        """One action at each table that waits for a player. False if there was no such table."""
        return self._step(self._move)

    def _step(self, move: Callable[[int, Ints], None]) -> bool:
        tables = self.tables
        _sort_by_mover(tables.rows, tables.matches, self.seating, self._queues, self._lengths)
        lengths = self._lengths.tolist()[:CALLER]
        for place, length in enumerate(lengths):
            if length:
                move(place, self._queues[place, :length])
        return any(lengths)

    @cached_property
    def _solved(self) -> Rows[Solved]:
        return new_rows(Solved, MAX_SEATS * len(self.tables))

    def _move_on(self, place: int, which: Ints) -> None:
        """One action, or for an agent with a `seated` kernel all until another's."""
        agent, tables = self.players[place].agent, self.tables
        if not isinstance(agent, PlannedAgent) or agent.seated is None:
            self._move(place, which)
            return
        tables.make_room()
        _play_seated(
            address_here(agent.seated),
            address_here(ENGINES[tables.rules.game].apply),
            place,
            tables.rows,
            tables.matches,
            self.seating,
            self._solved,
            tables.log,
            tables.log_lengths,
            which,
            self.keys[which] if len(self.keys) else np.full(len(which), agent.key),
            scratch(),
        )

    def _move(self, place: int, which: Ints) -> None:
        (name, agent, _), tables = self.players[place], self.tables
        self.decisions[place] += len(which)
        if isinstance(agent, PlannedAgent):
            decide = agent.decide
            if len(self.keys):
                decide = partial(agent.decide_by_keys, keys=self.keys[which])
            tables.step(which, self._timed(place, decide, tables.know(which)))
            return
        if isinstance(agent, ObservingAgent):
            actions = self._timed(place, partial(self._observed, agent), which)
            tables.step(which, actions, agent.encoding.is_atomic)
            return
        games = [Game.from_table(tables.rules, tables.rows[at], tables.moves(at)) for at in which]
        views = [game.view(game.seat).for_bot(at) for at, game in zip(which, games, strict=True)]
        moves = self._timed(place, agent.act_batch, views)
        for index, game, move in zip(which.tolist(), games, moves, strict=True):
            before = len(game.moves)
            try:
                game.play(move)
            except IllegalMoveError as error:
                raise illegal_move(name, game.view(game.seat), error) from None
            tables.rows[index] = game.rows[0]
            tables.log_moves(index, [played.code for played in game.moves[before:]])

    def _observed(self, agent: ObservingAgent, which: Ints) -> Ints:
        tables, encoding = self.tables, agent.encoding
        observations, masks = encoding.encode(knowledge := tables.know(which))
        if agent.reads_moves:
            encoding.recall_tables(tables, which, knowledge, observations)
        return agent.choose(
            knowledge, observations, masks, self.keys[which] if len(self.keys) else None
        )

    def _timed(self, place: int, answer: Callable[[Any], Any], question: Any) -> Any:
        began = time.perf_counter()
        answered = answer(question)
        self.seconds[place] += time.perf_counter() - began
        return answered
