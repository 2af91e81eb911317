"""A policy net that also reads the hand's latest moves, through a small transformer."""

import torch
from torch import nn

from okey_agents.nets.candidates import CandidateNet
from okey_env.core.state import MAX_SEATS
from okey_env.core.tiles import TILES
from okey_env.encoding import Encoding
from okey_env.encoding.history import CODES
from okey_env.errors import OkeyError

_MOVE_WIDTH, _HEADS = 16, 2


class SequenceNet(CandidateNet):
    """A move is the sum of embeddings of its code, its tile, its seat and how long ago it was."""

    reads_moves = True

    def __init__(
        self, encoding: Encoding, width: int = 32, layers: int = 2, window: int = 16
    ) -> None:
        super().__init__(encoding, width, layers)
        if not 1 <= window <= (most := encoding.encoder.most_moves):
            raise OkeyError(f"its window must be 1 to {most}" if most else "it needs encoding = 2")
        self._encoding = encoding
        self.codes = nn.Embedding(CODES, _MOVE_WIDTH)
        self.move_tiles = nn.Embedding(TILES + 1, _MOVE_WIDTH)
        self.seats = nn.Embedding(MAX_SEATS, _MOVE_WIDTH)
        self.ages = nn.Embedding(window, _MOVE_WIDTH)
        self.reader = nn.TransformerEncoderLayer(
            _MOVE_WIDTH, _HEADS, 2 * _MOVE_WIDTH, dropout=0, batch_first=True
        )
        self.summary = nn.Linear(_MOVE_WIDTH, width)

    def situation(self, observation: torch.Tensor) -> torch.Tensor:
        layout, ages = self._encoding.layout, self.ages.weight
        codes, tiles = (layout[name].of(observation) for name in ("move_codes", "move_tiles"))
        places = (
            codes.count_nonzero(dim=1)[:, None] - 1 - torch.arange(len(ages), device=ages.device)
        )

        def latest(plane: torch.Tensor) -> torch.Tensor:
            """Newest first. Before the hand's first move they are 0, the code of no move."""
            return plane.gather(1, places.clamp(min=0)).long().masked_fill_(places < 0, 0)

        moves = self.codes(latest(codes)) + self.move_tiles(latest(tiles)) + ages
        moves = moves + self.seats(latest(self._encoding.movers(observation)))
        recalled: torch.Tensor = self.summary(self.reader(moves).mean(dim=1))
        return super().situation(observation) + recalled
