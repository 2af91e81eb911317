"""The soak's loops over many tables: its checks, and random atomic play."""

from okey_env.classic.play import apply as apply_classic
from okey_env.classic.play import legal_moves as legal_classic
from okey_env.core.chance import mix, pick
from okey_env.core.moves import move_tile
from okey_env.core.state import CLASSIC, END_FINISH, Table, known_of, rack_of, seen
from okey_env.core.tiles import ALL_TILES, TILES, Tiles, contains, joined, plus, size
from okey_env.jit import entry, kernel
from okey_env.jit.structs import IntGrid, Ints, Rows, Scratch
from okey_env.okey101.effects import apply as apply_101
from okey_env.okey101.melds import meld_tiles
from okey_env.okey101.play import legal_moves as legal_101


@kernel
def is_sound(table: Table, moves: Ints) -> bool:
    """Each of the 106 tiles is in one place, and the table's summaries agree with the places."""
    public = table.public
    tiles, counted = Tiles(0, 0), 0
    for index in range(public.meld_count):
        tiles = joined(tiles, meld_tiles(public, public.melds[index]))
        counted += public.melds[index].size
    for seat in range(public.rules.players):
        for place in range(public.pile_sizes[seat]):
            tiles = plus(tiles, 1 << public.piles[seat, place])
        counted += public.pile_sizes[seat]
    if tiles != seen(public):
        return False
    for seat in range(public.rules.players):
        rack = rack_of(table, seat)
        if size(rack) != public.rack_sizes[seat] or not contains(rack, known_of(public, seat)):
            return False
        tiles = joined(tiles, rack)
        counted += size(rack)
    for place in range(public.stock):
        tiles = plus(tiles, 1 << table.stock[place])
    counted += public.stock
    if not public.rules.indicator_drawable:
        tiles = plus(tiles, 1 << public.indicator)
        counted += 1
    if public.end == END_FINISH:
        # The finishing tile goes on no pile.
        tiles = plus(tiles, 1 << move_tile(moves[-1]))
        counted += 1
    return counted == 2 * TILES and tiles == Tiles(ALL_TILES, ALL_TILES)


@entry
def first_unsound(tables: Rows[Table], which: Ints, log: IntGrid, lengths: Ints) -> int:
    for index in which:
        if not is_sound(tables[index], log[index, : lengths[index]]):
            return index
    return -1


@entry
def step_at_random(
    tables: Rows[Table],
    which: Ints,
    key: int,
    legal: Ints,
    log: IntGrid,
    lengths: Ints,
    scratch: Scratch,
) -> None:
    """Play a uniformly random atomic move at each table that has one."""
    for index in which:
        table = tables[index]
        public, rack = table.public, rack_of(table, table.public.seat)
        is_classic = public.rules.game == CLASSIC
        found = (
            legal_classic(public, rack, legal, scratch)
            if is_classic
            else legal_101(public, rack, legal, scratch)
        )
        if found:
            move = legal[pick(mix(key, index), found)]
            if is_classic:
                apply_classic(table, move)
            else:
                apply_101(table, move)
            log[index, lengths[index]] = move
            lengths[index] += 1
