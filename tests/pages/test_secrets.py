"""Hidden sides, reserves and private notes, on the GM's page and on a seat's."""

import re

from playwright.sync_api import expect

import affray
from tests.pages.casts import fighter
from tests.pages.players import (
    Hosted,
    answering,
    begin_act,
    choice,
    desk,
    download,
    pick,
    press,
    step_in,
    turn_to,
)
from tests.pages.readers import told

AMBUSH = {
    "ruleset": "classic",
    "packs": ["basic"],
    "hidden": ["horde"],
    "combatants": [
        fighter("ayla", "party", hp=90, at=[0, 0]),
        fighter("ogre", "horde", hp=777, items=["ruby"], at=[1, 0]),
        fighter("wolf", "horde", count=2, hp=555, reserve=True, at=[4, 0]),
    ],
}


def test_a_seat_sees_no_secret_until_the_gm_reveals_them_and_its_proof_holds(visit, server):
    fight = Hosted(server, AMBUSH, bots={"horde": "sensible"})
    seat, gm = visit(fight.link("party")), visit(fight.link("gm"))
    ogre = seat.locator(".roster [data-id=ogre]")
    expect(ogre.locator(".hp")).to_have_text("unhurt")
    expect(desk(seat).locator(".targets")).to_contain_text("ogre unhurt")
    expect(seat.locator("#outcome")).to_contain_text("figures of horde hidden")
    expect(gm.locator(".roster button")).to_have_count(2)
    press(seat, "Declare")
    expect(seat.locator("#outcome")).to_contain_text("Round 2")
    begin_act(gm, "Make a note")
    pick(gm, "Private")
    step_in(gm, "Make a note", note="The ruby is cursed.")
    step_in(gm, "Bring in a reserve", who="Every wolf")
    step_in(gm, "Damage", target="ogre", hit_points=700)
    expect(ogre.locator(".hp")).to_have_text("badly hurt")
    fight.send("gm", target="wolf-1", set={"ac": 19})
    blow = seat.locator(".story a", has_text="ogre takes").last
    expect(blow).to_have_class("side-1 weighty")  # as on the GM's page
    expect(seat.locator(".roster button")).to_have_count(4)
    expect(choice(desk(seat), "wolf-2")).to_be_attached()
    seat.get_by_label("Every line").check()
    shown = "".join(seat.locator(".roster, .desk, .course").all_text_contents())
    key = desk(seat).locator("code").first.text_content()  # which may have any digits
    assert re.findall(".{0,40}(?:777|555|ruby|undefined|null|NaN)", shown.replace(key, "")) == []
    assert "ruby" not in seat.locator(".story").text_content()
    proof = download(seat, "Download proof")
    assert affray.audit(proof).sound

    fight.send("concede", side="horde")
    turn_to(gm, "Fight")
    answering(gm, accept=True)
    stage = seat.locator(".stage").element_handle()
    press(gm, "Reveal")
    expect(ogre.locator(".hp")).to_contain_text("/777")
    expect(seat.locator(".story")).to_contain_text("The ruby is cursed.")
    expect(desk(seat)).to_contain_text("The revealed log holds what you were shown, and")
    turn_to(seat, "Proof")
    expect(desk(seat).locator(".entry").first).to_contain_text(re.compile("wolf-1.* 10 .* 19"))
    expect(seat.locator("#alarm")).to_be_empty()
    assert stage.is_visible()  # so the page was never blank
    assert told(seat)[-1] == len(fight.lines())
    assert told(seat) == sorted({*told(seat)})
    report = affray.audit(download(seat, "Log"), copy=proof)
    assert (report.sound, report.complete) == (True, True)
