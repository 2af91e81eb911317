"""Views: writing them, reading them back, and dealing a game from one."""

import gc
import pickle
import random
from collections import Counter

import pytest
from scipy.stats import chisquare

from conformance import as_dealt, stored_hands
from mutations import check_playable
from okey_env import Game, View
from okey_env.errors import RecordError
from okey_env.formats.view_form import facts_of
from okey_env.notation.tiles import listed
from random_hands import play_out, positions_of, random_views


def stored_views():
    for record in stored_hands("views"):
        for played, view in record["views"]:
            game = Game.from_record(as_dealt(record) | {"moves": record["moves"][:played]})
            # The turn of a finished hand is not specified.
            turn = {"turn": game.view(0).to_dict()["turn"]} if game.over else {}
            yield game, view | {"legal": sorted(view["legal"])} | turn


def test_every_stored_view_is_written_read_and_dealt_again_exactly():
    for game, view in stored_views():
        seat = view["seat"]
        for same in (game.view(seat), View.from_dict(view), Game.from_view(view, 1).view(seat)):
            assert same.to_dict(draws=False) == view


def compiled(view):
    public = view.public
    return facts_of(public), view.own_tiles, public.seen_once, public.seen_twice, public.rules


def test_knowledge_from_json_is_the_knowledge_from_the_table():
    for view in random_views(range(40), 0.15):
        told = View.from_dict(view.to_dict())
        assert compiled(told) == compiled(view)
        assert told.public.taken.tolist() == view.public.taken.tolist()
        untold = View.from_dict(view.to_dict() | {"history": None})
        assert compiled(untold) == compiled(view)
        assert not (untold.public.taken & ~view.public.taken).any()


def test_a_game_from_a_view_keeps_every_public_fact_and_can_be_played():
    for view in random_views(range(40, 70), 0.1):
        game = Game.from_view(view, seed=3)
        assert game.view(view.seat) == view
        for seat, known in enumerate(view.to_dict()["known"]):
            assert Counter(known.split()) <= Counter(game.view(seat).rack)
        check_playable(game, moves=20)


def test_a_game_from_a_view_with_a_history_has_a_record_that_replays():
    for view in random_views(range(20), 0.1, visible_discards="all"):
        if not view.over:
            record = play_out(Game.from_view(view, seed=1), random.Random(0)).record()
            assert Game.from_record(record).record() == record
            before = as_dealt(record) | {"moves": record["moves"][: len(view.history)]}
            assert Game.from_record(before).view(view.seat) == view


def test_a_game_from_a_view_without_a_history_has_no_record():
    game = Game.deal({"game": "classic", "visible_discards": "top"}, seed=1)
    with pytest.raises(RecordError, match="deal is unknown"):
        Game.from_view(game.view(0), seed=1).record()


def test_a_game_from_a_view_owes_nothing_to_the_true_tiles():
    for view in random_views(range(70, 85), 0.1):
        elsewhere = Game.from_view(view, seed=1).view(view.seat)
        deals = [Game.from_view(v, seed=2) for v in (view, elsewhere, view.to_dict())]
        hidden = {
            (repr([game.view(s).rack for s in range(game.rules.players)]), next_draws(game))
            for game in deals
        }
        assert len(hidden) == 1


def next_draws(game):
    return game.rows[0].stock[: game.rows[0].public.stock].tobytes()


def test_unseen_tiles_are_dealt_uniformly():
    game = Game.deal("classic", seed=5, starter=0)
    game.play(game.legal_moves()[0])
    game.play("take")
    view = game.view(2)
    (taken,) = view.to_dict()["known"][1].split()
    tile = next(name for name in view.rack if name not in (taken, view.to_dict()["indicator"]))
    assert view.rack.count(tile) == 1
    holders, first_draws = Counter(), Counter()
    for seed in range(1500):
        dealt = Game.from_view(view, seed)
        holders[next((s for s in (0, 1, 3) if tile in dealt.view(s).rack), "stock")] += 1
        first_draws[next_draws(dealt)[-1]] += 1
    room = {0: 14, 1: 14, 3: 14, "stock": 48}
    expected = [1500 * size / 90 for size in room.values()]
    assert chisquare([holders[place] for place in room], expected).pvalue > 0.001
    unseen = Counter(next_draws(dealt)) + hidden_in_racks(dealt, view)
    expected = [1500 * copies / 90 for copies in unseen.values()]
    assert chisquare([first_draws[tile] for tile in unseen], expected).pvalue > 0.001


def hidden_in_racks(game, view):
    racks = Counter(t for s in (0, 1, 3) for t in listed(*game.view(s).own_tiles))
    return racks - Counter(facts_of(view.public).known[1])


def test_a_shown_twin_is_never_dealt_into_the_stock():
    rules = {"game": "classic", "visible_discards": "top"}
    games = (Game.deal(rules, seed, starter=0) for seed in range(100))
    game = next(game for game in games if "show" in game.legal_moves())
    game.play("show")
    view = game.view(1)
    assert all(view.indicator_face not in next_draws(Game.from_view(view, s)) for s in range(30))


def test_another_seats_opening_can_be_completed_however_rare_the_rack():
    view = {
        "rules": {"game": "101", "min_pairs": 10},
        "seat": 1,
        "indicator": "Y5",
        "rack": [f"{colour}{number}" for colour in "RBK" for number in range(2, 9)],
        "stock": 20,
        "piles": ["", "", "", ""],
        "melds": [{"seat": 0, "kind": "pair", "tiles": "K1 K1"}],
        "turn": {"seat": 0, "opening": True},
    }
    game = Game.from_view(view, seed=1)
    assert game.view(1) == View.from_dict(view)
    check_playable(game)


def test_a_view_stays_as_it_was_and_holds_no_way_to_the_game():
    steps = positions_of(3, "101", house=False, visible_discards="top", max_turns=200)
    game = next(game for game in steps if len(game.moves) == 12)
    view, before = game.view(0), game.view(0).to_dict()
    next(steps)
    assert view.to_dict() == before == pickle.loads(pickle.dumps(view)).to_dict()
    assert view.moves is None
    assert view.knowledge.base is None
    assert not any(held is game or held is game.rows for held in gc.get_referents(vars(view)))
