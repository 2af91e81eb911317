"""Play that is recorded beforehand and then replayed, so that only the environment is timed."""

import time

import numpy as np

import okey_env
from okey_agents.baselines.agents import Baseline
from okey_app.bench.figures import Clock, Work, one_core
from okey_env.jit.structs import Array

GAMES = ("classic", "101")
PLAYERS = ("random", "medium")
# Several hands at each table, so that the mix of positions is that of whole hands.
STEPS = 256


class BatchPlay:
    def __init__(self, game: str, player: str, tables: int, steps: int = STEPS) -> None:
        self.game, self.tables, self.hands = game, tables, 0
        batch, agent = okey_env.BatchEnv(game, tables, encoding=2), Baseline(player, game)
        batch.reset()
        self.actions: list[Array] = []
        for _ in range(steps):
            self.actions.append(agent.actions(batch))
            self.hands += int(batch.step(self.actions[-1]).done.sum())

    def replay(self, threads: int = 1, clock: Clock = one_core, encoding: int = 2) -> Work:
        batch = okey_env.BatchEnv(self.game, self.tables, threads=threads, encoding=encoding)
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
