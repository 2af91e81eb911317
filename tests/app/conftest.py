"""A browser, for the tests of the table."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from browser_table import (
    PATIENCE_MS,
    chromium,
    new_page,
    seated,
    served,
    visit,
)
from okey_app.table.menu import Menu
from okey_app.table.session import Session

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

        def opened(game=None, seed=0, page=desktop, session=None):
            session = session or (seated(game) if game else Session(Menu(), seed))
            address = stack.enter_context(served(session))
            player = stack.enter_context(visit(page, address))
            if session.live:
                player.await_turn()
            return session, player

        yield opened
