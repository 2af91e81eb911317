"""Where a player's hands part from a reference's play, and what each such decision cost.

A player's edge less the reference's is the mean, over the player's own hands, of what its moves
gain on the reference's when the reference plays on (the performance difference lemma).
"""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from typing import NamedTuple

import numpy as np

from okey_agents.arena import Arena
from okey_agents.protocol import AgentError, PlannedAgent, Player
from okey_agents.search.sampling import keep_in_step, turns_and_stock
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH
from okey_env.core.moves import DISCARD, FINISH
from okey_env.core.state import PLAYING, Table
from okey_env.engines import ENGINES
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.jit import entry
from okey_env.jit.structs import Array, IntGrid, Ints, Rows, as_array, row_bytes, row_from
from okey_env.notation.moves import Move
from okey_env.objectives import payoffs_at
from okey_env.rules import Rules
from okey_env.tables import Tables
from okey_eval.mistakes.kinds import FEEDING, DiscardOutcome, discard_outcome_in, kind_of
from okey_eval.mistakes.redealing import HandSoFar, Redealer
from okey_eval.mistakes.turns import (
    JUDGED,
    Hand,
    after,
    decisions_in,
    effect_of,
    logged_moves,
    logged_tables,
    play_turns,
    rows_of,
)
from okey_eval.statistics import Numbers

_TABLES_AT_ONCE = 8192
# A discard feeds the next seat if it does so more often than the other, by this share of the deals.
_FEEDS_MORE = 0.25
_DEALS_FOR_OUTCOMES = 12


class Forks(NamedTuple):
    """Decisions with two branches each. A branch is a table, and an action to play there."""

    tables: Array  # of Table, by fork, branch and deal; the branches have the same hidden tiles
    actions: IntGrid
    seating: IntGrid  # by fork and seat


@entry
def _mark(tables: Rows[Table], marks: Ints) -> None:
    for index in range(len(tables)):
        marks[index] = turns_and_stock(tables[index].public)


@entry
def _keep_in_step(tables: Rows[Table], marks: Ints) -> None:
    """A turn's draw is then the same in both branches, although only one of them had a take."""
    for index in range(len(tables)):
        if tables[index].public.end == PLAYING:
            marks[index] = keep_in_step(tables[index], marks[index])


def _shuffle(stocks: Array, chance: np.random.Generator) -> None:
    """Stocks by branch and deal. A run of deals has each turn of one random circle.

    So where they hold the same tiles, every tile comes next equally often.
    """
    count, size = stocks.shape[-2:]
    circles = chance.permuted(np.tile(np.arange(size), (-(-count // size), 1)), axis=1)
    circle, turn = np.divmod(np.arange(count)[:, None], size)
    stocks[:] = np.take_along_axis(stocks[0], circles[circle, (np.arange(size) + turn) % size], 1)


def play_out(
    rules: Rules, players: Sequence[Player], forks: Forks, chance: np.random.Generator
) -> Numbers:
    """The mover's mean edge, by fork and branch, over its deals with their stocks shuffled."""
    shape, deals = forks.tables.shape, forks.tables.shape[2]
    tables = Tables(rules, forks.tables.size)
    rows = as_array(tables.rows).reshape(shape)
    rows[:] = forks.tables
    bottom = int(rules.indicator_drawable)
    for fork, left in enumerate(forks.tables["public"]["stock"][:, 0, 0].tolist()):
        if left > bottom:
            _shuffle(rows["stock"][fork, ..., bottom:left], chance)
    movers = tables.column("seat").astype(np.int64)
    marks = np.empty_like(movers)
    _mark(tables.rows, marks)
    tables.step(tables.everyone(), forks.actions.repeat(deals))
    arena = Arena(tables, players, forks.seating.repeat(2 * deals, axis=0))
    _keep_in_step(tables.rows, marks)
    while arena.step():
        _keep_in_step(tables.rows, marks)
    return np.asarray(
        payoffs_at(tables.rows)[tables.everyone(), movers].reshape(shape).mean(axis=2)
    )


class Effort(NamedTuple):
    """The rollouts of each move, and the swaps of hidden tiles that are tried between them.

    Swaps are right only if the other seats' players are those that really played.
    """

    rollouts: int
    swaps: int = 0


class _Parting(NamedTuple):
    hand: int
    past: HandSoFar
    played: Sequence[Move]
    better: Sequence[Move]


class Departure(NamedTuple):
    """A decision that the reference makes otherwise, and the points of edge that it gave away.

    A `credit` belongs to a kind of mistake that only the reference made here.
    """

    hand: int
    view: View
    played: Sequence[Move]
    better: Sequence[Move]
    kind: str
    loss: float
    is_credit: bool


class Judge:
    """`players[JUDGED]` is the reference. The others play the other seats in the rollouts."""

    def __init__(
        self,
        rules: Rules,
        players: Sequence[Player],
        effort: Effort,
        key: int,
        stop: threading.Event | None = None,
    ) -> None:
        self._rules, self._players, self._effort, self._stop = rules, players, effort, stop
        self._chance = np.random.default_rng(key % 2**64)
        self.decisions = 0  # those so far in which there was a choice

    def departures(self, hands: Sequence[Hand]) -> list[Departure]:
        partings = [each for each in self._beside_the_reference(hands) if self._differ(each)]
        size = max(_TABLES_AT_ONCE // (2 * self._effort.rollouts), 1)
        batches = (partings[first : first + size] for first in range(0, len(partings), size))
        return [departure for batch in batches for departure in self._weigh(batch)]

    def _beside_the_reference(self, hands: Sequence[Hand]) -> Iterator[_Parting]:
        """Each of the player's decisions, with the turn that the reference would play there."""
        own = []
        for place, hand in enumerate(hands):
            decisions = list(decisions_in(self._rules, hand))
            own += [
                (place, HandSoFar(each.table, decisions[:index], hand.seating), each.moves)
                for index, each in enumerate(decisions)
                if hand.seating[each.seat] == JUDGED
            ]
        if not own:
            return
        tables = logged_tables(self._rules, rows_of([past.table for _, past, _ in own]))
        masks = ENGINES[self._rules.game].masks(tables.know(tables.everyone()))
        self.decisions += int(np.count_nonzero(masks.sum(axis=1) > 1))
        play_turns(tables, self._players, np.array([past.seating for _, past, _ in own]))
        for decision, turn in zip(own, logged_moves(tables), strict=True):
            yield _Parting(*decision, turn)

    def _differ(self, parting: _Parting) -> bool:
        _, past, played, better = parting
        if list(played) == list(better[: len(played)]):
            return False
        own, usual = (effect_of(self._rules, past.table, turn) for turn in (played, better))
        return own != usual

    def _weigh(self, partings: Sequence[_Parting]) -> Iterator[Departure]:
        if self._stop and self._stop.is_set():
            raise CancelledError
        forks = self._forks(partings)
        edges = play_out(self._rules, self._players, forks, self._chance)
        for parting, (own, usual), outcomes in zip(
            partings, edges, self._outcomes(forks), strict=True
        ):
            hand, past, played, better = parting
            game = Game.from_table(self._rules, row_from(Table, past.table)[0], None)
            view, (outcome, is_own) = game.view(game.seat), _telling_outcome(*outcomes)
            kind = kind_of(view, played, better, outcome)
            is_credit = kind in FEEDING and not is_own
            yield Departure(hand, view, played, better, kind, float(usual - own), is_credit)

    def _forks(self, partings: Sequence[_Parting]) -> Forks:
        """A branch stops short of its last move, since a draw has to wait for the shuffle."""
        rules, pasts = self._rules, [each.past for each in partings]
        rollouts, swaps = self._effort
        turns = [
            (each.past.table, turn) for each in partings for turn in (each.played, each.better)
        ]
        starts = rows_of([row_bytes(after(rules, table, turn[:-1])) for table, turn in turns])
        tables = starts.reshape(-1, 2, 1).repeat(rollouts, axis=2)
        seating = np.array([past.seating for past in pasts])
        if swaps:
            deals = Redealer(rules, self._players, pasts).sample(rollouts, swaps, self._chance)
            tables["stock"] = deals["stock"][:, None]
            for rack in ("rack_once", "rack_twice"):
                np.copyto(
                    tables[rack], deals[rack][:, None], where=seating[:, None, None] != JUDGED
                )
        actions = np.array([_action_of(turn[-1]) for _, turn in turns])
        return Forks(tables, actions.reshape(-1, 2), seating)

    def _outcomes(self, forks: Forks) -> Array:
        """What the next seat does with each branch's discard, in a few of the deals."""
        step = max(self._effort.rollouts // (_DEALS_FOR_OUTCOMES if self._effort.swaps else 1), 1)
        some = forks.tables[..., ::step]
        tables = logged_tables(self._rules, some.ravel())
        tables.step(tables.everyone(), forks.actions.repeat(some.shape[2]))
        play_turns(tables, self._players, forks.seating.repeat(some[0].size, axis=0))
        return np.reshape([*map(discard_outcome_in, logged_moves(tables))], some.shape)


def _telling_outcome(own: Array, usual: Array) -> tuple[DiscardOutcome, bool]:
    """The worst outcome that one discard meets much more often, and whether that is the player's.

    It must cut both ways, or any discard but the reference's would seem to feed the next seat.
    """
    for outcome in (DiscardOutcome.FINISHED_WITH, DiscardOutcome.TAKEN):
        if abs(more := np.mean(own >= outcome) - np.mean(usual >= outcome)) >= _FEEDS_MORE:
            return outcome, bool(more > 0)
    return DiscardOutcome.LEFT, False


def require_quick(player: Player) -> None:
    if not isinstance(player.agent, PlannedAgent):
        raise not_quick(player.name)


def not_quick(name: str) -> AgentError:
    return AgentError(
        f"judging by decisions plays each one out hundreds of times, so the reference and the "
        f"other seats must be built-in agents or value nets, and {name} is neither"
    )


def _action_of(move: Move) -> int:
    first = {DISCARD: FIRST_DISCARD, FINISH: FIRST_FINISH}.get(move.kind)
    return move.kind if first is None else first + move.tile
