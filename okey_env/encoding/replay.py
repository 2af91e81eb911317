"""A finished hand as its decisions: what each seat knew, and the action that it chose."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from okey_env.core.actions import FIRST_PLAN, PLANS
from okey_env.core.calls import ApplyKernel
from okey_env.core.deal import as_dealt
from okey_env.core.knowledge import know
from okey_env.core.moves import FINISH, move_kind
from okey_env.core.state import MAX_SEATS, Knowledge, Table, new_table, own_rack
from okey_env.core.tiles import Tiles
from okey_env.encoding.atomic import NO_ACTION, atomic_actions
from okey_env.engines import ENGINES
from okey_env.game.game import Game
from okey_env.jit import copy_struct, entry, kernel
from okey_env.jit.structs import Ints, Rows, Scratch, new_rows, scratch
from okey_env.okey101.branch_and_bound import Planner, new_planner
from okey_env.okey101.planned import Offers, new_offers, offer_plans

# In place of an action: a later move of a plan; the first of table moves that no action makes.
WITHIN_PLAN, UNPLANNED = -1, NO_ACTION
_NO_TABLES = new_rows(Table, 0)


class Replay(NamedTuple):
    """A row for each atomic move."""

    log: Ints
    knowledge: Rows[Knowledge]
    actions: Ints


def replayed(game: Game, is_atomic: bool = False) -> Replay:
    """The game must be over, and have been played from its deal."""
    log = np.array([move.code for move in game.moves], np.int64)
    knowledge, actions = new_rows(Knowledge, len(log)), np.empty_like(log)
    knowledge_loop(ENGINES[game.rules.game].apply)(game.rows, log, knowledge, _NO_TABLES)
    atomic_actions(knowledge, log, actions, True)
    if not is_atomic and actions.max() >= FIRST_PLAN:
        _match_plans(knowledge, log, actions, scratch())
    return Replay(log, knowledge, actions)


def tables_before(game: Game, log: Ints) -> Rows[Table]:
    """The whole table, hidden tiles included, before each move of its replay's log."""
    knowledge, tables = new_rows(Knowledge, len(log)), new_rows(Table, len(log))
    knowledge_loop(ENGINES[game.rules.game].apply)(game.rows, log, knowledge, tables)
    return tables


@kernel
def _rewind(played: Table, table: Table) -> None:
    """Set up the deal again, in its place in the match."""
    as_dealt(played, table)
    before, public = played.public, table.public
    public.hand = before.hand
    for seat in range(MAX_SEATS):
        public.totals[seat], public.seating[seat] = before.totals[seat], before.seating[seat]


@cache
def knowledge_loop(apply: ApplyKernel) -> Callable[..., None]:
    @entry
    def know_each_move(
        played: Rows[Table], log: Ints, knowledge: Rows[Knowledge], tables: Rows[Table]
    ) -> None:
        table = new_table()
        _rewind(played[0], table)
        for place in range(len(log)):
            know(table, table.public.seat, knowledge[place])
            if len(tables):
                copy_struct(tables[place], table)
            apply(table, log[place])

    return know_each_move


@kernel
def _leads_to(offers: Offers, name: int, later: Knowledge) -> bool:
    """As in the mask, two turns are the same if they leave one rack after one kind of opening."""
    same_opening = offers.after[name].opened[later.seat] == later.public.opened[later.seat]
    return bool(same_opening and own_rack(later) == Tiles(offers.once[name], offers.twice[name]))


@kernel
def _match_turn(
    knowledge: Rows[Knowledge], at: int, end: int, planner: Planner, actions: Ints
) -> bool:
    """Whether one plan, or several in a row, make the table moves from `at` to `end`."""
    offers = new_offers()
    while at < end:
        offer_plans(knowledge[at].public, own_rack(knowledge[at]), planner, offers)
        reached = at
        for name in range(PLANS):
            length = offers.plans[name].length
            for goal in (end, min(at + length, end)):
                if length and goal > reached and _leads_to(offers, name, knowledge[goal]):
                    reached, actions[at] = goal, FIRST_PLAN + name
        if reached == at:
            return False
        for place in range(at + 1, reached):
            actions[place] = WITHIN_PLAN
        at = reached
    return True


@entry
def _match_plans(knowledge: Rows[Knowledge], log: Ints, actions: Ints, scratch: Scratch) -> None:
    planner, first = new_planner(scratch), 0
    for end in range(len(log)):
        if move_kind(log[end]) > FINISH:
            continue
        if not _match_turn(knowledge, first, end, planner, actions):
            for place in range(first, end):
                actions[place] = UNPLANNED if place == first else WITHIN_PLAN
        first = end + 1
