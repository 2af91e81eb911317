"""What the solvers found for a table's last observation, which the next one can often reuse."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from okey_env.core.actions import PLANS
from okey_env.core.moves import Plan
from okey_env.core.state import CLASSIC_RACK, MAX_SEATS, Knowledge, Public
from okey_env.core.tiles import NO_TILE, Tiles
from okey_env.encoding.layout import Bytes
from okey_env.jit import count, kernel, lowest, on_stack
from okey_env.jit.structs import Array, Flags, Rows, Scratch, Struct


class Solved(Struct):
    """A solver's answer for one rack. It is used only for exactly that rack."""

    once: int
    twice: int
    variant: int  # whatever else the answer depends on
    figure: int  # Classic's distance, or 101's best value
    spare: int
    finishing: int
    # Classic, the faces that would lower the distance: of 14 tiles one mask, and of 15 one for
    # each spare tile in order.
    outs: Annotated[Array, np.int64, CLASSIC_RACK + 1]


class SolverCache(Struct):
    """Kept from one observation of a table to the next. It saves time and changes no result."""

    racks: Annotated[Rows[Solved], Solved, MAX_SEATS]
    # The plans that the last mask offered.
    plans: Annotated[Rows[Plan], Plan, PLANS]


# Writes a seat's observation and its mask of planned actions, and keeps the plans on offer. A
# longer mask is one of atomic actions, which the caller writes.
ObserveKernel = Callable[[Knowledge, SolverCache, Bytes, Flags, Scratch], None]
# How near a seat's rack is to a finish, from -1 to 0.
PotentialKernel = Callable[[Public, int, Tiles, SolverCache, Scratch], float]

new_solver_cache = on_stack(SolverCache)


@kernel
def only_loss(before: Tiles, after: Tiles) -> int:
    """The one tile that `after` lacks of `before`, or NO_TILE if they differ in any other way."""
    lost_once, lost_twice = before.once ^ after.once, before.twice ^ after.twice
    gained = (after.once & lost_once) | (after.twice & lost_twice)
    is_one = gained == 0 and count(lost_once) + count(lost_twice) == 1
    return lowest(lost_once | lost_twice) if is_one else NO_TILE
