"""Classic's planned actions, which are its atomic moves."""

from okey_env.classic.play import finishes, show_fault
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH, allow_tiles, single_move
from okey_env.core.compiler import entry, kernel
from okey_env.core.faults import Fault
from okey_env.core.moves import SHOW, TAKE, Plan, append
from okey_env.core.records import Flags
from okey_env.core.state import PLAYING, Public
from okey_env.core.tiles import Tiles
from okey_env.core.turns import blind_start


@kernel
def fill_mask(public: Public, rack: Tiles, finishing: int, mask: Flags) -> None:
    """The mask, for a caller that has already found the finishing tiles."""
    for action in range(len(mask)):
        mask[action] = 0
    if public.end != PLAYING:
        return
    mask[SHOW] = show_fault(public, rack) == Fault.NONE
    if public.drawn:
        allow_tiles(mask, FIRST_DISCARD, rack.once)
        allow_tiles(mask, FIRST_FINISH, finishing)
    else:
        mask[blind_start(public)] = mask[TAKE] = 1


@entry
def action_mask(public: Public, rack: Tiles, mask: Flags) -> None:
    may_finish = public.drawn and public.end == PLAYING
    fill_mask(public, rack, finishes(public, rack) if may_finish else 0, mask)


@entry
def plan_of(public: Public, rack: Tiles, action: int, plan: Plan) -> None:
    plan.length = 0
    append(plan, single_move(action))
