"""Playing through the environments."""

import numpy as np

import okey_agents
from okey_env import Encoding


def same(first, second):
    return all(np.array_equal(first[key], second[key]) for key in ("observation", "action_mask"))


def row_of(out, table=0):
    return {"observation": out.observation[table], "action_mask": out.action_mask[table]}


def random_actions(rng, masks):
    """`rng` is numpy's."""
    return ((1 + rng.random(masks.shape)) * masks).argmax(axis=-1)


def lively_action(rng, env):
    """Mostly `medium`'s, since random play seldom opens or finishes. `rng` is Python's."""
    game = env.game
    view = game.view(game.seat)
    if rng.random() < 0.2:
        return rng.choice(np.flatnonzero(env.encoding.observe(view)["action_mask"]))
    action = int(okey_agents.load("medium", game.rules).decide(view.knowledge)[0])
    if env.encoding.is_atomic:
        return env.encoding.action(view, Encoding(game.rules).moves(view, action)[0])
    return action


def play_episode(rng, env):
    """Finish an AEC episode. Return the sum of what `last` gave each agent, and how each ended."""
    returns, endings = dict.fromkeys(env.agents, 0.0), {}
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        returns[agent] += reward
        if terminated or truncated:
            endings[agent] = "terminated" if terminated else "truncated"
        env.step(None if agent in endings else lively_action(rng, env))
    return list(returns.values()), endings
