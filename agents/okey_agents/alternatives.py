"""Several turns for one view, so that a game with a rule that we lack can pick one that fits."""

from collections.abc import Hashable, Iterator

import numpy as np

from okey_agents.features.v1.heuristics import least_worth_keeping, safe_discards
from okey_agents.master import Master
from okey_agents.nets.value import ValueAgent
from okey_agents.noise import key_of
from okey_agents.planned import moves_in
from okey_agents.protocol import BatchAgent, RankedTurn
from okey_agents.search.rollouts import Line, Search
from okey_env.core.actions import FIRST_PLAN
from okey_env.core.moves import DISCARD, DRAW, FINISH, PASS
from okey_env.core.state import Knowledge, own_rack
from okey_env.engines import ENGINES
from okey_env.game.game import Game
from okey_env.game.view import View
from okey_env.jit import entry, lowest
from okey_env.jit.structs import Rows, Scratch, scratch
from okey_env.notation.moves import Move
from okey_env.okey101.branch_and_bound import new_planner
from okey_env.okey101.value import value_and_spare

_ONTO_RUNS_AND_SETS = ("run", "set", "add")
_TABLE_MOVES = (*_ONTO_RUNS_AND_SETS, "pair", "swap")
_ROLLOUTS = 32


def alternatives(agent: BatchAgent, view: View, most: int) -> list[RankedTurn]:
    """Up to so many different turns, best first. If the view allows a turn without a table move,
    the list ends with one, which may then be one more.
    """
    own, *others = agent.ranked_turns(view)
    shorter = _each_plan_alone(view, own) if own.value is None and most > 1 else ()
    distinct: dict[Hashable, RankedTurn] = {}
    for choice in (own, *shorter, *others):
        distinct.setdefault(_effect(choice), choice)
    ranked = list(distinct.values())
    plain = [place for place, choice in enumerate(ranked) if not _has_table_move(choice)]
    if not plain:
        ranked = ranked[:most]
        return ranked + [_valued(agent, view, move, ranked[-1]) for move in _plain_move(view)]
    if plain[0] >= most:
        return [*ranked[:most], ranked[plain[0]]]
    return ranked[: max(place for place in plain if place < most) + 1]


def _has_table_move(choice: RankedTurn) -> bool:
    return any(move.startswith(_TABLE_MOVES) for move in choice.moves)


def _effect(choice: RankedTurn) -> Hashable:
    """The same for turns that put the same tiles to the same use, in whatever order."""
    uses = []
    for verb, *words in (move.split() for move in choice.moves):
        tiles = [word for word in words if word[0].isupper()]
        uses += [("lay" if verb in _ONTO_RUNS_AND_SETS else verb, tile) for tile in tiles or [""]]
    return tuple(sorted(uses))


def _each_plan_alone(view: View, own: RankedTurn) -> Iterator[RankedTurn]:
    """An agent without values goes on laying after any plan. These turns stop there instead."""
    if not _has_table_move(own):
        return
    start = Game.from_view(view, seed=0)
    if not view.public.drawn:
        start.play("take")
    engine, before = ENGINES[view.rules.game], start.view(view.seat)
    for plan in np.flatnonzero(engine.masks(before.knowledge)[0, FIRST_PLAN:]).tolist():
        game = start.copy()
        for move in moves_in(view, engine.plan(before.public, before.own_tiles, FIRST_PLAN + plan)):
            game.play(move)
        laid = game.moves[len(view.moves or ()) :]
        yield RankedTurn([*laid, *_plain_move(game.view(view.seat))], None)


def _valued(agent: BatchAgent, view: View, move: Move, ahead: RankedTurn) -> RankedTurn:
    """A net does not weigh a plain discard beside a finish, so that gets its value by rollouts."""
    net = agent.champion if isinstance(agent, Master) else agent
    if not isinstance(net, ValueAgent) or ahead.value is None:
        return RankedTurn([move], None)
    line = Line((move.code,))
    search = Search(net, view.knowledge, [line], key_of(view.knowledge, net.key))
    search.run(_ROLLOUTS, None, lambda: False)
    return RankedTurn([move], min(line.value, ahead.value))


@entry
def _cheapest_discard(knowledge: Rows[Knowledge], scratch: Scratch) -> int:
    """Of 101, where alone a turn can have table moves."""
    seat, rack = knowledge[0], own_rack(knowledge[0])
    tiles, spare = (
        safe_discards(seat.public, rack),
        value_and_spare(rack, new_planner(scratch).memo)[1],
    )
    return lowest(least_worth_keeping(seat, tiles & spare if tiles & spare else tiles, spare))


def _plain_move(view: View) -> list[Move]:
    """The draw, or else the cheapest discard, for an agent that weighed neither."""
    endings = [move for move in view.legal if move.kind in (DRAW, PASS, DISCARD, FINISH)]
    if len(endings) > 1:
        tile = _cheapest_discard(view.knowledge, scratch())
        return [move for move in endings if move.tile == tile]
    return endings
