"""What one seat knows: taken from a table, and turned back into one by dealing the rest."""

from okey_env.core.chance import mix
from okey_env.core.deal import new_bag, shuffle
from okey_env.core.state import (
    MAX_PILE,
    SEE_ALL,
    SEE_NEIGHBOURS,
    Knowledge,
    Public,
    Table,
    known_of,
    left_seat,
    own_rack,
    rack_of,
    seen,
    set_known,
    set_rack,
    set_seen,
)
from okey_env.core.tiles import ALL_TILES, NO_TILE, Tiles, minus, plus, size, without
from okey_env.jit import copy_struct, entry, kernel


@kernel
def _hide_discards(public: Public, viewer: int) -> None:
    neighbours = public.rules.visible_discards == SEE_NEIGHBOURS
    for seat in range(public.rules.players):
        set_known(public, seat, Tiles(0, 0))
        public.taken[seat] = 0
        # A taken tile stays behind in the array, above the pile's top.
        for place in range(public.pile_sizes[seat], MAX_PILE):
            public.piles[seat, place] = 0
        if neighbours and (seat == viewer or seat == left_seat(public, viewer)):
            continue
        for place in range(public.pile_sizes[seat] - 1):
            set_seen(public, minus(seen(public), 1 << public.piles[seat, place]))
            public.piles[seat, place] = NO_TILE


@entry
def know(table: Table, seat: int, knowledge: Knowledge) -> None:
    copy_struct(knowledge.public, table.public)
    knowledge.rack_once, knowledge.rack_twice = rack_of(table, seat)
    knowledge.seat = seat
    if table.public.rules.visible_discards != SEE_ALL:
        _hide_discards(knowledge.public, seat)


@kernel
def _indicator_is_on_show(public: Public) -> bool:
    return not (public.rules.indicator_drawable and public.stock == 0)


@entry
def unseen(knowledge: Knowledge) -> Tiles:
    """The tiles that the seat cannot place."""
    public = knowledge.public
    tiles = without(without(Tiles(ALL_TILES, ALL_TILES), seen(public)), own_rack(knowledge))
    if _indicator_is_on_show(public):
        tiles = minus(tiles, 1 << public.indicator)
    for seat in range(public.rules.players):
        if seat != knowledge.seat:
            tiles = without(tiles, known_of(public, seat))
    return tiles


@kernel
def knowledge_key(knowledge: Knowledge, seed: int) -> int:
    """An agent's randomness: the same for the same seed and view, however the view was made."""
    public = knowledge.public
    key = mix(mix(seed, knowledge.rack_once), knowledge.rack_twice)
    key = mix(mix(key, public.seen_once), public.seen_twice)
    return mix(key, (public.number * 64 + public.indicator) * 2 + public.drawn)


@kernel
def _certain_tiles(public: Public, seat: int) -> Tiles:
    known = known_of(public, seat)
    # `visible_discards` empties `known`, yet a taken tile that is not laid is still in the rack.
    if seat == public.seat and public.must_use != NO_TILE:
        return Tiles(known.once | 1 << public.must_use, known.twice)
    return known


@entry
def determinize(knowledge: Knowledge, key: int, table: Table) -> None:
    """Deal the unseen tiles uniformly into the other racks, the stock and the hidden piles."""
    public = table.public
    copy_struct(public, knowledge.public)
    loose = unseen(knowledge)
    for seat in range(public.rules.players):
        rack = own_rack(knowledge) if seat == knowledge.seat else _certain_tiles(public, seat)
        set_rack(table, seat, rack)
        if seat != knowledge.seat:
            loose = without(loose, without(rack, known_of(public, seat)))
    bag = new_bag()
    left = shuffle(loose, key, bag)
    for seat in range(public.rules.players):
        for _ in range(public.rack_sizes[seat] - size(rack_of(table, seat))):
            left -= 1
            set_rack(table, seat, plus(rack_of(table, seat), 1 << bag.tiles[left]))
        for place in range(public.pile_sizes[seat]):
            if public.piles[seat, place] == NO_TILE:
                left -= 1
                public.piles[seat, place] = bag.tiles[left]
                set_seen(public, plus(seen(public), 1 << bag.tiles[left]))
    table.stock[0] = public.indicator
    for place in range(int(public.rules.indicator_drawable), public.stock):
        left -= 1
        table.stock[place] = bag.tiles[left]
