"""The compiled solvers' answers as groups of tiles, for showing to people."""

from okey_env.classic.arranging import finish_into
from okey_env.core.groups import Groups, as_lists
from okey_env.core.tiles import Tiles
from okey_env.jit.structs import new_rows, scratch
from okey_env.okey101.arranging import melds_into


def best_melds(rack: Tiles, ace_high: bool) -> tuple[int, list[list[int]]]:
    """The highest total value in runs and sets, and those melds. A 1 is worth 1 at either end."""
    value = melds_into(rack, ace_high, melds := new_rows(Groups, 1), scratch())
    return value, as_lists(melds[0])


def nearest_finish(rack: Tiles, ace_high: bool) -> tuple[int, list[list[int]]]:
    """The distance of 14 or 15 tiles, and the groups of one nearest finish; loose tiles last."""
    distance = finish_into(rack, ace_high, groups := new_rows(Groups, 1))
    return distance, as_lists(groups[0])
