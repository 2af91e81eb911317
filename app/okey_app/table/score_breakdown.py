"""A finished hand laid open: every rack, and how each seat's score came about.

Every figure is the scoring kernels'. This only names the parts.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from okey_app.table import racks
from okey_env.classic.scoring import (
    FINISH_POINTS,
    finish_multiplier,
    hand_multiplier,
    is_seven_pairs,
    leftover,
    lone_twin,
)
from okey_env.core.moves import DISCARD, FINISH
from okey_env.core.state import END_VOID, NO_SEAT
from okey_env.core.tiles import NO_TILE, OKEY
from okey_env.errors import RecordError
from okey_env.formats.record_form import rack_at
from okey_env.game.game import Game
from okey_env.notation.tiles import tile_names
from okey_env.okey101 import scoring
from okey_env.okey101.penalties import discard_penalty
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


def _line(kind: str, points: int, *multipliers: int) -> Line:
    """Its `factors`, where there are several, multiply to the size of its points."""
    factors = [int(factor) for factor in (abs(points), *multipliers) if factor != 1]
    return {"kind": kind, "points": int(points * math.prod(multipliers)), "factors": factors}


class _Hand:
    def __init__(self, game: Game) -> None:
        self.game, self.rules = game, game.rules
        self.table = game.rows[0]
        self.public = self.table.public
        self.finisher = int(self.public.finisher)
        self.last = game.moves[-1].tile if game.moves[-1].kind == FINISH else NO_TILE
        self.doubles = ["okey"] if self.last == OKEY else []

    def side(self, seat: int) -> list[int]:
        return [seat, seat ^ 2] if self.rules.teams else [seat]


class _Classic(_Hand):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.multiplier, self.for_colour = 1, hand_multiplier(self.public)
        if self.finisher != NO_SEAT:
            kept = rack_at(self.table, self.finisher)
            self.multiplier = finish_multiplier(self.public, kept, self.last)
            self.doubles += ["pairs"] * is_seven_pairs(kept, lone_twin(self.public, self.finisher))
            self.doubles += ["one_colour"] * (self.multiplier > 2 ** len(self.doubles))
        self.doubles += ["red_black"] * (self.for_colour > 1)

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
                yield _line(kind, -loose, self.multiplier, self.for_colour)
        elif self.finisher != NO_SEAT:
            yield _line("lost", -FINISH_POINTS, self.multiplier, self.for_colour)
        if self.public.shown_by not in (NO_SEAT, *self.side(seat)):
            yield _line("indicator", -self.rules.show_points, self.for_colour)


class _Okey101(_Hand):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.penalties = _penalties_by_cause(game)
        if self.finisher != NO_SEAT:
            public, kind = self.public, int(self.public.opened[self.finisher])
            self.doubles += ["pairs"] * scoring.doubles_for_pairs(public, kind)
            self.doubles += ["one_go"] * bool(
                public.opened_now and scoring.is_in_one_go(public, kind)
            )
            is_capped = scoring.finish_multiplier(public, self.last) < 2 ** len(self.doubles)
            self.doubles += ["capped"] * is_capped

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
        score = scoring.seat_score(self.public, seat, rack_at(self.table, seat), self.last)
        if self.finisher in self.side(seat):
            yield _line("finished" if seat == self.finisher else "partner_finished", *score.fixed)
        elif score.fixed.points:
            yield _line("unopened", *score.fixed)
        if score.tiles.points:
            yield _line("held" if score.tiles.for_pairs == 1 else "held_pairs", *score.tiles)
        if score.okeys.points:
            count = score.okeys.points // HELD_OKEY_POINTS
            yield _line("okeys", HELD_OKEY_POINTS, count, *score.okeys[1:])
        yield from (
            _line(cause, points) for cause, points in self.penalties[seat].items() if points
        )


def _penalties_by_cause(game: Game) -> list[Counter[str]]:
    """By seat. The hand is played again, since the table keeps only their sums."""
    try:
        again = Game.from_record(game.record() | {"moves": []})
    except RecordError:
        # A hand that began as a position has no deal to play again.
        return [Counter(penalties=points) for points in game.rows[0].public.penalties.tolist()]
    public, seats = again.rows[0].public, range(game.rules.players)
    causes = [Counter[str]() for _ in seats]
    for move in game.moves:
        mover, before = again.seat, public.penalties.tolist()
        for_discard = discard_penalty(public, move.tile) if move.kind == DISCARD else 0
        again.play(move)
        causes[mover]["penalties"] += for_discard
        before[mover] += for_discard
        for seat in seats:
            cause = "bonus" if seat == mover else "take_fine" if move.lays else "swap_fine"
            causes[seat][cause] += int(public.penalties[seat]) - before[seat]
    return causes
