"""The loop that writes states: whole tables with their hidden tiles, for a critic."""

from collections.abc import Callable

from okey_env.core.knowledge import know
from okey_env.core.state import PLAYING, Knowledge, Table, new_knowledge, rack_of
from okey_env.encoding.layout import ByteGrid, Bytes
from okey_env.encoding.shared import row_of
from okey_env.encoding.solver_cache import Memory, PotentialKernel
from okey_env.jit import copy_struct, entry
from okey_env.jit.structs import Rows, Scratch


def state_loop(
    write_hidden: Callable[[Table, Bytes], int],
    write_nearness: Callable[[int, float, Bytes], None],
    write_table: Callable[[Knowledge, Bytes], None],
    potential: PotentialKernel,
) -> Callable[..., None]:
    """`write_hidden` returns the place at which the table's planes begin."""

    @entry
    def write_states(
        tables: Rows[Table], memories: Rows[Memory], states: ByteGrid, scratch: Scratch
    ) -> None:
        knowledge = new_knowledge()
        for index in range(len(tables)):
            table, state = tables[index], states[index]
            public = table.public
            know(table, public.seat, knowledge)
            copy_struct(knowledge.public, public)  # with no discard hidden
            write_table(knowledge, state[write_hidden(table, state) :])
            for seat in range(public.rules.players if public.end == PLAYING else 0):
                nearness = potential(public, seat, rack_of(table, seat), memories[index], scratch)
                write_nearness(row_of(public, public.seat, seat), nearness, state)

    return write_states
