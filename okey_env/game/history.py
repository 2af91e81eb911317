"""What a hand's moves say of its deal: who drew which tile, and a deal that they could follow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from okey_env.core.moves import ADD, DISCARD, DRAW, LAY_SET, SHOW, SWAP, TAKE
from okey_env.core.state import Table
from okey_env.core.tiles import COLOURS, NO_TILE, OKEY
from okey_env.errors import OkeyError
from okey_env.game.record_form import rack_size, stock_size
from okey_env.notation.moves import Move
from okey_env.rules import Rules


def _places_drawn(rules: Rules, table: Table, moves: Sequence[Move], seat: int) -> list[int]:
    """Where in the table's stock this seat's draws lay."""
    mover, place, places = int(table.public.starter), stock_size(rules), []
    for kind in [move.kind for move in moves]:
        if kind == DISCARD:
            mover = (mover + 1) % rules.players
        elif kind == DRAW:
            place -= 1
            if mover == seat:
                places.append(place + rules.indicator_drawable)
    return places


def draws_of(rules: Rules, table: Table, moves: Sequence[Move], seat: int) -> list[int] | None:
    """The tiles that a seat drew from the stock, in order, if the table knows them."""
    stock = table.stock.tolist()
    tiles = [stock[place] for place in _places_drawn(rules, table, moves, seat)]
    return None if NO_TILE in tiles else tiles


def put_draws(
    rules: Rules, table: Table, moves: Sequence[Move], seat: int, tiles: Sequence[int] | None
) -> None:
    """Make these the only draws that the table knows."""
    table.stock[table.public.stock :] = NO_TILE
    if tiles:
        table.stock[_places_drawn(rules, table, moves, seat)] = tiles


@dataclass
class _Seat:
    # The tiles that came to it unseen: how many, and those that it has since shown or parted with.
    unseen: int
    revealed: list[int] = field(default_factory=list)
    known: list[int] = field(default_factory=list)

    def part_with(self, tile: int) -> None:
        if tile in self.known:
            self.known.remove(tile)
        else:
            self.revealed.append(tile)


class Trace:
    """Where the tiles of these moves came from. Whether the moves are legal is for the kernels.

    A tile that a seat reveals is put down to its earliest unseen tile not yet accounted for,
    which is the choice that can never make a later move impossible.
    """

    def __init__(self, rules: Rules, starter: int, indicator: int, moves: Sequence[Move]) -> None:
        self._rules, self._indicator = rules, indicator
        self._dealt = [rack_size(rules) + (seat == starter) for seat in range(rules.players)]
        self.seats = [_Seat(dealt) for dealt in self._dealt]
        self._drawers: list[int] = []
        # Each meld's size if it is a set, where a swap can free two okeys, and else None.
        self._set_sizes: list[int | None] = []
        self._offered: list[int] = []
        mover = starter
        for move in moves:
            self._follow(move, mover)
            mover = (mover + (move.kind == DISCARD)) % rules.players

    def _follow(self, move: Move, mover: int) -> None:
        seat, kind = self.seats[mover], move.kind
        for tile in move.tiles:
            seat.part_with(tile)
        if kind == DISCARD:
            self._offered = [move.tile]
        elif kind == DRAW and len(self._drawers) < stock_size(self._rules):
            self._drawers.append(mover)
            seat.unseen += 1
        elif kind == DRAW:
            seat.known.append(self._indicator)
        elif kind == TAKE:
            seat.known += self._offered
        elif kind == SHOW:
            seat.part_with(self._indicator)
            seat.known.append(self._indicator)
        elif move.lays:
            self._set_sizes.append(3 if kind == LAY_SET else None)
        elif kind in (ADD, SWAP) and move.meld < len(self._set_sizes):
            size = self._set_sizes[move.meld]
            if kind == SWAP:
                seat.known += [OKEY] * (size + len(move.tiles) - COLOURS if size else 1)
            self._set_sizes[move.meld] = size and COLOURS

    def still_hidden(self, seat: int, rack: Sequence[int]) -> list[int]:
        """The tiles of a seat's rack that nobody else has seen."""
        hidden = list(rack)
        for tile in self.seats[seat].known:
            if tile in hidden:
                hidden.remove(tile)
        return hidden

    def room(self, seat: int) -> int:
        """How many of those there must be."""
        room = self.seats[seat].unseen - len(self.seats[seat].revealed)
        if room < 0:
            raise OkeyError(f"seat {seat} parts with more tiles than it has had")
        return room

    def deal(
        self, hidden: Sequence[list[int]], viewer: int, draws: Sequence[int] | None
    ) -> tuple[list[list[int]], list[int]]:
        """The racks as dealt and the tiles drawn, given each seat's `still_hidden` tiles.

        `draws` are the viewer's own, if it knows them.
        """
        came = [seat.revealed + rest for seat, rest in zip(self.seats, hidden, strict=True)]
        if draws is not None:
            # A drawable indicator is the one draw that all see.
            drawn = list(draws[: self._drawers.count(viewer)])
            dealt = list((Counter(came[viewer]) - Counter(drawn)).elements())
            if len(dealt) != self._dealt[viewer]:
                raise OkeyError(f'"draws" are not the tiles that seat {viewer} can have drawn')
            came[viewer] = dealt + drawn
        arrivals = [iter(tiles) for tiles in came]
        racks = [
            [next(tiles) for _ in range(dealt)]
            for tiles, dealt in zip(arrivals, self._dealt, strict=True)
        ]
        return racks, [next(arrivals[seat]) for seat in self._drawers]
