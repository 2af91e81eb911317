"""Playing a hand at the table in Chromium, by real clicks, drags, taps and keys."""

import json
import re
from collections import Counter
from itertools import count

import pytest
from playwright.sync_api import expect

import okey_agents
from browser_table import (
    PHONE,
    play_out,
    signed,
    tiles_in,
)
from okey_app.table.live_match import LiveMatch
from okey_env import Game, Rules
from positions import position, rack, table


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
        page.locator("#open-best, #lay-all, #open-best-pairs").click()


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
    scores = list(map(signed, session.live.game.scores))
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
        rack="R10 R11 R12 R13 R9 Y9 B9 K9 B6 B7 B8 K4 Y2 Y11 B1",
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
    expect(page.locator("#note")).to_have_text("You must open before you lay off or swap")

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
    assert rack(game) == "Y2 B1"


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


def test_a_fine_is_news_and_names_its_tile_its_cause_and_its_sum(open_table):
    game = position("cezali", rack="R10 R11 R13 R9 Y9 B9 K9 B6 B7 B8 K4 Y1", left="R12")
    _, player = open_table(game)
    page = player.page
    for control in ("#offered-pile", "#open-best"):
        with player.moving():
            page.click(control)
    expect(page.locator(".news")).to_have_text("Left +120 · Fine: You took 12 to open")
    page.click("#seat-3 .badge.bad")
    expect(page.locator(".lines p > *")).to_have_text(
        ["Fine: You took 12 to open", "12 × 10", "+120"]
    )
    assert tiles_in(page.locator(".lines")) == "R12"


def test_a_hint_says_in_words_that_another_choice_is_worse(open_table):
    _, player = open_table(position("101", rack="K1 K2 R13", opened="runs"))
    player.page.click("#hint")
    expect(player.page.locator("#advice p").last).to_have_text(re.compile(r"\d points worse\)$"))


def test_a_false_finish_is_refused_in_turkish_by_its_own_games_rule(open_table, window):
    game = position("team", rack="R1 R2 R3 R7 B1 B5 B9 B13 K2 K6 K10 Y3 Y7 Y11 K13")
    _, player = open_table(game, page=window(locale="tr"))
    player.page.click("#finish")
    expect(player.page.locator("#note")).to_have_text(
        "Bitmek için son taş dışındaki 14 taşın hepsi per ya da yedi çift olmalı."
    )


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
    expect(player.page.locator("#advice")).to_contain_text("Finish with")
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


def test_a_phone_plays_by_touch_in_turkish(open_table, window):
    tiles = "R1 R2 R4 R6 R8 R10 R12 Y1 Y3 Y7 Y9 Y11 B2 B4 B6 B8 B10 K1 K3 K5 K7"
    game = position("101", rack=tiles, left="K13")
    _, player = open_table(game, page=window(PHONE, locale="tr-TR"))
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


def test_an_opening_that_loses_the_finish_is_asked_about(open_table):
    tiles = "R4 R5 R6 R7 R8 Y8 K8 R13 Y13 B13 Y5 Y6 Y7 B9 B10 B11 K1 K2 K3 K10 K11 K12"
    game = position("101", rack=tiles, indicator="Y1")
    _, player = open_table(game)
    page, meter = player.page, player.page.locator("#meter-runs b")
    expect(meter).to_have_text("166 / 101")
    page.click("#lay-runs")
    expect(page.locator("#dialog")).to_contain_text("After this move you could not")
    assert game.moves == []
    with player.moving():
        page.click("#answer-anyway")
    assert rack(game) == "K1 K2 K3"
    expect(page.locator(".mark")).to_have_text(["6"])
    expect(meter).to_have_text("166 / 101")


@pytest.mark.parametrize("ask_to_open", ["#lay-pairs", "o", "a"])
def test_pairs_are_opened_when_pairs_are_arranged(open_table, ask_to_open):
    game = position("101", rack="R1 R1 R5 R5 B7 B7 K9 K9 Y2 Y2 K1 K2 K3 B12")
    _, player = open_table(game)
    page = player.page
    page.keyboard.press("p")
    with player.moving():
        page.click(ask_to_open) if "#" in ask_to_open else page.keyboard.press(ask_to_open)
    assert sorted(table(game)) == ["B7 B7", "K9 K9", "R1 R1", "R5 R5", "Y2 Y2"]


def test_too_few_pairs_are_refused_for_the_true_reason(open_table):
    _, player = open_table(position("101", rack="R1 R1 R5 R5 B7 B7 K9 K9 Y2 K1 B12"))
    page = player.page
    for key in "po":
        page.keyboard.press(key)
    expect(page.locator("#note")).to_contain_text("an opening needs 5 pairs")
    page.keyboard.press("a")
    expect(page.locator("#note")).to_contain_text("runs and sets worth 101, or 5 pairs")


def test_an_okey_is_not_put_past_a_thirteen(open_table):
    game = position("101", rack="O K1 R5 Y9", table=["B11 B12 B13"], opened="runs")
    _, player = open_table(game)
    player.drag(player.tile("O"), "#meld-0", across=0.9)
    expect(player.page.locator("#note")).to_contain_text("nothing comes before 1 or after 13")
    assert game.moves == []


def test_a_hint_is_in_order_names_its_meld_and_closes(open_table):
    _, player = open_table(position("101", rack="K11 R8 Y8 R3", table=["K9 K10 O"], opened="runs"))
    page = player.page
    page.click("#hint")
    best = page.locator("#advice p").first
    expect(best).to_have_text(re.compile("Swap .* for the okey in .* Lay .* Finish"))
    assert tiles_in(best) == "K11 K9 K10 O R8 Y8 O R3"
    expect(page.locator("#meld-0")).to_have_css("outline-style", "dashed")
    page.click("#close-advice")
    expect(page.locator("#advice")).to_be_hidden()


def test_turning_the_phone_and_back_keeps_the_racks_order(open_table, window):
    tiles = "R1 R2 R4 R6 R8 R10 R12 Y1 Y3 Y7 Y9 Y11 B2 B4 B6 B8 B10 K1 K3 K5 K7"
    game = position("101", rack=tiles, left="K13")
    _, player = open_table(game, page=window(PHONE))
    page = player.page

    def turn(width, height, rows):
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator("#rack-frame")).to_have_css("--rows", rows)

    player.drag(player.tile("R1"), "#rack", 0.97, 0.9)
    upright = player.rack()
    turn(720, 390, "2")
    assert list(player.rack().values()) == list(upright.values())
    turn(390, 720, "3")
    assert player.rack() == upright
