"""The state: the whole table with its hidden tiles, for a critic."""

from collections.abc import Callable

from okey_env.core.knowledge import know
from okey_env.core.state import PLAYING, Knowledge, Table, new_knowledge, rack_of
from okey_env.core.tiles import has
from okey_env.encoding.memory import Memory, PotentialKernel
from okey_env.encoding.v1.board import NEARNESS_TO_TOP, halves, row_of
from okey_env.encoding.v1.planes import Hidden, floats_in
from okey_env.jit import clear_struct, copy_struct, entry, kernel, lowest
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import FloatGrid, Floats, Rows, Scratch

_HIDDEN_FLOATS = floats_in(Hidden)
_hidden_in = inside(Hidden)


@kernel
def _write_hidden(table: Table, hidden: Hidden) -> None:
    public = table.public
    clear_struct(hidden)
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


def state_loop(
    write_table: Callable[[Knowledge, Floats], None], potential: PotentialKernel
) -> Callable[..., None]:
    @entry
    def write_states(
        tables: Rows[Table], memories: Rows[Memory], states: FloatGrid, scratch: Scratch
    ) -> None:
        knowledge = new_knowledge()
        for index in range(len(tables)):
            table, hidden = tables[index], _hidden_in(states[index])
            public = table.public
            _write_hidden(table, hidden)
            know(table, public.seat, knowledge)
            copy_struct(knowledge.public, public)  # with no discard hidden
            write_table(knowledge, states[index, _HIDDEN_FLOATS:])
            for seat in range(public.rules.players if public.end == PLAYING else 0):
                nearness = potential(public, seat, rack_of(table, seat), memories[index], scratch)
                hidden.nearness[row_of(public, public.seat, seat)] = nearness

    return write_states
