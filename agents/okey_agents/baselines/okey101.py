"""`easy` and `medium` for Okey 101."""

from okey_agents.heuristics.rules_of_thumb import (
    NO_LAYING,
    lay_at_once,
    least_worth_keeping,
    safe_discards,
)
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH
from okey_env.core.chance import pick_bit
from okey_env.core.knowledge import knowledge_key
from okey_env.core.moves import TAKE, new_plan
from okey_env.core.state import UNOPENED, Knowledge, own_rack
from okey_env.core.tiles import size
from okey_env.core.turns import blind_start
from okey_env.jit import kernel, lowest
from okey_env.jit.structs import Scratch
from okey_env.okey101.branch_and_bound import Planner, new_planner
from okey_env.okey101.play import can_use_offered
from okey_env.okey101.value import value_and_spare


@kernel
def _choose(knowledge: Knowledge, seed: int, keeps_best: bool, planner: Planner) -> int:
    """`easy`'s action, or with `keeps_best` that of `medium`."""
    public, rack = knowledge.public, own_rack(knowledge)
    if not public.drawn:
        return TAKE if can_use_offered(public, rack, planner) else blind_start(public)
    unopened = public.opened[public.seat] == UNOPENED
    value, spare = value_and_spare(rack, planner.memo) if unopened else (0, rack.once)
    action = lay_at_once(public, rack, value, planner, new_plan())
    if action != NO_LAYING:
        return action
    if size(rack) == 1:
        return FIRST_FINISH + lowest(rack.once)
    tiles = safe_discards(public, rack)
    tiles &= spare if tiles & spare else tiles
    if keeps_best:
        tiles = least_worth_keeping(knowledge, tiles, spare)
    return FIRST_DISCARD + pick_bit(knowledge_key(knowledge, seed), tiles)


@kernel
def easy(knowledge: Knowledge, seed: int, scratch: Scratch) -> int:
    return _choose(knowledge, seed, False, new_planner(scratch))


@kernel
def medium(knowledge: Knowledge, seed: int, scratch: Scratch) -> int:
    return _choose(knowledge, seed, True, new_planner(scratch))
