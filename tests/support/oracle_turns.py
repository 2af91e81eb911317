"""Brute-force answers about a turn, from a view's JSON: its legal moves and how it can end.

In 101 every sequence of table moves is tried, one atomic move at a time.
"""

from math import inf
from typing import NamedTuple

from oracle_racks import (
    OKEY,
    Notation,
    best_value,
    fewest_loose,
    fillings,
    is_complete,
    minus,
    plus,
    points,
    real,
    remembered,
    shapes,
)

DEFAULTS = {
    "players": 4,
    "teams": False,
    "indicator_pair": False,
    "ace_high": True,
    "show_after_draw": False,
    "threshold": 101,
    "min_pairs": 5,
    "raising": "off",
    "free_take": False,
    "okey_swap": True,
    "set_swap": "all",
    "pair_swap": True,
    "layoff_limit": None,
    "wait_after_opening": False,
    "extra_pairs": None,
    "layoff_cap": None,
    "layoff_cap_per": "end",
    "show_points": 1,
}


class TooManyPositionsError(Exception):
    """The search passed the budget that it was given."""


class Meld(NamedTuple):
    kind: str
    own: bool
    tiles: tuple
    # This turn's lay-offs on its low and its high end; empty where they have no cap.
    grown: tuple = ()


class Position(NamedTuple):
    """All that the mover's table moves change."""

    rack: tuple
    melds: tuple
    opened: str | None
    opening: bool
    worth: int
    must_use: tuple | None
    adds: int
    opened_now: bool
    spare_pairs: float  # that a runs opener may still lay in this turn

    def unordered(self):
        return self._replace(melds=tuple(sorted(self.melds)))


def run_faces(tiles):
    """What each tile of a run stands for."""
    place, (colour, number) = next(pair for pair in enumerate(tiles) if pair[1] != OKEY)
    return tuple((colour, number - place + offset) for offset in range(len(tiles)))


def missing_colours(tiles):
    number = real(tiles)[0][1]
    return tuple((colour, number) for colour in range(4) if (colour, number) not in tiles)


@remembered
def new_runs_and_sets(rack):
    """The melds of three in a rack, as (kind, tiles, worth)."""
    found, held, okeys = set(), set(rack), rack.count(OKEY)
    for shape in shapes(False):
        if len(shape) == 3 and len(held.intersection(shape)) + okeys >= 3:
            for tiles in fillings(shape, rack):
                kind = "set" if shape[0][1] == shape[1][1] else "run"
                found.add((kind, plus((), tiles) if kind == "set" else tiles, points(shape)))
    return sorted(found, key=lambda meld: (-meld[2], meld))


@remembered
def layoffs(meld):
    """What fits a meld, as (tile, the end that it reaches, the meld's new tiles, its worth)."""
    found = []
    if meld.kind == "run":
        faces = run_faces(meld.tiles)
        colour, low, high = faces[0][0], faces[0][1] - 1, faces[-1][1] + 1
        if low >= 1:
            found += [(tile, "low", (tile, *meld.tiles), low) for tile in ((colour, low), OKEY)]
        if high <= 13:
            found += [(tile, "high", (*meld.tiles, tile), high) for tile in ((colour, high), OKEY)]
    if meld.kind == "set" and len(meld.tiles) == 3:
        for tile in (*missing_colours(meld.tiles), OKEY):
            found.append((tile, None, plus(meld.tiles, [tile]), meld.tiles[0][1]))
    return found


@remembered
def swaps(meld, set_swap, pair_swap):
    """The ways to take okeys back, as (the tiles put down, the meld's new tiles, okeys taken)."""
    tiles = meld.tiles
    if OKEY not in tiles or not real(tiles) or (meld.kind == "pair" and not pair_swap):
        return []
    if meld.kind == "set" and set_swap == "one":
        return [((face,), plus(minus(tiles, [OKEY]), [face]), 1) for face in missing_colours(tiles)]
    if meld.kind == "run":
        return [
            ((face,), (*tiles[:place], face, *tiles[place + 1 :]), 1)
            for place, face in enumerate(run_faces(tiles))
            if tiles[place] == OKEY
        ]
    price = missing_colours(tiles) if meld.kind == "set" else real(tiles)
    return [(price, plus(real(tiles), price), tiles.count(OKEY))]


class Turn:
    """The 101 turn of the seat to move in a view. Before the draw, the turn after a `take`."""

    def __init__(self, view, budget=inf):
        self.rules = DEFAULTS | view["rules"]
        self.text = text = Notation.under(view["indicator"])
        self.budget = budget
        seat, turn = view["seat"], view["turn"]
        self.need = {kind: self._need(view, kind) for kind in ("runs", "pairs")}
        self.pairs_on_table = "pairs" in view["opened"]
        rack, must_use = text.read(view["rack"]), turn["must_use"] and text.tile(turn["must_use"])
        if not turn["drawn"]:
            offered = text.tile(view["piles"][seat - 1].split()[-1])
            rack, must_use = plus(rack, [offered]), None if self.rules["free_take"] else offered
        older = len(view["melds"]) - turn.get("melds", 0)
        grown = {index: (low, high) for index, low, high in turn.get("grown", ())}
        melds = [
            Meld(meld["kind"], meld["seat"] == seat, text.read(meld["tiles"]))
            for meld in view["melds"]
        ]
        for index, meld in enumerate(melds[:older] if self.rules["layoff_cap"] else ()):
            if meld.kind == "run":
                melds[index] = meld._replace(grown=grown.get(index, (0, 0)))
        most_pairs = inf if self.rules["extra_pairs"] is None else self.rules["extra_pairs"]
        self.start = Position(
            rack=plus((), rack),
            melds=tuple(melds),
            opened=view["opened"][seat],
            opening=turn["opening"],
            worth=view["opening_worth"][seat],
            must_use=must_use,
            adds=turn["adds"],
            opened_now=turn["opened_now"],
            spare_pairs=most_pairs - sum(meld.kind == "pair" for meld in melds[older:]),
        )
        self._completable = {}

    def _need(self, view, kind):
        rules, seat = self.rules, view["seat"]
        ignored = {seat}
        if rules["raising"] == "opponents" and rules["teams"]:
            ignored.add((seat + 2) % 4)
        to_beat = [
            worth + 1
            for other, worth in enumerate(view["opening_worth"])
            if rules["raising"] != "off" and other not in ignored and view["opened"][other] == kind
        ]
        return max([rules["threshold" if kind == "runs" else "min_pairs"], *to_beat])

    def _spend(self):
        self.budget -= 1
        if self.budget < 0:
            raise TooManyPositionsError

    def may_end(self, at):
        """Whether the turn, or the opening, may end here."""
        if at.must_use:
            return False
        whole_rack = at.opened == "runs" and len(at.rack) == 1
        return not at.opening or whole_rack or at.worth >= self.need[at.opened]

    def _new_pairs(self, rack):
        pairs = [(tile, mate) for tile in sorted(set(rack)) for mate in sorted({tile, OKEY})]
        if self.rules["indicator_pair"]:
            pairs.append((self.text.indicator,))
        return pairs

    def _within_cap(self, grown):
        counts = grown if self.rules["layoff_cap_per"] == "end" else [sum(grown)]
        return max(counts) <= self.rules["layoff_cap"]

    def swaps(self, meld):
        rules = self.rules
        return swaps(meld, rules["set_swap"], rules["pair_swap"]) if rules["okey_swap"] else ()

    def _tries(self, at):
        """Each table move that the seat's standing allows, whether or not it holds the tiles.

        As (words, tiles put down, okeys taken, the new melds, worth if it is part of the opening).
        """
        melds = at.melds

        def changed(index, **parts):
            return (*melds[:index], melds[index]._replace(**parts), *melds[index + 1 :])

        if at.opened != "pairs":
            for kind, tiles, worth in new_runs_and_sets(at.rack):
                yield (kind, "", ""), tiles, 0, (*melds, Meld(kind, True, tiles)), worth
        if at.opened != "runs" or (self.pairs_on_table and at.spare_pairs > 0):
            for tiles in self._new_pairs(at.rack):
                worth = None if at.opened == "runs" else 1
                yield ("pair", "", ""), tiles, 0, (*melds, Meld("pair", True, tiles)), worth
        if not at.opened:
            return
        may_add = at.opened == "runs" or at.adds != self.rules["layoff_limit"]
        for index, meld in enumerate(melds):
            for tile, end, tiles, worth in layoffs(meld) if may_add else ():
                grown = meld.grown and (
                    meld.grown[0] + (end == "low"),
                    meld.grown[1] + (end == "high"),
                )
                if tile in at.rack and (not grown or self._within_cap(grown)):
                    words = ("add", "", f" {index} {end}" if end and tile == OKEY else f" {index}")
                    after = changed(index, tiles=tiles, grown=grown)
                    yield words, (tile,), 0, after, worth if meld.own else None
            for price, tiles, okeys in self.swaps(meld):
                yield ("swap", f" {index}", ""), price, okeys, changed(index, tiles=tiles), None

    def steps(self, at):
        """Each table move, dead ends included, as (its text, the position after it)."""
        for (verb, before, after), tiles, okeys, melds, worth in self._tries(at):
            rest = minus(at.rack, tiles)
            if rest is None or len(rest) + okeys == 0:
                continue
            opening = worth is not None and (at.opening or not at.opened)
            if at.opening and not opening and not self.may_end(at):
                continue
            if self.rules["wait_after_opening"] and at.opened_now and not opening:
                continue
            yield (
                f"{verb}{before} {self.text.write(tiles)}{after}",
                Position(
                    rack=rest + (OKEY,) * okeys,
                    melds=melds,
                    opened=at.opened or ("pairs" if verb == "pair" else "runs"),
                    opening=opening,
                    worth=at.worth + worth if opening else at.worth,
                    must_use=None if at.must_use in tiles else at.must_use,
                    adds=at.adds + (verb == "add"),
                    opened_now=at.opened_now or not at.opened,
                    spare_pairs=at.spare_pairs - (verb == "pair"),
                ),
            )

    def _opening_is_hopeless(self, at):
        """True if not even taking the opening's melds back and arranging all anew would do."""
        if not at.opening or at.opened != "runs":
            return False
        tiles = plus(at.rack, [tile for meld in at.melds if meld.own for tile in meld.tiles])
        return best_value(tiles) < self.need["runs"] and fewest_loose(tiles) > 1

    def can_complete(self, at):
        at = at.unordered()
        if at not in self._completable:
            self._spend()
            self._completable[at] = self.may_end(at) or (
                not self._opening_is_hopeless(at)
                and any(self.can_complete(after) for _, after in self.steps(at))
            )
        return self._completable[at]

    def endings(self, at):
        """Every position in which the turn can end."""
        seen, waiting = {at.unordered()}, [at]
        while waiting:
            self._spend()
            at = waiting.pop()
            if self.may_end(at):
                yield at
            if not self._opening_is_hopeless(at):
                fresh = {after.unordered() for _, after in self.steps(at)} - seen
                seen |= fresh
                waiting += sorted(fresh, key=lambda after: after.rack)

    def legal_moves(self, at):
        moves = {move for move, after in self.steps(at) if self.can_complete(after)}
        if self.may_end(at):
            verb = "finish" if len(at.rack) == 1 else "discard"
            moves |= {f"{verb} {self.text.word(tile)}" for tile in at.rack}
        return moves


def _classic_moves(view):
    rules, turn = DEFAULTS | view["rules"], view["turn"]
    text = Notation.under(view["indicator"])
    rack = plus((), text.read(view["rack"]))
    moves = set()
    in_time = not turn["drawn"] or turn["number"] == 0 or rules["show_after_draw"]
    first_turn = turn["number"] < rules["players"]
    unshown = view["shown_by"] is None and rules["show_points"] > 0
    if first_turn and in_time and unshown and text.indicator in rack:
        moves.add("show")
    if not turn["drawn"]:
        return moves | {"take"}
    twin = text.indicator if rules["indicator_pair"] and view["shown_by"] == view["seat"] else None
    for tile in set(rack):
        moves.add(f"discard {text.word(tile)}")
        if is_complete(minus(rack, [tile]), rules["ace_high"], twin):
            moves.add(f"finish {text.word(tile)}")
    return moves


def legal_moves(view, budget=inf):
    """The legal atomic moves of the seat to move, as a set of canonical texts."""
    drawn = view["turn"]["drawn"]
    # A turn begins with an empty stock only under `last_discard`.
    beginnings = set() if drawn else {"draw" if view["stock"] else "pass"}
    if view["rules"]["game"] == "classic":
        return beginnings | _classic_moves(view)
    turn = Turn(view, budget)
    if drawn:
        return turn.legal_moves(turn.start)
    return beginnings | ({"take"} if turn.can_complete(turn.start) else set())
