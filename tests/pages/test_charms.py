"""Changed sides, summons and fates, on a seat's page and in the lobby."""

from playwright.sync_api import expect

import affray
from affray.replays.audit.summary import summary
from tests.pages.casts import fighter
from tests.pages.players import Hosted, choice, desk, download, fill_in, pick, press, turn_to
from tests.pages.test_lobby import lobby, start

MILL = {
    "ruleset": "classic",
    "hidden": ["gang"],
    "abilities": {
        "lure": {"about": "It takes a `person`.", "does": {"effect": "lured", "rounds": 9}},
        "call": {"whom": "self", "does": {"summon": {"name": "Imp", "hp": 3}}},
        "doom": {"does": {"gone": "turned to stone"}},
    },
    "effects": {"lured": {"joins": True}},
    "combatants": [
        fighter("ayla", "party", name="Ayla", hp=900, abilities=["lure", "call", "doom"]),
        fighter("b_1", "gang", name="Bandit", hp=900, count=3),
    ],
}


def in_round(page, number):
    expect(page.locator("#outcome")).to_contain_text(f"Round {number}")


def test_a_charmer_plays_a_hidden_monster_with_no_alarm_and_a_whole_proof(visit, server):
    fight = Hosted(server, MILL, bots={"gang": "sensible"})
    page = visit(fight.link("party"))
    for name in "Use", "Lure", "Bandit 1":
        pick(page, name)
    expect(desk(page).locator("form code")).to_have_text("person")
    press(page, "Declare")
    in_round(page, 2)
    pick(page, "Hold")
    press(page, "Declare")
    expect(desk(page).locator("h3:visible")).to_have_text("Bandit 1")
    press(page, "Declare")
    in_round(page, 3)
    proof = download(page, "Download proof")
    turn_to(page, "Proof")
    expect(desk(page)).not_to_contain_text("answered for")
    expect(page.locator("#alarm")).to_be_empty()
    fight.send("concede", side="gang")
    fight.post("reveal")
    for report in affray.audit(proof), affray.audit(fight.lines(), copy=proof):
        assert (report.sound, report.seats["party"].unsigned) == (True, 0)


def test_a_charmer_seals_for_a_hidden_monster_and_opens_it(visit, server):
    fight = Hosted(server, MILL, sealed=True, bots={"gang": "sensible"})
    page = visit(fight.link("party"))
    for name in "Use", "Lure", "Bandit 1":
        pick(page, name)
    press(page, "Seal")
    in_round(page, 2)
    desk(page).get_by_role("button", name="Choose").click()
    expect(desk(page).locator("h3:visible")).to_have_text("Bandit 1")
    press(page, "Seal")
    expect(desk(page)).to_contain_text("Attack Bandit 2 (sealed)")
    press(page, "Seal")
    in_round(page, 3)
    assert fight.events("forfeit") == []
    fight.send("concede", side="party")
    expect(page.locator("#outcome")).to_contain_text("Won by")
    expect(page.locator("#alarm")).to_be_empty()
    findings = summary(affray.audit(download(page, "Download proof")))
    assert any("stepped in openly 1 time." in one.text for one in findings)


def test_carry_over_offers_whom_it_can_take_each_on_its_own_side(visit, server):
    fight = Hosted(server, MILL)
    for ability, targets in ("lure", ["b_1-1"]), ("doom", ["b_1-2"]), ("call", []):
        for actor in fight.view()["combatants"].values():
            if actor["id"] != "ayla" and actor["status"] == "standing":
                fight.send("declare", actor=actor["id"], declaration={"action": "hold"})
        fight.send("declare", actor="ayla", declaration={"ability": ability, "targets": targets})
    gm = visit(fight.link("gm"))
    expect(gm.locator(".roster [data-id='b_1-2']")).to_contain_text("turned to stone")
    turn_to(gm, "Step in")
    fill_in(desk(gm), target="Every Bandit")
    fight.send("concede", side="gang")
    fight.post("finalize")
    page = lobby(visit, server)
    page.locator(f"[data-fight='{fight.name}']").get_by_role("button", name="Carry over").click()
    expect(page.locator(".cast b")).to_have_text(["Ayla", "Bandit 1", "Bandit 3"])
    expect(choice(page, "Bandit 1")).not_to_be_checked()
    page.get_by_role("button", name="Add a monster").click()
    fill_in(page, name="Bear", hit_points=9)
    page.get_by_text("Abilities, items, saves and morale").click()
    page.get_by_text("Add an ability").click()
    expect(page.get_by_role("button", name="Add Sleep")).to_be_visible()
    expect(page.get_by_role("button", name="Add Barrier")).to_have_count(0)
    assert [*start(page)["combatants"]] == ["ayla", "bear"]


def test_a_revealed_log_that_is_not_the_one_shown_is_named(visit, server):
    """The host answers with another fight's log, whose own hashes hold."""
    fight, other = (Hosted(server, MILL, bots={"gang": "sensible"}) for _ in range(2))
    page = visit(fight.link("party"))
    press(page, "Declare")
    in_round(page, 2)
    other.send("concede", side="gang")
    other.post("reveal")

    def lie(route):
        view = route.fetch().json()
        if view["revealed"]:
            view["prompt"]["lines"] = [line.decode() for line in other.lines()]
        route.fulfill(json=view)

    page.route("**/fights/*?after=0&*", lie)
    fight.send("concede", side="gang")
    fight.post("reveal")
    expect(page.locator("#alarm")).to_contain_text("they part at line 1 of your proof")
    expect(desk(page)).not_to_contain_text("matches all")
