"""A finished hand laid open: every rack, what doubled the finish, and each seat's score."""

from typing import Any

from okey_app.table import racks
from okey_env.classic import scoring as classic
from okey_env.core.state import NO_SEAT
from okey_env.core.tiles import OKEY
from okey_env.formats.record_form import rack_at
from okey_env.game.breakdown import last_tile
from okey_env.game.game import Game
from okey_env.okey101 import scoring as okey101


def score_breakdown(game: Game) -> dict[str, Any]:
    seats, lines = range(game.rules.players), game.score_lines()
    doubles = _classic_doubles(game) if game.rules.game == "classic" else _doubles_of_101(game)
    indicator = int(game.rows[0].public.indicator)
    return {
        "doubles": doubles,
        "racks": [racks.as_text(_groups(game, seat, doubles), indicator) for seat in seats],
        "lines": [[line._asdict() for line in lines if line.seat == seat] for seat in seats],
    }


def _groups(game: Game, seat: int, doubles: list[str]) -> racks.Groups:
    view = game.view(seat)
    if seat == view.public.finisher:
        return racks.by_pairs(view) if "pairs" in doubles else racks.by_runs(view)
    return racks.by_least_left(view) if game.rules.counted else racks.by_runs(view)


def _classic_doubles(game: Game) -> list[str]:
    public, last = game.rows[0].public, last_tile(game.moves)
    doubles = ["okey"] * (last == OKEY)
    if public.finisher != NO_SEAT:
        kept = rack_at(game.rows[0], public.finisher)
        twin = classic.lone_twin(public, public.finisher)
        doubles += ["pairs"] * classic.is_seven_pairs(kept, twin)
        multiplier = classic.finish_multiplier(public, kept, last)
        doubles += ["one_colour"] * (multiplier > 2 ** len(doubles))
    return doubles + ["red_black"] * (classic.hand_multiplier(public) > 1)


def _doubles_of_101(game: Game) -> list[str]:
    public, last = game.rows[0].public, last_tile(game.moves)
    if public.finisher == NO_SEAT:
        return []
    kind = int(public.opened[public.finisher])
    doubles = ["okey"] * (last == OKEY) + ["pairs"] * okey101.doubles_for_pairs(public, kind)
    doubles += ["one_go"] * bool(public.opened_now and okey101.is_in_one_go(public, kind))
    return doubles + ["capped"] * (okey101.finish_multiplier(public, last) < 2 ** len(doubles))
