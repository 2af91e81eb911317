"""The speed of our environments and baselines.

Play is recorded beforehand and then replayed, so that only the environment is timed.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

import gymnasium
import numpy as np
import psutil

import okey_env
from okey_agents.arena import Arena
from okey_agents.baselines.agents import Baseline
from okey_agents.protocol import PlannedAgent, Player
from okey_app.bench.figures import HANDS, Clock, Figure, Work, in_turns, one_core, repeated
from okey_app.bench.libraries import beside_yardstick
from okey_env.core.chance import key_for
from okey_env.encoding.versions import ENCODERS
from okey_env.jit.structs import Array
from okey_env.tables import Tables

GAMES = ("classic", "101")
PLAYERS = ("random", "medium")
# Several hands at each table, so that the mix of positions is that of whole hands.
STEPS = 256
TABLES = 1024
VECTOR_TABLES = 256
_LOOP_HANDS = 100
_MANY_TABLES = 10 * TABLES
_LONG_RUN = 10_000_000
_WARM_STEPS = 300
_STEPS_A_ROUND = 8
_VECTOR_UNIT = "learner steps/s"
_FIRST_STEP = """
import sys, okey_env
env = okey_env.env(sys.argv[1])
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""


def _at_random(masks: Any, random: np.random.Generator) -> Array:
    shares = 1 + random.random(np.shape(masks), np.float32)
    return np.asarray((np.asarray(masks) * shares).argmax(axis=1))


class BatchPlay:
    """`name` is a game's, which is played with planned actions and hints, or a task's."""

    def __init__(self, name: str, player: str, tables: int, steps: int = 0) -> None:
        self.options: dict[str, Any] = {"task" if name in okey_env.TASKS else "rules": name}
        self.tables, self.hands = tables, 0
        batch = okey_env.BatchEnv(tables=tables, encoding=2, **self.options)
        masks, agent = batch.reset().action_mask, Baseline(player, batch.rules)
        random = np.random.default_rng(0)
        self.actions: list[Array] = []
        for _ in range(steps or STEPS):
            # The agent `random` would choose among plans, even where actions are atomic.
            chosen = _at_random(masks, random) if player == "random" else agent.actions(batch)
            self.actions.append(chosen)
            self.hands += int(batch.step(chosen).done.sum())

    def replay(self, threads: int = 1, clock: Clock = one_core, encoding: int = 2) -> Work:
        batch = okey_env.BatchEnv(
            tables=self.tables, threads=threads, encoding=encoding, **self.options
        )
        batch.reset()
        began = clock()
        for actions in self.actions:
            batch.step(actions)
        spent = clock() - began
        batch.close()
        return Work(len(self.actions) * self.tables, self.hands, spent)

    def replay_by_wall_clock(self, threads: int) -> Work:
        return self.replay(threads, time.perf_counter)


class LoopPlay:
    """The usual PettingZoo loop, with its resets and its steps of finished agents."""

    def __init__(self, game: str, player: str, hands: int) -> None:
        self.env, agent = okey_env.env(game), Baseline(player, game)
        self.hands: list[list[int]] = []
        for hand in range(hands):
            self.env.reset(seed=None if hand else 0)
            self.hands.append([])
            while not (played := self.env.game).over:
                action = np.asarray(agent.decide(played.view(played.seat).knowledge)).item()
                self.hands[-1].append(action)
                self.env.step(action)

    def replay(self) -> Work:
        env, began = self.env, one_core()
        for hand, recorded in enumerate(self.hands):
            env.reset(seed=None if hand else 0)
            actions = iter(recorded)
            for _agent in env.agent_iter():
                _observation, _reward, terminated, truncated, _info = env.last()
                env.step(None if terminated or truncated else next(actions))
        return Work(sum(map(len, self.hands)), len(self.hands), one_core() - began)


def measure_environments(seconds: float) -> Iterator[Figure]:
    """Our environments on one core: each game with hints, and its task without them."""
    for game in GAMES:
        for player in PLAYERS:
            loop = LoopPlay(game, player, _LOOP_HANDS)
            loop.replay()  # loads the kernel that observes finished agents
            yield beside_yardstick(f"{game}, AEC loop, {player} play", loop.replay, seconds)
        for player in PLAYERS:
            play, name = BatchPlay(game, player, TABLES), f"BatchEnv of {TABLES:,}, {player} play"
            for version in ENCODERS:
                replay = partial(play.replay, encoding=version)
                yield beside_yardstick(f"{game}, {name}, encoding {version}", replay, seconds)
        for player in PLAYERS:
            play = BatchPlay(task := f"{game}-raw-v1", player, TABLES)
            name = f"{task}, BatchEnv of {TABLES:,}, {player} play"
            yield beside_yardstick(name, play.replay, seconds)


def measure_scaling(seconds: float) -> Iterator[Figure]:
    """How a batch's speed changes with threads and with tables."""
    for game in GAMES:
        few, many = BatchPlay(game, "medium", TABLES), BatchPlay(game, "medium", _MANY_TABLES)
        two, one = partial(few.replay_by_wall_clock, 2), partial(few.replay_by_wall_clock, 1)
        yield Figure(f"{game}, two threads over one", in_turns(two, one, seconds)[2], "×")
        ratio = in_turns(many.replay, few.replay, seconds / 10, least=3)[2]
        yield Figure(f"{game}, speed at {_MANY_TABLES:,} tables over {TABLES:,}", ratio, "×")


def _resident_megabytes() -> float:
    return psutil.Process().memory_info().rss / 2**20


def measure_memory(_seconds: float) -> Iterator[Figure]:
    for game in GAMES:
        batch, agent = okey_env.BatchEnv(game, TABLES, encoding=2), Baseline("easy", game)
        batch.reset()
        for _ in range(_WARM_STEPS):
            batch.step(agent.actions(batch))
        before = _resident_megabytes()
        for _ in range(-(-_LONG_RUN // TABLES)):
            batch.step(agent.actions(batch))
        name = f"{game}, memory gained over {_LONG_RUN:,} decisions"
        yield Figure(name, _resident_megabytes() - before, "MB")


def _play(first: PlannedAgent, others: PlannedAgent, rounds: Iterator[int]) -> Work:
    """`first` has seat 0. The starter is drawn at random."""
    tables = Tables(first.rules, TABLES)
    seating = np.tile([0, *[first is not others] * 3], (TABLES, 1))
    arena = Arena(tables, [Player("first", first), Player("others", others)], seating)
    keys = key_for("bench", next(rounds)) ^ tables.everyone()
    began = one_core()
    tables.deal(tables.everyone(), keys)
    arena.play()
    return Work(0, TABLES, one_core() - began)


def measure_baselines(seconds: float) -> Iterator[Figure]:
    """Whole hands of the baselines, with no observations, on one core."""
    for game in GAMES:
        medium = Baseline("medium", game)
        line_ups = {
            "medium against itself": medium,
            "hard against three medium": Baseline("hard", game),
        }
        for name, first in line_ups.items():
            run = partial(_play, first, medium, count())
            run()  # loads the kernels
            work = repeated(run, seconds)
            yield Figure(f"{game}, {name}", work.hands / work.seconds, HANDS)


class RandomLearner:
    """Getting the masks is timed, and choosing from them is not."""

    def __init__(self, env_id: str, game: str, encoding: int) -> None:
        options: dict[str, Any] = {"rules": game, "flat": True, "encoding": encoding}
        self.envs: Any = gymnasium.make_vec(f"okey_env:{env_id}", VECTOR_TABLES, **options)
        self.envs.reset(seed=0)
        self._random = np.random.default_rng(0)
        # Each is asked in its own fastest way.
        self._masks = getattr(self.envs, "action_masks", self._masks_one_by_one)
        self.play()

    def _masks_one_by_one(self) -> Any:
        return self.envs.call("action_masks")

    def play(self) -> Work:
        work = Work()
        for _ in range(_STEPS_A_ROUND):
            began = one_core()
            masks = self._masks()
            spent = one_core() - began
            actions = _at_random(masks, self._random)
            began = one_core()
            ended = self.envs.step(actions)[2].sum()
            work += Work(VECTOR_TABLES, int(ended), spent + one_core() - began)
        return work


def measure_vector(seconds: float) -> Iterator[Figure]:
    """The vector environment beside `SyncVectorEnv` over `Okey-v0`, against `medium`."""
    for game in GAMES:
        for version in ENCODERS:
            ours, sync = (
                RandomLearner(env_id, game, version) for env_id in ("OkeyVector-v0", "Okey-v0")
            )
            # Twice the time, so that the slower one too gets through whole hands.
            work, base, ratio = in_turns(ours.play, sync.play, 2 * seconds)
            name = f"{game}, OkeyVector-v0 of {VECTOR_TABLES}, encoding {version}"
            yield Figure(name, work.rate, _VECTOR_UNIT)
            yield Figure("  SyncVectorEnv over Okey-v0", base.rate, _VECTOR_UNIT)
            yield Figure("    ours over that", ratio, "×")


def _first_step(game: str, cache: str) -> float:
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", _FIRST_STEP, game],
        env=os.environ | {"OKEY_CACHE_DIR": cache},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - began


def measure_startup(_seconds: float) -> Iterator[Figure]:
    """The wait of a new process for its first step."""
    for game in GAMES:
        with tempfile.TemporaryDirectory() as cache:
            yield Figure(f"{game}, import and first step, compiling", _first_step(game, cache), "s")
            yield Figure(f"{game}, import and first step, compiled", _first_step(game, cache), "s")
