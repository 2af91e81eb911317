"""Tables with rewards and observations: what every environment, and PPO, is built on."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from okey_env.core.state import Knowledge, Table
from okey_env.encoding import Encoding
from okey_env.encoding.atomic import atomic_mask, atomic_plan
from okey_env.encoding.history import History
from okey_env.encoding.solver_cache import SolverCache
from okey_env.engines import ENGINES
from okey_env.envs.options import Options
from okey_env.envs.steps import (
    ALL_LEGAL,
    ALL_PLAYERS,
    Episode,
    EpisodeSettings,
    StepResult,
    advance_loop,
    begin_episodes,
    first_illegal,
    replace_illegal,
)
from okey_env.errors import IllegalMoveError, OkeyError, RecordError
from okey_env.game.game import Game
from okey_env.jit.addresses import address_here
from okey_env.jit.structs import (
    Array,
    HoldsArrays,
    Ints,
    Rows,
    as_array,
    bytes_in,
    new_rows,
    scratch,
)
from okey_env.memory import require_memory
from okey_env.objectives import OBJECTIVES
from okey_env.rules import Rules
from okey_env.tables import FIRST_LOG, Tables


def _bytes_a_table(encoding: Encoding) -> int:
    structs = sum(map(bytes_in, (Table, Knowledge, StepResult, Episode, SolverCache)))
    observation = encoding.size * np.dtype(encoding.dtype).itemsize
    masks, log = 2 * encoding.action_count, FIRST_LOG * np.int64().itemsize
    return structs + observation + masks + log


def _new_settings(
    rules: Rules, options: Options, most_moves: int, deals_again: bool
) -> Rows[EpisodeSettings]:
    rows = new_rows(EpisodeSettings, 1)
    settings = rows[0]
    settings.rules = rules.compiled
    settings.most_moves = most_moves
    settings.objective = OBJECTIVES.index(options.reward)
    settings.reward_scale = options.scale_for(rules)
    settings.shaping = options.shaping
    settings.deals_again = deals_again
    return rows


class Episodes(HoldsArrays):
    """After `advance`, `results`, `observations` and `masks` hold a row for each table."""

    def __init__(
        self, rules: Rules, count: int, options: Options, *, deals_again: bool, threads: int = 1
    ) -> None:
        self.encoding = options.encoding_for(rules)
        self.in_match = options.episode == "match"
        require_memory(f"{count:,} tables", count * _bytes_a_table(self.encoding))
        self.tables = Tables(rules, count, logged=True, matches=self.in_match)
        self.results = as_array(new_rows(StepResult, count))
        self.observations = np.zeros((count, self.encoding.size), self.encoding.dtype)
        # Kernels trust these, so users get only copies.
        self.masks = np.zeros((count, self.encoding.action_count), np.int8)
        self.illegal = np.zeros(count, np.int8)
        self._forgiving = options.on_illegal == "random"
        self._episodes = new_rows(Episode, count)
        self._solver_caches = as_array(new_rows(SolverCache, count))
        most_moves = self.encoding.encoder.most_moves
        self._histories = as_array(new_rows(History, count if most_moves else 0))
        self.watch(self.tables.everyone(), ALL_PLAYERS)
        self._settings = _new_settings(rules, options, most_moves, deals_again)
        bounds = sorted({count * thread // threads for thread in range(threads + 1)})
        self._parts = [slice(first, end) for first, end in pairwise(bounds)]
        self._pool: tuple[int, ThreadPoolExecutor] | None = None
        self._states: Array | None = None

    def __getstate__(self) -> dict[str, Any]:
        state = self.__dict__ | {"_pool": None, "_states": None}
        return {name: state[name] for name in state if name not in ("_loop", "_bytes")}

    # A single table's step is mostly Python, so these two are looked up only once.
    @cached_property
    def _loop(self) -> Callable[..., None]:
        encoder, apply = self.encoding.encoder, ENGINES[self.encoding.rules.game].apply
        # Addresses hold only in this process, so a copy from a pickle looks them up again.
        if self.encoding.is_atomic:
            self._settings[0].atomic_plan = address_here(atomic_plan)
            self._settings[0].atomic_mask = address_here(atomic_mask)
        return partial(advance_loop(apply, encoder.observe, encoder.potential), self._settings)

    @cached_property
    def _bytes(self) -> Array:
        return self.observations.view(np.uint8)

    def seed(self, key: int) -> None:
        """Table `i` then plays the episodes `i`, `i + tables` and so on of this key."""
        episodes, self._settings[0].stride = as_array(self._episodes), len(self.tables)
        episodes["key"], episodes["next_number"] = key, self.tables.everyone()

    def seed_alone(self, index: int, key: int) -> None:
        """In place of `seed`: this table plays all the episodes of a key of its own."""
        episode, self._settings[0].stride = self._episodes[index], 1
        episode.key, episode.next_number = key, 0

    def watch(self, which: Ints, players: Ints | int) -> None:
        """Write observations and shaping only for these players, given as a bit for each."""
        as_array(self._episodes)["watched"][which] = players

    def begin(self, which: Ints) -> None:
        """Deal these tables their next episodes."""
        begin_episodes(self._settings, self.tables.rows, self.tables.matches, self._episodes, which)
        self.tables.log_lengths[which] = self.illegal[which] = 0

    def recorded(self, options: Mapping[str, Any] | None) -> Game | None:
        """The position in the options of a reset. Libraries pass others, which are ignored."""
        if (record := (options or {}).get("record")) is None:
            return None
        game, rules = Game.from_record(record), self.tables.rules
        if game.rules != rules:
            raise RecordError(f"the record has {game.rules}, and this environment {rules}")
        if game.over:
            raise RecordError('the record\'s hand is over: drop some of its "moves" to play on')
        return game

    def resume(self, index: int, game: Game) -> None:
        """Put a copy of this hand in the place of one that has just been dealt."""
        tables = self.tables
        tables.rows[index] = game.rows[0]
        tables.log_moves(index, [move.code for move in game.moves])
        if self.in_match:
            match, public = as_array(tables.matches)[index], tables.rows[index].public
            public.seating[: game.rules.players] = range(game.rules.players)
            match["totals"], match["hand"] = public.totals, public.hand

    def deal_next(self, which: Ints) -> None:
        """Go on with these matches, in an environment that does not deal again by itself."""
        self.tables.deal_next(which)
        as_array(self._episodes)["is_fresh"][which] = True

    def game(self, index: int) -> Game:
        """A copy of the hand at one table."""
        tables = self.tables
        return Game.from_table(tables.rules, tables.rows[index], tables.moves(index), self.in_match)

    def as_actions(self, actions: Any) -> Ints:
        """A copy of what a user gave, if it is one integer for each table."""
        needed = f"step needs one integer action for each of the {len(self.tables):,} tables"
        try:
            given = np.asarray(actions)
        except (TypeError, ValueError, RuntimeError) as error:
            raise OkeyError(f"{needed}: {error}") from None
        if given.shape != (len(self.tables),) or given.dtype.kind not in "iu":
            raise OkeyError(f"{needed}, and got shape {given.shape} and dtype {given.dtype}")
        return given.astype(np.int64)

    def check(self, actions: Ints) -> None:
        """Raise for a bad action, or with `on_illegal="random"` put a legal one in its place."""
        if (index := first_illegal(self.masks, actions, self._forgiving)) != ALL_LEGAL:
            raise self._refusal(index, int(actions[index]))
        if self._forgiving:
            replace_illegal(self.masks, actions, self._episodes, self.illegal)

    def advance(self, actions: Ints) -> None:
        """Play checked actions, look at the tables with NO_ACTION, and leave those with SKIP."""
        tables = self.tables
        tables.make_room()
        self._in_parts(
            self._loop,
            tables.rows,
            tables.matches,
            tables.log,
            tables.log_lengths,
            self._episodes,
            self._solver_caches,
            self._histories,
            self.results,
            self._bytes,
            self.masks,
            actions,
        )

    def states(self) -> Array:
        """Every table with its hidden tiles, by `encoding.state_layout`. The array is reused."""
        if self._states is None:
            shape = len(self.tables), self.encoding.state_size
            self._states = np.empty(shape, self.encoding.dtype)
        arrays = as_array(self.tables.rows), self._solver_caches, self._states.view(np.uint8)
        self._in_parts(self.encoding.encoder.write_states, *arrays)
        return self._states

    def close(self) -> None:
        """Stop the threads. A later step would start them again."""
        if self._pool:
            self._pool[1].shutdown()
        self._pool = None

    def _in_parts(self, work: Callable[..., None], *arrays: Any) -> None:
        """Each thread gets its own rows of all the arrays, and then its scratch memory."""
        if len(self._parts) == 1:
            work(*arrays, scratch())
            return
        own, *others = ([array[part] for array in arrays] for part in self._parts)
        # Threads do not survive a fork.
        if self._pool is None or self._pool[0] != os.getpid():
            self._pool = os.getpid(), ThreadPoolExecutor(len(others), "okey-tables")
        futures = [self._pool[1].submit(_with_scratch, work, part) for part in others]
        try:
            _with_scratch(work, own)
        finally:
            wait(futures)
        for future in futures:
            future.result()

    def _refusal(self, index: int, action: int) -> OkeyError:
        public = self.tables.rows[index].public
        where = f"table {index}: " if self._settings[0].deals_again or len(self.tables) > 1 else ""
        try:
            name = self.encoding.describe(self.encoding.in_range(action), int(public.indicator))
        except OkeyError as error:
            return OkeyError(f"{where}{error}")
        return IllegalMoveError(
            f"{where}{name} is not legal for seat {self.results['seat'][index]} now. Choose from "
            'the action mask, or give on_illegal="random" to play a random legal action instead',
            "illegal_action",
        )


def _with_scratch(work: Callable[..., None], arrays: list[Array]) -> None:
    work(*arrays, scratch())
