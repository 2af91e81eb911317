"""What the page is told: a moment of the match or of a record, and the coach's word on it."""

import json
from collections import Counter
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from okey_app import coach
from okey_app.table import racks
from okey_app.table.aids import aids_for
from okey_app.table.live_match import PERSON, LiveMatch
from okey_env.classic import scoring as classic
from okey_env.core.state import NO_SEAT
from okey_env.core.tiles import OKEY
from okey_env.formats.record_form import rack_at
from okey_env.game.breakdown import last_tile
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.notation.moves import seats_and_moves
from okey_env.notation.tiles import FACE_NAMES, false_face
from okey_env.okey101 import scoring as okey101
from okey_eval.mistakes.steps import steps

Scene = dict[str, Any]

_LONGEST_NAME = 200


def live_scene(live: LiveMatch, since: int | None = None) -> Scene:
    """Until the hand ends, this is the view and what follows from it alone.

    `events` are the moves from number `since` on, which everybody at a table sees being made.
    """
    view, game = live.view, live.game
    return {
        **_scene(view, game, since),
        "id": live.hand_id,
        "stamp": live.stamp,
        "agents": live.agents,
        "seating": live.seating,
        "aids": aids_for(view),
        "sorted": {
            "runs": racks.as_text(racks.by_runs(view), view.indicator_face),
            "pairs": racks.as_text(racks.by_pairs(view), view.indicator_face),
        },
        "match": _sheet(live),
    }


def result_scene(live: LiveMatch, record: dict[str, Any], game: Game) -> Scene:
    """One of the match's finished hands, as it ended."""
    return {
        **_scene(game.view(PERSON), game, None),
        "agents": record["agents"],
        "seating": record["seating"],
        "match": _sheet(live),
    }


def replay_scene(record: dict[str, Any], whole: Game, step: int, seat: int) -> Scene:
    """The record after `step` atomic moves, seen from one seat but with every rack open."""
    step = min(step, len(whole.moves))
    game = game_at(whole, step)
    views = [game.view(each) for each in range(game.rules.players)]
    return {
        **_scene(game.view(seat), game, max(step - 1, 0)),
        "agents": _agents(record, len(views)),
        "seating": game.rows[0].public.seating.tolist()[: len(views)],
        "racks": [racks.as_text(racks.by_runs(view), view.indicator_face) for view in views],
        "gained": _gained(game_at(whole, step - 1), game) if step else None,
        "step": step,
        "steps": len(whole.moves),
    }


def game_at(whole: Game, step: int) -> Game:
    """The game after so many of its atomic moves."""
    return Game.from_record(whole.record() | {"moves": whole.moves[:step]})


def _gained(before: Game, after: Game) -> str | None:
    """The tile that one move brought to the mover's rack."""
    seat = before.seat
    return next(iter(Counter(after.view(seat).rack) - Counter(before.view(seat).rack)), None)


def _scene(view: View, game: Game, since: int | None) -> Scene:
    made = seats_and_moves(game.moves, int(view.public.starter), view.rules.players)
    events = [] if since is None else made[since:]
    return {
        "view": view.to_dict(),
        "okey": FACE_NAMES[false_face(view.indicator_face)],
        "teams": view.rules.teams,
        "events": events,
        "charges": _charges(game, len(events)),
        "breakdown": score_breakdown(game) if game.over else None,
    }


def _charges(game: Game, events: int) -> list[dict[str, Any]]:
    """The penalties, fines and bonuses, each with how many moves `ago` it came.

    A table that is told no history gets only those of the events.
    """
    most = len(game.moves) if game.rules.visible_discards == "all" else events
    agos = [
        (line, len(game.moves) - line.move) for line in game.score_lines() if line.move is not None
    ]
    return [line._asdict() | {"ago": ago} for line, ago in agos if ago <= most]


def _sheet(live: LiveMatch) -> dict[str, Any]:
    match, rules = live.match, live.match.rules
    return {
        "table": live.table,
        "day": live.day and live.day.isoformat(),
        "players": live.players,
        "start": rules.start_points,
        "limit": rules.limit,
        "hands": rules.hands,
        "played": [
            {key: record[key] for key in ("end", "finisher", "scores", "seating")}
            for record in live.records
        ],
        "totals": match.totals,
        "places": match.places,
        "over": live.over,
    }


def _agents(record: dict[str, Any], players: int) -> list[str | None]:
    """The record's names for its seats, which no format promises anything about."""
    names = record.get("agents")
    if not isinstance(names, list) or len(names) != players:
        return [None] * players
    return [name[:_LONGEST_NAME] if _is_text(name) else None for name in names]


def _is_text(name: object) -> bool:
    return isinstance(name, str) and name.isprintable()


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


def hint_for(view: View) -> dict[str, Any]:
    choices = coach.advise(view).choices
    return {"choices": [asdict(each) | {"steps": steps(view, each.moves)} for each in choices]}


def review_for(game: Game, seat: int) -> dict[str, Any]:
    # The game's own record has atomic moves, so a moment's index is a step of the replay.
    reviewed = asdict(_review_of(json.dumps(game.record()), seat))
    for moment in reviewed["moments"]:
        view = game_at(game, moment["index"]).view(seat)
        moment |= {turn: steps(view, moment[turn]) for turn in ("played", "better")}
    return reviewed


@lru_cache(maxsize=16)
def _review_of(record: str, seat: int) -> coach.Review:
    """A review takes seconds, and a player comes back to it from each of its moments."""
    return coach.review(json.loads(record), seat)
