import numpy as np
import pytest

from command_line import okey
from okey_agents import load
from okey_agents.features.versions import FEATURES
from okey_agents.nets.checkpoint import Checkpoint
from okey_env.errors import OkeyError
from okey_eval import evaluate
from okey_train.config_files import config_of
from okey_train.learners.td_play import Experience, Hands, ReplayBuffer
from okey_train.loop import train
from tiny_runs import last_weights

SELECT = {"times": 1, "hands": 8, "final_hands": 8}


def tiny_td(td=None, **changes):
    settings = {"hidden": [16], "tables": 16, "minibatch": 64, "minibatches": 4} | (td or {})
    return config_of({"learner": "td", "steps": 3, "select": SELECT, "td": settings} | changes)


@pytest.mark.parametrize("game", ["classic", "101"])
def test_td_learns_from_random_weights(game, tmp_path):
    td = {"tables": 128, "minibatch": 256, "minibatches": 40, "learning_rate": 0.01}
    status = train(tiny_td(td, rules=game, steps=25), tmp_path)
    first, last = (
        evaluate(tmp_path / f"checkpoints/step-{step:07}.safetensors", "easy", game, 1000)
        for step in (0, status.step)
    )
    assert last.edge_ci95[0] > max(first.edge_ci95[1], 0)


@pytest.mark.parametrize("rules", ["team", "101"])
def test_one_seed_gives_the_same_weights_with_a_league_and_variants(rules, tmp_path):
    league = {"agents_share": 0.25, "past_share": 0.25, "past_every": 1}
    td = {"variants": [{"last_discard": True}], "variants_share": 0.5}
    for name, seed in (("a", 1), ("b", 1), ("other", 2)):
        train(tiny_td(td, rules=rules, league=league, seed=seed), tmp_path / name)
    assert last_weights(tmp_path / "a") == last_weights(tmp_path / "b")
    assert last_weights(tmp_path / "a") != last_weights(tmp_path / "other")


def test_a_resumed_run_fills_its_replay_buffer_at_once(tmp_path, monkeypatch):
    train(tiny_td(steps=32), tmp_path)
    sizes, draw = [], ReplayBuffer.draw
    monkeypatch.setattr(
        ReplayBuffer,
        "draw",
        lambda buffer, *how: sizes.append(len(buffer._steps)) or draw(buffer, *how),
    )
    train(tiny_td(steps=38), tmp_path, resume=True)
    assert sizes == [1, 2, 3, 4, 5, 5]


@pytest.mark.parametrize(("positions", "ratio"), [(100_000, 9), (5, 1)])
def test_a_noisy_step_counts_less_once_it_has_enough_positions_to_tell(positions, ratio):
    buffer = ReplayBuffer()
    for error in (1, 3):
        errors = np.full(positions, error, np.float32)
        buffer.add(Experience(errors[:, None], errors, errors), most=2)
    _, targets, weights = buffer.draw(2, 8, np.random.default_rng(0))
    assert weights.mean() == pytest.approx(1)
    assert weights[targets == 1] / weights[targets == 3] == pytest.approx(ratio, rel=0.05)


def test_with_a_full_trace_and_no_exploring_every_target_is_the_hands_edge():
    hands = Hands(load("champion", "classic"), None, 32, np.random.default_rng(0))
    edges = 2 * hands.play(temperature=1e-12, random_share=0, trace=1).targets
    # A seat loses whole points, and its three opponents' mean is in thirds.
    assert np.allclose(3 * edges, np.rint(3 * edges), atol=1e-3)
    assert edges.min() < 0 < edges.max()


@pytest.mark.parametrize("name", ["champion", "champion-1"])
def test_a_run_may_adapt_the_champion_to_house_rules(name, tmp_path):
    rules = {"game": "101", "threshold": 51}
    train(tiny_td(rules=rules, start_from=name), tmp_path)
    first = Checkpoint.read(tmp_path / "checkpoints/step-0000000.safetensors")
    champion = load(name, "101").checkpoint
    assert first.rules.threshold == 51
    assert all(
        np.allclose(first.weights[name], each, atol=1e-3) for name, each in champion.weights.items()
    )


def test_a_start_from_the_other_game_is_refused(tmp_path):
    train(tiny_td(), tmp_path / "classic")
    with pytest.raises(OkeyError, match="classic"):
        train(tiny_td(rules="101", start_from=str(tmp_path / "classic")), tmp_path / "101")


def test_a_hand_that_ends_before_the_learner_moves_does_no_harm(tmp_path):
    config = tiny_td(
        {"tables": 1},
        rules={"game": "classic", "max_turns": 1},
        league={"agents_share": 1.0},
        steps=8,
    )
    assert train(config, tmp_path).is_settled
    assert okey("eval", tmp_path, "easy", "--hands", 4).status == 0


@pytest.mark.parametrize(
    ("rules", "start"), [("team", {"start_from": "champion-1"}), ("masabasi", {})]
)
def test_a_net_that_was_trained_on_matches_plays_for_one(rules, start, tmp_path):
    td = {"features": 2, "match_share": 0.5, "matches": [{"hands": 2}, {"players": 4}]}
    train(tiny_td(td, rules=rules, league={"agents_share": 0.5}, **start), tmp_path)
    assert (
        okey("eval", f"{tmp_path}@0.9:bold,match", "easy", "--rules", rules, "--hands", 4).status
        == 0
    )


def test_matches_need_features_that_show_them(tmp_path):
    with pytest.raises(OkeyError, match='"features" = 2'):
        train(tiny_td({"match_share": 0.5}), tmp_path)


def test_threads_do_not_change_what_is_learned_from():
    alone, shared = (
        Hands(load("champion", "101"), None, 150, np.random.default_rng(0)).play(0.02, 0.03, 0.3, n)
        for n in (1, 3)
    )
    assert len(alone.targets) > 1000
    assert all(map(np.array_equal, alone, shared))


def test_a_net_ignores_the_options_that_it_never_saw_change(tmp_path):
    train(tiny_td({"features": 2}, rules="101"), tmp_path)
    net, features = (
        Checkpoint.read(tmp_path / "checkpoints/step-0000003.safetensors"),
        FEATURES[2]["101"],
    )
    strengths = np.abs(net.weights["0.weight"]).max(axis=0)
    assert (
        strengths[features.column("house.swap_fine")]
        < 1e-3
        < strengths[features.column("base.size")]
    )
