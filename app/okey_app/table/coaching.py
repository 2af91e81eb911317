"""The coach's hint and review, with each turn spelled out in steps that a player can follow."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from okey_app import coach
from okey_app.table.aids import sandbox
from okey_app.table.scenes import game_at
from okey_env.core.moves import ADD, SWAP, TAKE
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.notation.tiles import tiles_text

Step = dict[str, Any]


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


def steps(view: View, moves: Iterable[str]) -> list[Step]:
    """The moves in their order, each with the `tiles` that it moves.

    A lay-off or a swap has its `meld`'s number, and in `onto` that meld's tiles at the time.
    Tiles that lengthen a meld as soon as it is laid are laid with it.
    """
    game = sandbox(view)
    spelled: list[Step] = []
    for text in moves:
        before = game.view(view.seat).to_dict()
        game.play(text)
        move, melds = game.moves[-1], before["melds"]
        step: Step = {"verb": move.split()[0], "tiles": tiles_text(move.tiles, view.indicator)}
        if move.kind == TAKE:
            step["tiles"] = before["piles"][view.seat - 1].split()[-1]
        elif move.lays:
            step["verb"] = "lay"
        elif (
            move.kind == ADD
            and spelled
            and (spelled[-1]["verb"], move.meld) == ("lay", len(melds) - 1)
        ):
            step = spelled.pop() | {"tiles": game.view(view.seat).to_dict()["melds"][-1]["tiles"]}
        elif move.kind in (ADD, SWAP):
            step |= {"meld": move.meld, "onto": melds[move.meld]["tiles"]}
            step["verb"] += {"low": "_low", "high": "_high"}.get(move.split()[-1], "")
        spelled.append(step)
    return spelled
