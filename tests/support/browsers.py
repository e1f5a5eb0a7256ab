"""The console in Chromium: fixtures to import, and ways to use a page."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import unavailable
from tests.support.websites import website

MARKUP = '<img src=/x onerror="alert(1)"><b>bold</b>'
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not os.path.exists(path):
            unavailable("Chromium is not installed: `playwright install chromium` fetches one")
        quiet = ["--disable-background-networking", "--disable-component-update", "--no-pings"]
        yield (launched := playwright.chromium.launch(executable_path=path, args=["--no-sandbox", *quiet]))
        launched.close()


@contextmanager
def watched_page(browser, origin):
    """Fails on a script error, a CSP violation, an alert, or a request to anywhere else."""
    faults = []
    with browser.new_context(base_url=origin) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("request", lambda request: request.url.startswith(f"{origin}/") or faults.append(request.url))
        page.on("console", lambda m: m.type == "error" and "Failed to load" not in m.text and faults.append(m.text))
        yield page
    assert faults == []


@pytest.fixture
def web(a):
    with website(a) as client:
        yield client


@pytest.fixture
def page(browser, web):
    with watched_page(browser, web.url) as page:
        page.goto(f"/#token={web.token}")
        expect(page.locator(".view")).to_be_visible()
        yield page


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def card(page, words):
    return page.get_by_role("article").filter(has_text=words)


def settled(page):
    """Wait until the cards that have just moved take keys again. A click waits for that by itself."""
    expect(page.locator("[data-settling]")).to_have_count(0)
