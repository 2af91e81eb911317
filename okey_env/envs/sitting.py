"""One table that is also a `Game`, for the AEC and the one-seat environments."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from okey_env.core.match import STILL_IN
from okey_env.core.records import Array, new_rows
from okey_env.core.state import Knowledge, Table
from okey_env.envs.episodes import NO_ACTION, go_on_with_matches, know_seat
from okey_env.envs.hall import Hall
from okey_env.envs.options import Options
from okey_env.errors import OkeyError, RecordError
from okey_env.game.game import Game, seed_key
from okey_env.game.record_form import rules_at
from okey_env.game.view import View
from okey_env.notation.moves import move_of
from okey_env.rules import Rules


class Step(NamedTuple):
    """Lists are by player. `scores` is None unless a hand has just ended."""

    rewards: list[float]
    scores: Array | None = None
    done: bool = False
    truncated: bool = False


class Sitting:
    """A player is a seat of the episode's first hand, and keeps its number as others leave."""

    def __init__(self, rules: Rules, options: Options) -> None:
        self.rules = rules
        self.hall = Hall(rules, 1, options, deals_again=False)
        self.hall.seed(seed_key("play", None))
        self.in_match = options.episode == "match"
        self.player = 0
        self.was_illegal = False
        self._game: Game | None = None
        self._seating: list[int] = []
        self._last_views: dict[int, View] = {}
        self._indicator = self._moves_seen = 0
        self._action = np.zeros(1, np.int64)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        # A copied game has a row of its own.
        if self._game is not None:
            self.hall.tables.rows = self._game.tables

    @property
    def game(self) -> Game:
        if self._game is None:
            raise OkeyError("no hand has been dealt yet: call reset() first")
        return self._game

    def is_in(self, player: int) -> bool:
        return player not in self._last_views

    def reset(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        """Libraries pass options of their own, so only "record" is read."""
        record = (options or {}).get("record")
        recorded = None if record is None else self._recorded(record)
        if seed is not None:
            self.hall.seed(seed_key("play", seed))
        self.hall.tables.rows = new_rows(Table, 1)
        self.hall.begin()
        self._last_views, self.was_illegal = {}, False
        if recorded is not None:
            self.hall.tables.rows = recorded.tables
            self._resume_match(recorded)
        self._sit_down(recorded)

    def step(self, action: Any) -> Step:
        self._require_unchanged()
        self._action[0] = self.hall.encoding.in_range(action)
        self.hall.check(self._action)
        self.was_illegal = bool(self.hall.illegal[0])
        self.hall.advance(self._action)
        self.note_logged_moves()
        return self._conclude()

    def look(self) -> Step:
        """Take in the moves that were played on `game` itself. Call it once after them."""
        self._action[0] = NO_ACTION
        self.hall.advance(self._action)
        return self._conclude()

    def note_logged_moves(self) -> None:
        """Pass the moves of the table's last action on to `game`."""
        tables, moves = self.hall.tables, self.game.moves
        for code in tables.moves(0):
            moves.append(move_of(code, self._indicator))
        tables.log_lengths[0] = 0

    def view(self, player: int) -> View:
        return self._last_views.get(player) or self.game.view(self._seat_of(player))

    def observe(self, player: int) -> dict[str, Array]:
        self._require_unchanged()
        hall = self.hall
        if player == self.player:
            return {"observation": hall.observations[0].copy(), "action_mask": hall.masks[0].copy()}
        if not self.is_in(player):
            return hall.encoding.observe(self.view(player))
        knowledge = new_rows(Knowledge, 1)
        know_seat(hall.tables.rows, self._seat_of(player), knowledge)
        observations, masks = hall.encoding.encode(knowledge)
        return {"observation": observations[0], "action_mask": masks[0]}

    def state(self) -> Array:
        self._require_unchanged()
        states = np.empty((1, self.hall.encoding.state_size), np.float32)
        self.hall.write_states(states)
        return states.ravel()

    def _seat_of(self, player: int) -> int:
        return self._seating.index(player)

    def _require_unchanged(self) -> None:
        if len(self.game.moves) != self._moves_seen:
            raise OkeyError(
                "a move was played on the environment's own game: reset it, and try moves on "
                "game.copy() instead"
            )

    def _recorded(self, record: Any) -> Game:
        game = Game.from_record(record)
        if game.rules != self.rules:
            raise RecordError(f"the record has {game.rules}, and this environment {self.rules}")
        if game.over:
            raise RecordError('the record\'s hand is over: drop some of its "moves" to play on')
        return game

    def _resume_match(self, game: Game) -> None:
        if self.in_match:
            match, public = self.hall.episodes["match"][0], game.tables[0].public
            public.seating[: self.rules.players] = range(self.rules.players)
            match["totals"], match["hand"] = public.totals, public.hand

    def _sit_down(self, game: Game | None = None) -> None:
        rows = self.hall.tables.rows
        public = rows[0].public
        self._game = game or Game(rules_at(self.rules, public), rows, in_match=self.in_match)
        self._indicator = int(public.indicator)
        seats = range(self._game.rules.players)
        self._seating = [int(public.seating[seat]) if self.in_match else seat for seat in seats]
        self.look()

    def _conclude(self) -> Step:
        scores, rewards, self.player, done, truncated, hand_over = self.hall.outcomes.item(0)
        self._moves_seen = len(self.game.moves)
        players = self.rules.players
        if not hand_over:
            return Step(rewards.tolist()[:players])
        step = Step(rewards.tolist()[:players], scores[:players].copy(), done, truncated)
        lasted = self.hall.episodes["match"]["lasted"][0]
        for player in self._seating if self.in_match else ():
            if lasted[player] != STILL_IN:
                self._last_views[player] = self.view(player)
        if not done:
            self.hall.tables.rows = new_rows(Table, 1)
            go_on_with_matches(self.hall.episodes, self.hall.tables.rows)  # type: ignore[arg-type]
            self._sit_down()
        return step
