"""Many one-seat tables as a Gymnasium vector environment, stepped together in the arena."""

from collections.abc import Sequence
from numbers import Integral
from typing import Annotated, Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from okey_agents.gym.opponents import Opponents
from okey_agents.spec import AgentLike
from okey_env.core.match import STILL_IN, MatchState
from okey_env.envs.batch import MAX_TABLES, MAX_THREADS
from okey_env.envs.episodes import Episodes
from okey_env.envs.options import Options, flat_space, observation_space
from okey_env.envs.steps import NO_ACTION, SKIP, StepResult
from okey_env.errors import OkeyError
from okey_env.formats.fields import one_of, whole
from okey_env.game.game import Game, seed_key
from okey_env.jit import entry
from okey_env.jit.structs import Array, HoldsArrays, IntGrid, Ints, Rows, as_rows
from okey_env.render import FRAMES_A_SECOND, RENDER_MODES, check_mode, render
from okey_env.rules import RulesLike, as_rules
from okey_env.tasks import takes_task

Infos = dict[str, Any]

_MODES = {mode.value: mode for mode in AutoresetMode}
# Who acts next at a table. The last of these that any table waits for goes first.
_LEARNER, _OPPONENTS, _DEALER = range(3)
_Doubles = Annotated[Array, np.float64, 1]
_Bools = Annotated[Array, np.bool_, 1]


class _SeatDraws:
    """The seats that `Okey-v0` draws one by one. Numpy takes as long for one as for many."""

    def __init__(self, random: np.random.Generator, players: int) -> None:
        self._random, self._players = random, players
        self._ahead: list[int] = []

    def next(self) -> int:
        if not self._ahead:
            self._ahead = self._random.integers(self._players, size=32).tolist()[::-1]
        return self._ahead.pop()


@entry
def _collect(
    results: Rows[StepResult],
    matches: Rows[MatchState],
    seats: Ints,
    rewards: _Doubles,
    scores: IntGrid,
    ended: _Bools,
    truncated: _Bools,
    actions: Ints,
) -> int:
    """Take in the last results, and say who acts next. The tables to act at get NO_ACTION."""
    turn = _LEARNER
    for table in range(len(results)):
        result, seat, actions[table] = results[table], seats[table], _LEARNER
        rewards[table] += result.rewards[seat]
        if result.hand_over:
            for player in range(scores.shape[1]):
                scores[table, player] += result.scores[player]
            is_out = len(matches) > 0 and matches[table].lasted[seat] != STILL_IN
            ended[table], truncated[table] = result.done or is_out, result.truncated and not is_out
        if not ended[table] and (result.hand_over or result.seat != seat):
            actions[table] = _DEALER if result.hand_over else _OPPONENTS
        turn = max(turn, actions[table])
    for table in range(len(results)):
        actions[table] = NO_ACTION if actions[table] == turn else SKIP
    return turn


class OneSeatVectorEnv(VectorEnv[Any, Any, Any], HoldsArrays):
    """For the same seeds and actions it gives what `SyncVectorEnv` gives over `Okey-v0`."""

    @takes_task
    def __init__(
        self,
        num_envs: int = 1,
        rules: RulesLike = "classic",
        opponents: AgentLike | Sequence[AgentLike] = "medium",
        partner: AgentLike | None = None,
        seat: int | str = "random",
        flat: bool = False,
        render_mode: str | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        task: str | None = None,
        **options: Any,
    ) -> None:
        self.num_envs = count = whole("num_envs", num_envs, 1, MAX_TABLES)
        self.rules, self.task, self.render_mode = as_rules(rules), task, check_mode(render_mode)
        mode = one_of("autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode), *_MODES)
        self.autoreset_mode = _MODES[mode]
        self.metadata = {
            "render_modes": RENDER_MODES,
            "render_fps": FRAMES_A_SECOND,
            "autoreset_mode": self.autoreset_mode,
        }
        self._chosen_seat = one_of("seat", seat, "random", *range(self.rules.players))
        self._flat = one_of("flat", flat, False, True)
        threads = whole("threads", threads, 1, MAX_THREADS)
        self._episodes = Episodes(
            self.rules, count, Options.of(options), deals_again=False, threads=threads
        )
        self.encoding = encoding = self._episodes.encoding
        both = observation_space(encoding)
        self.single_observation_space = both["observation"] if flat else both
        self.single_action_space = spaces.Discrete(encoding.action_count)
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self.state_space = flat_space(encoding, encoding.state_size)
        self.seats = np.zeros(count, np.int64)
        self._seat_draws: dict[int, _SeatDraws] = {}
        self._is_playing = False
        # An episode has ended; its end has been told; and it was cut off.
        self._ended, self._told, self._truncated = np.zeros((3, count), bool)
        self._rewards = np.zeros(count)
        self._scores = np.zeros((count, self.rules.players), np.int64)
        self._opponents = Opponents(self._episodes.tables, opponents, partner)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Infos]:
        """One seed stands for that and the following ones. `reset_mask` chooses some tables."""
        chosen, seeds = self._reset_mask(options), self._seeds(seed)
        which, recorded = np.flatnonzero(chosen), self._episodes.recorded(options)
        for table in which.tolist():
            if seeds[table] is not None or table not in self._seat_draws:
                self._seed(table, seeds[table])
        self._begin(which, recorded)
        self._play(np.where(chosen, NO_ACTION, SKIP))
        return self._observe(), self._infos(chosen, np.zeros_like(chosen))

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, Infos]:
        """If any action is refused, none is played."""
        self._require_deal()
        if self.autoreset_mode == AutoresetMode.DISABLED and self._told.any():
            raise OkeyError(f"table {self._told.argmax()}: its episode is over, so reset it first")
        actions, begun = self._episodes.as_actions(actions), self._told.copy()
        # A hand can end before the seat has moved. This step then only delivers its reward.
        actions[self._ended] = 0
        self._episodes.check(actions)
        actions[self._ended] = SKIP
        if begun.any():
            self._begin(np.flatnonzero(begun))
            actions[begun] = NO_ACTION
        self._play(actions)
        due = ~begun
        self._told = self._ended & due
        truncated, done = self._truncated & due, self._told.copy()
        rewards, infos = np.where(due, self._rewards, 0.0), self._infos(due | begun, due)
        self._rewards[due] = self._scores[due] = 0
        if self.autoreset_mode == AutoresetMode.SAME_STEP and done.any():
            infos = self._begin_at_once(done, infos)
        return self._observe(), rewards, done & ~truncated, truncated, infos

    def action_masks(self) -> Array:
        """A row for each table. Once a hand is over all actions are allowed."""
        self._require_deal()
        return self._episodes.masks.copy()

    def state(self) -> Array:
        """Every table with its hidden tiles, by `encoding.state_layout`."""
        self._require_deal()
        return self._episodes.states().copy()

    def game(self, index: int) -> Game:
        """A copy of the hand at one table."""
        self._require_deal()
        return self._episodes.game(whole("the table", index, 0, self.num_envs - 1))

    def render(self) -> Any:
        return tuple(render(self._view(table), self.render_mode) for table in range(self.num_envs))

    def call(self, name: str) -> tuple[Any, ...]:
        """What each `Okey-v0` would give for this attribute, or this method."""
        by_table = {
            "action_masks": self.action_masks,
            "state": self.state,
            "render": self.render,
            "seat": self.seats.tolist,
            "game": lambda: map(self.game, range(self.num_envs)),
        }
        if name in by_table:
            return tuple(by_table[name]())
        own = f"single_{name}" if name in ("observation_space", "action_space") else name
        return (getattr(self, own),) * self.num_envs

    get_attr = call

    def close_extras(self, **_ignored: Any) -> None:
        self._opponents.close()
        self._episodes.close()

    def _require_deal(self) -> None:
        if not self._is_playing:
            raise OkeyError("no hands are being played: call reset() first")

    def _reset_mask(self, options: dict[str, Any] | None) -> Array:
        if (mask := (options or {}).get("reset_mask")) is None:
            return np.ones(self.num_envs, bool)
        self._require_deal()
        if np.shape(mask) != (self.num_envs,) or np.asarray(mask).dtype != bool:
            raise OkeyError(f"reset_mask needs one bool for each of the {self.num_envs:,} tables")
        return np.array(mask)

    def _seeds(self, seed: Any) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, Integral) or not np.ndim(seed):
            first = whole("seed", seed, 0)
            return list(range(first, first + self.num_envs))
        if len(seed) != self.num_envs:
            raise OkeyError(f"{len(seed):,} seeds were given for {self.num_envs:,} tables")
        return [None if each is None else whole("seed", each, 0) for each in seed]

    def _seed(self, table: int, seed: int | None) -> None:
        self._episodes.seed_alone(table, seed_key("play", seed))
        random = np_random(seed)[0]
        self._opponents.seed(table, random)
        self._seat_draws[table] = _SeatDraws(random, self.rules.players)

    def _begin(self, which: Ints, recorded: Game | None = None) -> None:
        drawn = [self._seat_draws[table].next() for table in which.tolist()]
        self.seats[which] = drawn if self._chosen_seat == "random" else self._chosen_seat
        self._episodes.begin(which)
        if recorded:
            for table in which.tolist():
                self._episodes.resume(table, recorded)
        self._episodes.watch(which, 1 << self.seats[which])
        self._opponents.seat(which, self.seats[which])
        self._ended[which] = self._told[which] = self._truncated[which] = False
        self._rewards[which] = self._scores[which] = 0

    def _play(self, actions: Ints) -> None:
        """Play these actions, and then the other seats until each table waits or has ended."""
        # If an opponent fails, the hands cannot go on.
        self._is_playing, episodes, matches = False, self._episodes, self._episodes.tables.matches
        results = as_rows(StepResult, episodes.results)
        outcomes = self._rewards, self._scores, self._ended, self._truncated
        while True:
            episodes.advance(actions)
            turn = _collect(results, matches, self.seats, *outcomes, actions)
            if turn == _LEARNER:
                break
            if turn == _DEALER:
                episodes.deal_next(np.flatnonzero(actions == NO_ACTION))
            else:
                self._opponents.arena.play()
        episodes.masks[self._ended] = 1
        self._is_playing = True

    def _infos(self, present: Array, due: Array) -> Infos:
        """The tables that are `due` have taken a step. The others that are present have begun."""
        return {
            "scores": self._scores * due[:, None],
            "_scores": present.copy(),
            "illegal": self._episodes.illegal.astype(np.int64) * due,
            "_illegal": present.copy(),
        }

    def _begin_at_once(self, done: Array, infos: Infos) -> Infos:
        last, which = np.full(self.num_envs, None), np.flatnonzero(done)
        for table in which.tolist():
            last[table] = self._observed(table)
        final = {
            key: (value.T * done).T if key[0] != "_" else done.copy()
            for key, value in infos.items()
        }
        infos["scores"][done] = infos["illegal"][done] = 0
        self._begin(which)
        self._play(np.where(done, NO_ACTION, SKIP))
        marks = {"_final_obs": done.copy(), "_final_info": done.copy()}
        return infos | {"final_obs": last, "final_info": final} | marks

    def _observe(self) -> Any:
        if self.render_mode == "human":
            self.render()
        return self._observed(slice(None))

    def _observed(self, tables: int | slice) -> Any:
        observation = self._episodes.observations[tables].copy()
        if self._flat:
            return observation
        return {"action_mask": self._episodes.masks[tables].copy(), "observation": observation}

    def _view(self, table: int) -> Any:
        game, player = self.game(table), int(self.seats[table])
        seating = game.rows[0].public.seating.tolist()
        return game.view(seating.index(player) if self._episodes.in_match else player)
