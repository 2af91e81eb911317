"""Putting every agent through real requests, so that no caller waits for a compile or a file."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, pairwise
from typing import Any

from okey_agents.champion.shipped import POLICIES
from okey_app.coach import review
from okey_app.server.request import read_question
from okey_app.server.roster import Roster
from okey_env.core.moves import DISCARD
from okey_env.errors import OkeyError
from okey_env.game.game import Game
from okey_env.rules import Rules
from okey_eval.mistakes.kinds import DiscardOutcome, kind_of

# `champion-1` has a net for each.
_PRESETS = ("classic", "team", "101", "team101")


def warm(roster: Roster) -> None:
    # Torch takes seconds and hundreds of megabytes, so the shipped policies wait until asked for.
    wanted = [name for name in (*roster.names, "champion@0.5:match") if name not in POLICIES]
    for preset in _PRESETS:
        rules = Rules.preset(preset)
        names = [name for name in wanted if roster.plays(name, rules)]
        views = list(_views_of_a_hand(roster, rules))
        for name in names:
            # The first is after a draw, and the next before one.
            for view in views[:2]:
                _ask(roster, view, name)
        for view, name in zip(views, cycle(names)):
            _ask(roster, view | {"history": None}, name)
            _ask(roster, view | {"rules": rules.to_dict() | {"visible_discards": "top"}}, "easy")
        _provoke_refusals(views)
        if not rules.teams:
            _review_a_turn(rules)


def _ask(roster: Roster, view: dict[str, Any], agent: str) -> list[str]:
    body = json.dumps({"view": view, "agent": agent, "time_ms": 5, "alternatives": 2})
    return list(roster.answer(read_question(body.encode()))["moves"])


def _views_of_a_hand(roster: Roster, rules: Rules) -> Iterator[dict[str, Any]]:
    """Before every move, so in the middle of turns too."""
    game = Game.deal(rules, seed=0)
    while not game.over:
        view = game.view(game.seat).to_dict()
        yield view
        game.play(_ask(roster, view, "medium")[0])


def _review_a_turn(rules: Rules) -> None:
    """Naming the kind of a mistake calls solvers of its own."""
    game = Game.deal(rules, seed=0, starter=0)
    view = game.view(0)
    discards = [move for move in view.legal if move.kind == DISCARD]
    for played, better in pairwise(discards):
        kind_of(view, [played], [better], DiscardOutcome.LEFT)
    game.play(discards[0])
    review(game.record(), 0)


def _provoke_refusals(views: list[dict[str, Any]]) -> None:
    """The words for an illegal move in a history call solvers of their own."""
    for view in views:
        for move in ("take", f"finish {view['rack'].split()[0]}"):
            with suppress(OkeyError):
                Game.from_view(view, seed=0).play(move)
