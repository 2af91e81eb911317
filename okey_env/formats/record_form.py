"""A record's deal and result, to and from a table."""

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

from okey_env.core import deal
from okey_env.core.state import MAX_SEATS, NO_SEAT, PLAYING, Public, RuleSet, Table
from okey_env.core.tiles import Tiles
from okey_env.errors import OkeyError
from okey_env.formats import fields
from okey_env.formats.fields import END_NAMES, FORMAT, field, number, optional, per_seat
from okey_env.formats.given_deal import GivenDeal, lay_given
from okey_env.formats.recorded_moves import RecordedMoves
from okey_env.formats.view_input.faults import Flaw, sentence_of
from okey_env.formats.view_input.partial import ABSENT, put_tiles
from okey_env.jit import entry
from okey_env.jit.structs import Rows, new_rows
from okey_env.notation.moves import move_of
from okey_env.notation.tiles import listed, read_indicator, read_tiles, tile_names, tiles_text
from okey_env.options import LARGEST
from okey_env.rules import Rules


@lru_cache(64)
def rack_size(rules: Rules) -> int:
    return deal.rack_size(rules.compiled)


@lru_cache(64)
def stock_size(rules: Rules) -> int:
    return deal.stock_size(rules.compiled)


@lru_cache(64)
def full_stock(rules: Rules) -> int:
    return deal.full_stock(rules.compiled)


def rack_at(table: Table, seat: int) -> Tiles:
    return Tiles(int(table.rack_once[seat]), int(table.rack_twice[seat]))


def rules_at(rules: Rules, public: Public) -> Rules:
    """The rules of one hand of a match, whose table may have lost some seats."""
    players = int(public.rules.players)
    return rules if players == rules.players else _for_fewer(rules, players)


@lru_cache(64)
def _for_fewer(rules: Rules, players: int) -> Rules:
    return rules.replace(players=players)


def record_of(
    rules: Rules, table: Table, log: Iterable[int], in_match: bool = False
) -> dict[str, Any]:
    """The record of a table that was dealt and then played by these packed moves."""
    public = table.public
    rules = rules_at(rules, public)
    indicator, players = int(public.indicator), rules.players
    racks = zip(table.dealt_once.tolist()[:players], table.dealt_twice.tolist(), strict=False)
    stock = table.stock.tolist()[rules.indicator_drawable :][: stock_size(rules)]
    record = {
        "format": FORMAT,
        "rules": rules.to_dict(),
        "starter": int(public.starter),
        "indicator": tile_names(indicator)[indicator],
        "racks": [tiles_text(listed(once, twice), indicator) for once, twice in racks],
        "stock": tiles_text(reversed(stock), indicator),
        "moves": [move_of(code, indicator).text for code in map(int, log)],
        **result_of(public, players),
    }
    totals = public.totals.tolist()[:players]
    if in_match or public.hand or totals != [rules.start_points] * players:
        seating = public.seating.tolist()[:players]
        record |= {"totals": totals, "hand": int(public.hand), "seating": seating}
    return record


def result_of(public: Public, players: int) -> dict[str, Any]:
    if public.end == PLAYING:
        return {}
    return {
        "end": END_NAMES[public.end],
        "finisher": None if public.finisher == NO_SEAT else int(public.finisher),
        "scores": public.scores.tolist()[:players],
    }


def read_result(source: Mapping[str, Any], players: int) -> dict[str, Any]:
    return optional(
        source,
        end=fields.word(END_NAMES),
        finisher=number(0, players - 1),
        scores=per_seat(fields.points, players),
    )


def fill(public: Public, values: Mapping[str, Any]) -> None:
    """Set the fields of these names. A list has one item for each seat."""
    for name, value in values.items():
        if isinstance(value, list):
            getattr(public, name)[: len(value)] = value
        else:
            setattr(public, name, value)


def dealt_table(record: Mapping[str, Any], rules: Rules, moves: RecordedMoves) -> Rows[Table]:
    """The table of a record before its first move."""
    indicator = field(record, "indicator", read_indicator)
    tiles = partial(read_tiles, indicator=indicator)
    racks = field(record, "racks", per_seat(tiles, rules.players))
    stock = field(record, "stock", tiles)
    starter = optional(record, starter=number(0, rules.players - 1)).get("starter", ABSENT)
    deals, tables, flaws = new_rows(GivenDeal, 1), new_rows(Table, 1), new_rows(Flaw, 1)
    given = deals[0]
    given.starter, given.indicator = starter, indicator
    put_tiles(given.stock, stock)
    for seat, rack in enumerate(racks):
        put_tiles(given.racks[seat], rack)
    # The rest of the stock may be drawn after a move that cannot be read.
    draws = max(moves.draws, len(stock)) if moves.fault else moves.draws
    if not _lay(deals, draws, rules.compiled, tables, flaws):
        raise OkeyError(sentence_of(flaws[0]))
    match_so_far = optional(
        record,
        seating=per_seat(number(0, MAX_SEATS - 1), rules.players),
        totals=per_seat(fields.points, rules.players),
        hand=number(0, LARGEST),
    )
    fill(tables[0].public, match_so_far)
    return tables


@entry
def _lay(
    deals: Rows[GivenDeal], draws: int, rules: RuleSet, tables: Rows[Table], flaws: Rows[Flaw]
) -> bool:
    lay_given(deals[0], draws, rules, tables[0], flaws[0])
    return flaws[0].fault == 0
