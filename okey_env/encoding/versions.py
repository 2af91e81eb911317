"""Every version of the encoding, by game. A released one never changes: add the next beside it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from okey_env.core.state import Knowledge
from okey_env.encoding.actions import ATOMIC_LAYOUT, CLASSIC_LAYOUT, PLANNED_LAYOUT
from okey_env.encoding.layout import Layout
from okey_env.encoding.memory import ObserveKernel, PotentialKernel, new_memory
from okey_env.encoding.v1 import classic, okey101
from okey_env.encoding.v1.board import write_board
from okey_env.encoding.v1.planes import Board, ClassicHints, Hidden, Hints101, Laid
from okey_env.encoding.v1.state import state_loop
from okey_env.jit import clear_struct, entry
from okey_env.jit.structs import FlagGrid, FloatGrid, Rows, Scratch, Struct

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


ENCODERS = {
    1: {
        "classic": Encoder(
            table=(Board,),
            hints=(ClassicHints,),
            state=(Hidden, Board),
            observe=classic.observe,
            potential=classic.potential,
            write_states=state_loop(write_board, classic.potential),
            planned_actions=CLASSIC_LAYOUT,
        ),
        "101": Encoder(
            table=(Board, Laid),
            hints=(Hints101,),
            state=(Hidden, Board, Laid),
            observe=okey101.observe,
            potential=okey101.potential,
            write_states=state_loop(okey101.write_table, okey101.potential),
            planned_actions=PLANNED_LAYOUT,
            atomic_actions=ATOMIC_LAYOUT,
        ),
    }
}


@cache
def encode_loop(observe: ObserveKernel) -> Callable[..., None]:
    @entry
    def encode(
        knowledge: Rows[Knowledge], observations: FloatGrid, masks: FlagGrid, scratch: Scratch
    ) -> None:
        memory = new_memory()
        clear_struct(memory)
        for row in range(len(knowledge)):
            observe(knowledge[row], memory, observations[row], masks[row], scratch)

    return encode
