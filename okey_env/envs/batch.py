"""`BatchEnv`: many tables stepped by one call."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from okey_env.core.records import Array, FloatGrid, Ints
from okey_env.envs.episodes import NO_ACTION
from okey_env.envs.hall import Hall
from okey_env.envs.options import Options
from okey_env.errors import OkeyError
from okey_env.game.fields import whole
from okey_env.game.game import Game, seed_key
from okey_env.rules import RulesLike, as_rules

MAX_TABLES = 1 << 22
MAX_THREADS = 1024


@dataclass(frozen=True)
class BatchStep:
    """One row a table. The next step writes into the same arrays."""

    observation: Array
    action_mask: Array
    seat: Array
    rewards: Array
    scores: Array
    done: Array
    truncated: Array
    illegal: Array


class BatchEnv:
    """Tables that advance in step, each dealt again as soon as its episode ends.

    Deals of different `purpose`s never meet, whatever their seeds.
    """

    def __init__(
        self,
        rules: RulesLike = "classic",
        tables: int = 1024,
        seed: int | None = 0,
        threads: int = 1,
        *,
        purpose: str = "play",
        **options: Any,
    ) -> None:
        count = whole("tables", tables, 1, MAX_TABLES)
        threads = min(whole("threads", threads, 1, MAX_THREADS), count)
        self.rules = as_rules(rules)
        self._hall = hall = Hall(self.rules, count, Options.of(options), deals_again=True)
        self.encoding, self.tables = hall.encoding, hall.tables
        self._purpose = purpose
        hall.seed(seed_key(purpose, seed))
        bounds = [count * thread // threads for thread in range(threads + 1)]
        self._parts = [slice(first, end) for first, end in pairwise(bounds)]
        self._pool: tuple[int, ThreadPoolExecutor] | None = None
        self._states: FloatGrid | None = None
        self._is_dealt = False
        by_seat = (count, self.rules.players)
        self._out = BatchStep(
            observation=hall.observations,
            action_mask=np.zeros_like(hall.masks),
            seat=np.zeros(count, np.int64),
            rewards=np.zeros(by_seat, np.float32),
            scores=np.zeros(by_seat, np.int64),
            done=np.zeros(count, bool),
            truncated=np.zeros(count, bool),
            illegal=np.zeros(count, bool),
        )

    def __len__(self) -> int:
        return len(self.tables)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_pool": None, "_states": None}

    def reset(self, seed: int | None = None) -> BatchStep:
        """Deal every table anew: the next deals of the seed, or the first ones of a new seed."""
        if seed is not None:
            self._hall.seed(seed_key(self._purpose, seed))
        self._hall.begin()
        self._is_dealt = True
        return self._advance(np.full(len(self), NO_ACTION))

    def step(self, actions: Any, *, _played: Ints | None = None) -> BatchStep:
        """Play one action at each table. If any is refused, none is played.

        `_played` names tables at which the trainer has itself moved, on `tables`, in its place.
        """
        self._require_deal()
        checked = self._as_actions(actions)
        if _played is not None:
            checked[_played] = self._hall.masks[_played].argmax(axis=1)
        self._hall.check(checked)
        if _played is not None:
            checked[_played] = NO_ACTION
        self.tables.make_room()
        return self._advance(checked)

    def state(self) -> FloatGrid:
        """Every table with its hidden tiles, by `encoding.state_layout`. The array is reused."""
        self._require_deal()
        if self._states is None:
            self._states = np.empty((len(self), self.encoding.state_size), np.float32)
        states = self._states
        self._on_every_part(lambda part: self._hall.write_states(states, part))
        return states

    def game(self, index: int) -> Game:
        """A copy of the hand at one table."""
        self._require_deal()
        index = whole("the table", index, 0, len(self) - 1)
        in_match = self._hall.options.episode == "match"
        table, log = self.tables.rows[index], self.tables.moves(index)
        return Game.from_table(self.rules, table, log, in_match)

    def close(self) -> None:
        """Stop the threads. A later step would start them again."""
        if self._pool:
            self._pool[1].shutdown()
        self._pool = None

    def _require_deal(self) -> None:
        if not self._is_dealt:
            raise OkeyError("no hands have been dealt yet: call reset() first")

    def _as_actions(self, actions: Any) -> Ints:
        needed = f"step needs one integer action for each of the {len(self):,} tables"
        try:
            given = np.asarray(actions)
        except (TypeError, ValueError, RuntimeError) as error:
            raise OkeyError(f"{needed}: {error}") from None
        if given.shape != (len(self),) or given.dtype.kind not in "iu":
            raise OkeyError(f"{needed}, and got shape {given.shape} and dtype {given.dtype}")
        return given.astype(np.int64)

    def _advance(self, actions: Ints) -> BatchStep:
        self._on_every_part(lambda part: self._advance_part(actions, part))
        return self._out

    def _advance_part(self, actions: Ints, part: slice) -> None:
        hall, out, players = self._hall, self._out, self.rules.players
        hall.advance(actions, part)
        outcomes = hall.outcomes[part]
        out.action_mask[part] = hall.masks[part]
        out.rewards[part] = outcomes["rewards"][:, :players]
        out.scores[part] = outcomes["scores"][:, :players]
        out.seat[part] = outcomes["seat"]
        out.done[part] = outcomes["done"]
        out.truncated[part] = outcomes["truncated"]
        out.illegal[part] = hall.illegal[part]

    def _on_every_part(self, work: Callable[[slice], None]) -> None:
        own, *others = self._parts
        if not others:
            work(own)
            return
        # Threads do not survive a fork.
        if self._pool is None or self._pool[0] != os.getpid():
            self._pool = os.getpid(), ThreadPoolExecutor(len(others), "okey-tables")
        futures = [self._pool[1].submit(work, part) for part in others]
        try:
            work(own)
        finally:
            wait(futures)
        for future in futures:
            future.result()
