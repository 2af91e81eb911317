"""An outside bot whose failures cost it a turn, and not the run."""

import warnings
from collections import Counter
from collections.abc import Hashable, Iterable

from okey_agents.baselines.agents import Baseline
from okey_agents.outside.agent import BotError, CommandAgent
from okey_agents.protocol import FEW_DEALS, BatchAgent
from okey_env.core.moves import DISCARD, DRAW
from okey_env.game.game import Game
from okey_env.game.view import View

# A bot that has failed so often, and has never answered, is not worth starting again.
_HOPELESS = 10


class Forfeiting(BatchAgent):
    """When the bot fails, `random` plays the rest of that turn and the bot is started again."""

    deals_at_once = FEW_DEALS

    def __init__(self, bot: CommandAgent, seed: int) -> None:
        super().__init__(bot.rules)
        self._bot, self._stand_in = bot, Baseline("random", bot.rules, seed)
        self._has_answered = False
        # For each forfeited turn that goes on, the tiles that its next view is sure to show.
        self._forfeited: dict[Hashable, Counter[str]] = {}

    def act_batch(self, views: Iterable[View]) -> list[str]:
        return [self.act(view) for view in views]

    def act(self, view: View) -> str:
        kept = self._forfeited.get(_moment(view))
        if kept is not None and kept <= Counter(view.rack):
            del self._forfeited[_moment(view)]
            return self._stand_in_for(view)
        if self._has_answered or self.forfeits < _HOPELESS:
            try:
                move, self._has_answered = self._bot.act(view), True
                return move
            except BotError as error:
                if not self._bot.restart():
                    raise
                if not self.forfeits:
                    warnings.warn(f"{error}\nIt forfeits each turn in which it fails", stacklevel=1)
        self.forfeits += 1
        return self._stand_in_for(view)

    def close(self) -> None:
        self._bot.close()

    def _stand_in_for(self, view: View) -> str:
        move, game = self._stand_in.act(view), Game.from_view(view, seed=0)
        game.play(move)
        if not game.over and game.moves[-1].kind != DISCARD:
            after = game.view(view.seat)
            # The tile that this made-up game has drawn is not the true one.
            rack = view.rack if game.moves[-1].kind == DRAW else after.rack
            self._forfeited[_moment(after)] = Counter(rack)
        return move


def _moment(view: View) -> Hashable:
    return view.seat, view.indicator, *(view.moves or ())
