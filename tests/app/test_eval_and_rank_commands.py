"""`okey eval` and `okey rank`."""

import json
import signal
import subprocess
import sys
import tempfile

import pytest

import faulty_bot
from command_line import okey
from okey_eval import evaluate
from processes import ENVIRONMENT, OKEY, ROOT, wait_until, wait_until_gone


def test_json_has_the_fields_of_format_1():
    stored = json.loads((ROOT / "tests/formats/evaluation-1.json").read_text())
    now = okey(
        "eval", "medium", "easy", "--rules", "101", "--matches", 40, "--adjust", "--json"
    ).json
    assert now.keys() >= stored.keys()
    assert now["play"][0].keys() >= stored["play"][0].keys()
    assert now["edge"] == evaluate("medium", "easy", "101", matches=40).edge


def test_a_single_deal_still_gives_json():
    assert okey("eval", "easy", "random", "--hands", 1, "--json").json["edge_ci95"] == [None, None]


def test_the_text_explains_the_edge():
    text = okey(
        "eval", "easy", "random", "--rules", "101", "--set", "threshold=51", "--hands", 200
    ).out
    for words in ("threshold=51", "easy is stronger", "turns to open", "penalties", "time for a"):
        assert words in text


def test_a_bot_that_crashes_stops_the_run_and_the_results_so_far_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    bot, records = faulty_bot.spec("crash", 700, tmp_path / "pids"), tmp_path / "hands.jsonl"
    outcome = okey("eval", bot, "easy", "--records", records, "--workers", 1, "--json")
    so_far = json.loads(outcome.out)
    assert (outcome.status, so_far["complete"]) == (2, False)
    assert "out of ideas" in outcome.err
    assert len(okey("replay", records, "--json").json) == so_far["hands"] > 0
    wait_until_gone(tmp_path / "pids")


def test_each_worker_starts_the_bot_once_and_one_failure_ends_them_all(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    outcome = okey(
        "eval", faulty_bot.spec("illegal", 700, tmp_path / "pids"), "easy", "--workers", 3
    )
    assert (outcome.status, "cannot pass" in outcome.err) == (2, True)
    assert len((tmp_path / "pids").read_text().splitlines()) == 3
    wait_until_gone(tmp_path / "pids")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_no_hanging_bot_outlives_the_run(ending, tmp_path):
    pids = tmp_path / "pids"
    command = [*OKEY, "eval", faulty_bot.spec("hang", 0, pids), "easy", "--workers", "2"]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE) as run:
        wait_until(lambda: pids.exists() and len(pids.read_text().split()) == 4)
        run.send_signal(ending)
        assert b"Traceback" not in run.communicate(timeout=120)[1]
    assert run.returncode in (130, -signal.SIGKILL)
    wait_until_gone(pids)


def test_rank_puts_the_best_first_and_writes_its_report(tmp_path):
    ranking = okey(
        "rank", "random", "medium", "easy", "--hands", 400, "--out", tmp_path, "--json"
    ).json
    assert [agent["name"] for agent in ranking["agents"]] == ["medium", "easy", "random"]
    assert json.loads((tmp_path / "ranking.json").read_text()) == ranking
    again = okey("rank", "random", "medium", "easy", "--hands", 400, "--out", tmp_path)
    assert again.out.endswith(f"Report: {tmp_path / 'report.html'}\n")


def test_the_opponents_are_b_or_a_field():
    text = okey("eval", "me=easy", "--field", "random", "--field", "medium", "--hands", 8).out
    assert text.startswith("me against random and medium: classic")
    text = okey(
        "eval", "easy", "random", "--partner", "medium", "--rules", "team", "--hands", 8
    ).out
    assert text.startswith("easy with medium against random")
    for opponents in ([], ["easy", "--field", "easy"]):
        assert "either as B or with --field" in okey("eval", "easy", *opponents).err


def test_one_entrants_crashes_do_not_cost_the_tournament(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    bot = "shaky=" + faulty_bot.spec("crash", 600, tmp_path / "pids")
    rank = ["rank", bot, "easy", "--hands", 40, "--workers", 1, "--out", tmp_path / "ranking"]
    with pytest.warns(UserWarning, match="out of ideas"):
        forfeits = okey(*rank, "--on-failure", "forfeit", "--json").json["forfeits"]
    assert forfeits["shaky"] > forfeits["easy"] == 0
    assert f"forfeited {forfeits['shaky']} turns" in okey(*rank, "--resume").out
    assert "forfeited" in okey(*rank, "--resume", "--on-failure", "random").out
    assert "another agent played the turns" in okey(*rank, "--resume", "--on-failure", "hard").err
    assert "forfeited" in (tmp_path / "ranking/report.html").read_text("utf-8")
    wait_until_gone(tmp_path / "pids")


def test_torchrun_shares_the_deals_and_gives_the_same_ranking():
    # Three chunks, so that one process has none in the last round.
    rank = ["rank", "easy", "random", "--rules", "team101", "--hands", "2100", "--json"]
    launcher = [
        sys.executable,
        ROOT / "tests/support/loopback_torchrun.py",
        "--nproc-per-node",
        "2",
    ]
    alone = okey(*rank).json
    done = subprocess.run(
        [*launcher, "-m", "okey_app", *rank], env=ENVIRONMENT, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout) == alone
