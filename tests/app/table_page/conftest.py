"""A browser, for the tests of the table."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from browser_table import DESKTOP, PATIENCE_MS, chromium, new_page, seated, served, visit
from okey_app.table.menu import Menu
from okey_app.table.session import Session

expect.set_options(timeout=PATIENCE_MS)


# Not for the session: no other test can run an event loop while Playwright runs its own.
@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def window(browser):
    """Gives a page, which tests share, since opening one costs more than most of them."""
    pages = {}

    def page_for(device=DESKTOP, locale="en"):
        if (key := (str(device), locale)) not in pages:
            pages[key] = new_page(browser, device, locale=locale)
        if pages[key].viewport_size != device["viewport"]:
            pages[key].set_viewport_size(device["viewport"])
        return pages[key]

    return page_for


@pytest.fixture
def open_table(window):
    """Gives a session and a player at its page, with `game` on the table if there is one."""
    with ExitStack() as stack:

        def opened(game=None, seed=0, page=None, session=None):
            session = session or (seated(game) if game else Session(Menu(), seed))
            address = stack.enter_context(served(session))
            player = stack.enter_context(visit(page or window(), address))
            if session.live:
                player.await_turn()
            return session, player

        yield opened
