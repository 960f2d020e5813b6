"""Real Chromium, for the tests of the site."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}


def find_chromium(playwright):
    candidates = [os.environ.get("CHROMIUM"), *map(shutil.which, PROGRAMS)]
    for path in [*candidates, playwright.chromium.executable_path]:
        if path and Path(path).is_file():
            return path
    pytest.fail(
        "These tests need Chromium. Install it (`apt-get install chromium`, or "
        "`.venv/bin/playwright install chromium`), or set CHROMIUM to its path.",
        pytrace=False,
    )


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=find_chromium(playwright), args=["--disable-gpu", "--disable-quic"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser):
    """`open_page(url, **context_options)`: a page with its own cookies.

    A console error or an uncaught exception fails the test. `open_page.errors` lists them, so that
    a test that provokes one can assert on it and clear the list.
    """
    contexts, errors = [], []

    def on_console(message):
        if message.type == "error":
            errors.append(f"{message.text} ({message.location['url']})")

    def open_page(url, **options):
        contexts.append(browser.new_context(**{"viewport": DESKTOP, **options}))
        contexts[-1].on("console", on_console)
        contexts[-1].on("weberror", lambda failure: errors.append(str(failure.error)))
        page = contexts[-1].new_page()
        page.goto(url)
        return page

    open_page.errors = errors
    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
