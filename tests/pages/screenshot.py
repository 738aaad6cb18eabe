"""Make the manual's pictures of the pages again: python -m tests.pages.screenshot"""

import io
import tempfile
from pathlib import Path

from PIL import Image  # it comes with matplotlib

from affray.replays.explain import explanations
from affray.replays.page import replay_page
from affray.scenarios.samples import sample_log
from tests.pages.browser import launched, watched_page
from tests.pages.players import Hosted, pick, point_of
from tests.server.running import serving

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def replay_picture(browser, folder):
    """The crypt, at the first save."""
    log = sample_log("crypt")
    save = next(each.line for each in explanations(log) if " to save against " in each.sentence)
    file = Path(folder, "replay.html")
    file.write_text(replay_page(log), encoding="utf-8")
    page = watched_page(browser, f"{file.as_uri()}#line-{save}", width=1360, height=964)
    page.wait_for_selector("#log")
    return picture_of(page, 957)


def play_picture(browser):
    """The crypt, as its mage aims a spell."""
    with serving() as server:
        page = watched_page(browser, Hosted(server, "crypt", hidden=["monsters"]).link("party"))
        page.get_by_role("button", name="Choose for Mira").click()
        pick(page, "Use")
        pick(page, "Sleep")
        page.mouse.click(*point_of(page, 13, 4))
        page.wait_for_selector(".marks-layer .area")
        return picture_of(page, 810)


def picture_of(page, height):
    top = {"x": 0, "y": 0, "width": 1360, "height": height}
    shot = Image.open(io.BytesIO(page.screenshot(clip=top))).convert("RGB")
    page.context.close()
    return shot.quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)


if __name__ == "__main__":
    with launched() as browser, tempfile.TemporaryDirectory() as folder:
        replay_picture(browser, folder).save(IMAGES / "replay.png", optimize=True)
        play_picture(browser).save(IMAGES / "play.png", optimize=True)
    print(f"Wrote replay.png and play.png in {IMAGES}")
