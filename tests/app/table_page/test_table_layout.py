"""Nothing on the table is covered or cut, in the fullest positions, on any screen."""

from datetime import date
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect

import browser_table
from browser_table import play_out, seated, served, visit
from okey_app.table.menu import Menu, by_strength
from okey_app.table.session import Session
from okey_env.notation.tiles import heap, read_tiles
from positions import position

LAYOUT_FAULTS = Path(browser_table.__file__).with_name("layout_faults.js").read_text("utf-8")
HAS_ITS_RACK = """() => document.querySelector("#rack-frame").style.getPropertyValue("--columns")
  > 11 !== (innerWidth <= 760 && innerWidth <= innerHeight)"""
HOLDS_ITS_TEXT = """(box) => {
  const [pen, forArrow] = [new OffscreenCanvas(1, 1).getContext("2d"), 32];
  pen.font = getComputedStyle(box).font;
  return pen.measureText(box.selectedOptions[0].text).width + forArrow <= box.offsetWidth;
}"""

# Width and height, and the notches at the top, right, bottom and left.
PHONES = [(320, 568), (568, 320)]
TIGHTEST = [*PHONES, (375, 553), (320, 454), (802, 293), (761, 601), (1280, 801)]
SCREENS = [
    *TIGHTEST,
    *[(320, 320), (592, 336), (720, 390), (960, 540), (700, 690), (768, 1024)],
    *[(812, 340, 0, 44, 21, 44), (375, 667, 44, 0, 34, 0)],
]
MELDS = [
    *["1: R1 R2 R3 R4 R5", "1: B1 B2 B3", "1: K11 K12 K13", "1: Y13 B13 R13", "1: Y7 Y8 Y9"],
    *["2: K1 K1", "2: K2 K2", "2: Y1 Y1", "2: Y2 Y2", "2: Y3 Y3", "2: Y4 Y4"],
    *["3: R9 Y9 B9 K9", "3: B4 B5 B6 B7 B8", "3: K3 K4 K5 K6 K7", "3: Y10 Y11 O"],
]


def crowded(name):
    """Every badge is on show, and in 101 both meters too."""
    if name == "classic":
        game = position(
            name,
            rack="R1 R2 R3 R7 B1 B5 B9 B13 K2 K6 K10 Y3 Y7 Y11 K13",
            others={1: "R4 R4 R8 R8 R9", 2: "B4 B4 B8 B8 B10", 3: "K4 K4 K8 K8 K9"},
            stock="Y1 Y2 Y8 Y9 Y10 Y12 Y13 R5 R6",
        )
        game.rows[0].public.shown_by = 2
    else:
        game = position(
            name,
            rack=f"{2 * 'R10 R11 R12 B10 B11 B12 '} K10 K11 K12 R6 R7 R8 K8 K8 R1 Y12",
            table=MELDS,
            others={1: "R2 R3 R4 R5", 2: "B1 B2 B3 B4", 3: "K3 K4 K5 K6"},
            stock="B5 B6 B7",
        )
        game.rows[0].public.penalties[:] = 101
    public = game.rows[0].public
    public.totals[:] = 1212 if name == "101" else 20
    for seat in (1, 2, 3):
        held = heap(read_tiles(" ".join(game.view(seat).rack), public.indicator), public.indicator)
        public.known_once[seat], public.known_twice[seat] = held
    return game


@cache
def screen_of(page):
    return page.context.new_cdp_session(page)


def resize(page, screen, width, height, *notches):
    sides = dict(zip(("top", "right", "bottom", "left"), notches or (0, 0, 0, 0), strict=True))
    screen.send("Emulation.setSafeAreaInsetsOverride", {"insets": sides})
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    # Turning a phone puts the rack up anew, and a replay asks for its scene again.
    page.wait_for_function(HAS_ITS_RACK)
    return list(sides.values())


def ask_for_a_hint(page):
    """Turning a phone closes a hint, but other changes of size keep it."""
    if not page.locator("#follow").count():
        page.keyboard.press("h")
        page.wait_for_selector("#follow")


def faults_on(page, screens, prepare=lambda page: None):
    screen, faults = screen_of(page), {}
    for size in screens:
        notches = resize(page, screen, *size)
        prepare(page)
        faults[size] = page.evaluate(LAYOUT_FAULTS, notches)
    return {size: found for size, found in faults.items() if found}


@pytest.mark.parametrize("locale", ["en", "tr"])
@pytest.mark.parametrize(("game", "badges"), [("classic", 4), ("101", 13)])
def test_nothing_is_covered_in_mid_hand_or_by_a_hint(window, game, badges, locale):
    session = seated(crowded(game), opponents=["champion:careful", "champion", "champion@0.6"])
    session.live.table, session.live.day = "house", date(2027, 9, 30)
    page = window(locale=locale)
    with served(session) as address, visit(page, address):
        page.wait_for_selector(".mark")
        assert faults_on(page, SCREENS) == {}
        assert faults_on(page, TIGHTEST, ask_for_a_hint) == {}
        assert page.locator(".badge:visible").count() == badges


@pytest.mark.parametrize("locale", ["en", "tr"])
def test_a_long_hint_and_the_news_of_a_fine_are_whole_on_a_phone(window, locale):
    tiles = "R10 R11 R13 R9 Y9 B9 K9 B6 B7 O K4 K8 Y1 Y2 Y3 B1 R5 R5 K12 Y12 B3"
    for size in PHONES:
        game = position("cezali", rack=tiles, left="R12", table=["2: K5 K6 K7", "3: R2 R3 R4"])
        page = window(locale=locale)
        with served(seated(game)) as address, visit(page, address) as player:
            player.await_turn()
            assert faults_on(page, [size], ask_for_a_hint) == {}
            expect(page.locator("#advice p")).to_have_count(3)
            for key in "ta":
                with player.moving():
                    page.keyboard.press(key)
            expect(page.locator(".news")).to_be_visible()
            assert faults_on(page, [size]) == {}


@pytest.mark.parametrize("game", ["classic", "101"])
def test_nothing_is_covered_by_open_racks_or_a_key_moment(window, game):
    session = Session(Menu(), seed=3)
    session.start_match(game, ["medium"] * 3)
    play_out(session.live, "random")
    page = window(locale="tr")
    with served(session) as address, visit(page, address) as player:
        player.await_turn()
        assert faults_on(page, TIGHTEST) == {}
        page.click("#result")
        page.locator(".moment").last.click()
        page.wait_for_selector("#close-advice")
        assert faults_on(page, TIGHTEST) == {}


@pytest.mark.parametrize("locale", ["en", "tr"])
def test_every_opponents_name_is_whole_on_a_phone_and_the_lobby_shows_their_boxes(window, locale):
    session, specs = seated(crowded("101")), by_strength("101", "101")
    page = window(locale=locale)
    with served(session) as address, visit(page, address):
        screen, names = screen_of(page), set()
        page.wait_for_selector(".mark")  # a reload would break off the page's first requests
        for first in range(0, len(specs), 3):
            session.live.players[1:] = (2 * specs)[first : first + 3]
            page.reload()
            page.wait_for_selector(".mark")
            assert faults_on(page, PHONES) == {}
            names |= set(page.locator(".who small").all_text_contents())
        assert len(names) == len(specs)

        page.click("#show-lobby")
        for size, spec in product(PHONES, specs):
            resize(page, screen, *size)
            page.select_option("#opponent-3", spec)
            for field in page.locator(".opponents .field").all():
                expect(field).to_be_in_viewport(ratio=0.99, timeout=1000)
            assert page.locator("#opponent-3").evaluate(HOLDS_ITS_TEXT)
