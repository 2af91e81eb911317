"""From a record's racks and stock to a table, or to the reason why they are no deal."""

from typing import Annotated

from okey_env.core.chance import mix
from okey_env.core.deal import lay_table, new_bag, rack_size, shuffle, stock_size
from okey_env.core.state import MAX_SEATS, RuleSet, Table, set_rack
from okey_env.core.tiles import ALL_TILES, TILES, Tiles, minus
from okey_env.formats.view_input.faults import Flaw, ViewFault, note, tile_word
from okey_env.formats.view_input.partial import TileList, given_or, heap_of, new_counts, tally
from okey_env.jit import clear_struct, kernel
from okey_env.jit.structs import Rows, Struct


class GivenDeal(Struct):
    """The stock begins with the first tile to be drawn. The starter may be ABSENT."""

    starter: int
    indicator: int
    racks: Annotated[Rows[TileList], TileList, MAX_SEATS]
    stock: TileList


@kernel
def _largest_rack(given: GivenDeal, players: int) -> int:
    largest = 0
    for seat in range(players):
        largest = seat if given.racks[seat].count > given.racks[largest].count else largest
    return largest


@kernel
def _check_sizes(given: GivenDeal, rules: RuleSet, starter: int, draws: int, flaw: Flaw) -> None:
    for seat in range(rules.players):
        dealt, held = rack_size(rules) + (seat == starter), given.racks[seat].count
        if held != dealt:
            note(flaw, ViewFault.RACK_AS_DEALT, (seat, int(seat == starter), dealt, held))
    listed, whole = given.stock.count, stock_size(rules)
    if listed != whole and listed != min(draws, whole):
        note(flaw, ViewFault.STOCK_AS_DEALT, (listed, whole, draws, 0))


@kernel
def _check_copies(given: GivenDeal, players: int, flaw: Flaw) -> None:
    counts, extra, lacking = new_counts(), 0, 0
    clear_struct(counts)
    counts.of[given.indicator] = 1
    tally(given.stock, counts, 1)
    for seat in range(players):
        tally(given.racks[seat], counts, 1)
    for tile in range(TILES):
        extra = tile if counts.of[tile] > counts.of[extra] else extra
        lacking = tile if counts.of[tile] < counts.of[lacking] else lacking
    if counts.of[extra] > 2:
        most, least = tile_word(extra, given.indicator), tile_word(lacking, given.indicator)
        note(flaw, ViewFault.COPIES_AS_DEALT, (counts.of[extra], most, counts.of[lacking], least))


@kernel
def _lay_stock(given: GivenDeal, table: Table) -> None:
    """The tiles that it leaves out follow in an order that is the same at each reading."""
    rest, top = minus(Tiles(ALL_TILES, ALL_TILES), 1 << given.indicator), table.public.stock - 1
    for seat in range(table.public.rules.players):
        rest = minus(minus(rest, table.dealt_once[seat]), table.dealt_twice[seat])
    for place in range(given.stock.count):
        table.stock[top - place] = given.stock.tiles[place]
        rest = minus(rest, 1 << given.stock.tiles[place])
    bag = new_bag()
    for place in range(shuffle(rest, mix(rest.once, rest.twice), bag)):
        table.stock[top - given.stock.count - place] = bag.tiles[place]


@kernel
def lay_given(given: GivenDeal, draws: int, rules: RuleSet, table: Table, flaw: Flaw) -> None:
    """Its stock is whole, or has just the tiles of so many draws.

    Its tiles must be tiles, and its starter a seat. With a flaw the table stays as it was.
    """
    starter = given_or(given.starter, _largest_rack(given, rules.players))
    _check_sizes(given, rules, starter, draws, flaw)
    if not flaw.fault:
        _check_copies(given, rules.players, flaw)
    if flaw.fault:
        return
    lay_table(table, rules, starter, given.indicator)
    for seat in range(rules.players):
        rack = heap_of(given.racks[seat])
        set_rack(table, seat, rack)
        table.dealt_once[seat], table.dealt_twice[seat] = rack
    _lay_stock(given, table)
