"""The hidden tiles, which only the state shows."""

from okey_env.core.state import Table
from okey_env.core.tiles import has
from okey_env.encoding.layout import Bytes
from okey_env.encoding.v1.board import NEARNESS_TO_TOP, halves, row_of
from okey_env.encoding.v1.planes import Hidden
from okey_env.jit import clear_struct, kernel, lowest
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import bytes_in

_HIDDEN_BYTES = bytes_in(Hidden)
_hidden_in = inside(Hidden)


@kernel
def write_nearness(row: int, potential: float, state: Bytes) -> None:
    _hidden_in(state).nearness[row] = potential


@kernel
def write_hidden(table: Table, state: Bytes) -> int:
    public, hidden = table.public, _hidden_in(state)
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
    return _HIDDEN_BYTES
