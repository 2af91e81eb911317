"""What the page needs in order to help a player: shortcuts, warnings and the aim of a gesture.

Each answer comes from trying moves on a game dealt anew from the player's view, so it agrees with
the engine and owes nothing to a hidden tile.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from okey_app.table.racks import Groups, read_group
from okey_env.core.actions import FIRST_PLAN, PLAN_NAMES
from okey_env.core.moves import ADD, DISCARD, FINISH, SWAP
from okey_env.core.state import RUN, WITH_PAIRS, WITH_RUNS
from okey_env.core.tiles import OKEY
from okey_env.engines import ENGINES
from okey_env.errors import IllegalMoveError
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.notation.moves import Move, move_of
from okey_env.notation.tiles import tile_names
from okey_env.okey101.melds import swap_price
from okey_env.okey101.opening import opening_need


def after(game: Game, moves: Iterable[str]) -> Game:
    """A copy of the game with these moves played."""
    game = game.copy()
    for move in moves:
        game.play(move)
    return game


def aids_for(view: View) -> dict[str, Any]:
    aids = {"need": _need(view), "plans": {}, "finish": None, "warnings": {}, "fits": {}}
    if not view.to_move or not view.public.drawn:
        return aids
    game, plans = _imagined(view), dict(_plans(view))
    return aids | {
        "plans": plans,
        "finish": _best_finish(game, plans.values()),
        "warnings": dict(_warnings(view, game)),
        "fits": _fits(view),
    }


def weigh(view: View, groups: Groups) -> dict[str, Any]:
    """What each group of the rack is, what they are worth, and which kinds could be laid now."""
    readings = [read_group(view, group) for group in groups]
    worth, ready = {}, {}
    for kind in ("runs", "pairs"):
        worth[kind] = sum(r.worth for r in readings if r and _opens_with(r.kind) == kind)
        ready[kind] = worth[kind] > 0 and view.to_move and _can_lay(view, groups, kind)
    return {"groups": [r and r._asdict() for r in readings], "worth": worth, "ready": ready}


def laying(view: View, groups: Groups, kind: str) -> list[str]:
    """The moves that lay the rack's melds of one kind as they are arranged, as many as may be.

    An opening is made whole or not at all, so that nobody is left to complete one unawares.
    """
    readings = (read_group(view, group) for group in groups)
    wanted = [r.move for r in readings if r and r.move and _opens_with(r.kind) == kind]
    game, laid, refusals = _imagined(view), [], []
    for move in wanted:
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
        except IllegalMoveError as refusal:
            reason = str(refusal).partition(": ")[2]
            raise IllegalMoveError(f"cannot open with these: {reason}", refusal.code) from None
    return laid


def placing(view: View, tile: int, meld: int, end: str) -> str:
    """The move meant by putting a tile on one end of a meld. It may be illegal."""
    name = tile_names(view.indicator)[tile]
    fitting = [move for move in _on_melds(view) if move.meld == meld and tile in move.tiles]
    if fitting:
        return max(fitting, key=lambda move: (move.kind == SWAP, move.endswith(end)))
    if meld < view.public.meld_count:
        target = view.public.melds[meld]
        if target.kind == RUN and tile == OKEY:
            return f"add O {meld} {end}"
        if swap_price(target) >> tile & 1:
            return f"swap {meld} {name}"
    return f"add {name} {meld}"


_NOTHING_ARRANGED = "put the tiles of each meld side by side, with a gap between melds"


def _imagined(view: View) -> Game:
    return Game.from_view(view, seed=0)


def _opens_with(meld_kind: str) -> str:
    return "pairs" if meld_kind == "pair" else "runs"


def _can_lay(view: View, groups: Groups, kind: str) -> bool:
    try:
        return view.rules.game == "101" and bool(laying(view, groups, kind))
    except IllegalMoveError:
        return False


def _need(view: View) -> dict[str, int] | None:
    if view.rules.game != "101":
        return None
    kinds = {"runs": WITH_RUNS, "pairs": WITH_PAIRS}
    return {name: opening_need(view.public, view.seat, kind) for name, kind in kinds.items()}


def _plans(view: View) -> Iterator[tuple[str, list[Move]]]:
    offered = ENGINES[view.rules.game].masks(view.knowledge)[0, FIRST_PLAN:]
    for index in offered.nonzero()[0].tolist():
        codes = ENGINES[view.rules.game].plan(view.public, view.own_tiles, FIRST_PLAN + index)
        yield PLAN_NAMES[index], [move_of(code, view.indicator) for code in codes]


def _best_finish(game: Game, plans: Iterable[list[Move]]) -> list[Move] | None:
    finishes = [
        [*plan, move]
        for plan in ([], *plans)
        for move in after(game, plan).legal_moves()
        if move.kind == FINISH
    ]

    def lead(moves: list[Move]) -> int:
        scores = after(game, moves).scores or []
        return abs(scores[game.seat] - scores[game.seat - 1])

    return max(finishes, key=lead, default=None)


def _warnings(view: View, game: Game) -> Iterator[tuple[str, int]]:
    """The okey, and each tile whose discard is penalised, with what it would cost."""
    so_far = view.public.penalties[view.seat]
    for move in view.legal:
        if move.kind == DISCARD:
            cost = int(after(game, [move]).tables[0].public.penalties[view.seat] - so_far)
            if cost or move.tile == OKEY:
                yield tile_names(view.indicator)[move.tile], cost


def _on_melds(view: View) -> list[Move]:
    return [move for move in view.legal if move.kind in (ADD, SWAP)]


def _fits(view: View) -> dict[str, list[int]]:
    melds: dict[str, list[int]] = {}
    for move in _on_melds(view):
        for tile in move.tiles:
            melds.setdefault(tile_names(view.indicator)[tile], []).append(move.meld)
    return melds
