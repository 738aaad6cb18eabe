"""Make the README's picture of the replay page again: python -m tests.pages.screenshot"""

import io
import tempfile
from pathlib import Path

from PIL import Image  # it comes with matplotlib

from affray.replays.explain import explanations
from affray.replays.page import replay_page
from affray.scenarios.samples import sample_log
from tests.pages.browser import launched, watched_page

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "replay.png"


def picture_of(browser, folder):
    """The crypt, at the first save."""
    log = sample_log("crypt")
    save = next(each.line for each in explanations(log) if " to save against " in each.sentence)
    file = Path(folder, "replay.html")
    file.write_text(replay_page(log), encoding="utf-8")
    page = watched_page(browser, f"{file.as_uri()}#line-{save}", width=1360, height=904)
    page.wait_for_selector("#log")
    above_reports = {"x": 0, "y": 0, "width": 1360, "height": 897}
    shot = Image.open(io.BytesIO(page.screenshot(clip=above_reports))).convert("RGB")
    page.context.close()
    return shot.quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)


if __name__ == "__main__":
    with launched() as browser, tempfile.TemporaryDirectory() as folder:
        picture_of(browser, folder).save(PICTURE, optimize=True)
    print(f"Wrote {PICTURE}")
