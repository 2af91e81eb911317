"""Classic's `easy` and `medium`."""

from okey_env.classic.distance import Reach, finishing_tiles, new_reach
from okey_env.classic.play import measure_rack, show_fault
from okey_env.classic.scoring import finish_multiplier
from okey_env.core.actions import FIRST_DISCARD, FIRST_FINISH
from okey_env.core.chance import pick_bit
from okey_env.core.compiler import entry, kernel
from okey_env.core.faults import Fault
from okey_env.core.knowledge import knowledge_key, unseen
from okey_env.core.machine import lowest
from okey_env.core.moves import SHOW, TAKE
from okey_env.core.records import Ints, Rows
from okey_env.core.state import Knowledge, Public, offered_tile, own_rack
from okey_env.core.tiles import OKEY_BIT, Tiles, has, how_many, minus
from okey_env.core.turns import blind_start


@kernel
def best_finish(public: Public, rack: Tiles, tiles: int) -> int:
    """Of these finishing tiles, the one that scores most."""
    best, most = 0, 0
    while tiles:
        tile = lowest(tiles)
        multiplier = finish_multiplier(public, minus(rack, 1 << tile), tile)
        if multiplier > most:
            best, most = tile, multiplier
        tiles &= tiles - 1
    return best


@kernel
def widest_discards(reach: Reach, hidden: Tiles) -> int:
    """The spare tiles whose loss keeps the most unseen tiles that would lower the distance."""
    widest, most, tiles = 0, -1, reach.spare
    while tiles:
        outs = how_many(hidden, reach.outs[lowest(tiles)])
        if outs >= most:
            widest, most = (widest if outs == most else 0) | (tiles & -tiles), outs
        tiles &= tiles - 1
    return widest


@kernel
def choose(knowledge: Knowledge, seed: int, counts_outs: bool) -> int:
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


@entry
def choose_rows(knowledge: Rows[Knowledge], seed: int, counts_outs: bool, actions: Ints) -> None:
    for row in range(len(knowledge)):
        actions[row] = choose(knowledge[row], seed, counts_outs)
