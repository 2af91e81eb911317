"""The tile net's scores for the atomic table moves of 101."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from okey_agents.nets.tiles.inputs import Inputs
from okey_env.core.actions import FIRST_PLAN
from okey_env.core.state import MAX_MELDS
from okey_env.core.tiles import COLOURS, NUMBERS, OKEY, TILES
from okey_env.encoding import Encoding
from okey_env.encoding.actions import RUN_FORMS, RUN_STARTS, SET_FORMS

# The kinds of move. A new meld's kind is one higher for each okey in it.
_RUN, _SET, _PAIR = 0, 3, 6
_LONE_PAIR, _ON_RUN, _ON_SET, _OKEY_ON_SET, _OKEY_ON_RUN, _SWAP, _KINDS = range(8, 15)
NO_FACE = TILES


class TableMove(NamedTuple):
    """To its first face are added so many times its meld's lowest face, and its meld's size."""

    kind: int
    first: int = NO_FACE
    second: int = NO_FACE
    third: int = NO_FACE
    meld: int = 0
    by_base: int = 0
    by_size: int = 0


def _new(kind: int, real: list[int], size: int) -> TableMove:
    okeys = size - len(real)
    return TableMove(kind + okeys, *real, *[OKEY] * okeys)


def _bits(form: int) -> list[int]:
    return [place for place in range(COLOURS) if form + 1 >> place & 1]


def table_moves() -> Iterator[TableMove]:
    """In the order of the atomic actions."""
    for colour, start, form in np.ndindex(COLOURS, RUN_STARTS, RUN_FORMS):
        yield _new(_RUN, [NUMBERS * colour + start + place for place in _bits(form)], 3)
    for number, form in np.ndindex(NUMBERS, SET_FORMS):
        yield _new(_SET, [NUMBERS * colour + number for colour in _bits(form)], 3)
    yield from (_new(_PAIR, [tile, tile], 2) for tile in range(TILES))
    yield from (_new(_PAIR, [face], 2) for face in range(OKEY))
    yield TableMove(_LONE_PAIR)
    for meld in range(MAX_MELDS):
        yield TableMove(_ON_RUN, -1, meld=meld, by_base=1)
        yield TableMove(_ON_RUN, 0, meld=meld, by_base=1, by_size=1)
    for meld, colour in np.ndindex(MAX_MELDS, COLOURS):
        yield TableMove(_ON_SET, NUMBERS * colour, meld=meld, by_base=1)
    for meld in range(MAX_MELDS):
        yield TableMove(_OKEY_ON_SET, second=OKEY)
        # An okey on a run is described by the face beyond it, which it may make playable.
        yield TableMove(_OKEY_ON_RUN, -2, OKEY, meld=meld, by_base=1)
        yield TableMove(_OKEY_ON_RUN, 1, OKEY, meld=meld, by_base=1, by_size=1)
    yield from [TableMove(_SWAP)] * (2 * MAX_MELDS)


class TableMoves(nn.Module):
    """Scores each legal move by its kind and the tiles that it lays."""

    table: Tensor

    def __init__(self, encoding: Encoding, width: int, context: int) -> None:
        super().__init__()
        self._melds, table = encoding.layout["melds"], np.array(list(table_moves()))
        self.register_buffer("table", torch.from_numpy(table), persistent=False)
        self.kinds = nn.Embedding(_KINDS, width)
        self.from_tiles, self.from_context = nn.Linear(width, width), nn.Linear(context, width)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(
        self, inputs: Inputs, tiles: Tensor, context: Tensor, observation: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The moves' places in the flat scores, and what each adds there."""
        owners, moves = mask[:, FIRST_PLAN:].nonzero(as_tuple=True)
        kinds, first, second, third, meld, by_base, by_size = self.table[moves].unbind(1)
        shape, tile, _ = self._melds.of(observation)[owners, meld].long().unbind(1)
        first = (first + by_base * (tile - 1) + by_size * (shape % 16)).clamp(0, NO_FACE)
        # A face without a row of its own gets one of zeros, after the last.
        row_of = owners.new_full((len(mask), NO_FACE + 1), len(tiles))
        row_of[inputs.owners, inputs.faces] = torch.arange(len(tiles), device=owners.device)
        rows = row_of[owners[:, None], torch.stack([first, second, third], dim=1)]
        laid = nn.functional.pad(tiles, (0, 0, 0, 1)).index_select(0, rows.view(-1))
        hidden = self.from_tiles(laid.view(-1, 3, tiles.shape[1]).sum(dim=1)) + self.kinds(kinds)
        hidden = (hidden + self.from_context(context).index_select(0, owners)).relu_()
        return owners * mask.shape[1] + FIRST_PLAN + moves, self.score(hidden).squeeze(1)
