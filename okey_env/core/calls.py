"""The kernels that each game has, and calls of them by address."""

from collections.abc import Callable

from okey_env.core.moves import Plan
from okey_env.core.state import Public, Table
from okey_env.core.tiles import Tiles
from okey_env.jit.addresses import Address, indirect
from okey_env.jit.structs import Flags, Scratch

FaultKernel = Callable[[Public, Tiles, int, Scratch], int]
ApplyKernel = Callable[[Table, int], None]
MaskKernel = Callable[[Public, Tiles, Flags, Scratch], None]
PlanKernel = Callable[[Public, Tiles, int, Plan, Scratch], None]


@indirect
def call_fault(kernel: Address, public: Public, rack: Tiles, move: int, scratch: Scratch) -> int:
    raise NotImplementedError


@indirect
def call_apply(kernel: Address, table: Table, move: int) -> None:
    raise NotImplementedError


@indirect
def call_action_mask(
    kernel: Address, public: Public, rack: Tiles, mask: Flags, scratch: Scratch
) -> None:
    raise NotImplementedError


@indirect
def call_plan_of(
    kernel: Address, public: Public, rack: Tiles, action: int, plan: Plan, scratch: Scratch
) -> None:
    raise NotImplementedError


@indirect
def call_has_way_out(kernel: Address, public: Public, rack: Tiles, scratch: Scratch) -> bool:
    raise NotImplementedError
