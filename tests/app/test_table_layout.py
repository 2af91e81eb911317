"""Nothing on the table is covered or cut, in the fullest positions, on any screen."""

from pathlib import Path

import pytest

import browser_table
from browser_table import new_page, play_out, seated, served, visit
from okey_app.table.menu import Menu
from okey_app.table.session import Session
from okey_env.notation.tiles import heap, read_tiles
from positions import position

LAYOUT_FAULTS = Path(browser_table.__file__).with_name("layout_faults.js").read_text("utf-8")
HAS_ITS_RACK = """() => document.querySelector("#rack-frame").style.getPropertyValue("--columns")
  > 11 !== (innerWidth <= 760 && innerWidth <= innerHeight)"""

# Width and height, and the notches at the top, right, bottom and left.
TIGHTEST = [(375, 553), (320, 454), (568, 320), (802, 293), (761, 601), (1280, 801)]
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


def resize(page, screen, width, height, *notches):
    sides = dict(zip(("top", "right", "bottom", "left"), notches or (0, 0, 0, 0), strict=True))
    screen.send("Emulation.setSafeAreaInsetsOverride", {"insets": sides})
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    # Turning a phone puts the rack up anew, and a replay asks for its scene again.
    page.wait_for_function(HAS_ITS_RACK)
    return list(sides.values())


def faults_on(page, screens):
    screen, faults = page.context.new_cdp_session(page), {}
    for size in screens:
        faults[size] = page.evaluate(LAYOUT_FAULTS, resize(page, screen, *size))
    return {size: found for size, found in faults.items() if found}


@pytest.mark.parametrize("locale", ["en", "tr"])
@pytest.mark.parametrize(("game", "badges"), [("classic", 4), ("101", 13)])
def test_nothing_is_covered_in_mid_hand_or_by_a_hint(browser, game, badges, locale):
    with (
        new_page(browser, locale=locale) as page,
        served(seated(crowded(game))) as address,
        visit(page, address),
    ):
        page.wait_for_selector(".mark")
        assert faults_on(page, SCREENS) == {}
        page.keyboard.press("h")
        page.wait_for_selector("#follow")
        assert faults_on(page, TIGHTEST) == {}
        assert page.locator(".badge:visible").count() == badges


@pytest.mark.parametrize("game", ["classic", "101"])
def test_nothing_is_covered_by_open_racks_or_a_key_moment(browser, game):
    session = Session(Menu(), seed=3)
    session.start_match(game, ["medium"] * 3)
    play_out(session.live, "random")
    with (
        new_page(browser, locale="tr") as page,
        served(session) as address,
        visit(page, address) as player,
    ):
        player.await_turn()
        assert faults_on(page, TIGHTEST) == {}
        page.click("#result")
        page.locator(".moment").last.click()
        page.wait_for_selector("#close-advice")
        assert faults_on(page, TIGHTEST) == {}
