"""The checks of `make soak` on a few hands, without its bounds checks."""

import numpy as np
import pytest

from okey_env.jit.structs import scratch
from okey_env.rules import as_rules
from rule_mixes import random_rules
from soaking import Soak


@pytest.mark.parametrize("game", ["classic", "101"])
def test_mixed_players_under_mixed_options_play_sound_hands(game, cases):
    ends = set()
    for rng in cases(10):
        soak = Soak(as_rules(random_rules(rng, game)), hands=100, seed=rng.getrandbits(32))
        soak.play()
        soak.replay(as_text=5)
        ends |= set(soak.ends())
    assert ends >= {"finish", "stock", "turn_limit"}


def test_the_soak_notices_a_tile_that_changes():
    soak = Soak(as_rules("101"), hands=3, seed=0)
    stock = soak.tables.rows[1].stock
    stock[0] = (stock[0] + 1) % 52
    with pytest.raises(AssertionError, match="do not add up"):
        soak.play()


def test_the_soak_notices_a_score_that_does_not_replay():
    soak = Soak(as_rules("101"), hands=3, seed=0)
    soak.play()
    soak.tables.column("scores")[1, 0] += 1
    with pytest.raises(AssertionError, match="another table"):
        soak.replay(as_text=0)


def test_the_soak_notices_an_agent_that_reads_scratch_memory_first():
    soak = Soak(as_rules("classic"), hands=40, seed=0)
    soak.agents["easy"].decide = lambda seats: np.full(len(seats), scratch()[-1])
    with pytest.raises(AssertionError, match="before it was written"):
        soak.play()
