"""The memory that a caller lends to one call. It holds nothing from one call to the next."""

from typing import Annotated

import numpy as np

from okey_agents.compiled.bot import Bot
from okey_agents.export.messages import write_message
from okey_agents.export.wire import MESSAGE_BYTES, Code, ints_at
from okey_agents.search.alternatives import RankedTurns
from okey_env.formats.view_input.partial import MAX_HISTORY, TILE_COUNT
from okey_env.formats.view_input.to_knowledge import Reading
from okey_env.jit import kernel
from okey_env.jit.addresses import Address, struct_at
from okey_env.jit.intrinsics import address_of
from okey_env.jit.structs import SCRATCH_BYTES, Array, Ints, Scratch, Struct, bytes_in

# A long meld of a history is several atomic moves, but never more than one for each tile.
MOST_MOVES = MAX_HISTORY + TILE_COUNT
_SCRATCH_WORDS, _ALIGNMENT = SCRATCH_BYTES // 8, 16


class Space(Struct):
    scratch: Annotated[Array, np.int64, _SCRATCH_WORDS]
    seats: Annotated[Array, np.int64, MOST_MOVES]
    moves: Annotated[Array, np.int64, MOST_MOVES]
    choices: RankedTurns
    bot: Bot
    reading: Reading


WORKSPACE_BYTES = bytes_in(Space) + _ALIGNMENT


class Workspace(Struct):
    """For the game's functions, which leave the cause of a refusal in it."""

    rule: int  # of an illegal move, its place among RULES; otherwise 0
    message: Annotated[Array, np.uint8, MESSAGE_BYTES]
    opaque: Annotated[Array, np.uint8, WORKSPACE_BYTES]


_space_at, workspace_at = struct_at(Space), struct_at(Workspace)


@kernel
def space_at(address: Address) -> Space:
    """With its flaw cleared."""
    space = _space_at((address + _ALIGNMENT - 1) & -_ALIGNMENT)
    space.reading.flaw.fault = 0
    return space


@kernel
def space_in(workspace: Address) -> Space:
    work = workspace_at(workspace)
    work.rule = work.message[0] = 0
    return space_at(address_of(work.opaque))


@kernel
def scratch_of(space: Space) -> Scratch:
    return ints_at(address_of(space.scratch), (_SCRATCH_WORDS,))  # type: ignore[no-any-return]


@kernel
def moves_in(space: Space, count: int) -> Ints:
    return ints_at(address_of(space.moves), (count,))  # type: ignore[no-any-return]


@kernel
def outcome(workspace: Address, space: Space, refusal: int) -> int:
    """A call's code: OK, unless a flaw was noted."""
    write_message(space.reading.flaw, address_of(workspace_at(workspace).message))
    return refusal if space.reading.flaw.fault else Code.OK.value
