"""The planned actions. Classic has the first CLASSIC_ACTIONS of them, and 101 adds its plans."""

from okey_env.core.moves import DISCARD, FINISH, SHOW, tile_move
from okey_env.core.tiles import TILES
from okey_env.jit import kernel, lowest
from okey_env.jit.structs import Flags

# Actions 0 to 3 are the moves DRAW, TAKE, PASS and SHOW themselves.
FIRST_DISCARD = SHOW + 1
FIRST_FINISH = FIRST_DISCARD + TILES
FIRST_PLAN = CLASSIC_ACTIONS = FIRST_FINISH + TILES

PLAN_NAMES = ("lay_all", "keep_okeys", "lay_least", "open_pairs")
PLANS = len(PLAN_NAMES)
LAY_ALL, KEEP_OKEYS, LAY_LEAST, OPEN_PAIRS = range(PLANS)
ACTIONS_101 = FIRST_PLAN + PLANS


@kernel
def single_move(action: int) -> int:
    """The one move of an action that is not a plan."""
    if action < FIRST_DISCARD:
        return action
    if action < FIRST_FINISH:
        return tile_move(DISCARD, action - FIRST_DISCARD)
    return tile_move(FINISH, action - FIRST_FINISH)


@kernel
def partial_lay(name: int, held: int, last: int) -> int:
    """For compiled agents: the plan `name` without the set of tiles `held`, then discard `last`."""
    return ACTIONS_101 + (held * PLANS + name) * TILES + last


@kernel
def parts_of_partial_lay(action: int) -> tuple[int, int, int]:
    packed = action - ACTIONS_101
    return packed // TILES % PLANS, packed // TILES // PLANS, packed % TILES


@kernel
def clear_mask(mask: Flags) -> None:
    for action in range(len(mask)):
        mask[action] = 0


@kernel
def allow_tiles(mask: Flags, first: int, tiles: int) -> None:
    while tiles:
        mask[first + lowest(tiles)] = 1
        tiles &= tiles - 1
