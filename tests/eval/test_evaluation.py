"""An evaluation's figures are those of the hands that it played."""

import subprocess
import sys
from collections import Counter, defaultdict
from statistics import fmean, stdev

import pytest

from okey_agents import load
from okey_agents.protocol import PlannedAgent
from okey_env import BatchEnv, Game, Rules
from okey_env.core.moves import SHOW
from okey_env.errors import IllegalMoveError, OkeyError
from okey_env.formats.records import read_records
from okey_eval import evaluate
from okey_eval.play.schedule import Schedule
from processes import ENVIRONMENT
from stored_games import read_games

TABLES = ["classic", "team", "101", "team101"]
SMALL_TABLES = [{"game": "classic", "players": 2}, {"game": "101", "players": 3}]


@pytest.fixture
def played(tmp_path):
    """The result of `medium` against `easy`, and its records once they have been replayed."""

    def play(rules, **options):
        path = tmp_path / "hands.jsonl.gz"
        result = evaluate("medium", "easy", rules, records=path, **options)
        return result, [record for _, record, _ in read_games(path)]

    return play


def edge_in(record):
    scores = list(zip(record["agents"], record["scores"], strict=True))
    own, others = (fmean(s for name, s in scores if name == side) for side in ("medium", "easy"))
    return own - others if record["rules"]["game"] == "classic" else others - own


def deal_of(record):
    return record["starter"], record["stock"], *record["racks"]


class ThroughViews:
    """An agent with nothing but `act`."""

    def __init__(self, agent):
        self.act = agent.act


@pytest.mark.parametrize("rules", TABLES + SMALL_TABLES, ids=str)
def test_edge_and_interval_are_taken_over_deals_played_through_every_seat(rules, played):
    result, records = played(rules, hands=240)
    deals = defaultdict(list)
    for record in records:
        deals[deal_of(record)].append(record)
    for hands in deals.values():
        seats = [seat for r in hands for seat, name in enumerate(r["agents"]) if name == "medium"]
        assert sorted(seats) == list(range(len(hands[0]["racks"])))
    edges = [fmean(map(edge_in, hands)) for hands in deals.values()]
    won = [r["finisher"] is not None and r["agents"][r["finisher"]] == "medium" for r in records]
    assert result.hands == len(records) == 240
    assert result.edge == pytest.approx(fmean(edges))
    assert result.win_rate == pytest.approx(fmean(won))
    margin = 2 * stdev(edges) / len(edges) ** 0.5
    assert result.edge_ci95[1] - result.edge == pytest.approx(margin, rel=0.011)


@pytest.mark.parametrize(
    ("rules", "field", "partner", "lineup"),
    [
        ("classic", ["x=easy", "random", "y=easy"], None, ["me", "x", "random", "y"]),
        ("101", ["easy", "random"], None, ["me", "easy", "random", "easy"]),
        ("team", ["easy", "random"], None, ["me", "easy", "me", "random"]),
        ("team101", "easy", "you=random", ["me", "easy", "you", "easy"]),
    ],
)
def test_a_field_and_a_partner_sit_in_the_order_of_play(rules, field, partner, lineup, tmp_path):
    path = tmp_path / "hands.jsonl"
    result = evaluate("me=medium", field, rules, 16, partner=partner, records=path)
    records = [record for _, record in read_records(path)]
    assert list(result.lineup) == lineup
    assert [r["agents"] for r in records] == [lineup[-n:] + lineup[:-n] for n in range(4)] * 4
    for name, habits in zip(result.agents, result.play, strict=True):
        seats = [pair for r in records for pair in zip(r["agents"], r["scores"], strict=True)]
        assert habits["score"] == pytest.approx(fmean(s for who, s in seats if who == name))
    sign, edges = -1 if "101" in rules else 1, []
    for table, record in enumerate(records):
        own, *others = record["scores"][table % 4 :] + record["scores"][: table % 4]
        edges.append(sign * (own - fmean(others[::2] if "team" in rules else others)))
    assert result.edge == pytest.approx(fmean(edges))


def test_a_python_factory_gets_its_argument(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    factory = "def make(rules, seed, text): return okey_agents.load(text.strip('x:'), rules, seed)"
    (tmp_path / "with_argument.py").write_text(f"import okey_agents\n{factory}")
    made = evaluate("py:with_argument:make:x:medium", "easy", hands=40, seed=0)
    assert made.edge_ci95 == evaluate("medium", "easy", hands=40, independent=True).edge_ci95


def test_hands_are_rounded_up_to_whole_deals():
    assert evaluate("easy", "random", {"game": "classic", "players": 3}, hands=100).hands == 102


def test_independent_hands_repeat_no_deal_and_still_go_through_every_seat(played):
    _, records = played("classic", hands=80, independent=True)
    assert len({deal_of(record) for record in records}) == 80
    places = Counter((r["agents"].index("medium") - r["starter"]) % 4 for r in records)
    assert places == {0: 20, 1: 20, 2: 20, 3: 20}


def test_the_explaining_figures_are_those_of_the_records(played):
    result, records = played({"game": "101", "threshold": 51}, hands=400)
    opened, finished, okeys = [], [], 0
    for record in records:
        view = Game.from_record(record).view(seat := record["agents"].index("medium"))
        turn = 1
        for move in (move for mover, move in view.history if mover == seat):
            if move.startswith(("run", "set", "pair")):
                opened.append(turn)
                break
            turn += move.startswith("discard")
        if record["finisher"] == seat:
            finished.append(sum(m.startswith("discard") for s, m in view.history if s == seat) + 1)
            okeys += record["moves"][-1] == "finish O"
    play = result.play[0]
    assert play["opening_rate"] == len(opened) / 400
    assert play["turns_to_open"] == pytest.approx(fmean(opened))
    assert play["finish_rate"] == len(finished) / 400
    assert play["turns_to_finish"] == pytest.approx(fmean(finished))
    assert play["okey_finish_rate"] == okeys / 400 > 0


# The last two seats of the second often play for hundreds of hands.
@pytest.mark.parametrize(
    ("rules", "count"), [("short", 24), (Rules.preset("101", limit=300, at_limit="eliminate"), 8)]
)
def test_matches_go_on_from_their_totals_and_give_places(rules, count, played):
    result, records = played(rules, matches=count)
    matches = defaultdict(list)
    for record in records:
        matches[record["match"]].append(record)
    for hands in matches.values():
        totals = {}
        for hand in hands:
            for player, total, score in zip(
                *map(hand.get, ("seating", "totals", "scores")), strict=True
            ):
                assert totals.get(player, total) == total
                totals[player] = total + score
    assert (result.matches, result.hands) == (len(matches), len(records))
    assert result.edge == pytest.approx(
        fmean(edge_in(r) for r in records if "medium" in r["agents"])
    )
    assert sum(result.places) == pytest.approx(1)
    assert result.match_win_rate == result.places[0]


def test_places_are_those_of_the_final_totals(played):
    result, records = played(Rules.preset("101", hands=1), matches=40)
    ahead = [
        sum(s < r["scores"][r["agents"].index("medium")] for s in r["scores"]) for r in records
    ]
    assert result.places == [ahead.count(place) / len(ahead) for place in range(4)]


def test_a_match_that_nobody_can_end_is_cut_short():
    rules = Rules.preset("classic", players=2, max_turns=1, start_points=5000)
    assert evaluate("easy", "easy", rules, matches=2).matches_cut_short == 2


def test_an_environment_and_an_evaluation_both_play_a_long_match_to_its_end():
    rules = Rules.preset("classic", players=2, max_turns=1, hands=1200)
    result = evaluate("easy", "easy", rules, matches=2)
    assert (result.hands, result.matches_cut_short) == (2400, 0)
    batch, hands = BatchEnv(rules, tables=1, episode="match"), 0
    out = batch.reset()
    while not out.done[0]:
        action = out.action_mask.argmax(axis=1)
        out, hands = batch.step(action), hands + (action[0] != SHOW)
    assert (hands, out.truncated[0]) == (1200, False)


@pytest.mark.parametrize("length", [{"hands": 200}, {"matches": 20}])
def test_the_number_of_workers_changes_nothing(length, tmp_path, monkeypatch):
    monkeypatch.setattr(PlannedAgent, "deals_at_once", 8)
    one, three = (
        evaluate(
            "medium", "easy", "101", **length, adjust=True, workers=n, records=tmp_path / str(n)
        )
        for n in (1, 3)
    )
    assert one == three
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


@pytest.mark.parametrize("rules", ["classic", "team101"])
def test_an_agent_plays_the_same_from_views_as_from_the_batch(rules):
    medium = load("medium", rules, seed=3)
    direct, by_views = (evaluate(a, "easy", rules, 24) for a in (medium, ThroughViews(medium)))
    assert (direct.edge, direct.edge_ci95, direct.play) == (
        by_views.edge,
        by_views.edge_ci95,
        by_views.play,
    )


def test_an_agent_against_itself_comes_out_level():
    result = evaluate("medium", "medium", "classic", hands=100, adjust=True)
    assert (result.edge_ci95, result.significant) == ((-6 / 25, 6 / 25), False)
    assert result.adjusted_edge_ci95 == pytest.approx(result.edge_ci95, abs=1e-6)
    assert result.win_rate_ci95[0] < result.win_rate < result.win_rate_ci95[1]
    assert "level on every deal" in result.verdict


def test_never_winning_in_a_short_run_does_not_prove_a_win_rate_of_zero():
    no_wins = evaluate("random", "medium", "classic", hands=40)
    assert no_wins.win_rate_ci95 == pytest.approx((0, 0.3085), abs=1e-4)


def test_seeds_and_purposes_have_deals_of_their_own():
    edges = [
        evaluate("medium", "easy", "101", 40, seed, _purpose=purpose).edge
        for seed, purpose in ((0, "eval"), (1, "eval"), (0, "select"))
    ]
    assert len(set(edges)) == 3
    assert edges[0] == evaluate("medium", "easy", "101", 40).edge


def test_an_agents_seed_deals_none_of_its_hands(played):
    _, records = played("classic", hands=8, seed=5)
    seed = Schedule(Rules("classic"), 8, 5).agent_seed
    _, guessed = played("classic", hands=8, seed=seed)
    stocks = {record["stock"] for record in [*guessed, Game.deal("classic", seed).record()]}
    assert not stocks & {record["stock"] for record in records}


def test_an_illegal_move_stops_the_run_and_keeps_the_finished_deals(tmp_path):
    class Tiring:
        moves = 0

        def act(self, view):
            self.moves += 1
            return view.legal[0] if self.moves < 400 else "pass"

    with pytest.raises(IllegalMoveError, match=r"Tiring made an illegal move.*cannot pass"):
        evaluate(Tiring(), "medium", "classic", hands=1000, records=tmp_path / "hands.jsonl")
    assert len(list(read_records(tmp_path / "hands.jsonl"))) == 16


def test_a_run_that_plays_nothing_leaves_older_records_alone(tmp_path):
    class Mute:
        def act(self, view):
            return None

    (tmp_path / "hands.jsonl").write_text("older")
    with pytest.raises(IllegalMoveError):
        evaluate(Mute(), "easy", records=tmp_path / "hands.jsonl")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"hands": 0}, "hands must be"),
        ({"hands": 2.5}, "hands must be"),
        ({"matches": -1}, "matches must be"),
        ({"seed": "one"}, "the seed"),
        ({"workers": 0}, "workers must be"),
        ({"move_timeout": 0}, "move timeout"),
        ({"records": "no/such/folder.jsonl"}, "folder does not exist"),
        ({"startup_timeout": -1}, "start-up timeout"),
        ({"on_failure": "ignore"}, '"stop" or "forfeit"'),
        ({"partner": "easy"}, "needs rules with teams"),
        ({"b": ["easy"] * 4}, "4 agents for 3 seats"),
        ({"a": "easy=medium"}, 'two different agents are named "easy"'),
        ({"a": 7}, "an object with act"),
        ({"a": load("easy", "101")}, "loaded for 101"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(OkeyError, match=cause):
        evaluate(**{"a": "easy", "b": "easy"} | options)


def test_baselines_are_measured_without_torch():
    script = "import sys, okey_eval; okey_eval.evaluate('medium', 'easy', hands=8, adjust=True)"
    script += "; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], env=ENVIRONMENT, check=True)
