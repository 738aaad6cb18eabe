"""The pages, under rules by which each declares as its turn comes."""

from playwright.sync_api import expect

from tests.pages import casts
from tests.pages.browser import violations
from tests.pages.players import Hosted, choice, desk, pick, point_of, press
from tests.server.running import started

SKIRMISH = """
import affray
from affray.cli import main
from tests.plugins.packages import Skirmish

affray.register(Skirmish)
main(["serve", "--store", "memory:", "--port", "0"])
"""


def duel(ruleset, **more):
    ayla = casts.fighter("ayla", "party", name="Ayla", at=[0, 1], hp=99)
    orc = casts.fighter("orc", "horde", name="Orc", at=[5, 1], hp=99)
    return {
        "ruleset": ruleset,
        "ground": {"rows": [">......"] * 3},
        "combatants": [ayla, orc],
    } | more


def ayla_first(server, scenario, **terms):
    fight = Hosted(server, scenario, dice="entered", **terms)
    for actor, face in ("ayla", 6), ("orc", 1):
        fight.send("roll", actor=actor, faces=[face])
    return fight


def test_a_turn_of_a_move_and_an_action_is_played_and_told(visit, show):
    with started("-c", SKIRMISH) as server:
        fight = ayla_first(server, duel("skirmish"))
        party, horde = visit(fight.link("party")), visit(fight.link("horde"))
        expect(desk(party).locator("h3")).to_have_text("Ayla's turn: move")
        expect(desk(horde).locator(".status")).to_have_text("It is Ayla's turn, for its move.")
        party.mouse.click(*point_of(party, 4, 1))
        expect(desk(party).locator(".preview")).to_contain_text("Ayla walks 20 ft.")
        assert violations(party) == []
        press(party, "Declare")
        expect(desk(party).locator("h3")).to_have_text("Ayla's turn: action")
        expect(choice(desk(party), "Move")).to_have_count(0)
        pick(party, "Dodge")
        press(party, "Declare")
        expect(desk(horde).locator("h3")).to_have_text("Orc's turn: move")
        expect(desk(party).get_by_role("button", name="Change")).to_have_count(0)
        lines = fight.lines()
        for page in party, horde:
            page.context.close()
    story = show(lines).locator(".story")
    expect(story.locator("a.turn")).to_contain_text(["Ayla", "Orc"])
    expect(story.locator("a.turn")).to_have_count(2)
    expect(story).not_to_contain_text("The rules keep")


def test_in_a_sealed_fight_a_turn_is_declared_openly_and_a_retreat_is_drawn(visit, server):
    scenario = duel("classic", rules={"turns": "own"})
    scenario["combatants"][0] |= {"at": [3, 1], "speed": 10}
    fight = ayla_first(server, scenario, sealed=True)
    page = visit(fight.link("party"))
    pick(page, "Retreat")
    expect(desk(page).locator(".preview")).to_contain_text("runs 10 ft, and is still in the fight")
    expect(page.locator(".marks-layer .path")).to_have_count(1)
    pick(page, "Hold")
    press(page, "Declare")
    assert ([one["actor"] for one in fight.events("declare")], fight.events("seal")) == (
        ["ayla"],
        [],
    )
