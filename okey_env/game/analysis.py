"""What the exact solvers say of a typed rack."""

from collections.abc import Sequence
from dataclasses import dataclass

from okey_env.core.state import CLASSIC_RACK, RACK_101
from okey_env.core.tiles import NO_TILE
from okey_env.errors import NotationError
from okey_env.notation.tiles import (
    check_colours,
    heap,
    read_indicator,
    read_tiles,
    tile_names,
    tiles_text,
)
from okey_env.rules import RulesLike, as_rules
from okey_env.solvers import best_melds, most_pairs, nearest_finish

MOST_TILES = RACK_101 + 1


@dataclass(frozen=True)
class Analysis:
    """`distance` and `groups` are None except for 14 or 15 tiles in Classic."""

    melds: list[str]
    value: int
    pairs: int
    distance: int | None
    groups: list[str] | None


def analyse(rack: str | Sequence[str], indicator: str, rules: RulesLike = "classic") -> Analysis:
    """The best melds, the most pairs and the nearest finish. The okey's face means the okey."""
    rules = as_rules(rules)
    turned_up = read_indicator(indicator)
    tiles = read_tiles(rack, turned_up, as_printed=True)
    check_colours(rack, indicator)
    if len(tiles) > MOST_TILES:
        extra = tile_names(turned_up)[tiles[MOST_TILES]]
        raise NotationError(
            f"too many tiles, from {extra} on: a rack holds {MOST_TILES}, and this has {len(tiles)}"
        )
    held = heap(tiles, turned_up)
    if tiles.count(turned_up) == 2 and not rules.indicator_drawable:
        name = tile_names(turned_up)[turned_up]
        raise NotationError(f"one {name} too many: of its two tiles, one is the indicator")
    value, melds = best_melds(held, rules.ace_high)
    # In Classic the twin is a pair only once shown, which a rack does not tell.
    twin = turned_up if rules.indicator_pair and rules.game == "101" else NO_TILE
    distance = groups = None
    if rules.game == "classic" and len(tiles) in (CLASSIC_RACK, CLASSIC_RACK + 1):
        distance, parts = nearest_finish(held, rules.ace_high)
        groups = [tiles_text(part, turned_up) for part in parts]
    texts = [tiles_text(meld, turned_up) for meld in melds]
    return Analysis(texts, value, most_pairs(held, twin), distance, groups)
