"""A match of several hands."""

import numpy as np

from okey_env.core.match import MatchState
from okey_env.errors import OkeyError
from okey_env.game.game import Game, seed_key
from okey_env.rules import RulesLike, as_rules
from okey_env.tables import ONLY_TABLE, Tables


class Match:
    """Deals the hands and keeps the totals. Lists are by player: the seats of the first hand."""

    def __init__(self, rules: RulesLike, seed: int | None = None) -> None:
        self.rules = as_rules(rules)
        self._tables = Tables(self.rules, 1, matches=True)
        self._tables.deal(ONLY_TABLE, np.array([seed_key("play", seed)]))
        self._game: Game | None = None

    def next_hand(self) -> Game:
        """The game to play: a new one, or the last one again while that is not over."""
        if self.over:
            raise OkeyError(f"the match is over, with totals {self.totals}")
        if self._game is None:
            self._tables.deal_next(ONLY_TABLE)
            self._game = Game.from_table(self.rules, self._tables.rows[0], in_match=True)
        return self._game

    @property
    def over(self) -> bool:
        return bool(self._settled().over)

    @property
    def hands(self) -> int:
        """The hands that have been played, void ones aside."""
        return int(self._settled().hand)

    @property
    def totals(self) -> list[int]:
        return [int(total) for total in self._settled().totals[: self.rules.players]]

    @property
    def places(self) -> list[int]:
        """From 1, as things stand. Equal totals share a place, and teams are placed 1 and 2."""
        return [int(place) for place in self._settled().places[: self.rules.players]]

    def _settled(self) -> MatchState:
        if self._game is not None and self._game.over:
            self._tables.rows[0] = self._game.rows[0]
            self._tables.settle(ONLY_TABLE)
            self._game = None
        return self._tables.matches[0]

    def __repr__(self) -> str:
        return f"<Match of {self.rules.game}, {self.hands} hands, totals {self.totals}>"
