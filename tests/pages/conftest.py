import itertools

import pytest
from playwright.sync_api import expect

from affray.replays.page import replay_page
from tests.needs import need
from tests.pages.browser import CHROMIUM, launched, watched_page
from tests.server.running import serving

expect.set_options(timeout=30_000)


# Not for the whole session: Playwright's event loop would be in the way of any `asyncio.run`.
@pytest.fixture(scope="module")
def browser():
    need(CHROMIUM, "Chromium")
    with launched() as browser:
        yield browser


@pytest.fixture(scope="session")
def server():
    with serving() as server:
        yield server


@pytest.fixture
def visit(browser):
    """Opens a URL. A script error, or anything that the security policy blocks, fails the test."""
    pages = []

    def visit(url, **options):
        pages.append(watched_page(browser, url, **options))
        return pages[-1]

    yield visit
    for page in pages:
        page.context.close()
    assert [fault for page in pages for fault in page.faults] == []


@pytest.fixture
def show(visit, tmp_path):
    """Opens a log's replay page."""
    files = (tmp_path / f"{number}.html" for number in itertools.count())

    def show(source, fragment="", parent=None, **options):
        file = next(files)
        file.write_text(replay_page(source, parent), encoding="utf-8")
        page = visit(file.as_uri() + fragment, **options)
        page.wait_for_selector("#log")
        return page

    return show
