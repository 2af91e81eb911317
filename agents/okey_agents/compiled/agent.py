"""A bot, as Python asks it for moves."""

import numpy as np

from okey_agents.compiled.bot import Bot, Turn, call_choose, whole_turn
from okey_agents.protocol import PlannedAgent
from okey_env.core.state import Knowledge
from okey_env.game.view import View
from okey_env.jit import entry
from okey_env.jit.addresses import Linked
from okey_env.jit.structs import Ints, Rows, Scratch, new_rows, scratch
from okey_env.notation.moves import Move, move_of


@entry
def _choose_rows(
    bots: Rows[Bot], knowledge: Rows[Knowledge], keys: Ints, actions: Ints, scratch: Scratch
) -> None:
    for row in range(len(knowledge)):
        actions[row] = call_choose(bots[0].choose, bots[0], knowledge[row], keys[row], scratch)


@entry
def _turn(
    bots: Rows[Bot], knowledge: Rows[Knowledge], key: int, turns: Rows[Turn], scratch: Scratch
) -> None:
    whole_turn(bots[0], bots[0].choose, knowledge[0], key, turns[0], scratch)


def moves_of(turn: Turn, view: View) -> list[Move]:
    return [move_of(code, view.indicator_face) for code in turn.moves[: turn.length].tolist()]


class CompiledAgent(PlannedAgent):
    bot: Linked[Bot]

    def decide_by_keys(self, knowledge: Rows[Knowledge], keys: Ints) -> Ints:
        actions = np.empty(len(knowledge), np.int64)
        _choose_rows(self.bot.rows, knowledge, keys, actions, scratch())
        return actions

    def turn(self, view: View) -> list[Move]:
        turns = new_rows(Turn, 1)
        _turn(self.bot.rows, self.knowledge_of([view]), self.key, turns, scratch())
        return moves_of(turns[0], view)
