"""Every version of the encoding, by game. A released one never changes: add the next beside it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from okey_env.core.knowledge import know
from okey_env.core.state import PLAYING, Knowledge, Table, new_knowledge, rack_of
from okey_env.encoding import solved_101, solved_classic
from okey_env.encoding.actions import ATOMIC_LAYOUT, CLASSIC_LAYOUT, PLANNED_LAYOUT
from okey_env.encoding.layout import ByteGrid, Bytes, Layout
from okey_env.encoding.shared import row_of
from okey_env.encoding.solver_cache import (
    ObserveKernel,
    PotentialKernel,
    SolverCache,
    new_solver_cache,
)
from okey_env.encoding.v1 import board as board_v1
from okey_env.encoding.v1 import classic as classic_v1
from okey_env.encoding.v1 import okey101 as okey101_v1
from okey_env.encoding.v1 import planes as v1
from okey_env.encoding.v2 import board as board_v2
from okey_env.encoding.v2 import classic as classic_v2
from okey_env.encoding.v2 import okey101 as okey101_v2
from okey_env.encoding.v2 import planes as v2
from okey_env.jit import clear_struct, copy_struct, entry
from okey_env.jit.structs import FlagGrid, Rows, Scratch, Struct


def state_loop(
    write_hidden: Callable[[Table, Bytes], int],
    write_nearness: Callable[[int, float, Bytes], None],
    write_table: Callable[[Knowledge, Bytes], None],
    potential: PotentialKernel,
) -> Callable[..., None]:
    """`write_hidden` returns the place at which the table's planes begin."""

    @entry
    def write_states(
        tables: Rows[Table], solver_caches: Rows[SolverCache], states: ByteGrid, scratch: Scratch
    ) -> None:
        knowledge = new_knowledge()
        for index in range(len(tables)):
            table, state = tables[index], states[index]
            public = table.public
            know(table, public.seat, knowledge)
            copy_struct(knowledge.public, public)  # with no discard hidden
            write_table(knowledge, state[write_hidden(table, state) :])
            for seat in range(public.rules.players if public.end == PLAYING else 0):
                nearness = potential(
                    public, seat, rack_of(table, seat), solver_caches[index], scratch
                )
                write_nearness(row_of(public, public.seat, seat), nearness, state)

    return write_states


Sections = tuple[type[Struct], ...]


@dataclass(frozen=True, eq=False)
class Encoder:
    """The structs that lie end to end in one version's rows, and the kernels that write them."""

    table: Sections
    hints: Sections
    state: Sections
    observe: ObserveKernel
    potential: PotentialKernel
    write_states: Callable[..., None]
    # A game whose every action is one move has no second kind of action.
    planned_actions: Layout
    atomic_actions: Layout | None = None
    dtype: type[np.generic] = np.float32
    # The moves that an observation begins with. `observe` leaves them to `history.recall`.
    most_moves: int = 0


_CLASSIC, _101 = solved_classic.potential, solved_101.potential
_HIDDEN_V1 = board_v1.write_hidden, board_v1.write_nearness
_HIDDEN_V2 = board_v2.write_hidden, board_v2.write_nearness

ENCODERS = {
    1: {
        "classic": Encoder(
            table=(v1.Board,),
            hints=(v1.ClassicHints,),
            state=(v1.Hidden, v1.Board),
            observe=classic_v1.observe,
            potential=_CLASSIC,
            write_states=state_loop(*_HIDDEN_V1, board_v1.write_board, _CLASSIC),
            planned_actions=CLASSIC_LAYOUT,
        ),
        "101": Encoder(
            table=(v1.Board, v1.Laid),
            hints=(v1.Hints101,),
            state=(v1.Hidden, v1.Board, v1.Laid),
            observe=okey101_v1.observe,
            potential=_101,
            write_states=state_loop(*_HIDDEN_V1, okey101_v1.write_table, _101),
            planned_actions=PLANNED_LAYOUT,
            atomic_actions=ATOMIC_LAYOUT,
        ),
    },
    2: {
        "classic": Encoder(
            table=(v2.ClassicMoves, v2.ClassicPiles, v2.Board),
            hints=(v2.ClassicHints,),
            state=(v2.Hidden, v2.ClassicPiles, v2.Board),
            observe=classic_v2.observe,
            potential=_CLASSIC,
            write_states=state_loop(*_HIDDEN_V2, classic_v2.write_table, _CLASSIC),
            planned_actions=CLASSIC_LAYOUT,
            dtype=np.uint8,
            most_moves=v2.CLASSIC_MOVES,
        ),
        "101": Encoder(
            table=(v2.Moves101, v2.Piles101, v2.Board, v2.Laid),
            hints=(v2.Hints101,),
            state=(v2.Hidden, v2.Piles101, v2.Board, v2.Laid),
            observe=okey101_v2.observe,
            potential=_101,
            write_states=state_loop(*_HIDDEN_V2, okey101_v2.write_table, _101),
            planned_actions=PLANNED_LAYOUT,
            atomic_actions=ATOMIC_LAYOUT,
            dtype=np.uint8,
            most_moves=v2.MOVES_101,
        ),
    },
}


@cache
def encode_loop(observe: ObserveKernel) -> Callable[..., None]:
    @entry
    def encode(
        knowledge: Rows[Knowledge], observations: ByteGrid, masks: FlagGrid, scratch: Scratch
    ) -> None:
        solver_cache = new_solver_cache()
        clear_struct(solver_cache)
        for row in range(len(knowledge)):
            observe(knowledge[row], solver_cache, observations[row], masks[row], scratch)

    return encode
