"""Headless Chromium, and pages that note all that they ask for and all that goes wrong."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.needs import need

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def launched():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


def watched_page(browser, url, *, width=1360, height=820, before=None, **options):
    """A page in a profile of its own. `before` is a script to run ahead of the page's."""
    options = {"reduced_motion": "reduce", **options}
    page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
    page.set_default_timeout(30_000)
    page.faults, page.requested = [], []

    def on_console(message):
        # A refusal is an answer, but Chromium reports every status from 400 up.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            page.faults.append(message.text)

    page.on("console", on_console)
    page.on("pageerror", lambda error: page.faults.append(error.stack or error.message))
    page.on("request", lambda request: page.requested.append(request))
    if before:
        page.add_init_script(before)
    page.goto(url)
    return page


def violations(page):
    """What axe-core finds wrong with the page as it stands."""
    need(AXE.exists(), "axe-core (npm install)")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [(one["id"], [node["html"][:200] for node in one["nodes"]]) for one in found]
