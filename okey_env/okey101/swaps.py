"""The swaps that a rack can pay for."""

from typing import Annotated

import numpy as np

from okey_env.core.compiler import kernel
from okey_env.core.machine import on_stack
from okey_env.core.records import Array, Record
from okey_env.core.state import RUN, Public
from okey_env.core.tiles import (
    OKEY,
    Tiles,
    has,
)
from okey_env.okey101.melds import swap_price


class Swaps(Record):
    """For each swap, its meld and the faces that it puts down. There are only two okeys."""

    count: int
    melds: Annotated[Array, np.int64, 2]
    prices: Annotated[Array, np.int64, 2]
    # A face of the price that is first laid off on the seat's own set, to count in its opening.
    openers: Annotated[Array, np.int64, 2]


new_swaps = on_stack(Swaps)


@kernel
def list_swaps(public: Public, rack: Tiles, swaps: Swaps) -> None:
    swaps.count = 0
    if not public.rules.okey_swap or not has(public.seen_once, OKEY):
        return
    for index in range(public.meld_count):
        meld = public.melds[index]
        prices = swap_price(meld)
        while prices:
            price = prices & -prices if meld.kind == RUN else prices
            prices ^= price
            if price & ~rack.once == 0:
                swaps.melds[swaps.count], swaps.prices[swaps.count] = index, price
                swaps.count += 1
