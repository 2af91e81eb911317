"""`okey dataset` and `imitate`."""

import json
import signal
import unicodedata
from dataclasses import replace

import numpy as np
import pytest

import okey_agents
from command_line import okey
from okey_agents.nets.checkpoint import Checkpoint
from okey_env import BatchEnv, Encoding, Game, env
from okey_env.formats.records import read_records
from okey_train import dataset


@pytest.fixture(scope="module")
def hands(tmp_path_factory):
    """`hard` against three `easy`, by game."""
    folder = tmp_path_factory.mktemp("records")
    for game in ("classic", "101"):
        options = ("--rules", game, "--hands", 200, "--records", folder / f"{game}.jsonl")
        assert okey("eval", "hard", "easy", "--workers", 1, *options).status == 0
    return lambda game: folder / f"{game}.jsonl"


def saved(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def first(path, count):
    return [record for _, record in read_records(path)][:count]


@pytest.mark.parametrize(
    ("game", "encoding", "actions"),
    [("classic", 1, "planned"), ("101", 2, "planned"), ("101", 2, "atomic")],
)
def test_the_rows_play_their_hands_again(game, encoding, actions, hands, tmp_path):
    records, out = first(hands(game), 3), tmp_path / "rows.npz"
    options = ("--encoding", encoding, "--actions", actions, "--state", "--out", out, "--json")
    told = okey("dataset", saved(tmp_path / "few.jsonl", records), *options).json
    rows, code = dict(np.load(out)), Encoding(game, actions, encoding=encoding)
    assert (told["decisions"], told["unmatched_turns"]) == (len(rows["action"]), 0)
    for number, record in enumerate(records):
        played = Game.from_record(record | dict.fromkeys(("moves", "end", "finisher", "scores")))
        points = np.array(record["scores"]) * (1 if game == "classic" else -1)
        table = env(game, actions=actions, encoding=encoding)
        table.reset(options={"record": played.record()})
        for row in np.flatnonzero(rows["hand"] == number):
            assert np.array_equal(table.state(), rows["state"][row])
            table.step(rows["action"][row])
            seen = code.observe(view := played.view(played.seat))
            assert all(np.array_equal(seen[name], rows[name][row]) for name in seen)
            edge = (4 * points[view.seat] - points.sum()) / 3
            assert (rows["seat"][row], rows["edge"][row]) == (view.seat, pytest.approx(edge))
            for move in code.moves(view, rows["action"][row]):
                played.play(move)
        assert played.record()["moves"] == record["moves"]


def test_table_moves_in_another_order_are_matched_and_half_a_plan_is_counted(hands, tmp_path):
    def counts(record):
        path = saved(tmp_path / "one.jsonl", [record])
        told = okey("dataset", path, "--out", tmp_path / "one.npz", "--json").json
        (tmp_path / "one.npz").unlink()
        return told["plans"], told["unmatched_turns"]

    for record in first(hands("101"), 40):
        moves = record["moves"]
        at = next(i for i, move in enumerate(moves) if move.startswith("discard") and i > 1)
        adds = [i for i in range(at, len(moves) - 1) if moves[i][:3] == moves[i + 1][:3] == "add"]
        if adds and moves[adds[-1]].split()[2] != moves[adds[-1] + 1].split()[2]:
            break
    (plans, unmatched), at = counts(record), adds[-1]
    turned = [*moves[:at], moves[at + 1], moves[at], *moves[at + 2 :]]
    assert (unmatched, counts(record | {"moves": turned})) == (0, (plans, 0))

    game = Game.from_record(
        record | {"moves": moves[: at + 1], "end": None, "scores": None, "finisher": None}
    )
    game.play(f"discard {moves[at + 1].split()[1]}")
    easy = okey_agents.load("easy", "101")
    while not game.over:
        game.play(easy.act(game.view(game.seat)))
    assert counts(game.record())[1] == 1


def test_one_players_rows_come_from_a_file_with_faults_which_are_told(hands, tmp_path):
    good, foreign, unfinished = first(hands("classic"), 3)
    unfinished |= {"moves": unfinished["moves"][:4], "end": None, "finisher": None, "scores": None}
    records = [good, {"moves": 3}, foreign | {"scores": [9, 9, 9, 0]}, unfinished]
    path, out = (
        saved(tmp_path / "mixed.jsonl", records + first(hands("101"), 1)),
        tmp_path / "a.npz",
    )
    out.write_text("earlier")
    with pytest.warns(UserWarning) as notices:
        told = okey("dataset", path, "--out", out, "--agent", "hard", "--json").json
    text = " ".join(str(notice.message) for notice in notices)
    assert all(part in text for part in ("line 2", "house rules", "not played out", "not of the"))
    assert (told["hands"], told["skipped_hands"]) == (2, 3)
    rows = np.load(out)
    assert set(zip(rows["hand"].tolist(), rows["seat"].tolist(), strict=True)) == {
        (line, records[line]["agents"].index("hard")) for line in (0, 2)
    }
    assert (tmp_path / "a.npz.old-1").read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("dataset FILE --out a.npz --agent herd", 'did you mean "hard"'),
        ("dataset FILE --out a.csv", "ends in .npz"),
        ("dataset FILE --out a.npz --encoding 3", "1 or 2"),
        ("dataset nowhere --out a.npz", "nowhere"),
        ("dataset FILE --out no/a.npz", "no/a.npz"),
        ("train imitate --out run", "--set imitate.records=FILE"),
        ("train imitate --out run --set imitate.records=FILE --set imitate.player=7", '"easy", '),
    ],
)
def test_a_refusal_leaves_nothing_behind(arguments, cause, hands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = okey(*(word.replace("FILE", str(hands("classic"))) for word in arguments.split()))
    assert outcome.status == 2 and cause in outcome.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_name_is_the_same_with_its_accents_joined_or_apart(form, hands, tmp_path):
    records = [
        record | {"agents": [unicodedata.normalize(stored, "Şükrü"), "b", "c", "d"]}
        for record, stored in zip(first(hands("classic"), 2), ("NFC", "NFD"), strict=True)
    ]
    chosen = (saved(tmp_path / "a.jsonl", records), "--agent", unicodedata.normalize(form, "Şükrü"))
    assert okey("dataset", *chosen, "--out", tmp_path / "a.npz", "--json").json["hands"] == 2
    assert okey("rate", *chosen, "--reference", "easy", "--json").json["hands"] == 2


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_partial_file(number, hands, tmp_path, monkeypatch):
    def stop(*_):
        assert list(tmp_path.glob(".a.npz*")) and callable(signal.getsignal(number))
        signal.raise_signal(number)

    monkeypatch.setattr(dataset, "arrays_of", stop)
    before = signal.signal(number, signal.SIG_DFL)
    assert okey("dataset", hands("classic"), "--out", tmp_path / "a.npz").status == 130
    assert (signal.signal(number, before), list(tmp_path.iterdir())) == (signal.SIG_DFL, [])


def test_imitation_tells_of_faults_though_it_never_reaches_the_end_of_the_file(hands, tmp_path):
    good = first(hands("classic"), 200)
    left = {"moves": [], "end": None, "finisher": None, "scores": None}
    lines = [each for record in good for each in (record, {"moves": 3}, record | left)] + good[:9]
    keys = (f"imitate.records={saved(tmp_path / 'a.jsonl', lines)}", "imitate.minibatches=1")
    settings = (f"--set={key}" for key in (*keys, "select.hands=8"))
    with pytest.warns(UserWarning) as notices:
        assert (
            okey("train", "imitate", "--out", tmp_path / "run", "--steps=1", *settings).status == 0
        )
    text = " ".join(str(notice.message) for notice in notices)
    assert all(part in text for part in ("line 2:", "100 hands not played out so far"))
    assert text.count("skipped 100 bad lines") == 1


def agreement(spec, teacher, game):
    batch, same = BatchEnv(game, 64, seed=9), []
    agents, out = [okey_agents.load(each, game) for each in (spec, teacher)], batch.reset()
    for _ in range(50):
        own, taught = (agent.actions(batch) for agent in agents)
        same += (own == taught)[out.action_mask.sum(axis=1) > 1].tolist()
        out = batch.step(taught)
    return np.mean(same)


@pytest.mark.parametrize(("game", "least"), [("classic", 0.8), ("101", 0.6)])
def test_a_copy_plays_like_its_player_and_can_be_trained_further(game, least, hands, tmp_path):
    run = tmp_path / "copy"
    keys = (f"imitate.records={hands(game)}", "imitate.player=hard", "select.hands=8")
    arguments = ("train", "imitate", "--out", run, *(f"--set={key}" for key in keys))
    assert okey(*arguments, "--steps", 2).status == 0
    assert okey(*arguments, "--steps", 4, "--resume", "--json").json["best_step"] == 4
    untrained = run / "checkpoints" / "step-0000000.safetensors"
    assert agreement(run, "hard", game) > max(least, agreement(untrained, "hard", game))

    sizes = ("td.tables=8", "td.minibatches=1", "select.hands=8", "select.final_hands=8")
    further = ("--out", tmp_path / "more", "--steps", 1, "--start-from", run)
    assert okey("train", game, *further, *(f"--set={key}" for key in sizes)).status == 0
    assert Checkpoint.read(tmp_path / "more").net == {"hidden": Checkpoint.read(run).net["hidden"]}


def test_a_copy_of_a_weak_player_gives_away_as_much_as_that_player(hands, tmp_path):
    keys = (f"imitate.records={hands('classic')}", "imitate.player=easy", "select.hands=8")
    arguments = ("train", "imitate", "--steps", 3, *(f"--set={key}" for key in keys))
    assert okey(*arguments, "--out", tmp_path / "copy").status == 0
    copy = Checkpoint.read(tmp_path / "copy")
    replace(copy, net={"hidden": copy.net["hidden"]}).save(tmp_path / "plain")
    field = [f"--field={name}={tmp_path / name}" for name in ("copy", "plain")]
    path = tmp_path / "hands.jsonl"
    assert (
        okey("eval", "easy", *field, "--hands", 240, "--independent", "--records", path).status == 0
    )
    players = okey("rate", path, "--all", "--quick", "--workers", 1, "--json").json["players"]
    losses = {each["name"]: each["loss"] for each in players}
    assert losses["plain"] < losses["copy"] == pytest.approx(losses["easy"], rel=0.25)
