"""The PettingZoo environment: its libraries' checks, its rewards and its episodes."""

import copy
import pickle
import random

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import okey_env
from driving import lively_action, play_episode, same
from okey_env import Game, IllegalMoveError, Match, OkeyError
from okey_env.options import PRESETS

# PettingZoo advises against dict observations, but for its own card games, which it lists by name.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


def begun(rules="classic", seed=0, **options):
    env = okey_env.env(rules, **options)
    env.reset(seed=seed)
    return env


@pytest.mark.parametrize("preset", PRESETS)
def test_pettingzoo_accepts_every_preset(preset):
    api_test(okey_env.env(preset), num_cycles=60)
    seed_test(lambda: okey_env.env(preset), num_cycles=30)


def test_pettingzoo_accepts_the_other_options():
    api_test(okey_env.env("masabasi", episode="match", actions="atomic", hints=False), 200)
    render_test(lambda render_mode: okey_env.env("101", render_mode=render_mode))
    env = pettingzoo.make("aec", "okey_env/okey-v0", rules="team")
    env.reset(seed=0)
    assert env.state_space.contains(env.state())


def test_max_cycles_truncates_after_so_many_actions_for_each_player():
    env = pettingzoo.make("aec", "okey_env/okey-v0", max_cycles=3)
    api_test(env, 50)
    env.reset(seed=0)
    for _ in range(3 * 4):
        assert not any(env.truncations.values())
        env.step(env.observe(env.agent_selection)["action_mask"].argmax())
    assert all(env.truncations.values()) and not any(env.terminations.values())
    with pytest.raises(OkeyError, match="max_cycles must be from 1 to 1,000,000,000, not 0"):
        okey_env.env(max_cycles=0)


def test_a_seed_gives_the_deal_of_game_deal_and_touches_no_global_generator():
    before = random.getstate(), np.random.get_state()[1].tobytes()
    env = begun("101", seed=7, on_illegal="random")
    assert env.game.record() == Game.deal("101", seed=7).record()
    env.step(0)
    env.reset()
    assert env.game.record() != Game.deal("101", seed=7).record()
    assert (random.getstate(), np.random.get_state()[1].tobytes()) == before


@pytest.mark.parametrize(
    ("rules", "sign", "scale"), [("classic", 1, 2), ("counted", 1, 30), ("team101", -1, 101)]
)
@pytest.mark.parametrize("reward", ["points", "edge", "win"])
def test_every_seat_gets_its_final_reward(rules, sign, scale, reward, cases):
    for rng in cases(2):
        env = begun(rules, rng.randrange(999), reward=reward)
        returns, endings = play_episode(rng, env)
        points, finisher = sign * np.array(env.game.scores), env.game.record()["finisher"]
        sides = np.arange(4) % (2 if env.rules.teams else 4)
        expected = {
            "points": points / scale,
            "edge": [(points[s] - points[sides != sides[s]].mean()) / scale for s in range(4)],
            "win": [finisher is not None and side == sides[finisher] for side in sides],
        }
        assert returns == pytest.approx(np.array(expected[reward], float))
        assert set(endings.values()) == {"terminated"}


@pytest.mark.parametrize("rules", ["classic", "101"])
def test_shaping_adds_up_to_what_the_deal_alone_fixes(rules, cases):
    for rng in cases(3):
        env = begun(rules, seed=5, shaping=2.0, reward="points", reward_scale=1e12)
        nearness = env.encoding.state_layout["nearness"].of(env.state())
        potentials = np.roll(nearness, env.game.seat)
        assert potentials.max() < 0
        assert play_episode(rng, env)[0] == pytest.approx(-2 * potentials, abs=1e-5)


def test_taking_for_ever_ends_in_a_termination():
    env = begun()
    for _ in env.agent_iter(1000):
        seen, _, terminated, truncated, _ = env.last()
        assert not truncated
        env.step(
            None
            if terminated
            else 1
            if seen["action_mask"][1]
            else 4 + seen["action_mask"][4:].argmax()
        )
    assert (env.agents, env.game.record()["end"]) == ([], "turn_limit")


def test_info_has_the_same_keys_at_every_step_and_the_scores_at_the_end():
    env, rng = begun("101"), random.Random(0)
    while not env.game.over:
        assert all(not info["scores"].any() and not info["illegal"] for info in env.infos.values())
        env.step(lively_action(rng, env))
    assert [info["scores"].tolist() for info in env.infos.values()] == [env.game.scores] * 4
    assert list(env.infos["player_0"]) == ["scores", "illegal"]


def test_a_match_is_the_match_of_that_seed_and_its_players_leave_one_by_one():
    rules = {"game": "101", "limit": 500, "at_limit": "eliminate", "max_turns": 8}
    env, match, rng = (
        begun(rules, 4, episode="match", reward="win"),
        Match(rules, 4),
        random.Random(1),
    )
    returns, tables = dict.fromkeys(env.agents, 0.0), set()
    for agent in env.agent_iter():
        _, reward, terminated, _, _ = env.last()
        returns[agent] += reward
        if terminated:
            env.step(None)
            continue
        game, action = match.next_hand(), lively_action(rng, env)
        assert agent == f"player_{game.record()['seating'][game.seat]}"
        tables.add(game.rules.players)
        for move in env.encoding.moves(game.view(game.seat), action):
            game.play(move)
        env.step(action)
    assert match.over
    assert len(tables) > 1
    assert list(returns.values()) == [place == 1 for place in match.places]


def test_a_match_that_never_ends_is_truncated_after_a_thousand_hands():
    env, hands = begun({"game": "classic", "max_turns": 1}, episode="match"), 0
    while not env.truncations["player_0"]:
        env.step(4 + env.last()[0]["action_mask"][4:].argmax())
        hands += 1
    assert hands == 1000
    assert not any(env.terminations.values())


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_with_the_same_game_and_leaves_the_original_alone(duplicate):
    env, rng = begun("101", episode="match", shaping=1.0), random.Random(0)
    for _ in range(15):
        env.step(lively_action(rng, env))
    twin, record = duplicate(env), env.game.record()
    actions, seen = [], []
    for _ in range(80):
        actions.append(lively_action(rng, twin))
        twin.step(actions[-1])
        seen.append(twin.last()[:2])
    assert env.game.record() == record
    for action, (observation, reward) in zip(actions, seen, strict=True):
        env.step(action)
        assert same(env.last()[0], observation)
        assert env.last()[1] == reward
    assert env.game.record() == twin.game.record()


def test_a_reset_from_a_record_starts_at_its_position_and_keeps_the_options():
    played, rng = begun("101"), random.Random(0)
    for _ in range(12):
        played.step(lively_action(rng, played))
    env = okey_env.env("101", reward="win", on_illegal="random")
    env.reset(options={"record": played.game.record()})
    assert env.agent_selection == played.agent_selection
    assert same(env.last()[0], played.last()[0])
    env.step(2)
    assert env.infos[played.agent_selection]["illegal"] == 1
    assert set(play_episode(rng, env)[0]) <= {0, 1}
    with pytest.raises(OkeyError, match="hand is over"):
        env.reset(options={"record": env.game.record()})
    with pytest.raises(OkeyError, match="threshold=51"):
        env.reset(options={"record": Game.deal({"game": "101", "threshold": 51}).record()})


@pytest.mark.parametrize("action", [-1, 110, 2**70, 1.0, "draw", None, True, [4], np.zeros(2, int)])
@pytest.mark.parametrize("on_illegal", ["raise", "random"])
def test_what_is_no_action_is_refused_and_changes_nothing(action, on_illegal):
    env = begun(on_illegal=on_illegal)
    with pytest.raises(OkeyError, match="one integer from 0 to 109"):
        env.step(action)
    assert env.game.moves == []


def test_an_illegal_action_names_the_option_even_if_the_mask_was_overwritten():
    env = begun()
    env.last()[0]["action_mask"][:] = 1
    with pytest.raises(IllegalMoveError, match=r'action 0 \(draw\).*on_illegal="random"'):
        env.step(0)
    assert env.game.moves == []


def test_misuse_is_explained():
    with pytest.raises(OkeyError, match="call reset"):
        okey_env.env().step(0)
    env = begun()
    env.game.play(env.game.legal_moves()[0])
    with pytest.raises(OkeyError, match=r"game.copy\(\)"):
        env.step(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shapping": 1}, 'did you mean "shaping"'),
        ({"reward": "edges"}, 'did you mean "edge"'),
        ({"threshold": 51}, "is a rule"),
        ({"encoding": 3}, "encoding must be 1 or 2"),
        ({"hints": "no"}, "True or False"),
        ({"reward_scale": 0}, "above 0"),
        ({"shaping": float("nan")}, "shaping must be"),
        ({"render_mode": "png"}, "render_mode must be"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(OkeyError, match=message):
        okey_env.env(**options)


def test_the_state_has_every_rack_and_the_order_of_the_stock():
    env = begun({"game": "classic", "visible_discards": "top"})
    record, layout = env.game.record(), env.encoding.state_layout
    names = np.array(okey_env.notation.tiles.tile_names(env.game.view(0).indicator_face)[:-1])
    for ahead, copies in enumerate(layout["racks"].of(env.state())):
        rack = names.repeat((2 * copies).astype(int))
        assert " ".join(rack) == record["racks"][(env.game.seat + ahead) % 4]
    order = layout["stock"].of(env.state()).ravel()
    assert " ".join(np.tile(names, 2)[np.argsort(-order)[:48]]) == record["stock"]


def test_text_shows_one_rack_and_a_picture_keeps_its_size():
    env, rng = begun("101", render_mode="ansi"), random.Random(0)
    racks = [rack in env.render("human") for rack in env.game.record()["racks"]]
    assert racks == [seat == env.game.seat for seat in range(4)]
    env.render_mode = "rgb_array"
    first = env.render()
    play_episode(rng, env)
    assert (env.render().shape, first.dtype) == (first.shape, np.uint8)
    assert (env.render() != first).any()
