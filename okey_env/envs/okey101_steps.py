"""One step and the next observation, at many tables of 101."""

from okey_env.core.actions import FIRST_PLAN, single_move
from okey_env.core.compiler import entry, kernel
from okey_env.core.knowledge import know
from okey_env.core.loops import write_log
from okey_env.core.machine import clear_record
from okey_env.core.moves import Plan, new_plan
from okey_env.core.records import FlagGrid, FloatGrid, IntGrid, Ints, Rows
from okey_env.core.state import PLAYING, Table, rack_of
from okey_env.encoding.board import row_of
from okey_env.encoding.floats import blank, floats_in
from okey_env.encoding.okey101 import observe, potential, write_table
from okey_env.encoding.planes import Hidden
from okey_env.envs.episodes import (
    NO_ACTION,
    Episode,
    Outcome,
    Setup,
    close_hand,
    new_knowledge,
    player_at,
    prefetch_next_table,
    shape,
    write_hidden,
)
from okey_env.okey101.effects import apply
from okey_env.okey101.planner import new_search
from okey_env.okey101.value import Memo, clear_memo, new_memo

_HIDDEN_FLOATS = floats_in(Hidden)
_blank_hidden = blank(Hidden)


@kernel
def _potential(table: Table, seat: int, episode: Episode, memo: Memo) -> float:
    if table.public.end != PLAYING:
        return 0.0
    return potential(table.public, seat, rack_of(table, seat), episode.memory, memo)


@kernel
def _add_bonuses(
    setup: Setup, episode: Episode, table: Table, outcome: Outcome, memo: Memo
) -> None:
    for seat in range(table.public.rules.players if setup.shaping else 0):
        bonus = shape(setup, episode, seat, _potential(table, seat, episode, memo))
        outcome.rewards[player_at(setup, table.public, seat)] += bonus
    episode.is_fresh = False


@kernel
def _play(setup: Setup, episode: Episode, table: Table, action: int, plan: Plan) -> Plan:
    """Return the moves made: a plan that the last mask offered, or one move written to `plan`."""
    if action >= FIRST_PLAN and not setup.packed_moves:
        plan = episode.memory.plans[action - FIRST_PLAN]
    else:
        plan.length, plan.moves[0] = 1, action if setup.packed_moves else single_move(action)
    for step in range(plan.length):
        apply(table, plan.moves[step])
    return plan


@entry
def advance(
    setups: Rows[Setup],
    tables: Rows[Table],
    episodes: Rows[Episode],
    log: IntGrid,
    lengths: Ints,
    outcomes: Rows[Outcome],
    observations: FloatGrid,
    masks: FlagGrid,
    actions: Ints,
) -> None:
    setup, knowledge, single = setups[0], new_knowledge(), new_plan()
    search = new_search()
    clear_memo(search.memo)
    for index in range(len(tables)):
        table, episode, outcome = tables[index], episodes[index], outcomes[index]
        clear_record(outcome)
        if actions[index] != NO_ACTION:
            write_log(log, lengths, index, _play(setup, episode, table, actions[index], single))
        _add_bonuses(setup, episode, table, outcome, search.memo)
        if table.public.end != PLAYING:
            close_hand(setup, episode, table, outcome)
        if episode.is_fresh:
            lengths[index] = 0
            _add_bonuses(setup, episode, table, outcome, search.memo)
        know(table, table.public.seat, knowledge)
        prefetch_next_table(table, episode)
        observe(knowledge, episode.memory, search, observations[index], masks[index])
        outcome.seat = player_at(setup, table.public, table.public.seat)


@entry
def write_states(tables: Rows[Table], episodes: Rows[Episode], states: FloatGrid) -> None:
    knowledge, memo = new_knowledge(), new_memo()
    clear_memo(memo)
    for index in range(len(tables)):
        table, hidden = tables[index], _blank_hidden(states[index])
        write_hidden(table, hidden, knowledge)
        write_table(knowledge, states[index, _HIDDEN_FLOATS:])
        for seat in range(table.public.rules.players):
            row = row_of(table.public, table.public.seat, seat)
            hidden.nearness[row] = _potential(table, seat, episodes[index], memo)
