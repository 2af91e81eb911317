"""Values of whole turns, by playing one round on deals sampled from a seat's knowledge.

Every turn meets the same deals and the same next draw. The other seats play as `medium`, and the
net judges the position once the seat has drawn again.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from okey_agents.arena import CALLER, Arena
from okey_agents.baselines.agents import Baseline
from okey_agents.nets.value import ValueAgent
from okey_agents.protocol import Player
from okey_agents.search.sampling import sample_deals
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH
from okey_env.core.knowledge import know
from okey_env.core.loops import determinize_rows
from okey_env.core.moves import DISCARD, DRAW, FINISH, TILE_SHIFT
from okey_env.core.state import MAX_SEATS, Knowledge, Table
from okey_env.engines import ENGINES
from okey_env.jit.structs import Array, Ints, Rows, as_array, new_rows, row_bytes, row_from
from okey_env.objectives import EDGE
from okey_env.rules import points_scale
from okey_env.tables import Tables

# How far off the net's difference between two turns is taken to be, in units of its output.
_NET_ERROR = 0.015
# A turn is dropped once it is this many standard errors behind.
_HOPELESS = 2.5
_LEAST_DEALS = 8
# Enough at a time for each unseen tile to be the next draw about once.
_MOST_DEALS = 80


@dataclass(eq=False)
class Line:
    """A turn's packed moves, to its end or its draw, and what is known of its value."""

    codes: tuple[int, ...]
    prior: float | None = None  # the net's value, if it has one
    leaning: float = 0.0  # what a style adds to its value
    kept: bool = False  # sampled to the end, however bad
    outcomes: Array = field(default_factory=lambda: np.zeros(0))
    value: float = 0.0
    error: float = 0.0


def _last_action(code: int) -> int:
    kind, tile = code & ((1 << TILE_SHIFT) - 1), code >> TILE_SHIFT
    return {DISCARD: FIRST_DISCARD + tile, FINISH: FIRST_FINISH + tile}.get(kind, kind)


def _own_step(tables: Tables, which: Ints, actions: Ints, has_drawn: Array) -> None:
    """The seat's first draw is the stock's bottom tile, however many the others have drawn."""
    stock, bottom = (
        as_array(tables.rows)["stock"],
        int(tables.rows[0].public.rules.indicator_drawable),
    )
    draws = which[(actions == DRAW) & ~has_drawn[which] & (tables.column("stock")[which] > bottom)]
    top = tables.column("stock")[draws] - 1
    stock[draws, top], stock[draws, bottom] = stock[draws, bottom], stock[draws, top]
    has_drawn[draws] = True
    tables.step(which, actions)


class Search:
    """One decision. The first line is the net's choice, and the others are measured against it."""

    def __init__(
        self, net: ValueAgent, knowledge: Rows[Knowledge], lines: Sequence[Line], key: int
    ) -> None:
        self._net, self._rules, self._lines = net, net.rules, lines
        self._others, self._knowledge = (
            Player("medium", Baseline("medium", net.rules, key)),
            knowledge,
        )
        self._seat, self._number = int(knowledge[0].seat), int(knowledge[0].public.number)
        self._random = np.random.default_rng(key % 2**63)
        self._starts = {line: self._before_last_move(knowledge, line) for line in lines}

    def run(self, rollouts: int, seconds: float | None, must_stop: Callable[[], bool]) -> None:
        """Fill in each line's value and error, with so many rollouts, or else in this time."""
        began, alive, spent = time.monotonic(), list(self._lines), 0
        size = rollouts if seconds is None else 0
        while size >= _LEAST_DEALS * len(alive) or not spent:
            deals = min(max(size // len(alive), _LEAST_DEALS), _MOST_DEALS)
            self._sample(alive, deals)
            spent += deals * len(alive)
            self._estimate()
            best = max(line.value for line in alive)
            alive = [
                line
                for line in alive
                if line.kept
                or line is self._lines[0]
                or line.value + _HOPELESS * line.error >= best
            ]
            if seconds is None:
                size = rollouts - spent
            else:
                elapsed = time.monotonic() - began
                size = int(0.8 * (seconds - elapsed) * spent / max(elapsed, 1e-4))
            if len(alive) == 1 or must_stop():
                break

    def _before_last_move(self, knowledge: Rows[Knowledge], line: Line) -> bytes:
        """A seat's own moves show it no unseen tile, so one key still gives every line one deal."""
        table, after = new_rows(Table, 1), new_rows(Knowledge, 1)
        determinize_rows(knowledge, np.zeros(1, np.int64), table)
        for code in line.codes[:-1]:
            ENGINES[self._rules.game].apply(table[0], code)
        know(table[0], self._seat, after[0])
        return row_bytes(after)

    def _sample(self, lines: list[Line], deals: int) -> None:
        tables = Tables(self._rules, deals * len(lines))
        keys, sampled = sample_deals(self._knowledge, deals, self._random)
        starts = row_from(Knowledge, b"".join(self._starts[line] * deals for line in lines))
        determinize_rows(starts, np.tile(keys, len(lines)), tables.rows)
        rows = as_array(tables.rows).reshape(len(lines), deals)
        others = np.arange(MAX_SEATS) != self._seat
        rows["stock"] = as_array(sampled)["stock"]
        for rack in ("rack_once", "rack_twice"):
            rows[rack][..., others] = as_array(sampled)[rack][:, others]
        actions = np.repeat([_last_action(line.codes[-1]) for line in lines], deals)
        played = self._play_round(tables, actions)
        for line, outcomes in zip(lines, played.reshape(-1, deals), strict=True):
            line.outcomes = np.concatenate([line.outcomes, outcomes])

    def _play_round(self, tables: Tables, actions: Ints) -> Array:
        seating = np.zeros((len(tables), MAX_SEATS), np.int64)
        seating[:, self._seat] = CALLER
        arena, has_drawn = Arena(tables, [self._others], seating), np.zeros(len(tables), bool)
        _own_step(tables, tables.everyone(), actions, has_drawn)
        while True:
            own = arena.play()
            arrived = tables.column("drawn")[own] & (tables.column("number")[own] > self._number)
            if arrived.all():
                break
            which = own[~arrived]
            _own_step(tables, which, self._net.decide(tables.know(which)), has_drawn)
        outcomes = tables.payoffs(EDGE)[:, self._seat]
        candidates, values = self._net.weigh(tables.know(own))
        outcomes[own] = values[candidates.best_rows(values)]
        return outcomes

    def _estimate(self) -> None:
        """Weigh each measured difference against the net's, by their variances."""
        first, doubt = self._lines[0], (_NET_ERROR * points_scale(self._rules)) ** 2
        base = float(first.outcomes.mean()) if first.prior is None else first.prior
        for line in self._lines:
            gaps = line.outcomes - first.outcomes[: len(line.outcomes)]
            # A few deals that all agree do not prove that the rest would.
            variance = float(gaps.var() + 30 * doubt * (line is not first)) / len(gaps)
            line.value, line.error = base + float(gaps.mean()), variance**0.5
            if line.prior is not None and line is not first:
                # Where the outcomes scatter most, the net was measured to be furthest off too.
                trust = (doubt + variance) / (doubt + 2 * variance)
                line.value = line.prior + trust * (line.value - line.prior)
                line.error = (trust * variance) ** 0.5
            line.value += line.leaning
