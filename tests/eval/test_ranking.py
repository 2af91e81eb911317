"""Ratings, the tournament's folder and its report."""

import csv
import itertools
import json
import re
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

from okey_agents.protocol import PlannedAgent
from okey_agents.spec import parse_all
from okey_env import Rules
from okey_eval import evaluate
from okey_eval.play.schedule import Schedule
from okey_eval.ranking.ratings import rank
from okey_eval.ranking.tournament import Tournament
from okey_eval.reports.ranking import as_text, write_report
from okey_eval.statistics import mean_of
from processes import ROOT

SCHEDULE = Schedule(Rules("101"), 80, seed=0)
FIELD = ["easy", "medium", "random"]


def noisy(means, deals=400):
    edges = np.array(means, float)[:, :, None]
    edges = edges + np.random.default_rng(0).normal(size=(*edges.shape[:2], deals))
    return edges * ~np.eye(len(means), dtype=bool)[:, :, None]


def test_ratings_are_the_weighted_least_squares_fit_with_their_mean_at_zero():
    edges = noisy(np.random.default_rng(1).normal(scale=30, size=(4, 4)))
    pairs = list(itertools.combinations(range(4), 2))
    design = np.array([np.eye(4)[a] - np.eye(4)[b] for a, b in pairs])
    leads = np.array([(edges[a, b].mean() - edges[b, a].mean()) / 2 for a, b in pairs])
    errors = np.hypot(10.1, leads)
    ratings = np.linalg.lstsq(design / errors[:, None], leads / errors)[0]
    fitted = dict(zip("abcd", ratings, strict=True))
    agents = rank("abcd", SCHEDULE, edges).agents
    assert {agent.name: agent.rating for agent in agents} == pytest.approx(fitted)
    assert [agent.name for agent in agents] == sorted(fitted, key=fitted.get, reverse=True)


def test_a_hopeless_entrant_hardly_moves_the_others():
    field, schedule = ["hard", "medium", "easy", "random"], Schedule(Rules("101"), 400, seed=0)
    edges = Tournament(parse_all(field), schedule).play(workers=1)
    with_it, without = (
        [agent.rating for agent in rank(field[:count], schedule, edges[:count, :count]).agents]
        for count in (4, 3)
    )
    assert np.diff(with_it[:3]) == pytest.approx(np.diff(without), rel=0.25)


def test_the_verdict_says_who_is_best_and_how_sure_that_is():
    clear = rank("abc", SCHEDULE, noisy([[0, 1, 2], [-1, 0, 1], [-2, -1, 0]]))
    assert clear.verdict.startswith("a is best, with 95% confidence: it leads the next, b, by +")
    close = rank("abc", SCHEDULE, noisy([[0, 0, 1], [0, 0, 1], [-1, -1, 0]]))
    assert re.match("[ab] rates highest, but [ab] may be as good", close.verdict)
    assert close.verdict in as_text(close)


def test_medium_is_at_zero_and_the_bootstrap_agrees_with_the_formula():
    edges = noisy([[0, 3], [-1, 0]])
    mine, medium = rank(["mine", "medium"], SCHEDULE, edges).agents
    lead = mean_of((edges[0, 1] - edges[1, 0]) / 2)
    assert (medium.rating, medium.rating_ci95) == (0, (0, 0))
    assert mine.rating_ci95 == pytest.approx(lead.ci95, abs=0.1 * lead.margin)


def test_only_the_anchor_is_certain_when_all_deals_agree():
    ranking = rank(["twin", "medium"], SCHEDULE, np.zeros((2, 2, 101)))
    assert [agent.rating_ci95 for agent in ranking.agents] == [(-3, 3), (0, 0)]
    assert [pair.edge_ci95 for pair in ranking.pairs] == [(-3, 3)] * 2


def test_a_circle_of_wins_is_pointed_out():
    names = ["rock", "scissors", "paper"]
    circle = rank(names, SCHEDULE, noisy([[0, 1, -1], [-1, 0, 1], [1, -1, 0]]))
    assert "rock beats scissors" in as_text(circle)
    assert not rank(names, SCHEDULE, noisy([[0, 1, 1], [-1, 0, 1], [-1, -1, 0]])).circles


def test_each_pair_plays_the_deals_of_an_evaluation():
    ranking = rank(FIELD, SCHEDULE, Tournament(parse_all(FIELD), SCHEDULE).play())
    assert len(ranking.pairs) == 6
    for pair in ranking.pairs:
        assert pair.edge_ci95 == pytest.approx(evaluate(pair.a, pair.b, "101", 80).edge_ci95)


def test_an_interrupted_tournament_goes_on_from_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(PlannedAgent, "deals_at_once", 5)

    def interrupt(done, total):
        if done == 200:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Tournament(parse_all(FIELD), SCHEDULE).play(tmp_path, workers=2, show=interrupt)
    shown = []
    resumed = Tournament(parse_all(FIELD), SCHEDULE).play(
        tmp_path, show=lambda done, _: shown.append(done)
    )
    assert shown == list(range(220, 481, 20))
    assert np.array_equal(resumed, Tournament(parse_all(FIELD), SCHEDULE).play(workers=1))


def test_a_folder_of_format_1_is_read_and_its_deals_are_still_dealt(tmp_path):
    stored = shutil.copytree(ROOT / "tests/formats/tournament-1", tmp_path / "stored")
    ranking = json.loads((stored / "ranking.json").read_text())
    (stored / "deals/0-1.npy").unlink()
    field = ["easy", "medium"]
    now = rank(field, SCHEDULE, Tournament(parse_all(field), SCHEDULE).play(stored)).to_dict()
    assert now.keys() >= ranking.keys()
    assert [pair["edge"] for pair in now["pairs"]] == pytest.approx(
        [pair["edge"] for pair in ranking["pairs"]]
    )


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_in_the_report_and_the_spreadsheets(tmp_path):
    names = ["<script>alert(1)</script>", '=SUM(1,"2")', "$\\bad{$ & {0} 牌"]
    ranking = rank(names, SCHEDULE, noisy([[0, 1, -1], [-1, 0, 1], [1, -1, 0]]))
    write_report(ranking, tmp_path)
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "script" not in page.tags
    assert all(name in page.text for name in names)
    assert ("svg" in page.tags, page.addresses) == (True, [])
    for file, column in (("ratings.csv", "name"), ("pairs.csv", "a"), ("pairs.csv", "b")):
        rows = csv.DictReader((tmp_path / file).read_text(encoding="utf-8").splitlines())
        assert {row[column] for row in rows} == {names[0], "'" + names[1], names[2]}
