"""What the page needs in order to help a player: shortcuts, warnings and the finish on offer.

Each answer comes from trying moves on a game dealt anew from the player's view, so it agrees with
the engine and owes nothing to a hidden tile.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from okey_env.core.actions import FIRST_PLAN, PLAN_NAMES
from okey_env.core.knowledge import unseen
from okey_env.core.moves import ADD, DISCARD, DRAW, FINISH, PASS, SHOW, SWAP, TAKE
from okey_env.core.state import WITH_PAIRS, WITH_RUNS
from okey_env.core.tiles import OKEY
from okey_env.engines import ENGINES
from okey_env.errors import IllegalMoveError
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.notation.moves import Move, move_of
from okey_env.notation.tiles import listed, tile_names
from okey_env.objectives import payoffs_at
from okey_env.okey101.opening import opening_need
from okey_env.okey101.penalties import discard_penalty

_LOSSES = {
    "loses_finish": "you can finish now, and after this you may not be able to",
    "lesser_finish": "after this your finish may be worth less",
}


def after(game: Game, moves: Iterable[str]) -> Game:
    """A copy of the game with these moves played."""
    game = game.copy()
    for move in moves:
        game.play(move)
    return game


def sandbox(view: View) -> Game:
    """A game to try the player's moves on."""
    return Game.from_view(view, seed=0)


def aids_for(view: View) -> dict[str, Any]:
    """`free_draw` says that whatever is drawn finishes at least as well as `finish` does."""
    aids = {"need": needs(view) or None, "plans": {}, "finish": None, "warnings": {}, "fits": {}}
    if not view.to_move:
        return aids
    game = sandbox(view)
    finish = _best_finish(game)
    return aids | {
        "plans": dict(_plans(view)),
        "finish": finish,
        "free_draw": bool(finish and "draw" in view.legal and not _loss(game, finish, ["draw"])),
        "warnings": dict(_warnings(view)),
        "fits": _fits(view),
    }


def keep_finish(view: View, moves: Sequence[str]) -> None:
    """Refuse moves that give up the finish on offer, or leave only one that is worth less.

    A finish among the moves is the player's own choice.
    """
    game = sandbox(view)
    best = _best_finish(game)
    if best and (code := _loss(game, best, moves)):
        raise IllegalMoveError(_LOSSES[code], code)


def _loss(game: Game, best: list[Move], moves: Sequence[str]) -> str | None:
    """What these moves may do to the best finish, as a key of `_LOSSES`."""
    made = {move.kind for move in after(game, moves).moves[len(game.moves) :]}
    if FINISH in made:
        return None
    if made & {PASS, DISCARD}:
        return "loses_finish"
    loss, edge = None, _edge(game, best)
    for each in _with_each_draw(game) if DRAW in made else [game]:
        played = after(each, moves)
        if (left := _best_finish(played)) is None:
            return "loses_finish"
        loss = "lesser_finish" if _edge(played, left) < edge else loss
    return loss


def _with_each_draw(game: Game) -> Iterator[Game]:
    """The game with each tile in turn on top of the stock that could lie there."""
    view = game.view(game.seat)
    is_indicator = view.rules.indicator_drawable and view.public.stock == 1
    for tile in [view.indicator_face] if is_indicator else set(listed(*unseen(view.knowledge[0]))):
        other = game.copy()
        other.rows[0].stock[view.public.stock - 1] = tile
        yield other


def needs(view: View) -> dict[str, int]:
    """What each kind of opening needs, in a game that has openings."""
    if view.rules.game != "101":
        return {}
    kinds = {"runs": WITH_RUNS, "pairs": WITH_PAIRS}
    return {name: opening_need(view.public, view.seat, kind) for name, kind in kinds.items()}


def _plans(view: View) -> Iterator[tuple[str, list[Move]]]:
    offered = ENGINES[view.rules.game].masks(view.knowledge)[0, FIRST_PLAN:]
    for index in offered.nonzero()[0].tolist():
        codes = ENGINES[view.rules.game].plan(view.public, view.own_tiles, FIRST_PLAN + index)
        yield PLAN_NAMES[index], [move_of(code, view.indicator_face) for code in codes]


def _best_finish(game: Game) -> list[Move] | None:
    """The rest of a turn that finishes, with the show and the take that it may still begin with."""
    first: list[Move] = []
    for kind in (SHOW, TAKE):
        first += [move for move in after(game, first).legal_moves() if move.kind == kind]
    plans = dict(_plans(after(game, first).view(game.seat))).values()
    finishes = [
        [*first, *plan, move]
        for plan in ([], *plans)
        for move in after(game, [*first, *plan]).legal_moves()
        if move.kind == FINISH
    ]
    return max(finishes, key=lambda moves: _edge(game, moves), default=None)


def _edge(game: Game, finish: list[Move]) -> float:
    """Over all the opponents, since a fine falls on just one of them."""
    return float(payoffs_at(after(game, finish).rows)[0, game.seat])


def _warnings(view: View) -> Iterator[tuple[str, int]]:
    """The okey, and each tile whose discard is penalised, with what it would cost."""
    for move in view.legal:
        if move.kind == DISCARD:
            cost = discard_penalty(view.public, move.tile) if view.rules.game == "101" else 0
            if cost or move.tile == OKEY:
                yield tile_names(view.indicator_face)[move.tile], cost


def moves_on_melds(view: View) -> list[Move]:
    return [move for move in view.legal if move.kind in (ADD, SWAP)]


def _fits(view: View) -> dict[str, list[int]]:
    melds: dict[str, list[int]] = {}
    for move in moves_on_melds(view):
        for tile in move.tiles:
            melds.setdefault(tile_names(view.indicator_face)[tile], []).append(move.meld)
    return melds
