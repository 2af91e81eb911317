"""The table's server on a free loopback port, and a player who uses its page as a person does."""

import json
import shutil
import threading
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

import okey_agents
from okey_app.table import server
from okey_app.table.menu import Menu
from okey_app.table.session import Session

# Most of the tests' time goes into painting without a GPU, so they paint few pixels.
DESKTOP = {"viewport": {"width": 1024, "height": 700}, "device_scale_factor": 0.25}
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
# The first hand of a game may have to wait for the compiler.
PATIENCE_MS = 300_000
FINGER_PX = 14
# Without these, Chromium renders its own toolbar anew for every page. The option replaces
# Playwright's list, so the second part repeats what matters of that.
_FEATURES_OFF = """
    InitialWebUI WebUIOmniboxAimPopup WebUIOmniboxPopup WebUIReloadButton
    RenderDocument SpareRendererForSitePerProcess

    AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
    DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay
    MediaRouter NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
""".split()
_OPTIONS = ["--disable-gpu", f"--disable-features={','.join(_FEATURES_OFF)}"]
# The page would go on asking for a server that is gone. Loading another page costs far more.
_FREEZE = """() => {
  fetch = () => new Promise(() => {});
  Storage.prototype.setItem = () => {};
  localStorage.clear();
}"""
ARRANGE = """(rows) => {
  const saved = JSON.parse(localStorage["okey.rack"]);
  const [[shape, slots]] = Object.entries(saved.layouts);
  const columns = shape.split("x")[1];
  const nameIn = (slot) => rows[Math.floor(slot / columns)]?.[slot % columns]?.replace(".", "");
  saved.layouts[shape] = slots.map((_, slot) => nameIn(slot) || null);
  localStorage["okey.rack"] = JSON.stringify(saved);
}"""


def seated(game, seed=0, opponents=("medium",) * 3):
    """A session whose match has this position on the table."""
    session = Session(Menu(), seed)
    session.start_match(game.rules.game, opponents)
    session.live.game = game
    # A position has no deal, and so no record to keep.
    game.record = lambda: game.view(0).to_dict() | {"seating": [0, 1, 2, 3]}
    return session


def play_out(live, agent="medium"):
    """Play the hand to its end with no page, and the person's seat as that agent would."""
    person = okey_agents.load(agent, live.game.rules)
    while not live.game.over:
        live.play(person.turn(live.view)) if live.view.to_move else live.step()


@contextmanager
def served(session, port=0):
    """Gives the table's address."""
    running = server.server_for(session)
    with server.listen(port) as listener:
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        try:
            yield server.address(listener)
        finally:
            running.should_exit = True
            thread.join()


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "the table's tests need chromium on PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_OPTIONS)
        yield browser
        browser.close()


def new_page(browser, device=DESKTOP, **options):
    """A page whose bots do not pause."""
    page = browser.new_page(**device, **options)
    page.add_init_script(f"localStorage['okey.pace'] ??= '{json.dumps('instant')}'")
    page.set_default_timeout(PATIENCE_MS)
    return page


@contextmanager
def visit(page, address):
    """Gives a player at that address, with nothing remembered. A script's error fails the test."""
    errors = []

    def note(error):
        errors.append(error.stack)

    page.on("pageerror", note)
    page.emulate_media(reduced_motion="reduce")
    page.goto(address)
    try:
        yield Player(page)
    finally:
        page.evaluate(_FREEZE)
        page.remove_listener("pageerror", note)
    assert not errors, errors[0]


class Player:
    def __init__(self, page):
        self.page = page

    def deal(self, table, opponent="medium"):
        self.page.click(f"#table-{table}")
        for index in range(self.page.locator("dialog select").count()):
            self.page.select_option(f"#opponent-{index + 1}", opponent)
        self.page.click("#start")
        self.await_turn()

    def await_turn(self):
        """Whether the hand goes on."""
        body = self.page.wait_for_selector("body[data-state=turn], body[data-state=over]")
        return body.get_attribute("data-state") == "turn"

    def tile(self, name):
        return self.page.locator(f"#rack .tile[data-tile='{name}']").first

    def rack(self):
        """The tiles by slot."""
        script = "tiles => tiles.map(tile => [Number(tile.dataset.slot), tile.dataset.tile])"
        return dict(sorted(self.page.eval_on_selector_all("#rack .tile", script)))

    def drag(self, source, target, across=0.5, down=0.5):
        """With the mouse, from the middle of one element to a point in another."""
        start, end = self.point(source), self.point(target, across, down)
        mouse = self.page.mouse
        mouse.move(**start)
        mouse.down()
        mouse.move(**end, steps=2)
        mouse.up()

    def swipe(self, source, target):
        """The same with a finger, for which Playwright has no call of its own."""
        screen = self.page.context.new_cdp_session(self.page)
        for kind, element in (("Start", source), ("Move", target), ("End", None)):
            points = [self.point(element)] if element else []
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    def press(self, element, across=0.5, down=0.5):
        """A tap with a fingertip, which Chromium may move to a control that it also covers."""
        screen = self.page.context.new_cdp_session(self.page)
        finger = self.point(element, across, down) | {"radiusX": FINGER_PX, "radiusY": FINGER_PX}
        for kind, points in (("touchStart", [finger]), ("touchEnd", [])):
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def arrange(self, *rows):
        """Put the rack up in these rows of slots, where a dot is a gap."""
        self.page.evaluate(ARRANGE, [row.split() for row in rows])
        self.page.reload()
        self.await_turn()

    @contextmanager
    def moving(self):
        """Waits, at the end, until the page has shown the server's answer to a move."""
        stock = self.page.query_selector("#stock")
        yield
        self.page.wait_for_function("old => !old.isConnected", arg=stock)

    def point(self, element, across=0.5, down=0.5):
        selected = self.page.locator(element) if isinstance(element, str) else element
        box = selected.bounding_box()
        return {"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] * down}


def signed(score):
    return f"{score:+}".replace("-", "−").replace("+0", "0")


def tiles_in(locator):
    return " ".join(locator.locator(".tile").evaluate_all("all => all.map(t => t.dataset.tile)"))
