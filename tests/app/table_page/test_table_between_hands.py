"""The table in Chromium outside a turn: the lobby, results, replays and a lost connection."""

import json
from collections import Counter
from contextlib import ExitStack, nullcontext
from itertools import count
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from browser_table import (
    PHONE,
    new_page,
    play_out,
    seated,
    served,
    signed,
    tiles_in,
    visit,
)
from conformance import stored_hands
from okey_app.table.live_match import LiveMatch
from okey_app.table.menu import Menu
from okey_app.table.session import Session
from okey_env import Rules
from positions import position

LOW = {"width": 568, "height": 260}
SCROLLED = "body => [body.scrollTop, body.scrollHeight - body.clientHeight]"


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


def finished(game, played=1, agent="medium", **options):
    """A session whose match is at the end of so many hands."""
    session = Session(Menu(own_rules=Rules.preset(game, **options)), seed=3)
    session.start_match("house" if options else game, ["medium"] * 3)
    for _ in range(played):
        session.live.next_hand()
        play_out(session.live, agent)
    return session


def test_enter_discards_after_a_deal_and_dealing_over_a_match_asks(open_table):
    matches = (LiveMatch("101", Rules.preset("101"), ["easy"] * 3, seed) for seed in count())
    seed = next(seed for seed, match in enumerate(matches) if match.view.to_move)
    session, player = open_table(seed=seed)
    page = player.page
    page.click("#close")
    page.click("#show-lobby")
    player.deal("101")
    match = session.live
    with player.moving():
        for key in ("h", "Enter", "Enter"):
            page.keyboard.press(key)
    player.await_turn()
    assert (0, "discard") in [(seat, move.split()[0]) for seat, move in match.view.history]
    expect(page.locator("#dialog")).to_be_hidden()

    for answer, is_kept in (("#answer-keep", True), ("#answer-deal", False)):
        for control in ("#show-lobby", "#start"):
            page.click(control)
        with nullcontext() if is_kept else player.moving():
            page.click(answer)
        assert (session.live is match) == is_kept


def test_a_double_tap_on_finish_does_not_skip_the_result(open_table, window):
    game = position("classic", rack="R1 R2 R3 R4 B1 B2 B3 B4 K1 K2 K3 Y9 B9 K9 Y1")
    session, player = open_table(game, page=window(PHONE))
    page = player.page
    spot = player.point("#finish")
    with player.moving():
        page.touchscreen.tap(**spot)
    page.touchscreen.tap(**spot)
    expect(page.locator("#dialog-title")).to_have_text("You finished!")
    assert session.live.game is game


def test_an_earlier_result_is_opened_from_the_score_sheet(open_table):
    session, player = open_table(session=finished("101", played=2))
    page = player.page
    page.click("#show-sheet")
    for index, record in enumerate(session.live.records):
        page.click(f"#result-{index}")
        expect(page.locator(".results .score")).to_have_text(list(map(signed, record["scores"])))
        expect(page.locator("#next-hand")).to_have_count(index)


@pytest.mark.filterwarnings("ignore:champion plays with")
def test_a_tie_is_told_as_one(open_table):
    _, player = open_table(session=finished("classic", max_turns=4, hands=1))
    player.page.click("#result")
    verdict = "Your match is over. You tied for first place with Right, Across, and Left."
    expect(player.page.locator(".verdict")).to_have_text(verdict)
    expect(player.page.locator("#sheet tr").last.locator("td")).to_have_text(["=1."] * 4)


def test_the_page_catches_up_after_a_lost_reply_another_tab_and_a_restart(browser):
    game = position("classic", rack="R1 R2 R3 R7 B1 B5 B9 B13 K2 K6 K10 Y3 Y7 Y11", left="K13")
    # A page of its own, since a clock cannot be taken out again.
    session, page = seated(game), new_page(browser, locale="tr")
    status = page.locator("#status > b")
    page.clock.install()
    with page, ExitStack() as running, ExitStack() as visiting:
        address = running.enter_context(served(session))
        player = visiting.enter_context(visit(page, address))
        player.await_turn()
        page.route("**/api/play*", lambda route: (route.fetch(), route.abort()), times=1)
        page.click("#offered-pile")
        expect(status).to_have_text("Bir taş at")
        expect(page.locator("#note")).to_be_hidden()

        session.live.play(["discard K13"])
        expect(status).to_contain_text("Sıra sende")
        assert Counter(player.rack().values()) == Counter(session.live.view.rack)

        running.close()
        expect(page.locator("#note")).to_contain_text("Masaya ulaşılamıyor")
        page.click("#note")
        page.clock.fast_forward("01:00")
        assert page.locator("#note").is_visible() and page.locator("main[inert]").count() == 1
        running.enter_context(served(Session(Menu()), urlsplit(address).port))
        expect(page.locator("#problem")).to_contain_text("yeniden başlatıldı")
        player.deal("classic")
        assert page.locator("#note").is_hidden() and page.locator("main[inert]").count() == 0


def test_a_key_moment_stays_on_show_and_the_replay_tells_each_draw(open_table):
    session, player = open_table(session=finished("classic", agent="random"))
    page = player.page
    page.click("#result")
    moment = page.locator(".moment").first
    told, tiles = moment.text_content(), tiles_in(moment)
    moment.click()
    page.reload()
    expect(page.locator("#advice > div")).to_have_text(told)
    assert tiles_in(page.locator("#advice")) == tiles

    record = session.live.records[0]
    draw, steps = record["moves"].index("draw"), len(record["moves"])
    page.focus("#viewpoint")
    page.select_option("#viewpoint", "2")
    for key in ("Home", *["ArrowRight"] * (draw + 1)):
        page.keyboard.press(key)
    expect(page.locator("#step")).to_have_text(f"{draw + 1} / {steps}")
    expect(page.locator("#viewpoint")).to_have_value("2")
    drawn = record["stock"].split()[0]
    assert tiles_in(page.locator("#status")) == drawn
    expect(page.locator(".tile.fresh")).to_have_attribute("data-tile", drawn)


@pytest.mark.parametrize("source", ["match", "file"])
def test_a_moments_card_is_only_at_its_move_and_back_leads_to_the_list(
    open_table, tmp_path, source
):
    session, player = open_table(session=finished("classic", agent="random"))
    page = player.page
    if source == "file":
        (path := tmp_path / "hand.jsonl").write_text(json.dumps(session.live.records[0]))
        page.click("#show-lobby")
        page.set_input_files("#record-file", path)
        page.click("#last")
    page.click("#result")
    page.wait_for_selector(".moment")
    listed = page.locator(".moment").all_text_contents()
    for go_back in (lambda: page.click("#leave"), page.go_back):
        page.locator(".moment").last.click()
        expect(page.locator("#advice")).to_be_visible()
        for key, cards in (("ArrowRight", 0), ("ArrowLeft", 1)):
            page.keyboard.press(key)
            expect(page.locator("#advice > div")).to_have_count(cards)
        go_back()
        expect(page.locator("dialog[open] .moment")).to_have_text(listed)


def test_a_damaged_hand_clears_the_table_and_the_next_one_opens(open_table, tmp_path):
    record = next(stored_hands("101"))
    path = tmp_path / "hands.jsonl"
    path.write_text("\n".join(map(json.dumps, [record, record | {"moves": ["draw"]}, record])))
    _, player = open_table()
    page = player.page
    page.set_input_files("#record-file", path)
    page.fill("#hand", "2")
    page.press("#hand", "Enter")
    expect(page.locator("#felt")).to_contain_text("hands.jsonl, line 2: move 1")
    assert page.locator("main .tile").count() == 0
    page.fill("#hand", "3")
    page.press("#hand", "Enter")
    expect(page.locator("#step")).to_have_text(f"0 / {len(record['moves'])}")


def test_the_lobby_orders_the_opponents_for_its_game_and_says_what_each_is_like(open_table):
    session, player = open_table()
    page = player.page
    for game, weaker, stronger in (("classic", "Regular", "Medium"), ("101", "Medium", "Regular")):
        page.click(f"#table-{game}")
        names = page.locator("#opponent-1 option").all_text_contents()
        assert names.index("Beginner") < names.index(weaker) < names.index(stronger)
    page.select_option("#opponent-1", label="Beginner")
    expect(page.locator(".opponents small").first).to_contain_text("Opens late")
    page.click("#start")
    player.await_turn()
    assert session.live.players[1] == "champion@-1"


def test_the_lobby_stays_scrolled_and_the_help_gives_the_rules(open_table, window):
    (page := window()).set_viewport_size(LOW)
    open_table(page=page)
    for control in ("#language-tr", "#language-en", "#players-3"):
        page.locator(control).scroll_into_view_if_needed()
        body = page.query_selector(".body")
        top = body.evaluate("body => body.scrollTop")
        page.press(control, "Enter")
        page.wait_for_function("old => !old.isConnected", arg=body)
        now, most = page.locator(".body").evaluate(SCROLLED)
        assert now == min(top, most) > 0
    for control in ("#close", "#show-settings"):
        page.click(control)
    for rule in ("You win the hand when", "It is wild", "12-13-1", "press Show", "In Team you"):
        expect(page.locator("#dialog")).to_contain_text(rule)


def test_a_bonus_shows_as_one_and_not_as_a_penalty(open_table):
    game = position(
        "101", rack="R10 R11 R12 K8 B1 B3", table=["K5 K6 K7"], threshold=30, bonus_points=30
    )
    for move in ("run R10 R11 R12", "add K8 0"):
        game.play(move)
    _, player = open_table(game)
    expect(player.page.locator(".badge.good", has_text="bonus")).to_have_text("bonus −101")
    assert player.page.locator(".badge.bad").count() == 0
