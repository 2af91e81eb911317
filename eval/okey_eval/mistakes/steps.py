"""A turn spelled out in steps that a player can follow, with no meld known only by its number."""

from collections.abc import Iterable
from typing import Any

from okey_env.core.moves import ADD, SWAP, TAKE
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.notation.tiles import tiles_text

Step = dict[str, Any]


def steps(view: View, moves: Iterable[str]) -> list[Step]:
    """The moves in their order, each with the `tiles` that it moves.

    A lay-off or a swap has its `meld`'s number, and in `onto` that meld's tiles at the time.
    Tiles that lengthen a meld as soon as it is laid are laid with it.
    """
    game = Game.from_view(view, seed=0)
    spelled: list[Step] = []
    for text in moves:
        before = game.view(view.seat).to_dict()
        game.play(text)
        move, melds = game.moves[-1], before["melds"]
        step: Step = {"verb": move.split()[0], "tiles": tiles_text(move.tiles, view.indicator_face)}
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
