"""Real Chromium, for the tests of the site."""

from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from arena.server.app import build_app
from tests.arena.server.classroom import Classroom
from tests.arena.server.routes import routes_of
from tests.harness import Arena
from tests.sessions import new_session

expect.set_options(timeout=30_000)
DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}
_ARGUMENTS = [
    "--disable-quic",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--js-flags=--no-maglev --no-turbofan",  # no page lives long enough to repay optimising
]


def site_routes(method):
    """The paths outside the API that take this method."""
    routes = (route.split() for route in routes_of(build_app()))
    return {path for each, path in routes if each == method and not path.startswith("/api/")}


@pytest.fixture(scope="module")
def classroom(shared_arena):
    return shared_arena.emptied(Classroom).fill()


@pytest.fixture(scope="session")
def browser(chromium):
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_ARGUMENTS)
        yield launched
        launched.close()


def note_errors(context, errors):
    """Add each console error and uncaught exception to the list."""

    def on_console(message):
        if message.type == "error":
            errors.append(f"{message.text} ({message.location['url']})")

    context.on("console", on_console)
    context.on("weberror", lambda failure: errors.append(str(failure.error)))


def sign_in(context, url, token):
    """With None, sign out."""
    port = urlsplit(url).port
    session = new_session(Arena.by_port[port].sql, token) if token else ""
    cookie = {"name": f"arena_session_{port}", "value": session}
    context.add_cookies([{**cookie, "url": urljoin(url, "/")}])


@pytest.fixture(scope="module")
def shared_page(browser):
    page = browser.new_page()
    page.errors = []
    note_errors(page.context, page.errors)
    page.on("dialog", lambda dialog: dialog.accept())
    yield page
    page.close()


@pytest.fixture
def page(shared_page):
    """A page with no cookies, for the rows of a table. A new one for each would start a process."""
    shared_page.goto("about:blank")
    shared_page.context.clear_cookies()
    shared_page.errors.clear()
    yield shared_page
    assert shared_page.errors == []


@pytest.fixture
def open_page(browser):
    """`open_page(url, token=None, **context_options)`: a page with its own cookies.

    A console error or an uncaught exception fails the test. `open_page.errors` lists them, so that
    a test that provokes one can assert on it and clear the list.
    """
    contexts, errors = [], []

    def open_page(url, token=None, **options):
        contexts.append(browser.new_context(**{"viewport": DESKTOP, **options}))
        note_errors(contexts[-1], errors)
        if token:
            sign_in(contexts[-1], url, token)
        page = contexts[-1].new_page()
        page.goto(url)
        return page

    open_page.errors = errors
    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
