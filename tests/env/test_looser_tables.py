"""Views from tables that allow more than these rules do."""

import pytest

import okey_agents
from okey_env import Encoding, Game, IllegalMoveError, View
from okey_env.errors import ViewError

VIEW = {
    "rules": "101",
    "seat": 0,
    "indicator": "Y5",
    "rack": "R1 R1 R3 R3 R9 R13 Y1 Y3 Y11 B2 B4 B11 B13 K2 K4 K9 K12 K13 K8",
    "stock": 16,
    "piles": ["R5", "Y9", "B6", "Y13"],
    "melds": [
        {"seat": 0, "kind": "run", "tiles": "R10 R11 R12"},
        {"seat": 1, "kind": "other", "tiles": "B12 O B1"},
        {"seat": 1, "kind": "run", "tiles": "K5 K6 K7"},
        {"seat": 2, "kind": "other", "tiles": "Y7 Y7 K7 F"},
    ],
    "turn": {"drawn": True, "opening": False},
}
UNOPENED = VIEW | {"rack": VIEW["rack"] + " R10 R11 R12", "melds": VIEW["melds"][1:]}


def test_a_meld_of_the_kind_other_keeps_its_tiles_and_its_number_and_shows_an_opening():
    view = View.from_dict(VIEW)
    form = view.to_dict()
    assert form["melds"] == VIEW["melds"]
    assert (form["opened"], form["history"]) == (["runs", "runs", "runs", None], None)
    assert View.from_dict(form) == view == Game.from_view(view, seed=1).view(0)
    adds = {move for move in view.legal if move.startswith(("add", "swap"))}
    assert adds == {"add R9 0", "add R13 0", "add K4 2", "add K8 2"}
    as_pairs = VIEW | {"opened": ["runs", "runs", "pairs", None]}
    assert View.from_dict(as_pairs).to_dict()["opened"] == as_pairs["opened"]


def test_its_tiles_are_out_of_play_and_it_makes_none_playable():
    for seed in range(20):
        game = Game.from_view(VIEW | {"rules": {"game": "101", "playable_swap": True}}, seed=seed)
        assert not any("Y7" in game.view(seat).rack for seat in range(4))
    for move, code in (("add B11 1", "does_not_fit"), ("swap 1 B13", "nothing_to_swap")):
        with pytest.raises(IllegalMoveError, match="B12 O B1") as refused:
            game.play(move)
        assert refused.value.code == code
    game.play("discard B13")
    assert game.view(0).to_dict()["penalties"] == [0] * 4


def test_bots_play_such_a_hand_out_and_observations_stay_in_range():
    game, bot = Game.from_view(VIEW, seed=2), okey_agents.load("medium", "101")
    floats = Encoding("101", encoding=1).observe(game.view(0))["observation"]
    assert abs(floats).max() <= 1
    while not game.over:
        game.play(bot.act(game.view(game.seat)))
    assert game.view(0).to_dict()["melds"][1] == VIEW["melds"][1]


@pytest.mark.parametrize(
    ("meld", "more", "cause"),
    [
        ({"kind": "run"}, {}, 'give it the kind "other"'),
        ({"tiles": "B12"}, {}, "from 2 to 14 tiles"),
        ({"tiles": "B1 " * 15}, {}, "from 2 to 14 tiles"),
        ({"tiles": "R1 B12 B1"}, {}, "3 of R1"),
        ({}, {"history": [[0, "discard R5"]]}, '"history" must be null'),
        ({}, {"opened": ["runs", "runs", None, None]}, '"opened" is null for seat 2'),
        ({}, {"melds": [{"seat": 1, "kind": "other", "tiles": "B1 " * 14}] * 7}, "more tiles"),
    ],
)
def test_a_view_with_one_must_still_add_up(meld, more, cause):
    melds = [each | meld if place == 1 else each for place, each in enumerate(VIEW["melds"])]
    with pytest.raises(ViewError, match=cause):
        View.from_dict(VIEW | {"melds": melds} | more)


def test_a_seat_that_took_a_tile_it_cannot_use_is_handed_over_as_the_manual_says():
    rack = UNOPENED["rack"].removesuffix(" R12")
    took = UNOPENED | {"rack": f"{rack} Y13", "stock": 17, "piles": ["R5", "Y9", "B6", ""]}
    with pytest.raises(ViewError, match="Put it back on the pile"):
        View.from_dict(took | {"turn": {"drawn": True, "must_use": "Y13"}})
    assert "discard Y13" in View.from_dict(took | {"turn": {"drawn": True}}).legal
    undone = took | {"rack": rack, "piles": VIEW["piles"], "turn": {"drawn": False}}
    assert View.from_dict(undone).legal == ["draw"]


def test_so_is_one_that_laid_too_little():
    with pytest.raises(ViewError, match="Put its melds back in the rack"):
        View.from_dict(VIEW | {"turn": {"drawn": True}})
    assert "add R9 0" in View.from_dict(VIEW).legal
    assert "discard R10" in View.from_dict(UNOPENED | {"turn": {"drawn": True}}).legal
