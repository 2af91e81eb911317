"""The table in Chromium plays no move that the player did not mean."""

from itertools import product

import pytest
from playwright.sync_api import expect

from browser_table import PHONE
from positions import position, rack, table

COMPLETE = "R1 R2 R3 R4 B1 B2 B3 B4 K1 K2 K3 Y9 B9 K9"
SCATTERED = "R1 R2 R3 R7 B1 B5 B9 B13 K2 K6 K10 Y3 Y7 Y11"


def could_open(open_table, **options):
    """The arranged melds are worth 69, and with the loose okey the rack could open."""
    game = position("101", rack="R10 Y10 K10 Y13 B13 K13 O B11 B12 R1 K4")
    _, player = open_table(game, **options)
    player.arrange("R10 Y10 K10 . Y13 B13 K13 . O", "B11 B12 . R1 . K4")
    expect(player.page.locator("#meter-runs b")).to_have_text("69 / 101")
    return game, player


def test_a_finger_on_any_edge_of_a_tile_chooses_it(open_table, window):
    game, player = could_open(open_table, page=window(PHONE))
    for (across, down), name in product(
        [(0.5, 0.97), (0.1, 0.9), (0.9, 0.9), (0.5, 0.03), (0.5, 1.1)], ["Y10", "B13", "B12"]
    ):
        player.press(player.tile(name), across, down)
        expect(player.tile(name)).to_have_attribute("aria-selected", "true")
    assert game.moves == []


def test_a_click_on_the_figure_under_a_meld_lays_nothing(open_table):
    game, player = could_open(open_table)
    player.page.mouse.click(**player.point(player.page.locator(".mark b").first))
    expect(player.tile("Y10")).to_have_attribute("aria-selected", "true")
    player.page.click("#lay-runs")
    expect(player.page.locator("#note")).to_contain_text("worth 69 so far")
    assert game.moves == []


def test_after_the_opening_the_chosen_tiles_meld_is_laid_alone(open_table):
    game = position("101", rack="R1 R2 R3 K5 K6 K7 B9 Y13", opened="runs")
    _, player = open_table(game)
    player.tile("R2").click()
    with player.moving():
        player.page.click("#lay-chosen")
    assert table(game) == ["R1 R2 R3"]


@pytest.mark.parametrize("follow", ["#follow", "#discard"])
@pytest.mark.parametrize("first_row", ["R1 . R1 R2 R3", "R1 R2 R3 . R1", "R1 R1 R2 R3"])
def test_a_hinted_discard_is_the_loose_one_of_two_like_tiles(open_table, first_row, follow):
    game = position("classic", rack="R1 R1 R2 R3 B1 B2 B3 K6 K7 K8 Y9 B9 K9 Y11 Y12")
    _, player = open_table(game)
    page = player.page
    player.arrange(first_row, "B1 B2 B3 K6 K7 K8 . Y9 B9 K9 . Y11 Y12")
    page.keyboard.press("h")
    page.wait_for_selector("#follow")
    with player.moving():
        page.dispatch_event(follow, "click")
    slots = player.rack()
    two = next(slot for slot in slots if slots[slot] == "R2")
    assert game.moves[0] == "discard R1"
    assert slots[two - 1] == "R1"


def test_a_complete_rack_draws_without_a_question(open_table):
    game = position("classic", rack=COMPLETE, left="Y1", stock="O Y2 Y3")
    _, player = open_table(game)
    page = player.page
    expect(page.locator("#status")).to_have_text("Draw: you can finish whatever comes!")
    for control in ("#stock", "#finish"):
        with player.moving():
            page.click(control)
    assert game.moves == ["draw", "finish O"]


def test_a_double_click_on_the_stock_draws_once_and_shows_no_error(open_table):
    game = position("classic", rack=SCATTERED, left="K13")
    _, player = open_table(game)
    page, plays = player.page, []
    page.route("**/api/play*", lambda route: (plays.append(1), route.continue_()), times=2)
    spot = player.point("#stock")
    with player.moving():
        page.mouse.click(**spot)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    player.tile("K2").click()
    page.unroute_all()
    assert (len(plays), len(rack(game).split())) == (1, 15)


@pytest.mark.parametrize("control", ["#daily", "#start"])
def test_a_double_click_deals_once(open_table, monkeypatch, control):
    session, player = open_table()
    dealt, replace = [], session._replace
    monkeypatch.setattr(session, "_replace", lambda live: (dealt.append(live), replace(live)))
    player.page.dblclick(control)
    player.await_turn()
    expect(player.page.locator("#dialog")).to_be_hidden()
    assert len(dealt) == 1


def test_the_prompt_offers_the_show(open_table):
    game = position("classic", rack=f"Y5 {SCATTERED}")
    game.rows[0].public.number = 0
    _, player = open_table(game)
    expect(player.page.locator("#status")).to_contain_text("You hold the indicator's twin")


def test_a_rack_that_is_sorted_while_a_bots_step_is_in_flight_is_weighed(open_table):
    game = position("101", rack="R10 R11 R12 R1 R1 B7 B7 K9 K9 Y2 K1")
    session, player = open_table(game)
    page, steps = player.page, []
    page.route("**/api/step*", lambda route: steps.append(route))
    with page.expect_request("**/api/step*"):
        player.drag(player.tile("K1"), "#own-pile")
    # The server has made the step, and the page has not heard of it.
    seen = session.live.stamp
    page.route("**/api/stamp", lambda route: route.fulfill(json=seen))
    session.live.step()
    for key, worths in (("p", ["0 / 101", "3 / 5"]), ("r", ["33 / 101", "0 / 5"])):
        page.keyboard.press(key)
        expect(page.locator(".meter b")).to_have_text(worths)
    expect(page.locator(".mark")).to_have_text(["33"])
    page.unroute_all()
