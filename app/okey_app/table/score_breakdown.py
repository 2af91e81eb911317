"""A finished hand laid open: every rack, and how each seat's score came about.

Every figure is the scoring kernels'. This only names the parts.
"""

from collections.abc import Iterator
from typing import Any

from okey_app.table import racks
from okey_app.table.kernels import classic_finish, score_101
from okey_env.classic.scoring import FINISH_POINTS, INDICATOR_POINTS, leftover
from okey_env.core.moves import FINISH
from okey_env.core.state import END_VOID, NO_SEAT, UNOPENED, WITH_PAIRS
from okey_env.core.tiles import NO_TILE, NUMBER, OKEY
from okey_env.game.game import Game
from okey_env.notation.tiles import listed, tile_names
from okey_env.okey101.scoring import HELD_OKEY_POINTS

Line = dict[str, Any]


def score_breakdown(game: Game) -> dict[str, Any]:
    """For each seat its rack and its lines, whose points add up to its score."""
    hand = _Classic(game) if game.rules.game == "classic" else _Okey101(game)
    seats = range(game.rules.players)
    indicator = int(hand.public.indicator)
    return {
        "last": None if hand.last == NO_TILE else tile_names(indicator)[hand.last],
        "doubles": hand.doubles,
        "racks": [racks.as_text(hand.groups(seat), indicator) for seat in seats],
        "lines": [list(hand.lines(seat)) for seat in seats],
    }


def _line(kind: str, points: int, *factors: int) -> Line:
    """`factors`, where there are several, multiply to the size of the points."""
    return {"kind": kind, "points": int(points), "factors": [int(f) for f in factors if f != 1]}


class _Hand:
    def __init__(self, game: Game) -> None:
        self.game, self.rules = game, game.rules
        self.table = game.tables[0]
        self.public = self.table.public
        self.finisher = int(self.public.finisher)
        self.last = game.moves[-1].tile if game.moves[-1].kind == FINISH else NO_TILE
        self.doubles = ["okey"] if self.last == OKEY else []
        self.multiplier = 1

    def side(self, seat: int) -> list[int]:
        return [seat, seat ^ 2] if self.rules.teams else [seat]

    def name_other_double(self, reason: str) -> None:
        if self.multiplier > 2 ** len(self.doubles):
            self.doubles.append(reason)


class _Classic(_Hand):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        if self.finisher != NO_SEAT:
            self.multiplier, with_pairs = classic_finish(self.table, self.last)
            self.doubles += ["pairs"] if with_pairs else []
            self.name_other_double("one_colour")

    def groups(self, seat: int) -> racks.Groups:
        view = self.game.view(seat)
        if seat == self.finisher:
            return racks.by_pairs(view) if "pairs" in self.doubles else racks.by_runs(view)
        return racks.by_least_left(view) if self.rules.counted else racks.by_runs(view)

    def lines(self, seat: int) -> Iterator[Line]:
        if self.finisher in self.side(seat):
            yield _line("finished" if seat == self.finisher else "partner_finished", 0)
        elif self.finisher != NO_SEAT and self.rules.counted:
            for member in self.side(seat):
                view = self.game.view(member)
                loose = leftover(view.own_tiles, self.rules.ace_high, view.indicator)
                kind = "loose" if member == seat else "partner"
                yield _line(kind, -loose * self.multiplier, loose, self.multiplier)
        elif self.finisher != NO_SEAT:
            yield _line("lost", -FINISH_POINTS * self.multiplier, FINISH_POINTS, self.multiplier)
        if self.public.shown_by not in (NO_SEAT, *self.side(seat)):
            yield _line("indicator", -INDICATOR_POINTS)


class _Okey101(_Hand):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        if self.finisher != NO_SEAT:
            self.multiplier, _ = score_101(self.table, self.finisher, self.last)
            with_pairs = self.public.opened[self.finisher] == WITH_PAIRS
            self.name_other_double("pairs" if with_pairs else "one_go")

    def groups(self, seat: int) -> racks.Groups:
        return racks.by_runs(self.game.view(seat))

    def lines(self, seat: int) -> Iterator[Line]:
        if self.public.end == END_VOID:
            return
        yield from self._own_lines(seat)
        for partner in self.side(seat)[1:]:
            if points := sum(line["points"] for line in self._own_lines(partner)):
                yield _line("partner", points)

    def _own_lines(self, seat: int) -> Iterator[Line]:
        _, score = score_101(self.table, seat, self.last)
        if self.finisher in self.side(seat):
            yield _line("finished" if seat == self.finisher else "partner_finished", score)
        elif self.public.opened[seat] == UNOPENED:
            yield _line("unopened", score, self.rules.unopened_penalty, self.multiplier)
        else:
            tiles = listed(*self.game.view(seat).own_tiles)
            for_okeys = HELD_OKEY_POINTS * tiles.count(OKEY)
            if held := int(NUMBER[tiles].sum()):
                kind = "held_pairs" if self.public.opened[seat] == WITH_PAIRS else "held"
                for_pairs = (score - for_okeys) // (held * self.multiplier)
                yield _line(kind, score - for_okeys, held, for_pairs, self.multiplier)
            if for_okeys:
                yield _line("okeys", for_okeys, HELD_OKEY_POINTS, tiles.count(OKEY))
        if self.public.penalties[seat]:
            yield _line("penalties", self.public.penalties[seat])
