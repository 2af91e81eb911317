"""Classic's `easy` and `medium`."""

from okey_agents.heuristics.rules_of_thumb import best_finish, widest_discards
from okey_env.classic.distance import finishing_tiles, new_reach
from okey_env.classic.play import measure_rack, show_fault
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH
from okey_env.core.chance import pick_bit
from okey_env.core.faults import Fault
from okey_env.core.knowledge import knowledge_key, unseen
from okey_env.core.moves import SHOW, TAKE
from okey_env.core.state import Knowledge, offered_tile, own_rack
from okey_env.core.tiles import OKEY_BIT, has
from okey_env.core.turns import blind_start
from okey_env.jit import kernel
from okey_env.jit.structs import Scratch


@kernel
def _choose(knowledge: Knowledge, seed: int, counts_outs: bool) -> int:
    """`easy`'s action, or with `counts_outs` that of `medium`."""
    public, rack = knowledge.public, own_rack(knowledge)
    if show_fault(public, rack) == Fault.NONE:
        return SHOW
    reach = new_reach()
    measure_rack(public, public.seat, rack, reach)
    if not public.drawn:
        lowers = reach.distance > 0 and has(reach.wanted | OKEY_BIT, offered_tile(public))
        return TAKE if lowers else blind_start(public)
    if reach.distance == 0:
        return FIRST_FINISH + best_finish(public, rack, finishing_tiles(rack, reach))
    tiles = widest_discards(reach, unseen(knowledge)) if counts_outs else reach.spare
    return FIRST_DISCARD + pick_bit(knowledge_key(knowledge, seed), tiles)


@kernel
def easy(knowledge: Knowledge, seed: int, _scratch: Scratch) -> int:
    return _choose(knowledge, seed, False)


@kernel
def medium(knowledge: Knowledge, seed: int, _scratch: Scratch) -> int:
    return _choose(knowledge, seed, True)
