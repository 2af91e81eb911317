"""From a player's gestures to table moves: melds as they are arranged, and a tile put on a meld."""

import re
from typing import Any

from okey_app.table.aids import moves_on_melds, needs, sandbox
from okey_app.table.racks import GroupMeld, Groups, read_group
from okey_env.core.moves import SWAP
from okey_env.core.state import RUN, WITH_PAIRS
from okey_env.core.tiles import OKEY
from okey_env.errors import IllegalMoveError
from okey_env.game.view import View
from okey_env.notation.tiles import tile_names
from okey_env.okey101.melds import swap_price

_KINDS = ("runs", "pairs")
_NOTHING_ARRANGED = "put the tiles of each meld side by side, with a gap between melds"
_NUMBERED_MELD = re.compile(r"meld \d+ \((.*?)\)")


def weigh(view: View, groups: Groups) -> dict[str, Any]:
    """What each group of the rack is, and for each kind of opening what it would be worth.

    `ready` says whether that kind could be laid now, and `aim` is the kind that the player means.
    """
    worth = {kind: _worth(view, groups, kind) for kind in _KINDS}
    ready = {kind: _can_lay(view, groups, kind) for kind in _KINDS}
    need = needs(view)

    def promise(kind: str) -> tuple[bool, float]:
        return ready[kind], worth[kind] / max(need.get(kind, 1), 1)

    aim = "pairs" if view.public.opened[view.seat] == WITH_PAIRS else max(_KINDS, key=promise)
    readings = [read_group(view, group) for group in groups]
    return {
        "groups": [reading and reading._asdict() for reading in readings],
        "worth": {kind: worth[kind] + int(view.public.opening_worth[view.seat]) for kind in _KINDS},
        "ready": ready,
        "aim": aim,
    }


def laying(view: View, groups: Groups, kind: str) -> list[str]:
    """The moves that lay the rack's melds of one kind as they are arranged, as many as may be.

    An opening is made whole or not at all, so that nobody is left to complete one unawares.
    """
    melds, kept = _arranged(view, groups, kind)
    game, laid, refusals = sandbox(view), [], []
    for move in (meld.move for meld in [*melds, *kept] if meld.move):
        try:
            game.play(move)
            laid.append(move)
        except IllegalMoveError as refusal:
            refusals.append(refusal)
    if not laid:
        raise refusals[0] if refusals else IllegalMoveError(_NOTHING_ARRANGED, "nothing_arranged")
    left = game.view(view.seat)
    if left.public.opening:
        try:
            game.play(f"{'discard' if len(left.rack) > 1 else 'finish'} {left.rack[0]}")
        except IllegalMoveError as error:
            raise IllegalMoveError(f"cannot open with these: {_why(error)}", error.code) from None
    return laid


def placing(view: View, tile: int, meld: int, end: str) -> str:
    """The move made by putting a tile on one end of a meld. Only an okey could go on either."""
    move = _meant(view, tile, meld, end)
    try:
        sandbox(view).play(move)
    except IllegalMoveError as error:
        is_past_end = error.code == "does_not_fit" and move.endswith(end)
        raise IllegalMoveError(_why(error), "run_ends" if is_past_end else error.code) from None
    return move


def _meant(view: View, tile: int, meld: int, end: str) -> str:
    name, target = tile_names(view.indicator_face)[tile], view.public.melds[meld]
    is_laid = meld < view.public.meld_count
    if is_laid and target.kind == RUN and tile == OKEY:
        return f"add O {meld} {end}"
    fitting = [move for move in moves_on_melds(view) if move.meld == meld and tile in move.tiles]
    if fitting:
        return max(fitting, key=lambda move: move.kind == SWAP)
    if is_laid and swap_price(view.public, target) >> tile & 1:
        return f"swap {meld} {name}"
    return f"add {name} {meld}"


def _why(refusal: IllegalMoveError) -> str:
    """The reason alone, with a meld named by its tiles: the page shows no meld's number."""
    return _NUMBERED_MELD.sub(r"the meld \1", str(refusal).partition(": ")[2])


def _arranged(view: View, groups: Groups, kind: str) -> tuple[list[GroupMeld], list[GroupMeld]]:
    """The melds of one kind, and the cheapest apart if they leave no tile to end the turn with."""
    readings = (read_group(view, group) for group in groups)
    melds = [each for each in readings if each and (each.kind == "pair") == (kind == "pairs")]
    if not melds or len(melds) < len(groups) or not (view.to_move and view.public.drawn):
        return melds, []
    cheapest = min(reversed(melds), key=lambda meld: meld.worth)
    return [meld for meld in melds if meld is not cheapest], [cheapest]


def _worth(view: View, groups: Groups, kind: str) -> int:
    return sum(meld.worth for meld in _arranged(view, groups, kind)[0])


def _can_lay(view: View, groups: Groups, kind: str) -> bool:
    try:
        return view.rules.game == "101" and view.to_move and bool(laying(view, groups, kind))
    except IllegalMoveError:
        return False
