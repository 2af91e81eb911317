"""A match of several hands."""

from typing import Any

from okey_env.core.match import MatchState, begin_match, deal_hand, settle_hand
from okey_env.core.records import new_rows
from okey_env.core.state import Table
from okey_env.errors import OkeyError
from okey_env.game.game import Game, seed_key
from okey_env.game.record_form import rules_at
from okey_env.game.stepping import row_bytes, row_from
from okey_env.rules import RulesLike, as_rules


class Match:
    """Deals the hands and keeps the totals. Lists are by player: the seats of the first hand."""

    def __init__(self, rules: RulesLike, seed: int | None = None) -> None:
        self.rules = as_rules(rules)
        self._rows = new_rows(MatchState, 1)
        begin_match(self._rows[0], self.rules.compiled, seed_key("play", seed))
        self._game: Game | None = None

    def next_hand(self) -> Game:
        """The game to play: a new one, or the last one again while that is not over."""
        if self.over:
            raise OkeyError(f"the match is over, with totals {self.totals}")
        if self._game is None:
            tables = new_rows(Table, 1)
            deal_hand(self._rows[0], tables[0])
            self._game = Game(rules_at(self.rules, tables[0].public), tables, in_match=True)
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
            settle_hand(self._rows[0], self._game.tables[0])
            self._game = None
        return self._rows[0]

    def __repr__(self) -> str:
        return f"<Match of {self.rules.game}, {self.hands} hands, totals {self.totals}>"

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_rows": row_bytes(self._rows)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _rows=row_from(MatchState, state["_rows"]))
