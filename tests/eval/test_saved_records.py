"""`--records` loses neither what was there nor what was played."""

import json
import os
import resource
import signal
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from command_line import okey
from okey_eval import evaluate
from stored_games import read_games


def play(path, hands=4):
    evaluate("easy", "easy", hands=hands, records=path, workers=1)


def hands_in(path):
    return len(list(read_games(path)))


def test_each_earlier_file_is_set_aside(tmp_path):
    path = tmp_path / "hands.jsonl"
    play(path, 12)
    for number, hands in ((1, 8), (2, 4)):
        with pytest.warns(UserWarning, match=f"is kept as hands.jsonl.old-{number}"):
            play(path, hands)
    assert [hands_in(file) for file in sorted(tmp_path.iterdir())] == [4, 12, 8]


def test_a_link_is_written_through_and_its_target_set_aside(tmp_path):
    link, target = tmp_path / "link.jsonl", tmp_path / "target"
    link.symlink_to(target)
    play(link, 8)
    with pytest.warns(UserWarning, match="target.old-1"):
        play(link)
    assert link.is_symlink() and (hands_in(target), hands_in(f"{target}.old-1")) == (4, 8)


def test_an_empty_file_is_filled_in_place(tmp_path):
    with (tmp_path / "hands.jsonl").open("w+") as held:
        play(held.name)
        assert len(held.readlines()) == 4


def test_a_pipe_is_written_through(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        play(pipe)
        assert pipe.is_fifo() and len(reader.readlines()) == 4


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("length", [("--hands", 400), ("--matches", 40)])
@pytest.mark.parametrize("name", ["hands.jsonl", "hands.jsonl.gz"])
def test_a_full_disk_keeps_and_reports_the_same_whole_deals(name, length, tmp_path):
    command = ("eval", "easy", "medium", "--rules", "short", "--json", "--records")
    assert okey(*command, tmp_path / f"all-{name}", *length).json["complete"]
    with room_for((tmp_path / f"all-{name}").stat().st_size // 2):
        stopped = okey(*command, tmp_path / name, *length)
    assert stopped.status == 2 and f"{name}: File too large" in stopped.err
    report = json.loads(stopped.out)
    assert report["hands"] == hands_in(tmp_path / name) > 0 and not report["complete"]
    shorter = okey(*command, tmp_path / "again", length[0], report[length[0][2:]]).json
    assert (report["hands"], report["edge"]) == (shorter["hands"], shorter["edge"])


def test_sigterm_keeps_and_reports_the_finished_deals(tmp_path, monkeypatch):
    path, handler = tmp_path / "hands.jsonl", signal.getsignal(signal.SIGTERM)

    def act(view):
        if path.exists():
            signal.raise_signal(signal.SIGTERM)
        return view.legal[0]

    module = SimpleNamespace(agent=lambda rules, seed: SimpleNamespace(act=act))
    monkeypatch.setitem(sys.modules, "terminated", module)
    stopped = okey("eval", "py:terminated:agent", "medium", "--records", path, "--json")
    report = json.loads(stopped.out)
    assert (stopped.status, report["complete"]) == (130, False)
    assert report["hands"] == hands_in(path) == 16
    assert signal.getsignal(signal.SIGTERM) is handler
