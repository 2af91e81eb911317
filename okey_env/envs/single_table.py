"""One table that is also a `Game`, for the AEC and the one-seat environments."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from okey_env.core.match import STILL_IN
from okey_env.core.state import Table
from okey_env.envs.episodes import Episodes
from okey_env.envs.options import Options
from okey_env.envs.steps import NO_ACTION
from okey_env.errors import OkeyError
from okey_env.formats.record_form import rules_at
from okey_env.game.game import Game, seed_key
from okey_env.game.view import View
from okey_env.jit.structs import Array, HoldsArrays, new_rows
from okey_env.notation.moves import move_of
from okey_env.rules import Rules
from okey_env.tables import ONLY_TABLE, knowledge_at


class Step(NamedTuple):
    """Lists are by player. `scores` is None unless a hand has just ended."""

    rewards: list[float]
    scores: Array | None = None
    done: bool = False
    truncated: bool = False


class SingleTable(HoldsArrays):
    """A player is a seat of the episode's first hand, and keeps its number as others leave."""

    def __init__(self, rules: Rules, options: Options) -> None:
        self.rules = rules
        self.episodes = Episodes(rules, 1, options, deals_again=False)
        self.episodes.seed(seed_key("play", None))
        self.tables, self.encoding = self.episodes.tables, self.episodes.encoding
        self.in_match = self.episodes.in_match
        self.player = 0
        self.was_illegal = False
        self._game: Game | None = None
        self._seating: list[int] = []
        self._last_views: dict[int, View] = {}
        self._indicator = self._moves_seen = 0
        self._action = np.zeros(1, np.int64)
        # Without shaping, every step but a hand's last is this one.
        self._plain_step = None if options.shaping else Step([0.0] * rules.players)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        # A copied game has a row of its own.
        if self._game is not None:
            self.tables.rows = self._game.rows

    @property
    def game(self) -> Game:
        if self._game is None:
            raise OkeyError("no hand has been dealt yet: call reset() first")
        return self._game

    def is_in(self, player: int) -> bool:
        return player not in self._last_views

    def reset(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        recorded = self.episodes.recorded(options)
        if seed is not None:
            self.episodes.seed(seed_key("play", seed))
        self.tables.rows = new_rows(Table, 1)
        self.episodes.begin(ONLY_TABLE)
        self._last_views, self.was_illegal = {}, False
        if recorded is not None:
            self.episodes.resume(0, recorded)
            recorded.rows[0] = self.tables.rows[0]
            self.tables.rows = recorded.rows
        self._begin_hand(recorded)

    def step(self, action: Any) -> Step:
        self._require_unchanged()
        self._action[0] = number = self.encoding.in_range(action)
        is_illegal = not self.episodes.masks.item(0, number)
        if is_illegal:
            self.episodes.check(self._action)
        self.was_illegal = is_illegal
        self.episodes.advance(self._action)
        return self._conclude()

    def look(self) -> Step:
        """Take in the moves that were played on `tables` by others. Call it once after them."""
        self._action[0] = NO_ACTION
        self.episodes.advance(self._action)
        return self._conclude()

    def view(self, player: int) -> View:
        return self._last_views.get(player) or self.game.view(self._seat_of(player))

    def observe(self, player: int) -> dict[str, Array]:
        self._require_unchanged()
        episodes = self.episodes
        if player == self.player:
            return {
                "observation": episodes.observations[0].copy(),
                "action_mask": episodes.masks[0].copy(),
            }
        if not self.is_in(player):
            return self.encoding.observe(self.view(player))
        tables = self.tables
        knowledge = knowledge_at(tables.rows, self._seat_of(player))
        observations, masks = self.encoding.encode(knowledge)
        self.encoding.recall(
            tables.rows, tables.log[0], tables.log_lengths, knowledge, observations
        )
        return {"observation": observations[0], "action_mask": masks[0]}

    def state(self) -> Array:
        self._require_unchanged()
        return self.episodes.states().flatten()

    def _seat_of(self, player: int) -> int:
        return self._seating.index(player)

    def _require_unchanged(self) -> None:
        if len(self.game.moves) != self._moves_seen:
            raise OkeyError(
                "a move was played on the environment's own game: reset it, and try moves on "
                "game.copy() instead"
            )

    def _begin_hand(self, game: Game | None = None) -> None:
        tables, rules = self.tables, self.rules
        self._seating = list(range(rules.players))
        if self.in_match:
            rules = rules_at(rules, tables.rows[0].public)
            self._seating = tables.column("seating")[0, : rules.players].tolist()
        self._game = game or Game(rules, tables.rows, in_match=self.in_match)
        self._indicator = tables.column("indicator").item()
        self.look()

    def _conclude(self) -> Step:
        """Bring the game up to date with the table. In a match, go on to the next hand."""
        results, moves, tables = self.episodes.results, self.game.moves, self.tables
        for place in range(len(moves), tables.log_lengths.item()):
            moves.append(move_of(tables.log.item(0, place), self._indicator))
        self._moves_seen, self.player = len(moves), results["seat"].item()
        # Reading the whole row makes two arrays, which most steps have no use for.
        if self._plain_step and not results["hand_over"].item():
            return self._plain_step
        scores, rewards, _, done, truncated, hand_over = results.item(0)
        players = self.rules.players
        if not hand_over:
            return Step(rewards.tolist()[:players])
        step = Step(rewards.tolist()[:players], scores[:players].copy(), done, truncated)
        for player in self._seating if self.in_match else ():
            if self.tables.matches[0].lasted[player] != STILL_IN:
                self._last_views[player] = self.view(player)
        if not done:
            self.tables.rows = new_rows(Table, 1)
            self.episodes.deal_next(ONLY_TABLE)
            self._begin_hand()
        return step
