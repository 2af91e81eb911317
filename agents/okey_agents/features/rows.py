"""What the candidate rows of both games share."""

from typing import Annotated

import numpy as np

from okey_env.core.compiler import kernel
from okey_env.core.machine import lowest, on_stack
from okey_env.core.records import Array, Record
from okey_env.core.tiles import TILES

# A checkpoint names the version of the features that its net reads.
VERSION = 1
OTHERS = 3  # next, across and left

F32 = Annotated[float, np.float32]


class Ranking(Record):
    scores: Annotated[Array, np.float32, TILES]


new_ranking = on_stack(Ranking)


@kernel
def best_few(ranking: Ranking, tiles: int, most: int) -> int:
    """The `most` highest scored of these tiles."""
    chosen = 0
    for _ in range(most):
        rest = tiles & ~chosen
        if rest == 0:
            break
        best = lowest(rest)
        while rest:
            best = lowest(rest) if ranking.scores[lowest(rest)] > ranking.scores[best] else best
            rest &= rest - 1
        chosen |= 1 << best
    return chosen
