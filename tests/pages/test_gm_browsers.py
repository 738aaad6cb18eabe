"""An evening in Firefox and WebKit: build, seats and links, carry-over, and a lost connection.

Chromium has the same in `test_lobby.py`, `test_seating.py` and `test_play.py`.
"""

import pytest

import affray
from tests.pages import drivers
from tests.pages.casts import STURDY
from tests.pages.players import Hosted
from tests.postgres import postgres_url
from tests.server.running import OPERATOR, serving

ORIGIN = "http://affray.test/"
AGREE = "window.confirm = () => true"
LINK_FOR = "return document.querySelector(`input[aria-label='Link for ${arguments[0]}']`)?.value"
GOBLIN = 'Goblin: AC 6; MV 6"; HD 2; hp 4; #AT 1; D 1-6'


@pytest.fixture(params=[drivers.firefox, drivers.webkit])
def window(request, tmp_path):
    with serving() as server, request.param(server, tmp_path) as window:
        yield window


def add_goblin(window):
    window.click("summary", "Add from stat blocks")
    window.type("Paste stat blocks", GOBLIN)
    window.click("button", "Read the stat blocks")
    window.click("[aria-label='Add Goblin']")
    window.find(".cast li", "AC\u00a013 · CR\u00a02")


def link_for(window, seat):
    return drivers.eventually(lambda: window.run(LINK_FOR, seat), f"the link for {seat}")


def test_a_gm_builds_a_fight_seats_each_player_and_carries_them_over(window):
    window.visit(ORIGIN)
    window.type("operator's token", OPERATOR)
    window.find(".found small", "no fights yet")
    window.click(".choice", "nothing yet")
    add_goblin(window)
    for name in "Ayla", "Brand":
        window.click("button", "Add a character")
        window.type("Name", name)
        window.type("Hit points", "9")
    window.click("button", "Remove this combatant")
    window.click("button", "Undo")
    window.run("document.body.replaceChildren(); location.reload()")
    window.find(".cast li", "Brand party · 9 hp")
    window.click("summary", "A link for each player of party")
    window.type("Player of Ayla", "Ann")
    window.click("button", "Start the fight")

    window.find(".seat", "Ann plays Ayla")
    window.run(AGREE)
    window.click("summary", "Add a seat")
    window.type("The player's name", "Max")
    window.click(".desk .choice", "Brand")
    window.click("button", "Save the seat")
    window.find(".seat", "Max plays Brand")
    assert link_for(window, "Max") != link_for(window, "Ann")
    window.click(".tabs button", "Fight")
    sides = window.find(".desk select")
    option = window.run("return [...arguments[0]].find((one) => one.text === 'monsters')", sides)
    window.command("ElementClick", id=next(iter(option.values())))
    window.click(".submit button", "Concede")
    window.click("button", "Make it final")
    window.find(".desk small", "The fight is final")

    window.click("a", "Lobby")
    window.click("button", "Carry over")
    window.click("button", "Take a full rest")
    add_goblin(window)
    window.click("button", "Start the fight")
    window.find(".seat", "Ann plays Ayla")
    link = link_for(window, "Max")
    window.visit("about:blank")
    window.visit(link)
    window.find(".desk h3", "Brand")


@pytest.mark.parametrize("driver", [drivers.firefox, drivers.webkit])
def test_a_player_declares_on_postgresql_while_the_server_is_down(driver, tmp_path):
    with postgres_url() as store, serving(store) as first, driver(first, tmp_path) as window:
        fight = Hosted(first, STURDY, bots={"horde": "sensible"})
        window.visit(fight.link("party"))
        window.find(".declaration", "Attack Orc")
        first.stop()
        window.find(".desk .notice", "You are offline")
        window.click(".submit button", "Declare")
        with serving(store, port=first.port):
            window.find("#outcome", "Round 2")
            assert [one["actor"] for one in fight.events("declare")].count("ayla") == 1
            assert affray.audit(fight.lines()).sound
