"""What the commands of a release wrote. Later ones go on from it, and keep its fields."""

import shutil

import numpy as np
import pytest

from command_line import okey
from frozen import FORMATS, stored

RECORDS = FORMATS / "records-1.jsonl"


def test_a_comparison_of_format_1_keeps_its_deals_and_its_fields(tmp_path):
    folder, then = (
        shutil.copytree(FORMATS / "comparison-1", tmp_path / "out"),
        stored("comparison-1.json"),
    )
    now = okey("compare", "easy", "random", "--hands", 400, "--out", folder, "--json").json
    assert now.keys() >= then.keys()
    assert (now["hands"], now["verdict"]) == (then["hands"], then["verdict"])
    assert now["difference"] == pytest.approx(then["difference"])


@pytest.mark.parametrize(("command", "kind"), [("compare", "comparison"), ("rank", "tournament")])
def test_a_folder_of_format_2_knows_its_agents_and_keeps_its_deals(command, kind, tmp_path):
    folder = shutil.copytree(FORMATS / f"{kind}-2", tmp_path / "out")
    before = {file: file.stat().st_mtime_ns for file in folder.glob("deals/*")}
    assert okey(command, "champion-2", "easy", "--hands", 40, "--out", folder).status == 0
    assert {file: file.stat().st_mtime_ns for file in folder.glob("deals/*")} == before != {}


@pytest.mark.filterwarnings("ignore:.*left out")
def test_a_rating_has_the_fields_of_format_1():
    now, then = okey("rate", RECORDS, "--seat", 0, "--json").json, stored("rating-1.json")
    assert now.keys() >= then.keys()
    assert now["leaks"][0].keys() >= then["leaks"][0].keys()


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize(("name", "options"), [("1", []), ("1-state", ["--state"])])
def test_the_same_records_give_the_stored_data_set(name, options, tmp_path):
    out = tmp_path / "now.npz"
    assert okey("dataset", RECORDS, "--out", out, "--encoding", 2, *options).status == 0
    with np.load(out) as now, np.load(FORMATS / f"dataset-{name}.npz") as then:
        for array in then:
            np.testing.assert_array_equal(now[array], then[array], strict=True)


def test_a_score_and_a_replay_have_the_fields_of_format_1():
    now = okey("score", "easy", "--task", "classic-v1", "--hands", 40, "--json").json
    assert now.keys() >= stored("score-1.json").keys()
    assert now["score"] == pytest.approx(stored("score-1.json")["score"], abs=1e-3)
    now = okey("replay", RECORDS, "--keep-going", "--json").json
    assert now.items() >= stored("replay-1.json").items()


def test_a_rating_of_all_players_has_the_fields_of_format_1(tmp_path):
    okey("eval", "easy", "medium", "--hands", 4, "--records", records := tmp_path / "hands.jsonl")
    now, then = okey("rate", records, "--all", "--quick", "--json").json, stored("players-1.json")
    assert now.keys() >= then.keys()
    assert now["players"][0].keys() >= then["players"][0].keys()


def test_the_players_of_stored_records_are_still_found_by_name():
    rated = okey("rate", FORMATS / "records-named-1.jsonl", "--all", "--quick", "--json").json
    assert [(each["name"], each["hands"]) for each in rated["players"]] == [("easy", 12)]
