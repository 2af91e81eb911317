"""An outside bot whose failures cost it a turn, and not the run."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import compress

from okey_agents.outside.agent import BotError
from okey_agents.outside.answers import OutsideAgent
from okey_agents.protocol import BatchAgent, IllegalAgentMoveError, Player
from okey_env.game.view import View

# A bot that has fallen silent so often, and has never answered, is not worth starting again.
_HOPELESS = 10
_SILENCES = ("crash", "timeout", "flood")
_TURN_ENDS = ("discard", "finish", "pass")


class Forfeiting(BatchAgent):
    """When the bot fails, the stand-in plays the rest of that turn."""

    def __init__(self, bot: OutsideAgent, stand_in: Player) -> None:
        super().__init__(bot.rules)
        self.bot, self._stand_in = bot, stand_in
        self.deals_at_once = bot.deals_at_once
        self.forfeits: Counter[str] = Counter()
        self._has_answered = False
        self._forfeited: set[tuple[str | None, int]] = set()  # the turns that go on

    def act_batch(self, views: Iterable[View]) -> list[str]:
        views = [view.for_bot() for view in views]
        is_asked = [_turn_of(view) not in self._forfeited for view in views]
        attempts = self.bot.attempts([*compress(views, is_asked)])
        moves = [self._own_move(attempts) if asks else None for asks in is_asked]
        return [move or self._stand_in_for(view) for move, view in zip(moves, views, strict=True)]

    def warm_up(self) -> None:
        self._stand_in.agent.warm_up()

    def close(self) -> None:
        with closing(self._stand_in):
            self.bot.close()

    @property
    def _is_hopeless(self) -> bool:
        return not self._has_answered and self.forfeits.total() >= _HOPELESS

    def _own_move(self, attempts: Iterator[str | Exception]) -> str | None:
        if self._is_hopeless:
            self.forfeits[self.forfeits.most_common(1)[0][0]] += 1
            return None
        if not isinstance(outcome := next(attempts), Exception):
            self._has_answered = True
            return outcome
        if not isinstance(outcome, BotError | IllegalAgentMoveError) or not self.bot.recover():
            raise outcome
        if not self.forfeits:
            notice = f"It forfeits each turn in which it fails, and {self._stand_in.name} plays it"
            warnings.warn(f"{outcome}\n{notice}", stacklevel=1)
        self._has_answered |= outcome.code not in _SILENCES
        self.forfeits[outcome.code] += 1
        return None

    def _stand_in_for(self, view: View) -> str:
        move = self._stand_in.agent.act(view)
        self._forfeited.add(_turn_of(view))
        if move.startswith(_TURN_ENDS):
            self._forfeited.remove(_turn_of(view))
        return move


def _turn_of(view: View) -> tuple[str | None, int]:
    return view.table, int(view.public.number)
