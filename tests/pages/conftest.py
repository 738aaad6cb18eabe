import pytest
from playwright.sync_api import expect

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
