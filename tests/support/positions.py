"""Games set up from positions that a player could read, and short ways to ask about them."""

import random
from collections import Counter

import pytest

from okey_env import Game, IllegalMoveError
from okey_env.core.deal import lay_table
from okey_env.core.state import PAIR, RUN, SET, WITH_PAIRS, WITH_RUNS, Table
from okey_env.core.tiles import TILES
from okey_env.jit.structs import new
from okey_env.notation.melds import MELD_KINDS, shape_of
from okey_env.notation.tiles import heap, read_indicator, read_tiles
from okey_env.rules import as_rules

OPENED = {"runs": WITH_RUNS, "pairs": WITH_PAIRS}


def position(
    rules,
    *,
    rack,
    indicator="Y5",
    table=(),
    opened=None,
    left=None,
    others=None,
    openings=None,
    stock=None,
    **options,
):
    """A game with seat 0 to move, after its draw, or before it if `left` offers a tile.

    table: melds such as "R4 O R6", or "0: run R4 O O" to name the kind and the seat that laid
        it. By default that is seat 1, which has then opened.
    opened: how seat 0 opened in an earlier turn, "runs" or "pairs".
    others: racks by seat. A seat that is not named gets a full rack.
    openings: `(kind, worth)` by seat.
    stock: all of it in drawing order, but for a drawable indicator.

    The tiles that are not named fill those racks and the stock, and the rest lie in the piles.
    The game has no history or record, and its counts need not be those of a real hand.
    """
    rules = as_rules(rules).replace(**options)
    hand, indicator = new(Table), read_indicator(indicator)
    lay_table(hand, rules.compiled, 0, indicator)
    public, bag = hand.public, _Bag(indicator)
    laid = [tile for text in table for tile in _lay_meld(public, text, bag)]
    if opened:
        _open(public, 0, opened)
    for seat, opening in (openings or {}).items():
        _open(public, seat, *opening)
    racks = {seat: bag.named(text) for seat, text in {0: rack, **(others or {})}.items()}
    offered = bag.named(left or "")
    draws = bag.any(8) if stock is None else bag.named(stock)
    for seat in range(rules.players):
        tiles = racks.get(seat) or bag.any(int(public.rack_sizes[seat]))
        hand.rack_once[seat], hand.rack_twice[seat] = heap(tiles, indicator)
        public.rack_sizes[seat] = len(tiles)
    if stock is None:
        # Two rounds have been drawn.
        draws += bag.any(int(public.stock) - 2 * rules.players - len(draws))
    public.stock = len(draws) + rules.indicator_drawable
    hand.stock[int(rules.indicator_drawable) : public.stock] = draws[::-1]
    discards = bag.any(2 * TILES)
    _fill_piles(public, discards, offered)
    public.seen_once, public.seen_twice = heap(laid + discards + offered, indicator)
    public.number, public.drawn = len(discards + offered), left is None
    return Game.from_table(rules, hand, None)


class _Bag:
    """The tiles that have no place yet."""

    def __init__(self, indicator):
        self.indicator = indicator
        self.tiles = Counter({tile: 2 - (tile == indicator) for tile in range(TILES)})
        self.rng = random.Random(0)

    def named(self, text):
        tiles = read_tiles(text, self.indicator) if text else []
        self.tiles.subtract(tiles)
        assert min(self.tiles.values()) >= 0, f"there are not enough tiles for {text}"
        return tiles

    def any(self, count):
        rest = list(self.tiles.elements())
        tiles = self.rng.sample(rest, min(max(0, count), len(rest)))
        self.tiles.subtract(tiles)
        return tiles


def _open(public, seat, kind, worth=None):
    least = public.rules.threshold if kind == "runs" else public.rules.min_pairs
    public.opened[seat], public.opening_worth[seat] = OPENED[kind], worth or least


def _lay_meld(public, text, bag):
    owner, _, text = text.rpartition(":")
    first, _, rest = text.strip().partition(" ")
    kinds = [MELD_KINDS.index(first)] if first in MELD_KINDS else [PAIR, SET, RUN]
    tiles, seat = bag.named(rest if first in MELD_KINDS else text), int(owner or 1)
    shape = next(filter(None, (shape_of(kind, tiles) for kind in kinds)))
    meld = public.melds[public.meld_count]
    meld["kind"], meld["base"], meld["size"], meld["real"] = shape
    meld["seat"] = seat
    public.meld_count += 1
    if not public.opened[seat]:
        _open(public, seat, "pairs" if shape.kind == PAIR else "runs")
    return tiles


def _fill_piles(public, discards, offered):
    players = public.rules.players
    for seat in range(players):
        pile = discards[seat::players] + (offered if seat == players - 1 else [])
        public.piles[seat, : len(pile)] = pile
        public.pile_sizes[seat] = len(pile)


def rack(game, seat=0):
    return game.view(seat).to_dict()["rack"]


def table(game):
    return [meld["tiles"] for meld in game.view(0).to_dict()["melds"]]


def legal(game):
    return {str(move) for move in game.legal_moves()}


def play(game, moves):
    """Play moves that are joined by semicolons."""
    for move in moves.split("; "):
        game.play(move)


def refusal(game, move):
    """The code with which a move is refused."""
    with pytest.raises(IllegalMoveError) as caught:
        game.play(move)
    return caught.value.code
