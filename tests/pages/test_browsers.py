"""The main paths in each browser. ORIGIN is plain HTTP, and so not a secure context."""

import json

import pytest
from playwright.sync_api import expect

import affray
from affray.scenarios.samples import sample_log
from tests.pages import drivers
from tests.pages.casts import DUEL, STURDY, hall
from tests.pages.players import Hosted, desk, press, turn_to
from tests.server.running import OPERATOR

ORIGIN = "http://affray.test/"
MIDDLE_OF = """const floor = document.querySelector(".terrain rect.floor");
    const {left, bottom, height} = floor.getBoundingClientRect();
    const side = height / floor.getAttribute("height");
    return [left + (arguments[0] + 0.5) * side, bottom - (arguments[1] + 0.5) * side];"""


@pytest.fixture(scope="module", params=[drivers.firefox, drivers.webkit])
def window(request, server, tmp_path_factory):
    with request.param(server, tmp_path_factory.mktemp("profile")) as window:
        yield window


def test_a_gm_uploads_a_scenario_steps_in_and_finds_it_again(window, server, tmp_path):
    Hosted(server, DUEL)
    (file := tmp_path / "duel.json").write_text(json.dumps(DUEL | {"meta": {"title": "A duel"}}))
    window.visit(ORIGIN)
    assert window.run("return isSecureContext") is False
    window.type("operator's token", OPERATOR)
    window.find(".fights button", "Delete")  # the list moves what is below it
    window.type("Scenario file", str(file))
    window.find("label", "Who plays horde")
    window.click("button", "Start the fight")
    window.click("button", "Copy link")
    window.find(".desk small", "Selected: now copy it.")
    window.click(".tabs button", "Step in")
    window.find("label", "Target")
    token = window.find(".placed[data-id=orc] .body")
    box = window.run("return arguments[0].getBoundingClientRect().toJSON()", token)
    window.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    window.type("Hit points, or dice", "5")
    window.click(".submit button", "Step in")
    window.find(".roster [data-id=orc] .hp", "9/14")
    window.click("a", "Lobby")
    window.find(".fights b", "A duel")


def test_a_seat_aims_a_spell_on_a_map_and_seals_it(window, server):
    fight = Hosted(server, hall(abilities=["fireball"]), sealed=True, bots={"horde": "sensible"})
    window.visit("about:blank")
    window.visit(fight.link("party").replace(server.url, ORIGIN))
    window.click(".choice", "Use")
    window.click_at(*window.run(MIDDLE_OF, 6, 2))
    window.find(".marks-layer .picked")
    window.click("button", "Seal")
    window.find(".story", "fireball")
    made = {one["actor"]: one["declaration"] for one in fight.events("declare")}
    assert made["mira"] == {"action": "use", "ability": "fireball", "to": [6, 2]}
    assert affray.audit(fight.lines()).sound
    assert window.run("return document.getElementById('alarm').textContent") == ""


def test_a_gm_and_a_player_play_a_signed_round(window, server):
    fight = Hosted(server, STURDY)
    window.visit(fight.link("gm"))
    window.click(".tabs button", "Play")
    window.click(".orders button", "Choose")
    window.find(".desk h3", "Orc")
    window.click(".submit button", "Declare")
    window.find(".orders li", "Attack Ayla")
    window.visit("about:blank")
    window.visit(fight.link("party"))
    window.click(".choice", "axe")
    window.find(".declaration", "Attack Orc with axe")
    window.click(".submit button", "Declare")
    window.find("#outcome", "Round 2")
    window.click(".tabs button", "Proof")
    window.find(".desk p", "Your moves are signed")
    party = affray.audit(fight.lines()).seats["party"]
    assert (party.fair, party.unsigned) == (1, 0)
    assert window.run("return document.getElementById('alarm').textContent") == ""


def test_a_replay_page_checks_its_chain_and_steps(window, tmp_path):
    (file := tmp_path / "crypt.html").write_text(affray.replay_page(sample_log("crypt")), "utf-8")
    window.visit(file.as_uri())
    window.find("#badges", "Chain checked")
    window.click("[aria-label='Next round']")
    window.find(".transport .place", "Round\u00a01")
    window.find(".terrain [data-mark='#']")


def test_chromium_seals_without_a_secure_context(visit, server):
    fight = Hosted(server, DUEL, sealed=True, bots={"horde": "sensible"})
    page = visit(fight.link("party").replace(server.url, ORIGIN), proxy={"server": server.url})
    assert page.evaluate("isSecureContext") is False
    expect(desk(page).locator("h3")).to_have_text("Ayla")
    press(page, "Seal")
    expect(page.locator(".story")).to_contain_text("Ayla attacks Orc")
    assert fight.events("salted")[0]["seats"] == ["party"]
    turn_to(page, "Proof")
    expect(desk(page)).to_contain_text("Your moves are unsigned")
