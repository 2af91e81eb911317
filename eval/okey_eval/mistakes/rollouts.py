"""What one turn is worth against another, by playing both out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from okey_agents.arena import Arena
from okey_agents.protocol import Player
from okey_env.core.state import PLAYING, Table
from okey_env.jit import entry
from okey_env.jit.structs import Array, IntGrid, Ints, Rows, as_array
from okey_env.objectives import payoffs_at
from okey_env.rules import Rules
from okey_env.tables import Tables
from okey_eval.statistics import Numbers


class Forks(NamedTuple):
    """Decisions with two branches each. A branch is a table, and an action to play there."""

    tables: Array  # of Table, by fork, branch and deal; the branches have the same hidden tiles
    actions: IntGrid
    seating: IntGrid  # by fork and seat


@entry
def _keep_in_step(tables: Rows[Table], marks: Ints) -> None:
    """After a turn with no draw, move the stock's top tile to its bottom.

    The stock stays as random as it was, and a turn's draw is then the same in both branches
    although only one of them had a take. Each mark is the table's turns and stock, added up.
    """
    for index in range(len(tables)):
        public, stock = tables[index].public, tables[index].stock
        if public.end != PLAYING or public.drawn or public.number + public.stock <= marks[index]:
            continue
        marks[index] = public.number + public.stock
        for place in range(public.stock - 1, int(public.rules.indicator_drawable), -1):
            stock[place], stock[place - 1] = stock[place - 1], stock[place]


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
    marks = tables.column("number").astype(np.int64) + tables.column("stock")
    marks += tables.column("drawn")
    tables.step(tables.everyone(), forks.actions.repeat(deals))
    arena = Arena(tables, players, forks.seating.repeat(2 * deals, axis=0))
    _keep_in_step(tables.rows, marks)
    while arena.step():
        _keep_in_step(tables.rows, marks)
    return np.asarray(
        payoffs_at(tables.rows)[tables.everyone(), movers].reshape(shape).mean(axis=2)
    )
