"""An agent's best few turns for one view."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from okey_agents.baselines.agents import Baseline
from okey_agents.compiled.agent import CompiledAgent, moves_of
from okey_agents.compiled.bot import NO_VALUE, Bot
from okey_agents.protocol import BatchAgent
from okey_agents.search.agent import search_parts
from okey_agents.search.choices import Choices, list_choices
from okey_env.core.state import Knowledge
from okey_env.engines import ENGINES
from okey_env.game.view import View
from okey_env.jit import entry
from okey_env.jit.addresses import Linked
from okey_env.jit.structs import Rows, Scratch, new_rows, scratch
from okey_env.notation.moves import read_move


class Choice(NamedTuple):
    """A turn, and the edge that the agent then expects from the hand, if it has such values."""

    moves: Sequence[str]
    value: float | None


@lru_cache(256)
def able_to_rank(bot: Linked[Bot], game: str) -> Linked[Bot]:
    """With the parts that only its alternatives need."""
    searching = search_parts(game) if "net.list_seat" in bot.values else {}
    return bot | {"action_mask": ENGINES[game].action_mask} | searching


@entry
def _list(
    bots: Rows[Bot],
    knowledge: Rows[Knowledge],
    key: int,
    most: int,
    choices: Rows[Choices],
    scratch: Scratch,
) -> None:
    list_choices(bots[0], knowledge[0], key, most, choices[0], scratch)


def alternatives(agent: BatchAgent, view: View, most: int) -> list[Choice]:
    """An agent that is not compiled gives the first turn, and `medium` the others."""
    choices, knowledge = new_rows(Choices, 1), agent.knowledge_of([view])
    if not isinstance(agent, CompiledAgent):
        own, moves = choices[0].turns[0], agent.turn(view)
        own.value, own.length = NO_VALUE, len(moves)
        own.moves[: len(moves)] = [read_move(move, view.indicator)[0].code for move in moves]
        agent = Baseline("medium", view.rules)
    bot = able_to_rank(agent.bot, view.rules.game)
    _list(bot.rows, knowledge, agent.key, most, choices, scratch())
    turns = (choices[0].turns[place] for place in range(choices[0].count))
    return [
        Choice(moves_of(turn, view), None if math.isnan(turn.value) else float(turn.value))
        for turn in turns
    ]
