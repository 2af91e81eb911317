"""The coach's hint and review, with each turn spelled out in steps that a player can follow."""

import json
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from okey_app import coach
from okey_app.table.scenes import game_at
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_eval.mistakes.steps import steps


def hint(view: View) -> dict[str, Any]:
    choices = coach.advise(view).choices
    return {"choices": [asdict(each) | {"steps": steps(view, each.moves)} for each in choices]}


def review(game: Game, seat: int) -> dict[str, Any]:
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
