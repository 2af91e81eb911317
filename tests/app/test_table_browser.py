"""The table in Chromium, played by real clicks, drags, taps and keys."""

import json
from collections import Counter
from contextlib import ExitStack
from itertools import count

import pytest
from playwright.sync_api import expect

import okey_agents
from browser_table import PATIENCE_MS, PHONE, chromium, new_page, play_out, served, visit
from conformance import stored_hands
from okey_app.table.live_match import LiveMatch
from okey_app.table.menu import Menu
from okey_app.table.session import Session
from okey_env import Game, Rules
from positions import position, rack, table

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def desktop(browser):
    """Shared, since opening a window costs more than most of these tests."""
    return new_page(browser)


@pytest.fixture
def open_table(desktop):
    """Gives a session and a player at its page, with `game` on the table if there is one."""
    with ExitStack() as stack:

        def opened(game=None, seed=0, page=desktop):
            session = Session(Menu(), seed)
            if game:
                session.start_match(game.rules.game, ["medium"] * 3)
                session.live.game = game
                # A position has no deal, and so no record to keep.
                game.record = lambda: game.view(0).to_dict() | {"seating": [0, 1, 2, 3]}
            address = stack.enter_context(served(session))
            player = stack.enter_context(visit(page, address))
            if game:
                player.await_turn()
            return session, player

        yield opened


def make_move(player, turn, by_dragging):
    """Make the first of a turn's moves, or all of its table moves, as a person would."""
    page, (verb, *named) = player.page, turn[0].split()
    if verb in ("draw", "take"):
        source = "#stock" if verb == "draw" else "#offered-pile"
        player.drag(source, "#rack", 0.9, 0.8) if by_dragging else page.click(source)
    elif verb == "show" or turn[-1].startswith("finish"):
        page.click("#show" if verb == "show" else "#finish")
    elif verb == "discard" and by_dragging:
        player.drag(player.tile(named[0]), "#own-pile")
    elif verb == "discard":
        player.tile(named[0]).click()
        page.click("#discard")
    else:
        page.locator("#open-best, #lay-all, #open-pairs").last.click()


def is_won_with_a_take(game, seed):
    live = LiveMatch(game, Rules.preset(game), ["medium"] * 3, seed)
    play_out(live)
    return live.records[0]["finisher"] == 0 and (0, "take") in live.view.history


@pytest.mark.parametrize("game", ["classic", "101"])
def test_a_whole_hand_is_played_and_won(open_table, game):
    session, player = open_table(
        seed=next(seed for seed in count() if is_won_with_a_take(game, seed))
    )
    page, person = player.page, okey_agents.load("medium", game)
    player.deal(game)
    while player.await_turn():
        view = session.live.view
        assert Counter(player.rack().values()) == Counter(view.rack)
        with player.moving():
            make_move(player, person.turn(view), by_dragging=view.public.number // 4 % 2)

    expect(page.locator("#dialog-title")).to_have_text("You finished!")
    scores = [
        f"{score:+}".replace("-", "−").replace("+0", "0") for score in session.live.game.scores
    ]
    expect(page.locator(".results .score")).to_have_text(scores)
    held = sum(len(session.live.game.view(seat).rack) for seat in range(4))
    expect(page.locator(".results .groups .tile")).to_have_count(held)
    expect(page.locator("#review .moment, #review .praise").first).to_be_visible()
    with page.expect_download() as download:
        page.click("#save")
    saved = json.loads(download.value.path().read_text())
    assert Game.from_record(saved).scores == session.live.game.scores
    page.click("#next-hand")
    expect(page.locator("#title")).to_contain_text("hand 2")


def test_melds_are_arranged_weighed_and_laid(open_table):
    game = position(
        "101",
        rack="R10 R11 R12 R13 R9 Y9 B9 K9 B6 B7 B8 K4 Y2 Y11 K1",
        table=["K3 O K5", "Y8 Y9 Y10"],
    )
    _, player = open_table(game)
    page, meter = player.page, player.page.locator("#meter-runs b")
    expect(meter).to_have_text("103 / 101")

    player.drag(player.tile("B8"), "#rack", 0.97, 0.8)
    expect(meter).to_have_text("82 / 101")
    page.click("#lay-runs")
    expect(page.locator("#note")).to_contain_text("worth 82 so far, and it needs 101")
    player.drag(player.tile("Y11"), "#meld-1")
    expect(page.locator("#note")).to_contain_text("you must open before you lay off")

    page.click("#sort-runs")
    expect(meter).to_have_text("103 / 101")
    with player.moving():
        page.click("#lay-runs")
    with player.moving():
        player.drag(player.tile("Y11"), "#meld-1")
    player.tile("K4").click()
    with player.moving():
        page.click("#meld-0")
    with player.moving():
        player.drag(player.tile("O"), "#meld-1", across=0.1)
    assert table(game)[:2] == ["K3 K4 K5", "O Y8 Y9 Y10 Y11"]
    assert rack(game) == "Y2 K1"


def test_a_costly_discard_is_asked_about(open_table):
    game = position("101", rack="O B7 K1 R5", table=["B4 B5 B6"])
    _, player = open_table(game)
    page = player.page
    player.drag(player.tile("O"), "#own-pile")
    expect(page.locator("#dialog")).to_contain_text("This is an okey")
    page.click("#answer-keep")
    player.drag(player.tile("B7"), "#own-pile")
    expect(page.locator("#dialog")).to_contain_text("costs you 101 points")
    assert rack(game) == "R5 B7 K1 O"
    page.click("#answer-discard")
    expect(page.locator("#seat-0")).to_contain_text("penalty +101")


def test_passing_up_a_finish_is_asked_about(open_table):
    game = position("classic", rack="R1 R2 R3 R4 B1 B2 B3 B4 K1 K2 K3 Y9 B9 K9 Y1")
    _, player = open_table(game)
    player.drag(player.tile("K2"), ".deck")
    expect(player.page.locator("#note")).to_contain_text("must all be in runs and sets")
    player.drag(player.tile("K2"), "#own-pile")
    expect(player.page.locator("#dialog")).to_contain_text("You can finish now")
    player.page.click("#answer-finish")
    expect(player.page.locator("#status")).to_have_text("You finished!")


def test_a_hint_can_be_followed(open_table):
    game = position("101", rack="R10 R11 R12 R13 R9 Y9 B9 K9 B6 B7 B8 K4")
    _, player = open_table(game)
    player.page.click("#hint")
    expect(player.page.locator("#note")).to_contain_text("Finish with")
    player.page.click("#follow")
    expect(player.page.locator("#status")).to_have_text("You finished!")


def test_the_keyboard_plays_a_turn_and_a_reload_loses_nothing(open_table):
    game = position("classic", rack="R1 R2 R3 R7 B1 B5 B9 B13 K2 K6 K10 Y3 Y7 Y11", left="K13")
    _, player = open_table(game)
    page = player.page
    page.emulate_media(reduced_motion="no-preference")
    for control in ("#show-settings", "#pace-fast", "#close"):
        page.click(control)
    with player.moving():
        page.keyboard.press("t")
    first = player.rack()[0]
    for key in ("ArrowRight", "Shift+ArrowDown", "Shift+ArrowRight"):
        page.keyboard.press(key)
    arranged = player.rack()
    assert arranged[15] == first and 0 not in arranged

    page.reload()
    player.await_turn()
    assert player.rack() == arranged
    page.keyboard.press("ArrowLeft")
    with player.moving():
        page.keyboard.press("Enter")
    assert game.moves[:2] == ["take", f"discard {arranged[max(arranged)]}"]
    expect(page.locator("#status")).to_contain_text("Left discards")


def test_a_phone_plays_by_touch_in_turkish(open_table, browser):
    tiles = "R1 R2 R4 R6 R8 R10 R12 Y1 Y3 Y7 Y9 Y11 B2 B4 B6 B8 B10 K1 K3 K5 K7"
    game = position("101", rack=tiles, left="K13")
    _, player = open_table(game, page=new_page(browser, PHONE, locale="tr-TR"))
    page = player.page
    page.tap("#offered-pile")
    expect(page.locator("#note")).to_contain_text("açışında (101 sayı ya da 5 çift)")
    with player.moving():
        player.swipe("#stock", "#rack")
    player.tile("K7").tap()
    for control in page.locator("#rack .tile, #actions button, #nav button, .top").all():
        expect(control).to_be_in_viewport(ratio=0.99)
    with player.moving():
        page.tap("#own-pile")
    assert game.moves[:2] == ["draw", "discard K7"]


def test_a_record_file_is_stepped_through_with_its_names_as_text(open_table, tmp_path):
    name = "<b id=markup>bot</b>"
    record = next(stored_hands("101")) | {"agents": [name] * 4}
    path = tmp_path / "hand.jsonl"
    path.write_text(json.dumps(record))
    _, player = open_table()
    page, steps = player.page, len(record["moves"])
    page.set_input_files("#record-file", path)
    page.click("#next")
    expect(page.locator("#step")).to_have_text(f"1 / {steps}")
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(page.locator("#step")).to_have_text(f"2 / {steps}")
    expect(page.locator("#seat-1 small")).to_have_text(name)
    page.click("#last")
    page.click("#result")
    expect(page.locator(".results li")).to_have_count(4)
    assert page.locator("#markup").count() == 0
