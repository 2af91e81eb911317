"""`CandidateNet`'s inputs from rows of bytes, compiled: in torch they cost more than its layers."""

import numpy as np

from okey_env.core.moves import TAKE
from okey_env.core.tiles import TILES
from okey_env.encoding.layout import ByteGrid
from okey_env.jit import count, entry
from okey_env.jit.structs import FlagGrid, FloatGrid, IntGrid, Ints


@entry
def gather_candidates(
    observations: ByteGrid,
    masks: FlagGrid,
    rack: int,
    offered: int,
    tiles: Ints,
    columns: IntGrid,
    row_steps: IntGrid,
    gains: FloatGrid,
    shifts: FloatGrid,
    owners: IntGrid,
    features: FloatGrid,
) -> None:
    """For each legal action, its row and its number in `owners`, and its features."""
    found, actions, last = 0, masks.shape[1], observations.shape[1] - 1
    for row in range(len(observations)):
        held = 0
        for tile in range(TILES):
            held |= int(observations[row, np.uint64(rack + tile)] > 0) << tile
        for action in range(actions):
            if not masks[row, action]:
                continue
            # Unsigned indices need no test for counting from the end.
            taken = actions + min(np.int64(observations[row, offered]), TILES) - 1
            own = np.uint64(taken if action == TAKE else action)
            earlier = count(held & ((1 << tiles[own]) - 1))
            owners[0, found], owners[1, found] = row, action
            for each in range(columns.shape[1]):
                place = np.uint64(min(columns[own, each] + earlier * row_steps[own, each], last))
                features[found, each] = observations[row, place] * gains[own, each]
                features[found, each] += shifts[own, each]
            for each in range(columns.shape[1], shifts.shape[1]):
                features[found, each] = shifts[own, each]
            found += 1
