"""One step and the next observation, at many Classic tables."""

from okey_env.classic.play import apply
from okey_env.core.actions import single_move
from okey_env.core.compiler import entry, kernel
from okey_env.core.knowledge import know
from okey_env.core.machine import clear_record
from okey_env.core.records import FlagGrid, FloatGrid, IntGrid, Ints, Rows
from okey_env.core.state import PLAYING, Table, rack_of
from okey_env.encoding.board import row_of
from okey_env.encoding.classic import observe, potential, write_table
from okey_env.encoding.floats import blank, floats_in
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

_HIDDEN_FLOATS = floats_in(Hidden)
_blank_hidden = blank(Hidden)


@kernel
def _potential(table: Table, seat: int, episode: Episode) -> float:
    if table.public.end != PLAYING:
        return 0.0
    return potential(table.public, seat, rack_of(table, seat), episode.memory)


@kernel
def _add_bonuses(setup: Setup, episode: Episode, table: Table, outcome: Outcome) -> None:
    for seat in range(table.public.rules.players if setup.shaping else 0):
        bonus = shape(setup, episode, seat, _potential(table, seat, episode))
        outcome.rewards[player_at(setup, table.public, seat)] += bonus
    episode.is_fresh = False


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
    setup, knowledge = setups[0], new_knowledge()
    for index in range(len(tables)):
        table, episode, outcome = tables[index], episodes[index], outcomes[index]
        clear_record(outcome)
        if actions[index] != NO_ACTION:
            move = single_move(actions[index])
            apply(table, move)
            log[index, lengths[index]] = move
            lengths[index] += 1
        _add_bonuses(setup, episode, table, outcome)
        if table.public.end != PLAYING:
            close_hand(setup, episode, table, outcome)
        if episode.is_fresh:
            lengths[index] = 0
            _add_bonuses(setup, episode, table, outcome)
        know(table, table.public.seat, knowledge)
        prefetch_next_table(table, episode)
        observe(knowledge, episode.memory, observations[index], masks[index])
        outcome.seat = player_at(setup, table.public, table.public.seat)


@entry
def write_states(tables: Rows[Table], episodes: Rows[Episode], states: FloatGrid) -> None:
    knowledge = new_knowledge()
    for index in range(len(tables)):
        table, hidden = tables[index], _blank_hidden(states[index])
        write_hidden(table, hidden, knowledge)
        write_table(knowledge, states[index, _HIDDEN_FLOATS:])
        for seat in range(table.public.rules.players):
            row = row_of(table.public, table.public.seat, seat)
            hidden.nearness[row] = _potential(table, seat, episodes[index])
