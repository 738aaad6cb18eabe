"""A link for each player: in the lobby, in Seats, and after a carry-over."""

from playwright.sync_api import expect

from tests.pages.players import Hosted, answering, choice, desk, fill_in, step_in
from tests.pages.test_lobby import lobby, start

MIRA = {"id": "mira", "name": "Mira", "side": "party", "hp": 8, "abilities": {"sleep": 2}}
BRAND = {"id": "brand", "name": "Brand", "side": "party", "hp": 12, "items": ["healing_potion"]}
ORCS = {"id": "orc", "count": 2, "side": "horde", "hp": 5}
RAID = {"ruleset": "classic", "packs": ["basic"], "combatants": [ORCS, MIRA, BRAND]}


def seats_in(view):
    return {id: who["seat"] for id, who in view["combatants"].items() if who["side"] == "party"}


def test_the_gm_makes_names_and_changes_seats(visit, server):
    fight = Hosted(server, RAID, bots={"horde": "sensible"})
    gm = visit(fight.link("gm"))
    answering(gm, accept=True)
    gm.get_by_role("button", name="A link for each character").click()
    link = gm.get_by_role("textbox", name="Link for Mira")
    expect(link).not_to_have_value("")
    player = visit(link.input_value())
    expect(desk(player).locator("h3").first).to_have_text("Mira")
    expect(player.get_by_role("button", name="Concede")).to_be_hidden()

    gm.get_by_text("Change the seat Brand").click()
    fill_in(desk(gm), the_player="Max")
    choice(desk(gm), "Mira").check()
    asked = answering(gm, accept=True)
    gm.get_by_role("button", name="Save the seat").click()
    expect(gm.locator(".side-1 .seat > span")).to_have_text(["Max plays Brand and Mira"])
    assert "Brand" in asked[0]
    assert "Mira" in asked[0]
    expect(gm.get_by_role("textbox", name="Link for Max")).not_to_have_value("")
    assert seats_in(fight.view()) == {"mira": "Max", "brand": "Max"}


def test_a_beaten_party_rests_and_goes_on_with_its_seats(visit, server):
    fight = Hosted(server, RAID | {"seats": {"Ann": "mira"}}, hidden=["horde"])
    fight.send("gm", target="mira", set={"sleep": 0})
    fight.send("gm", target="mira", damage=5)
    fight.send("gm", target="brand", damage=12)
    gm = visit(fight.link("gm"))
    step_in(gm, "Give back a spell", target="Mira", spell="Sleep (0 left)")
    assert fight.view()["combatants"]["mira"]["abilities"] == {"sleep": 1}
    fight.send("gm", end=True, winner="horde")
    fight.post("finalize")

    page = lobby(visit, server)
    page.locator(f"[data-fight='{fight.name}']").get_by_text("Carry over").click()
    expect(page.locator(".cast :checked + span b")).to_have_text(["Mira", "Brand"])
    expect(page.locator(".cast")).to_contain_text(["3 of 8 hp"])
    expect(page.locator(".cast")).to_contain_text(["healing potion"])
    expect(page.locator(".rest")).to_contain_text("Or else Brand cannot fight.")
    page.get_by_role("button", name="Take a full rest").click()
    expect(choice(page, "Heal the fallen too")).not_to_be_checked()
    choice(page, "Heal the fallen too").check()
    page.get_by_role("button", name="Add a monster").click()
    fill_in(page, name="Bear", side="horde", hit_points=9)
    expect(choice(page, "horde")).to_be_checked()
    page.get_by_text("Links for Ann").click()
    page.get_by_label("Player of Brand").fill("Max")
    view = start(page)
    assert seats_in(view) == {"mira": "Ann", "brand": "Max"}
    assert (sorted(view["seats"]), view["hidden"]) == (["Ann", "Max", "horde"], ["horde"])
    mira = view["combatants"]["mira"]
    assert (mira["hp"], mira["abilities"]) == (8, {"sleep": 2})


def test_a_full_rest_raises_a_party_of_whom_all_fell(visit, server):
    fight = Hosted(server, RAID)
    fight.send("gm", target="party", damage=99)
    fight.post("finalize")
    page = lobby(visit, server)
    page.locator(f"[data-fight='{fight.name}']").get_by_text("Carry over").click()
    page.get_by_role("button", name="Take a full rest").click()
    page.get_by_role("button", name="Add a monster").click()
    fill_in(page, name="Bjo\u0308rn", side="horde", hit_points=9)
    cast = start(page)["combatants"]
    assert {id: who["hp"] for id, who in cast.items()} == {"mira": 8, "brand": 12, "björn": 9}
