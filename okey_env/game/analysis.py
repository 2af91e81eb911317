"""What the exact solvers say of a typed rack."""

from collections.abc import Sequence
from dataclasses import dataclass

from okey_env.classic.arranging import arrange_finish
from okey_env.core.groups import Groups, as_lists
from okey_env.core.state import CLASSIC, CLASSIC_RACK, RACK_101, RuleSet
from okey_env.core.tiles import NO_TILE, Tiles, copies, plus
from okey_env.errors import NotationError
from okey_env.formats.view_input.faults import (
    Flaw,
    ViewFault,
    need_of,
    note,
    sentence_of,
    tile_word,
)
from okey_env.formats.view_input.partial import ABSENT, TileList, put_tiles
from okey_env.jit import entry, kernel
from okey_env.jit.addresses import Address, address_here, indirect
from okey_env.jit.structs import Rows, Scratch, Struct, new_rows, scratch
from okey_env.notation.tiles import check_colours, read_indicator, read_tiles, tiles_text
from okey_env.okey101.arranging import arrange_melds
from okey_env.okey101.value import most_pairs
from okey_env.rules import RulesLike, as_rules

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
    racks, findings, flaws = new_rows(TileList, 1), new_rows(Findings, 1), new_rows(Flaw, 1)
    put_tiles(racks[0], tiles)
    finish = address_here(arrange_finish) if rules.game == "classic" else 0
    if not _analyse(finish, racks, turned_up, rules.compiled, findings, flaws, scratch()):
        raise NotationError(sentence_of(flaws[0]))
    found = findings[0]
    melds, groups = (
        [tiles_text(group, turned_up) for group in as_lists(each)]
        for each in (found.melds, found.groups)
    )
    finishing = (None, None) if found.distance == ABSENT else (int(found.distance), groups)
    return Analysis(melds, int(found.value), int(found.pairs), *finishing)


class Findings(Struct):
    """An `Analysis` in numbers. Without a distance, which is then ABSENT, it has no groups."""

    melds: Groups
    value: int
    pairs: int
    distance: int
    groups: Groups


@indirect
def _call_finish(kernel: Address, rack: Tiles, ace_high: bool, groups: Groups) -> int:
    raise NotImplementedError


@kernel
def _held(rack: TileList, indicator: int, rules: RuleSet, flaw: Flaw) -> Tiles:
    held = Tiles(0, 0)
    if rack.count > MOST_TILES:
        extra = tile_word(rack.tiles[MOST_TILES], indicator)
        note(flaw, ViewFault.LONG_RACK, (extra, MOST_TILES, rack.count, 0))
        return held
    for place in range(rack.count):
        tile = rack.tiles[place]
        need_of(flaw, copies(held, tile) < 2, ViewFault.THIRD_COPY, tile_word(tile, indicator))
        held = plus(held, 1 << tile)
    is_possible = copies(held, indicator) < 2 or rules.indicator_drawable
    need_of(flaw, is_possible, ViewFault.SECOND_TWIN, indicator)
    return held


@kernel
def analyse_rack(
    finish: Address,
    rack: TileList,
    indicator: int,
    rules: RuleSet,
    found: Findings,
    flaw: Flaw,
    scratch: Scratch,
) -> None:
    """`finish` is `arrange_finish`, which only Classic needs. The tiles must be tiles."""
    held, is_classic = _held(rack, indicator, rules, flaw), rules.game == CLASSIC
    if flaw.fault:
        return
    found.value = arrange_melds(held, rules.ace_high, found.melds, scratch)
    # In Classic the twin is a pair only once shown, which a rack does not tell.
    twin = indicator if rules.indicator_pair and not is_classic else NO_TILE
    found.pairs, found.distance, found.groups.count = most_pairs(held, twin), ABSENT, 0
    if is_classic and CLASSIC_RACK <= rack.count <= CLASSIC_RACK + 1:
        found.distance = _call_finish(finish, held, rules.ace_high, found.groups)


@entry
def _analyse(
    finish: Address,
    racks: Rows[TileList],
    indicator: int,
    rules: RuleSet,
    findings: Rows[Findings],
    flaws: Rows[Flaw],
    scratch: Scratch,
) -> bool:
    analyse_rack(finish, racks[0], indicator, rules, findings[0], flaws[0], scratch)
    return flaws[0].fault == 0
