"""Every screen, on a desk and on a phone: axe-core finds nothing, and nothing is too wide."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from affray.scenarios.samples import sample_log
from tests.logs import forged, line_of
from tests.needs import need
from tests.pages import casts
from tests.pages.browser import violations
from tests.pages.drivers import eventually
from tests.pages.players import Hosted, begin_act, choice, desk, fill_in, pick, press, turn_to
from tests.server.running import OPERATOR
from verify import build

LOOKS = {"light": {"width": 1360, "height": 900}, "dark": {"width": 390, "height": 740}}
TOO_WIDE = """all => all.filter(node => node.scrollWidth > node.clientWidth + 1)
    .map(node => node.className || node.tagName)"""
LONG = 180_000  # milliseconds for Python to start, on a busy machine

# Each of these yields a screen's name and its page, as it comes to that screen.


def lobby(at):
    page = at.visit(at.server.url)
    page.get_by_label("Who plays party").wait_for()
    yield "empty", page
    Hosted(at.server, "crypt")
    Hosted(at.server, "troll").send("concede", side="monsters")
    page.get_by_label("operator's token").fill(OPERATOR)
    page.get_by_role("button", name="Make it final").first.wait_for()
    yield "with fights", page
    choice(page, "crypt").check()
    page.get_by_label("Who plays monsters").wait_for()
    page.get_by_text("Change it").click()
    page.get_by_role("button", name="Edit: Mira").click()
    for part in (
        "Rule options",
        "Abilities, items",
        "Add an ability",
        "Add from stat blocks",
        "The map as text",
    ):
        page.locator("summary", has_text=part).click()
    fill_in(page, paste='Goblin: AC 6; MV 6"; HD 1-1; hp 4; #AT 1; D 1-6')
    page.get_by_role("button", name="Read the stat blocks").click()
    page.get_by_role("button", name="Add Goblin").wait_for()
    fill_in(page, its_damage="a lot")
    page.get_by_text("A link for each player of party").click()
    page.get_by_role("button", name="Start the fight").click()
    page.locator(".fault").wait_for()
    yield "builder", page


def seat(at):
    page = at.visit(Hosted(at.server, "crypt", hidden=["monsters"]).link("party"))
    page.get_by_role("button", name="Choose for Mira").click()
    expect(desk(page).locator("h3")).to_have_text("Mira")
    pick(page, "Use")
    pick(page, "Sleep")
    yield "a spell", page
    fight = Hosted(at.server, casts.DUEL, dice="entered", time_limit=3600)
    page = at.visit(fight.link("horde"))
    pick(page, "Parry")
    yield "declare", page
    pick(page, "Hold")
    press(page, "Declare")
    fight.send("declare", actor="ayla", declaration={"targets": ["orc"]})
    eventually(lambda: fight.events("roll_asked"), "the page's opening of its seal")
    fight.send("roll", actor="ayla", faces=[1])
    desk(page).get_by_label("Face").wait_for()
    yield "roll", page
    fight.send("roll", actor="orc", faces=[20])
    desk(page).get_by_role("button", name="Riposte").wait_for()
    yield "choice", page
    fight.send("gm", end=True, winner="horde")
    expect(desk(page)).to_contain_text("The fight is over.")
    yield "ended", page


def gm(at):
    page = at.visit(Hosted(at.server, "crypt", bots={"monsters": "sensible"}).link("gm"))
    page.get_by_label("Who plays party").wait_for()
    page.get_by_text("Change the seat party").click()
    yield "seats", page
    turn_to(page, "Play")
    desk(page).locator("h3").wait_for()
    yield "play", page
    begin_act(page, "Give orders", target="Mira")
    for part in "preferred target", "cue", "test":
        page.get_by_role("button", name=f"Add a {part}").click()
    yield "step in", page
    turn_to(page, "Fight")
    yield "fight", page


def spectator(at):
    fight = Hosted(at.server, "spear-wall")
    fight.send("gm", target="watch", damage=10)
    page = at.visit(fight.link("spectator"))
    page.locator(".story a").first.wait_for()
    yield "watching", page


def replay(at):
    troll, crypt = (sample_log(name).read_bytes().splitlines(True) for name in ("troll", "crypt"))
    crowd = casts.fought(casts.crowd(12) | {"rules": {"max_rounds": 1}}).lines
    for name, lines in ("plain", troll), ("map", crypt[:60]), ("crowd", crowd):
        yield name, at.show(lines, f"#line-{line_of(lines, 'damaged')}")
    yield "unsound", at.show(forged(troll[:20], line_of(troll, "rolled"), faces=[0]))


def auditor(at):
    need(shutil.which("npm"), "npm")
    (file := at.tmp_path / "verify.html").write_bytes(build.build())
    page = at.visit(file.as_uri())
    page.wait_for_selector("[data-state=idle]", timeout=LONG)
    yield "empty", page
    page.set_input_files("#sent", sample_log("troll"))
    page.wait_for_selector("[data-state=idle] #log", timeout=LONG)
    yield "audited", page


@pytest.mark.parametrize("screens", [lobby, seat, gm, spectator, replay, auditor])
def test_each_screen_fits_and_axe_finds_nothing_wrong(screens, visit, show, server, tmp_path):
    at = SimpleNamespace(visit=visit, show=show, server=server, tmp_path=tmp_path)
    for name, page in screens(at):
        for scheme, size in LOOKS.items():
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme)
            assert violations(page) == [], (name, size)
            assert page.locator("html, .card, .scroll").evaluate_all(TOO_WIDE) == [], (name, size)
