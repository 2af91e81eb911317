"""Other libraries' nearest games under random play, for whichever are installed."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from okey_app.bench.figures import ROUNDS, Figure, Work, in_turns, median, one_core, repeated

YARDSTICK = "OpenSpiel gin rummy"
_PGX_TABLES = 1024


def open_spiel() -> Callable[[], Work]:
    """Chance steps take their time, but are not decisions."""
    game, rng = import_module("pyspiel").load_game("gin_rummy"), random.Random(0)

    def hand() -> Work:
        decisions, began = 0, one_core()
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                decisions += 1
            # Every chance outcome of gin rummy is as likely as the others.
            state.apply_action(rng.choice(state.legal_actions()))
        return Work(decisions, 1, one_core() - began)

    return hand


def rlcard() -> Callable[[], Work]:
    env, rng = import_module("rlcard").make("gin-rummy", config={"seed": 0}), random.Random(0)

    def hand() -> Work:
        decisions, began = 0, one_core()
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(rng.choice(list(state["legal_actions"])))
            decisions += 1
        return Work(decisions, 1, one_core() - began)

    return hand


def pgx() -> Callable[[], Work]:
    """Choosing the actions is not timed, nor is compiling."""
    jax, env = import_module("jax"), import_module("pgx").make("sparrow_mahjong")
    jax.config.update("jax_platforms", "cpu")
    step = jax.jit(jax.vmap(import_module("pgx.experimental").auto_reset(env.step, env.init)))
    key = jax.random.PRNGKey(0)
    state: Any = jax.jit(jax.vmap(env.init))(jax.random.split(key, _PGX_TABLES))

    def timed_step() -> float:
        nonlocal state, key
        key, choosing, dealing = jax.random.split(key, 3)
        actions = jax.random.categorical(choosing, jax.numpy.log(state.legal_action_mask))
        actions, keys = jax.block_until_ready((actions, jax.random.split(dealing, _PGX_TABLES)))
        began = one_core()
        state = jax.block_until_ready(step(state, actions, keys))
        return one_core() - began

    # Most tables end on the same step, so a round's few steps cannot count the hands.
    lengths, is_playing = np.zeros(_PGX_TABLES), np.ones(_PGX_TABLES, bool)
    while is_playing.any():
        timed_step()
        lengths += is_playing
        is_playing &= ~np.asarray(state.terminated)
    hands = _PGX_TABLES / float(lengths.mean())
    return lambda: Work(_PGX_TABLES, hands, timed_step())


def yardstick() -> Callable[[], Work] | None:
    return open_spiel() if find_spec("pyspiel") else None


def beside_yardstick(name: str, play: Callable[[], Work], seconds: float) -> Figure:
    """The median of several rounds, taken in turns with the yardstick's if it is installed."""
    one_round = partial(repeated, play, seconds / ROUNDS)
    if (base := yardstick()) is None:
        return median(one_round() for _ in range(ROUNDS)).figure(name)
    work, _, ratio = in_turns(one_round, partial(repeated, base, seconds / ROUNDS), seconds)
    return work.figure(name, ratio)


_OTHERS = (
    ("rlcard", "RLCard gin rummy", rlcard),
    ("pgx", f"Pgx sparrow mahjong, {_PGX_TABLES:,} tables", pgx),
)


def measure(seconds: float) -> Iterator[Figure]:
    if base := yardstick():
        yield median(repeated(base, seconds / ROUNDS) for _ in range(ROUNDS)).figure(YARDSTICK, 1.0)
    for module, name, player in _OTHERS:
        if find_spec(module):
            yield beside_yardstick(name, player(), seconds)
