"""What the commands of a release wrote. Later ones go on from it, and keep its fields."""

import json
import shutil

import numpy as np
import pytest

from command_line import okey
from frozen import FORMATS

RECORDS = FORMATS / "records-1.jsonl"


def stored(name):
    return json.loads((FORMATS / name).read_text())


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
def test_the_same_records_give_the_stored_data_set(tmp_path):
    assert okey("dataset", RECORDS, "--out", tmp_path / "now.npz", "--encoding", 2).status == 0
    with np.load(tmp_path / "now.npz") as now, np.load(FORMATS / "dataset-1.npz") as then:
        for name in then:
            np.testing.assert_array_equal(now[name], then[name], strict=True)
