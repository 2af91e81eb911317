"""The table's server, through the requests that its page makes."""

import gzip
import json
import re
import socket
import sys
from datetime import date
from itertools import count, islice

import pytest
from fastapi.testclient import TestClient

import okey_agents
from browser_table import play_out
from command_line import okey
from conformance import stored_hands
from okey_app import coach
from okey_app.table import server, session
from okey_app.table.live_match import LiveMatch
from okey_app.table.menu import Menu, by_strength
from okey_app.table.scenes import live_scene
from okey_app.table.session import Session
from okey_env import Game, Rules
from okey_env.core.faults import Fault
from okey_env.options import PRESETS
from positions import position

OWN_ORIGIN = "http://127.0.0.1:8101"


class Visitor:
    """Makes the page's requests in process, and plays the person's seat as `medium` would."""

    def __init__(self, menu=None, seed=1):
        self.session = Session(menu or Menu(), seed)
        app = server.build_app(self.session)
        self.http = TestClient(app, base_url=OWN_ORIGIN, headers={server.PAGE_HEADER: "1"})

    def post(self, path, **body):
        return self.http.post(f"/api/{path}", json=body).json()

    def get(self, path):
        return self.http.get(f"/api/{path}").json()

    def upload(self, content):
        return self.http.post("/api/file?name=hands.jsonl", content=content).json()

    def sit(self, table, opponents=3):
        return self.post("match", table=table, opponents=["medium"] * opponents)

    def scenes(self):
        """Each answer until the hand is over."""
        live = self.session.live
        person = okey_agents.load("medium", live.game.rules)
        while not live.game.over:
            view = live.view
            yield self.post("play", moves=person.turn(view)) if view.to_move else self.post("step")


@pytest.fixture
def visit():
    visitors = []
    yield lambda *args, **options: visitors.append(Visitor(*args, **options)) or visitors[-1]
    for visitor in visitors:
        visitor.session.close()


def lines_of(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.mark.parametrize("preset", PRESETS)
def test_a_match_is_played_to_its_end(preset):
    live = LiveMatch(preset, Rules.preset(preset), ["easy", "medium", "medium"], seed=2)
    while not live.over:
        live.next_hand()
        play_out(live)
    sheet = live_scene(live)["match"]
    totals = [sheet["start"]] * 4
    for hand in sheet["played"]:
        assert hand["seating"][0] == 0
        for player, score in zip(hand["seating"], hand["scores"], strict=True):
            totals[player] += score
    assert sheet["over"] and sheet["totals"] == totals


def test_the_person_plays_on_at_a_smaller_table_until_eliminated():
    rules = Rules.preset("masabasi", limit=400)
    live = LiveMatch("house", rules, ["random", "medium", "medium"], seed=0)
    while not live.over:
        live.next_hand()
        play_out(live)
    assert live.records[-1]["agents"] in (["human", "medium"], ["human", "medium", "medium"])


@pytest.mark.parametrize(
    "rules",
    [
        Rules.preset("counted", teams=True),
        Rules.preset("101", threshold=51),
        Rules.preset("classic", visible_discards="top"),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore:champion plays with")
def test_no_answer_depends_on_a_hidden_tile(visit, rules):
    visitor = visit(Menu(own_rules=rules))
    visitor.sit("house")
    live, compared = visitor.session.live, 0

    def answers(groups):
        return visitor.get("session"), visitor.post("weigh", groups=groups), visitor.get("hint")

    for scene in islice(visitor.scenes(), 0, None, 3):
        if live.game.over:
            break
        true_game, told = live.game, answers(scene["sorted"]["runs"])
        assert scene | {"events": []} == told[0]["scene"]
        assert all(move in true_game.moves for _, move in scene["events"])
        live.game = Game.from_view(live.view, seed=compared)
        assert live.game.view(1).rack != true_game.view(1).rack
        assert answers(scene["sorted"]["runs"]) == told
        live.game, compared = true_game, compared + 1
    assert compared > 5


def test_moves_after_a_draw_cannot_probe_the_stock(visit):
    visitor = visit()
    visitor.sit("classic")
    before = next(scene for scene in visitor.scenes() if "draw" in scene["view"]["legal"])
    drawn = visitor.session.live.game.copy()
    drawn.play("draw")
    for tile in {*drawn.view(0).rack, "R1", "K13"}:
        answer = visitor.post("play", moves=["draw", f"discard {tile}"], sure=True)
        assert answer["error"]["message"] == "a draw must be the last of the moves"
    assert visitor.get("stamp") == before["stamp"]


def test_a_record_is_given_only_once_its_hand_is_over(visit):
    visitor = visit()
    visitor.sit("101")
    assert visitor.http.get("/api/records").text == ""
    assert "error" in visitor.get("replay/match/0")
    *_, last = visitor.scenes()
    assert len(last["breakdown"]["racks"]) == 4
    visitor.post("next-hand")
    (line,) = visitor.http.get("/api/records").text.splitlines()
    assert Game.from_record(json.loads(line)).scores == last["view"]["scores"]
    assert "error" in visitor.get("replay/match/1")


def test_a_move_meant_for_an_earlier_scene_is_not_played(visit):
    visitor = visit()
    first = visitor.sit("classic")
    now = next(scene for scene in visitor.scenes() if "draw" in scene["view"]["legal"])
    assert visitor.post(f"play?at={first['stamp']}", moves=["draw"])["error"]["code"] == "stale"
    assert visitor.get("stamp") == now["stamp"]
    assert visitor.post(f"play?at={now['stamp']}", moves=["draw"])["stamp"] != now["stamp"]


@pytest.mark.parametrize(("visible", "is_told"), [("all", True), ("top", False)])
def test_an_earlier_penaltys_tile_is_told_only_with_the_history(visit, visible, is_told):
    visitor = visit()
    visitor.sit("101")
    visitor.session.live.game = position("101", rack="O K1 R5", visible_discards=visible)
    assert [line["tile"] for line in visitor.post("play", moves=["discard O"])["charges"]] == ["O"]
    assert bool(visitor.post("step")["charges"]) == is_told


def test_connections_send_without_delay():
    with server.listen(0) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_person_cannot_move_for_a_bot(visit):
    visitor = visit()
    visitor.sit("classic", opponents=1)
    view = next(s["view"] for s in visitor.scenes() if "discard" in " ".join(s["view"]["legal"]))
    answer = visitor.post("play", moves=[view["legal"][0], "draw"])
    assert answer["error"]["code"] == "not_your_turn"
    assert visitor.get("session")["scene"]["view"] == view
    visitor.post("play", moves=view["legal"][:1])
    assert visitor.post("play", moves=["draw"])["error"]["code"] == "not_your_turn"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:8102"},
        {"Origin": "null"},
        {"Host": "elsewhere.test:8101"},
        {"Host": "elsewhere.test:8101", "Origin": "http://elsewhere.test:8101"},
        {"Host": "127.0.0.1.elsewhere.test"},
    ],
    ids=str,
)
def test_another_origin_is_refused(visit, headers):
    visitor = visit()
    wish = {"table": "classic", "opponents": ["easy"]}
    assert visitor.http.post("/api/match", json=wish, headers=headers).status_code == 403
    assert visitor.http.get("/api/session", headers=headers).status_code == 403
    assert visitor.session.live is None
    assert visitor.http.post("/api/match", json=wish, headers={"Origin": OWN_ORIGIN}).is_success


def test_a_plain_link_or_form_reaches_only_the_page_which_cannot_be_framed(visit):
    http = visit().http
    del http.headers[server.PAGE_HEADER]
    assert http.get("/api/session").status_code == http.post("/api/step").status_code == 403
    assert "frame-ancestors 'none'" in http.get("/").headers["content-security-policy"]


@pytest.mark.parametrize("spec", ["py:json:dumps", "cmd:true", "runs/mine", "champion@0.5x"])
def test_the_page_cannot_name_an_agent_of_its_own(visit, spec):
    answer = visit().post("match", table="classic", opponents=[spec])
    assert "is not on offer" in answer["error"]["message"]


def test_the_page_cannot_name_a_rule_file(visit):
    answer = visit().post("match", table="configs/rules/house-101.toml", opponents=["easy"])
    assert "unknown table" in answer["error"]["message"]


def test_an_agent_named_by_the_command_takes_a_seat(visit):
    spec = f"cmd:{sys.executable} -m okey_app bot easy"
    visitor = visit(Menu([spec], Rules.preset("classic", max_turns=4)))
    assert visitor.get("session")["menu"]["opponent"] == spec
    visitor.post("match", table="house", opponents=[spec])
    *_, last = visitor.scenes()
    assert last["view"]["end"] == "turn_limit"


def test_a_bot_that_fails_is_named_without_its_tiles(visit, capsys, tmp_path):
    script = tmp_path / "bot.py"
    script.write_text("while input(): print('finish K13', flush=True)")
    spec = f"cmd:{sys.executable} {script}"
    visitor = visit(Menu([spec]))
    visitor.post("match", table="classic", opponents=[spec])
    for failure in islice((scene for scene in visitor.scenes() if "error" in scene), 2):
        assert "gave no legal move" in failure["error"]["message"]
        assert "K13" not in failure["error"]["message"]
        assert "K13" in capsys.readouterr().err


def test_the_hint_is_a_legal_turn_and_the_review_finds_a_thrown_okey(visit):
    visitor = visit()
    visitor.sit("101")
    next(scene for scene in visitor.scenes() if scene["view"]["legal"])
    assert "error" not in visitor.post("play", moves=visitor.get("hint")["choices"][0]["moves"])
    assert "error" in visitor.get("review/match/0")

    deals = (Game.deal("101", seed) for seed in count())
    game = next(game for game in deals if "discard O" in game.legal_moves())
    seat = game.seat
    game.play("discard O")
    visitor.upload(lines_of([game.record()]))
    (moment,) = visitor.get(f"review/file/0?seat={seat}")["moments"]
    assert (moment["index"], moment["played"]) == (0, [{"verb": "discard", "tiles": "O"}])


def test_the_daily_hand_depends_on_the_day_alone():
    def played(day):
        live = LiveMatch.daily("101", Rules.preset("101"), date(2027, 1, day))
        play_out(live)
        assert live.over
        return live.records

    assert played(1) == played(1) != played(2)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_record_file_is_stepped_through(visit, pack):
    visitor, records = visit(), list(islice(stored_hands("101-options"), 3))
    assert visitor.upload(pack(lines_of(records))) == {"hands": 3, "problem": None}
    dealt = visitor.get("replay/file/2?seat=1")
    assert dealt["view"]["rack"] == records[2]["racks"][1]
    assert visitor.get("replay/file/2?step=99999")["view"]["scores"] == records[2]["scores"]


def test_a_cut_off_file_keeps_its_whole_hands(visit):
    answer = visit().upload(lines_of(islice(stored_hands("classic"), 3))[:-50])
    assert answer == {"hands": 2, "problem": "hands.jsonl, line 3: the file is cut off here"}


def test_a_bad_file_is_refused_by_name_and_the_open_one_stays(visit, monkeypatch):
    visitor, record = visit(), next(stored_hands("classic"))
    visitor.upload(lines_of([record]))

    def complaint(content):
        return visitor.upload(content)["error"]["message"]

    assert complaint(b"") == "hands.jsonl: there is no record in this file"
    assert complaint(b"tiles\n").startswith("hands.jsonl, line 1: not JSON")
    assert complaint(lines_of([record | {"moves": ["draw"]}])).startswith("hands.jsonl, line 1: m")
    monkeypatch.setattr(session, "MAX_FILE_BYTES", 1 << 20)
    assert "up to 1 MB" in complaint(b" " * (2 << 20))
    assert visitor.get("replay/file/0")["steps"] == len(record["moves"])


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("match", {"table": "team", "opponents": ["easy"]}),
        ("match", {"table": "classic", "opponents": []}),
        ("match", {"table": 7}),
        ("play", {"moves": ["dance"]}),
        ("weigh", {"groups": ["R1 R1", "R1"]}),
        ("weigh", {"groups": ["X9"]}),
        ("lay", {"groups": ["", "O O"], "kind": "runs"}),
        ("place", {"tile": "O", "meld": 41, "end": "low"}),
        ("place", {"tile": "O", "meld": -1, "end": "low"}),
    ],
    ids=str,
)
def test_a_bad_request_is_explained_and_changes_nothing(visit, path, body):
    visitor = visit()
    visitor.sit("101")
    next(scene for scene in visitor.scenes() if scene["view"]["legal"])
    before = visitor.get("session")
    assert visitor.post(path, **body)["error"]["message"]
    assert visitor.get("session") == before


def test_the_command_names_a_wrong_agent_or_a_busy_port():
    wrong = okey("play", "--no-browser", "--port", "0", "--agent", "meduim")
    assert wrong.status == 2 and "meduim" in wrong.err
    with server.listen(0) as listener:
        busy = okey("play", "--no-browser", "--port", str(listener.getsockname()[1]))
    assert busy.status == 2 and "choose another with --port" in busy.err


def test_turkish_has_every_string_and_every_rule():
    english, turkish = (
        json.loads((server.STATIC / "strings" / f"{code}.json").read_text("utf-8"))
        for code in ("en", "tr")
    )
    for key in (key for key in english if not key.endswith(".one")):
        assert {*re.findall(r"{\w+}", english[key])} == {*re.findall(r"{\w+}", turkish[key])}, key
    assert {f"rule.{fault.name.lower()}" for fault in Fault if fault} <= set(turkish)
    assert {f"agent.{spec}.about" for spec in by_strength("101", "101")} <= set(english)
    assert {f"table.{preset}" for preset in PRESETS} <= set(english)
    assert {f"moment.{kind}" for kind in coach.KINDS} <= set(english)
