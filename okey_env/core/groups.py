"""A rack's tiles in groups, each in the order in which a player would lay it out."""

from typing import Annotated

import numpy as np

from okey_env.core.tiles import TILES, Tiles, plus
from okey_env.jit import kernel, on_stack
from okey_env.jit.structs import Array, Rows, Struct

# Room for melds of three from every tile of the game, and for a Classic rack of loose tiles.
MAX_GROUPS, MAX_GROUP = 2 * TILES // 3, 16


class Group(Struct):
    count: int
    tiles: Annotated[Array, np.int8, MAX_GROUP]


class Groups(Struct):
    count: int
    groups: Annotated[Rows[Group], Group, MAX_GROUPS]


new_group = on_stack(Group)


@kernel
def next_group(groups: Groups) -> Group:
    """Add an empty group after the others, and return it."""
    group = groups.groups[groups.count]
    group.count, groups.count = 0, groups.count + 1
    return group


@kernel
def insert(group: Group, place: int, tile: int) -> None:
    for later in range(group.count, place, -1):
        group.tiles[later] = group.tiles[later - 1]
    group.tiles[place], group.count = tile, group.count + 1


@kernel
def heap_in(group: Group) -> Tiles:
    tiles = Tiles(0, 0)
    for place in range(group.count):
        tiles = plus(tiles, 1 << group.tiles[place])
    return tiles


def as_lists(groups: Groups) -> list[list[int]]:
    filled = (groups.groups[index] for index in range(groups.count))
    return [group.tiles[: group.count].tolist() for group in filled]
