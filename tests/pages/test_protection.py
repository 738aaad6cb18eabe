"""The play page protects its player's dice and moves, and tells of whatever is amiss."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

import affray
from tests.pages.casts import STURDY
from tests.pages.drivers import eventually
from tests.pages.players import HIDE, Hosted, desk, download, pick, press, turn_to
from tests.server.running import serving, started

# A busy machine must not lose a round its proof.
PATIENT = """
import affray.hosting.play
from affray.cli import main

affray.hosting.play.SALT_MILLISECONDS = 60_000
main(["serve", "--store", "memory:", "--port", "0"])
"""


@pytest.fixture(scope="module")
def server():
    with started("-c", PATIENT) as server:
        yield server


def sent(page):
    posts = (one for one in page.requested if one.url.endswith("/commands"))
    return [json.loads(one.post_data) for one in posts]


def in_round(page, number):
    expect(page.locator("#outcome")).to_contain_text(f"Round {number}")


def test_a_round_between_players_is_sealed_signed_and_fair(visit, server):
    note = 'I shout "é\\鬼😀\u2028\x7f\x01" </script>'
    fight = Hosted(server, STURDY)
    party, horde = visit(fight.link("party")), visit(fight.link("horde"))
    pick(party, "axe")
    press(party, "Declare")
    expect(desk(party)).to_contain_text("Attack Orc with axe (sealed)")
    assert [one["type"] for one in sent(party)] == ["attend", "seal"]
    assert not any("axe" in (one.post_data or "") for one in party.requested)
    pick(horde, "Other")
    desk(horde).get_by_label("What it does").fill(note)
    press(horde, "Declare")
    assert [one["type"] for one in sent(horde)] == ["attend", "declare"]
    expect(desk(party)).to_contain_text("Waiting for the GM's ruling.")
    fight.send("rule", actor="orc")
    for side, page in ("party", party), ("horde", horde):
        in_round(page, 2)
        report = affray.audit(download(page, "Download proof"))
        counts = report.seats[side]
        assert (report.sound, report.key_counts, counts.fair) == (True, True, 1)
        assert counts.unsigned == 0
        expect(page.locator("#alarm")).to_be_empty()


def test_the_first_dice_wait_for_the_seats_unless_the_gm_begins(visit, server):
    fight = Hosted(server, STURDY | {"rules": {"turns": "own"}})
    gm = visit(fight.link("gm"))
    turn_to(gm, "Play")
    party = visit(fight.link("party"))
    expect(desk(gm).locator(".status")).to_contain_text("wait until horde can")
    desk(gm).get_by_role("button", name="Begin without them").click()
    expect(party.locator(".story")).to_contain_text("initiative")
    assert fight.events("salted")[0]["seats"] == ["party"]


@pytest.mark.parametrize("why", ["hidden", "closed", "deadline"])
def test_a_seal_is_opened_early_so_that_it_is_not_lost(visit, server, why):
    fight = Hosted(server, STURDY)
    page = visit(fight.link("party"))
    press(page, "Declare")
    expect(desk(page)).to_contain_text("(sealed)")
    if why == "deadline":
        page.route("**/fights/*?after=*", nearly_out_of_time)
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    elif why == "hidden":
        page.evaluate(HIDE)
    else:
        page.goto("about:blank")
    opened = eventually(lambda: page.evaluate("0") or fight.view()["declarations"], "the opening")
    assert opened == {"ayla": {"action": "attack", "targets": ["orc"]}}


def nearly_out_of_time(route):
    view = route.fetch().json()
    route.fulfill(json=view | {"prompt": view["prompt"] | {"time_left": 1000}})


def test_another_key_or_command_is_shown_at_once_and_a_device_is_endorsed(visit, server):
    fight = Hosted(server, STURDY, bots={"horde": "sensible"})
    first = visit(fight.link("party"))
    press(first, "Declare")
    in_round(first, 2)
    second = visit(fight.link("party"))
    expect(desk(first)).to_contain_text("Another device has a key to this seat.")
    for page in first, second:
        turn_to(page, "Proof")
    expect(desk(second)).to_contain_text("Another key came first")
    key = desk(second).locator("code").first.inner_text()
    expect(desk(first).locator("form code")).to_have_text(key)
    press(first, "It is mine: it shows this key")
    expect(desk(second)).not_to_contain_text("Another key came first")
    turn_to(second, "Play")
    press(second, "Declare")
    in_round(first, 3)
    counts = affray.audit(download(first, "Download proof")).seats["party"]
    assert (counts.unsigned, counts.fair) == (0, 2)  # an endorsement covers its earlier `attend`
    expect(desk(first)).not_to_contain_text("Another device")
    fight.send("declare", actor="ayla")
    expect(desk(first)).to_contain_text("The GM answered for Ayla in round 3.")


def test_a_host_that_drops_a_command_is_named(visit, server):
    fight = Hosted(server, STURDY, bots={"horde": "sensible"})
    page = visit(fight.link("party"))

    def drop(route):
        if route.request.post_data_json["type"] == "declare":
            route.fulfill(json={})
            fight.send("declare", actor="ayla")
        else:
            route.continue_()

    page.route("**/commands", drop)
    press(page, "Declare")
    expect(page.locator("#alarm")).to_contain_text("accepted a command of yours")


def test_lines_that_a_restore_has_lost_are_told_and_proved_and_play_goes_on(visit, tmp_path):
    now, backup = tmp_path / "now", tmp_path / "backup"
    now.mkdir()
    with serving(f"sqlite:{now / 'fights.db'}") as first:
        fight = Hosted(first, STURDY, bots={"horde": "sensible"})
    shutil.copytree(now, backup)
    with serving(f"sqlite:{now / 'fights.db'}", port=first.port):
        page = visit(fight.link("party"))
        press(page, "Declare")
        in_round(page, 2)
        shown = download(page, "Download proof").read_bytes()
    with serving(f"sqlite:{backup / 'fights.db'}", port=first.port):
        expect(desk(page)).to_contain_text(re.compile(r"has lost \d+ lines .* from round 1 on"))
        in_round(page, 1)
        press(page, "Declare")
        in_round(page, 2)
        turn_to(page, "Proof")
        assert download(page, "Download the proof of them").read_bytes() == shown
        assert affray.audit(download(page, "Download proof")).sound
        expect(page.locator("#alarm")).to_be_empty()


def test_the_gm_gives_up_a_seal_whose_device_is_gone(visit, server):
    fight = Hosted(server, STURDY)
    party, gm = visit(fight.link("party")), visit(fight.link("gm"))
    press(party, "Declare")
    party.route("**/commands", lambda route: route.abort())
    fight.send("declare", actor="orc")
    turn_to(gm, "Play")
    press(gm, "Leave it unopened, and hold")
    assert [event["actor"] for event in fight.events("forfeit")] == ["ayla"]
