"""A policy and value net with the same weights for every tile, so that all faces learn at once."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from okey_agents.nets.tiles.inputs import ROLES, Inputs, TileInputs
from okey_agents.nets.tiles.table_moves import TableMoves
from okey_env.core.actions import FIRST_DISCARD, FIRST_PLAN
from okey_env.core.tiles import COLOURS, NUMBERS, OKEY, TILES
from okey_env.encoding import Encoding

# The heads after those of drawing, taking, passing and showing.
_ANY_DISCARD, _ANY_FINISH, _OKEY_FINISH, _LAYING = range(FIRST_DISCARD, FIRST_DISCARD + 4)
# By role. There is one tile on offer, and there are many of the others.
_POOLING = ((1 / 8,), (1.0,), (1 / 8,))


class TileFeatures(NamedTuple):
    """What the heads read: a row for each tile of `inputs`, and one for each observation."""

    inputs: Inputs
    tiles: Tensor
    context: Tensor


class TileNet(nn.Module):
    """A tile is described by the faces around it. In each further layer it hears its neighbours.

    The tiles' sums and the rest of the observation make a context. That gives the position's value
    and the scores of drawing, taking and the plans, and helps to score each tile as the discard.
    With `outs`, the faces that would complete a meld are described too, and not only those held.
    """

    reads_moves = False
    spread: Tensor
    pooling: Tensor

    def __init__(
        self,
        encoding: Encoding,
        width: int = 32,
        layers: int = 1,
        context: int = 96,
        outs: bool = False,
    ) -> None:
        super().__init__()
        self.inputs, self._actions = TileInputs(encoding, outs), encoding.action_count
        self.describe = nn.Linear(self.inputs.tile_size, width)
        self.exchanges = nn.ModuleList(nn.Linear(4 * width, width) for _ in range(layers - 1))
        self.context = nn.Sequential(
            nn.Linear(self.inputs.whole_size + ROLES * width, context),
            nn.ReLU(inplace=True),
            nn.Linear(context, context),
            nn.ReLU(inplace=True),
        )
        # All discards share a head, and each adds a score of its own. So do atomic table moves.
        shared = [
            *range(FIRST_DISCARD),
            *[_ANY_DISCARD] * TILES,
            *[_ANY_FINISH] * OKEY,
            _OKEY_FINISH,
        ]
        plans = range(self._actions - FIRST_PLAN)
        shared += [_LAYING + (0 if encoding.is_atomic else plan) for plan in plans]
        spread = np.eye(max(shared) + 1, dtype=np.float32)[:, shared]
        self.register_buffer("spread", torch.from_numpy(spread), persistent=False)
        self.register_buffer("pooling", torch.tensor(_POOLING), persistent=False)
        self.heads = nn.Linear(context, len(spread) + 1)
        self.to_tiles, self.own = nn.Linear(context, width), nn.Linear(width, width, bias=False)
        self.discard = nn.Linear(width, 1, bias=False)
        self.laying = TableMoves(encoding, width, context) if encoding.is_atomic else None

    def forward(self, observation: Tensor, mask: Tensor) -> Tensor:
        return self.scores_and_values(observation, mask)[0]

    def scores_and_values(self, observation: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.judge(self.features(observation), observation, mask)

    def features(self, observation: Tensor) -> TileFeatures:
        inputs = self.inputs(observation)
        tiles = self.describe(inputs.tiles).relu_()
        if self.exchanges:
            tiles = self._exchanged(tiles, inputs)
        sums = tiles.new_zeros(ROLES * len(observation), tiles.shape[1])
        sums = sums.index_add(0, ROLES * inputs.owners + inputs.roles, tiles)
        pooled = (sums.view(len(observation), ROLES, -1) * self.pooling).flatten(1)
        context = self.context(torch.cat([inputs.whole, pooled], dim=1))
        tiles = self.own(tiles).add_(self.to_tiles(context).index_select(0, inputs.owners)).relu_()
        return TileFeatures(inputs, tiles, context)

    def judge(
        self, features: TileFeatures, observation: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        (_, owners, faces, _, _), tiles, context = features
        heads = self.heads(context)
        scores = (heads[:, 1:] @ self.spread).view(-1)
        places = owners * self._actions + FIRST_DISCARD + faces
        scores = scores.index_add(0, places, self.discard(tiles).squeeze(1))
        if self.laying:
            scores = scores.index_add(0, *self.laying(*features, observation, mask))
        return scores.view(len(context), -1), heads[:, 0]

    def _exchanged(self, tiles: Tensor, inputs: Inputs) -> Tensor:
        """A tile hears from the nearest within two steps below and above, and from its number."""
        count, numbers = len(tiles), len(inputs.whole) * (NUMBERS + 1)
        faces, rows = inputs.faces, torch.arange(len(tiles), device=tiles.device)
        colours = faces // NUMBERS
        # Rows of another colour or observation must not count as close, so those lie far apart.
        is_close = (inputs.owners * 128 + faces + 3 * colours).diff() <= 2
        nobody = rows.new_full((1,), count + numbers)
        below = torch.cat([nobody, rows[:-1].where(is_close, nobody)])
        above = torch.cat([rows[1:].where(is_close, nobody), nobody])
        number = inputs.owners * (NUMBERS + 1) + faces - NUMBERS * colours.clamp(max=COLOURS - 1)
        heard = torch.stack([rows, below, above, count + number], dim=1).view(-1)
        for exchange in self.exchanges:
            sums = tiles.new_zeros(numbers + 1, tiles.shape[1]).index_add(0, number, tiles)
            messages = torch.cat([tiles, sums]).index_select(0, heard).view(count, -1)
            tiles = tiles + exchange(messages).relu_()
        return tiles
