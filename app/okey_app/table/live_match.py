"""A match between one person and bots, from the first deal to the last score."""

import secrets
import sys
from collections.abc import Sequence
from datetime import date
from typing import Any

from okey_agents.protocol import BatchAgent
from okey_agents.spec import parse
from okey_app.table.aids import after
from okey_env.core.moves import DRAW
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.game.match import Match
from okey_env.game.view import View
from okey_env.rules import Rules

# The person is player 0, and so has seat 0 at every table that an elimination leaves.
PERSON = 0
PERSON_NAME = "human"
# Its play is frozen, so a day's hand is the same in every release.
DAILY_OPPONENT = "hard"


class TableError(OkeyError):
    """A request that cannot be met. The page has words for its `code` in each language."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class LiveMatch:
    """`game` is the hand on the table. It stays there, once over, until the next is asked for."""

    def __init__(
        self,
        table: str,
        rules: Rules,
        opponents: Sequence[str],
        seed: int | None = None,
        day: date | None = None,
    ) -> None:
        self.id = secrets.token_hex(8)
        self.table, self.day = table, day
        self.players = [PERSON_NAME, *opponents]
        self.match = Match(rules, seed)
        self.records: list[dict[str, Any]] = []
        self._moves_made = 0
        self._repeatable = seed is not None
        self._bots: dict[tuple[int, Rules], BatchAgent] = {}
        self._deal()

    @classmethod
    def daily(cls, table: str, rules: Rules, day: date) -> "LiveMatch":
        opponents = [DAILY_OPPONENT] * (rules.players - 1)
        return cls(table, rules.replace(hands=1), opponents, int(f"{day:%Y%m%d}"), day)

    @property
    def view(self) -> View:
        return self.game.view(PERSON)

    @property
    def stamp(self) -> str:
        """Changes with every move and deal, so a page can tell that it is behind."""
        return f"{self.hand_id}-{self._moves_made}"

    @property
    def seating(self) -> list[int]:
        """The player in each seat."""
        return list(self.game.rows[0].public.seating.tolist()[: self.game.rules.players])

    @property
    def agents(self) -> list[str]:
        return [self.players[player] for player in self.seating]

    @property
    def over(self) -> bool:
        """Also once the person is eliminated, which settles their place."""
        if self.match.over or not self.game.over:
            return self.match.over
        return bool(self.match.next_hand().rows[0].public.seating[PERSON] != PERSON)

    def own_turn(self) -> View:
        view = self.view
        if view.over:
            raise IllegalMoveError("the hand is over", "hand_over")
        if not view.to_move:
            raise IllegalMoveError("it is not your turn", "not_your_turn")
        return view

    def play(self, moves: Sequence[str]) -> None:
        """Play all of the person's moves, or none."""
        self.own_turn()
        trial = self.game
        for move in moves:
            if trial.seat != PERSON:
                raise IllegalMoveError("a discard ends your turn", "not_your_turn")
            # A refusal undoes the draw, and its cause would tell of the stock's top tile.
            if trial is not self.game and trial.moves[-1].kind == DRAW:
                raise OkeyError("a draw must be the last of the moves")
            trial = after(trial, [move])
        for move in moves:
            self._play(move)

    def step(self) -> None:
        """Let the bot whose turn it is make one move."""
        seat = self.game.seat
        if self.game.over or seat == PERSON:
            return
        player = self.seating[seat]
        bot = self._bot(player)
        try:
            self._play(bot.act(self.game.view(seat)))
        except OkeyError as error:
            # The cause may name tiles of the bot's rack, so the page is not told it.
            print(f"okey: {self.players[player]}: {error}", file=sys.stderr)
            self._bots.pop((player, self.game.rules)).close()
            raise TableError(
                f"{self.players[player]} gave no legal move; the terminal of okey play says why",
                "bot_failed",
            ) from None

    def next_hand(self) -> None:
        if self.game.over and not self.over:
            self._deal()

    def close(self) -> None:
        for bot in self._bots.values():
            bot.close()

    def _deal(self) -> None:
        self.game = self.match.next_hand()
        self.hand_id = f"{self.id}-{len(self.records)}"
        try:
            for player in self.seating[1:]:
                self._bot(player)
        except Exception:
            self.close()
            raise

    def _bot(self, player: int) -> BatchAgent:
        key = player, self.game.rules
        if key not in self._bots:
            seed = player if self._repeatable else secrets.randbits(31)
            self._bots[key] = parse(self.players[player]).player(self.game.rules, seed).agent
        return self._bots[key]

    def _play(self, move: str) -> None:
        self.game.play(move)
        self._moves_made += 1
        if self.game.over:
            self.records.append(self.game.record() | {"agents": self.agents})
