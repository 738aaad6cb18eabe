"""What a seat's form offers, says and marks, and the slips of the hand that it forgives."""

import re

import pytest
from playwright.sync_api import expect

import affray
from tests.pages.casts import BLADES, DUEL, crowd, fighter, hall
from tests.pages.players import (
    Hosted,
    answering,
    choice,
    desk,
    fill_in,
    marked,
    pick,
    point_of,
    press,
)
from tests.server.running import started

PIKE = [{"name": "pike", "damage": 8, "reach": 10}]


def melee(**guard):
    orcs = fighter("orc", "horde", count=2, hp=90, at=[1, 0])
    guard = fighter("guard", "keep", hp=90, at=[0, 0], **guard)
    return {"ruleset": "greatswords", "rules": {"criticals": True}, "combatants": [guard, orcs]}


def test_a_spell_is_aimed_on_the_map_and_its_use_is_counted(visit, server):
    fight = Hosted(server, hall(abilities={"fireball": 2, "magic_missile": 1}))
    page = visit(fight.link("party"))
    page.get_by_role("button", name="Sheet").click()
    expect(desk(page).locator(".whole-sheet")).to_contain_text("magic missile (1 left)")
    page.get_by_role("button", name="Play", exact=True).first.click()
    pick(page, "Move")
    page.mouse.click(*point_of(page, 2, 2))
    pick(page, "Use")
    expect(desk(page).locator(".declaration")).to_have_text("Fireball on Orc 1")
    expect(desk(page)).to_contain_text("A 20 ft burst of flame")
    page.mouse.click(*point_of(page, 6, 2))
    expect(desk(page).get_by_label("x (east)")).to_have_value("6")
    expect(desk(page).locator(".preview")).to_have_text("Its area holds Orc 1, Orc 2 and Orc 3.")
    # Four squares each way from [6, 2] are the hall's columns 2 to 7, and no more past the door.
    page.wait_for_function(
        "document.querySelector('.area')?.getAttribute('d').split('M').length > 18"
    )
    assert marked(page, "area") == 6 * 3
    assert marked(page, "reach") == 7 * 3
    press(page, "Declare")
    declared = {"action": "use", "ability": "fireball", "to": [6, 2]}
    assert fight.declared(page, "mira") == declared
    for number in 1, 2, 3:
        fight.send("declare", actor=f"orc-{number}")
    expect(page.locator(".roster [data-id=mira]")).to_contain_text("fireball (1 left)")
    expect(choice(desk(page), "Use")).to_have_count(0 if fight.view()["winner"] else 1)


def test_the_newer_abilities_are_aimed_under_a_seal_and_shown(visit, server):
    scenario = hall(abilities=["web", "teleport"])
    scenario["combatants"][1] |= {"conditions": {"surprised": 1}}
    fight = Hosted(server, scenario, sealed=True)
    party, horde = visit(fight.link("party")), visit(fight.link("horde"))
    expect(desk(horde)).to_contain_text("surprised")
    for label in "Use", "Teleport":
        pick(party, label)
    expect(desk(party).locator(".declaration")).to_have_text("Teleport")
    expect(desk(party).locator(".preview")).to_be_empty()
    party.mouse.click(*point_of(party, 8, 1))
    wall = "Teleport needs an open square, within 360 ft."
    expect(desk(party).locator(".preview")).to_have_text(wall)
    party.mouse.click(*point_of(party, 9, 2))
    expect(desk(party).locator(".declaration")).to_have_text("Teleport at 9, 2")
    press(party, "Seal")
    expect(party.locator(".roster [data-id=mira]")).to_contain_text("at 9, 2")
    fight.send("gm", target="mira", place=[5, 2])
    for label in "Use", "Web":
        pick(party, label)
    press(party, "Seal")
    pick(horde, "Hold")
    press(horde, "Same for the rest")
    expect(horde.locator(".zone text")).to_contain_text("web")


def test_a_door_is_opened_and_the_map_shows_each_moment(visit, server):
    fight = Hosted(server, hall())
    fight.send("gm", target="mira", place=[9, 3])
    page = visit(fight.link("party"))
    expect(choice(desk(page), "Open")).not_to_be_checked()
    page.mouse.click(*point_of(page, 8, 2))
    expect(desk(page).locator(".declaration")).to_have_text("Open the door at 8, 2")
    expect(page.locator(".marks-layer .picked")).to_have_count(1)
    press(page, "Declare")
    for number in 1, 2, 3:
        fight.send("declare", actor=f"orc-{number}")
    shut, opened = (page.locator(f".terrain [data-mark='{mark}']") for mark in "+/")
    expect(opened).to_have_attribute("d", "M8 2h1v1H8z")
    expect(shut).to_have_count(0)
    page.locator(".story a").first.click()
    expect(shut).to_have_count(1)
    expect(desk(page)).to_contain_text("show the past", use_inner_text=True)
    page.get_by_role("button", name="Back to now").click()
    expect(shut).to_have_count(0)
    expect(desk(page)).not_to_contain_text("show the past", use_inner_text=True)


def test_any_square_of_the_largest_map_can_be_picked(visit, server):
    rows = ["." * 500 if y % 4 else "#." * 250 for y in range(500)]
    far_apart = [fighter("ayla", "party", at=[251, 250]), fighter("orc", "horde", at=[499, 498])]
    fight = Hosted(
        server, {"ruleset": "classic", "ground": {"rows": rows}, "combatants": far_apart}
    )
    page = visit(fight.link("party"))
    pick(page, "Move")
    for _ in range(7):
        page.get_by_role("button", name="Zoom in").click()
    page.mouse.click(*point_of(page, 254, 249))
    expect(desk(page).locator(".preview")).to_contain_text("walks 15 ft.")
    press(page, "Declare")
    assert fight.declared(page, "ayla")["to"] == [254, 249]


def test_an_optional_ability_is_offered_once_mixed_dice_are_entered(visit, server):
    maul = [{"name": "maul", "damage": "2d6+1d4"}]
    brand = fighter("brand", "party", hp=30, items=["shield"], abilities=["splinter"], at=[0, 0])
    ogre = fighter("ogre", "horde", weapons=maul, at=[1, 0])
    scenario = {"ruleset": "classic", "packs": ["basic"], "combatants": [brand, ogre]}
    fight = Hosted(server, scenario, dice="entered")
    fight.send("declare", actor="brand")
    fight.send("declare", actor="ogre", declaration={"targets": ["brand"]})
    for actor, face in ("brand", 1), ("ogre", 6), ("ogre", 19):
        fight.send("roll", actor=actor, faces=[face])
    horde, party = visit(fight.link("horde")), visit(fight.link("party"))
    expect(party.locator(".roster [data-id=brand]")).to_contain_text("shield")
    for label, face in ("Die 1 (d6)", "6"), ("Die 2 (d6)", "5"), ("Die 3 (d4)", "2"):
        desk(horde).get_by_label(label).fill(face)
    press(horde, "Enter the roll")
    expect(desk(party)).to_contain_text("13")
    expect(desk(party)).to_contain_text("lose your shield in place of it")
    press(party, "Use splinter")
    expect(party.locator(".roster [data-id=brand] .rest")).not_to_contain_text("shield")
    expect(party.locator(".roster [data-id=brand] .hp")).to_contain_text("30/30")


def test_a_request_for_a_roll_leaves_the_story_once_it_is_answered(visit, server):
    fight = Hosted(server, melee(), dice="entered", bots={"horde": "sensible"})
    fight.send("declare", actor="guard")
    story = visit(fight.link("keep")).locator(".story")
    expect(story.locator("[aria-current]")).to_contain_text("orc-1 is to roll")
    fight.send("roll", actor="orc-1", faces=[5])
    expect(story.locator("[aria-current]")).to_contain_text("orc-2 is to roll")
    fight.send("gm", end=True, winner="horde")
    expect(story.locator("[aria-current]")).to_contain_text("Victory")
    assert "is to roll" not in story.text_content()


def test_a_seat_is_told_who_is_helpless_and_who_will_rise(visit, server):
    scenario = hall(abilities=["regeneration"])
    scenario["combatants"].append(fighter("odo", "party", name="Odo", at=[1, 1]))
    fight = Hosted(server, scenario)
    fight.send("gm", target="mira", damage=8)
    fight.send("gm", target="odo", effect="paralysed", rounds=3)
    page = visit(fight.link("party"))
    expect(desk(page)).to_contain_text("Odo is paralysed, and loses this round.")
    expect(page.locator(".roster [data-id=odo]")).to_contain_text("paralysed · helpless")
    expect(page.locator(".roster [data-id=mira]")).to_contain_text("rises after round 3")


PLUG_IN = """
import sys, affray
from affray.cli import main
from affray.engine import Option

@affray.register
class Taunts(affray.Ruleset, frozen=True):
    name, revision = "taunts", 1
    actions = {"jeer": "Mock someone."}
    declares = {
        "loud": Option("Everyone hears.", actions=("jeer",), clashes=("sly",)),
        "sly": Option("Nobody hears.", actions=("jeer",)),
        "about": Option("What you mock.", (("hat",), ("boots",)), ("jeer",)),
    }

    def check(self, state, actor, weapon, declaration):
        if declaration.action == "jeer" and not declaration.targets:
            raise affray.Refused("bad_target", "jeer at someone")

    def play_round(self, table):
        yield from ()

sys.exit(main(["serve", "--store", "memory:", "--port", "0"]))
"""


def test_a_plug_ins_own_action_and_options_are_offered_and_sealed(visit):
    two = [{"id": side, "side": side, "hp": 5} for side in ("blue", "red")]
    with started("-c", PLUG_IN) as server:
        fight = Hosted(server, {"ruleset": "taunts", "combatants": two}, sealed=True)
        blue, red = visit(fight.link("blue")), visit(fight.link("red"))
        for label in "Jeer", "Sly", "Boots", "Hat":
            pick(blue, label)
        expect(desk(blue)).to_contain_text("Mock someone.")
        expect(choice(desk(blue), "Loud")).to_be_disabled()
        press(blue, "Seal")
        press(red, "Seal")
        expect(blue.locator("#outcome")).to_contain_text("Round 2")
        made = {one["actor"]: one["declaration"] for one in fight.events("declare")}
    options = {"sly": True, "about": ["boots", "hat"]}
    assert made["blue"] == {"action": "jeer", "targets": ["red"], "options": options}


def test_options_say_what_they_do_and_those_that_clash_are_disabled(visit, server):
    fight = Hosted(server, melee(weapons=PIKE), sealed=True, bots={"horde": "sensible"})
    page = visit(fight.link("keep"))
    expect(desk(page)).to_contain_text("every roll is at −2 for each beyond the first")
    expect(desk(page)).to_contain_text("On critical")
    expect(choice(desk(page), "Recover")).to_have_count(0)
    pick(page, "Interpose")
    expect(choice(desk(page), "Disengage")).to_be_disabled()
    pick(page, "Beleaguer")
    expect(choice(desk(page), "Several targets")).to_be_disabled()
    choice(desk(page), "Interpose").uncheck()
    pick(page, "Disengage")
    box = page.locator(".ground").bounding_box()
    guard = page.locator(".placed[data-id=guard] .track").bounding_box()
    page.mouse.click(guard["x"] + guard["width"] / 2, box["y"] + 4)
    expect(desk(page).get_by_label("Direction").locator(":checked")).to_have_text("North")
    assert {one.post_data_json["type"] for one in page.requested if one.post_data} == {"attend"}
    press(page, "Seal")
    expect(page.locator("#outcome")).to_contain_text("Round 2")
    made = {one["actor"]: one["declaration"] for one in fight.events("declare")}
    options = {"beleaguer": True, "disengage": True, "direction": "n"}
    assert made["guard"] == {"action": "attack", "targets": ["orc-1"], **options}
    assert affray.audit(fight.lines()).seals_opened == 2  # the last to declare needs no seal


def test_bob_is_told_to_close(visit, server):
    page = visit(Hosted(server, "troll").link("party"))
    expect(page.locator("#title")).to_have_text("Bob and the troll")
    # The troll is 25 ft off, and its spear reaches 10.
    expect(desk(page).locator(".preview")).to_contain_text("Bob walks 15 ft, and stops short.")
    expect(desk(page).locator(".preview")).to_contain_text("choose the goal Close")
    expect(page.locator(".marks-layer .aimed")).to_have_attribute("data-id", "troll")


def test_a_retreat_is_confirmed_and_is_not_kept_for_the_next_round(visit, server):
    fight = Hosted(server, melee(), bots={"horde": "sensible"})
    page = visit(fight.link("keep"))
    pick(page, "Retreat")
    asked = answering(page, accept=False)
    desk(page).get_by_role("button", name="Declare").click()
    assert "flee for good" in asked[0]
    assert "guard" not in fight.view()["declarations"]
    answering(page, accept=True)
    press(page, "Declare")
    expect(page.locator("#outcome")).to_contain_text("Round 2")
    expect(choice(desk(page), "Attack")).to_be_checked()


def test_the_question_before_a_long_flight_says_that_it_takes_rounds(visit, server):
    two = [fighter("ayla", "party", at=[9, 0]), fighter("orc", "horde", at=[12, 0])]
    scenario = {"ruleset": "classic", "ground": {"rows": [">" + "." * 12]}, "combatants": two}
    page = visit(Hosted(server, scenario).link("party"))
    pick(page, "Retreat")
    flight = "ayla runs 30 ft, and is still in the fight"
    expect(desk(page).locator(".preview")).to_contain_text(flight)
    asked = answering(page, accept=False)
    desk(page).get_by_role("button", name="Declare").click()
    assert flight in asked[0]


def test_a_form_keeps_its_options_across_a_change_of_weapon_or_action_and_a_reload(visit, server):
    fight = Hosted(server, DUEL)
    page = visit(fight.link("party"))
    for label in "Parry", "Maim", "axe", "Hold", "Attack":
        pick(page, label)
    press(page, "Declare")
    page.reload()
    page.get_by_role("button", name="Change for Ayla").click()
    for label in "Parry", "Maim", "axe", "Attack", "Orc":
        expect(choice(desk(page), label)).to_be_checked()


def test_the_same_for_the_rest_names_whom_it_does_not_fit(visit, server):
    scenario = melee(weapons=PIKE)
    scenario["combatants"] += [
        fighter("page", "keep", name="the page", at=[0, 0]),
        fighter("squire", "keep", at=[0, 0]),
        fighter("watchman", "keep", weapons=PIKE, at=[0, 0]),
    ]
    fight = Hosted(server, scenario)
    page = visit(fight.link("keep"))
    pick(page, "Interpose")
    expect(desk(page).locator(".declaration")).to_contain_text("Interpose")
    page.context.set_offline(True)
    desk(page).get_by_role("button", name="Same for the rest").click()
    page.context.set_offline(False)
    expect(desk(page)).to_contain_text("It does not fit squire. It lacks that action, weapon or")
    expect(desk(page)).to_contain_text("Nor does it fit the page.")
    expect(desk(page).locator("h3")).to_have_text("squire")
    assert sorted(fight.view()["seals"]) == ["guard", "watchman"]


@pytest.mark.parametrize("each", [1, 2])
def test_a_double_click_declares_once(visit, server, each):
    scenario = crowd(each)
    scenario["combatants"] = [one | {"hp": 90} for one in scenario["combatants"]]
    fight = Hosted(server, scenario, bots={"horde": "sensible"})
    page = visit(fight.link("keep"))
    expect(desk(page).locator(".preview")).to_be_attached()
    # No time passes, however busy the machine is. A longer leap would time a request out.
    page.clock.install(time=1000)
    page.clock.pause_at(1025)
    press(page, "Declare")
    declare = desk(page).get_by_role("button", name="Declare")
    expect(declare).to_be_disabled()
    declare.click(force=True)
    page.clock.resume()
    expect(declare).to_be_enabled()
    assert len([one for one in fight.events("declare") if one["by"] == "seat"]) == 1


def test_a_seat_is_told_that_time_ran_out_and_can_concede(visit, server):
    fight = Hosted(server, DUEL)
    page = visit(fight.link("party"))
    fight.send("declare", actor="orc")
    fight.send("clock", time_limit=1)
    expect(desk(page)).to_contain_text("Time ran out for Ayla in round")
    fight.send("clock", paused=True)
    expect(page.get_by_role("timer")).to_have_text("Clock paused")
    answering(page, accept=True)
    page.get_by_role("button", name="Concede").click()
    expect(page.locator("#outcome")).to_contain_text("Won by horde")


def test_a_seat_is_told_of_a_declaration_that_came_too_late(visit, server):
    fight = Hosted(server, DUEL)
    page = visit(fight.link("party"))

    def overtake(route):
        for actor in ("ayla", "orc") if route.request.post_data_json["type"] == "seal" else ():
            fight.send("declare", actor=actor)
        route.continue_()

    page.route("**/commands", overtake)
    press(page, "Declare")
    expect(desk(page)).to_contain_text("The fight had moved on, so what you sent was not taken.")


def test_a_change_that_is_overtaken_is_not_dropped_without_a_word(visit, server):
    fight = Hosted(server, DUEL)
    fight.send("declare", actor="ayla")
    page = visit(fight.link("party"))
    page.get_by_role("button", name="Change for Ayla").click()
    pick(page, "Retreat")
    fight.send("declare", actor="orc")
    expect(desk(page)).to_contain_text("before your change for Ayla. This stood: Hold.")


def test_a_new_round_starts_from_what_each_declared_even_after_a_reload(visit, server):
    scenario = melee(count=2, weapons=[*BLADES[:1], *PIKE])
    scenario["combatants"][1] |= {"count": 9}
    fight = Hosted(server, scenario)
    page = visit(fight.link("keep"), width=1280, height=800)
    expect(choice(desk(page), "Defend")).to_be_in_viewport()
    for label in "orc-7", "Beleaguer":
        pick(page, label)
    press(page, "Same for the rest")
    for number in range(1, 10):
        fight.send("declare", actor=f"orc-{number}")
    expect(page.locator("#outcome")).to_contain_text("Round 2")
    page.reload()
    page.get_by_role("button", name="Choose for guard-2").click()
    expect(desk(page).locator("h3")).to_have_text("guard-2")
    expect(desk(page).locator(".declaration")).to_have_text("Attack orc-7 with sword · Beleaguer")


def test_a_new_round_does_not_disengage_again(visit, server):
    scenario = melee()
    scenario["combatants"][1] |= {"cr": 50}  # so that it fails
    fight = Hosted(server, scenario)
    page, line = (page := visit(fight.link("keep"))), desk(page).locator(".declaration")
    for number, labels in enumerate([("Defend", "Disengage"), ("Hold",)], 2):
        for label in labels:
            pick(page, label)
        press(page, "Declare")
        for actor in "orc-1", "orc-2":
            fight.send("declare", actor=actor)
        expect(page.locator("#outcome")).to_contain_text(f"Round {number}")
        expect(line).to_have_text("Attack orc-1 · Defend")


@pytest.mark.parametrize(
    ("seat", "count", "played"),
    [
        ("Ann", 3, "guard-1, guard-2 and guard-3"),
        ("Ann", 5, "guard-1 and 4 more"),
        ("keep", 5, "keep"),
    ],
)
def test_a_player_is_not_told_that_they_play_themselves(visit, server, seat, count, played):
    fight = Hosted(server, melee(count=count) | {"seats": {seat: "guard"}})
    expect(visit(fight.link(seat)).locator("#outcome b")).to_have_text(played)


def test_a_new_round_has_the_weapon_in_hand_and_a_target_in_reach(visit, server):
    scenario = melee(weapons=BLADES)
    scenario["combatants"].append(fighter("rat", "horde", hp=90, at=[9, 9]))
    fight = Hosted(server, scenario)
    page, line = (page := visit(fight.link("keep"))), desk(page).locator(".declaration")

    def others_hold():
        for actor in "orc-1", "orc-2", "rat":
            fight.send("declare", actor=actor)

    expect(line).to_have_text("Attack orc-1 with sword")
    press(page, "Declare")
    others_hold()
    expect(page.locator("#outcome")).to_contain_text("Round 2")
    fight.send("declare", actor="guard", declaration={"weapon": "axe"})
    fight.send("gm", target="orc-1", place=[9, 8])
    others_hold()
    expect(line).to_have_text("Attack orc-2 with axe")


def test_a_player_sees_a_friends_declaration_and_the_time_by_the_servers_clock(visit, server):
    seats = {name: {"combatants": [f"guard-{n}"]} for n, name in enumerate(["Ann", "Ben"], 1)}
    fight = Hosted(server, melee(count=2), seats=seats, time_limit=5400)
    fight.send("declare", actor="guard-2", declaration={"targets": ["orc-2"], "force": True})
    fast = "{ const now = Date.now; Date.now = () => now() + 3600e3; }"
    page = visit(fight.link("Ann"), before=fast)
    expect(page.locator("#outcome")).to_contain_text("You play guard-1")
    expect(desk(page).locator(".orders li")).to_have_text("guard-2 Attack orc-2 · Force")
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"(8\d|90) min left"))


def test_an_empty_bow_gives_way_and_a_target_shows_its_conditions(visit, server):
    bow = {"name": "bow", "damage": 6, "range": 100, "ammo": "arrow"}
    scenario = melee(weapons=[bow, *PIKE])
    scenario["combatants"][1] |= {"conditions": "blind"}
    page = visit(Hosted(server, scenario).link("keep"))
    expect(choice(desk(page), "pike")).to_be_checked()
    expect(choice(desk(page), "Attack")).to_be_checked()
    expect(page.locator(".targets small")).to_have_text(["90 hp, blind"] * 2)


@pytest.mark.parametrize("size", [(375, 667), (667, 375), (844, 390)])
def test_a_phone_has_the_ground_and_declare_in_view_and_a_tap_finds_any_square(visit, server, size):
    apart = [fighter("ayla", "party", at=[0, 0]), fighter("orc", "horde", at=[16, 0])]
    fight = Hosted(server, {"ruleset": "greatswords", "combatants": apart})
    page = visit(fight.link("party"), width=size[0], height=size[1], has_touch=True, is_mobile=True)
    pick(page, "Move")
    expect(page.locator(".ground")).to_be_in_viewport(ratio=1)
    expect(desk(page).get_by_role("button", name="Declare")).to_be_in_viewport(ratio=1)
    west, east = (page.locator(f".placed[data-id={id}]").bounding_box() for id in ("ayla", "orc"))
    for x in 3, 4, 5:
        left = west["x"] + west["width"] / 2 + (east["x"] - west["x"]) * x / 16
        page.touchscreen.tap(left, west["y"] + west["height"] / 2)
        expect(desk(page).get_by_label("x (east)")).to_have_value(str(x))


def test_a_form_opens_with_its_target_in_view(visit, server):
    orcs = [fighter(f"orc-{n}", "horde", at=[20 - n, 0]) for n in range(1, 10)]
    scenario = {"ruleset": "classic", "combatants": [fighter("ayla", "party", at=[0, 0]), *orcs]}
    page = visit(Hosted(server, scenario).link("party"))
    expect(desk(page).locator(".declaration")).to_have_text("Attack orc-9")
    expect(choice(desk(page), "orc-9")).to_be_in_viewport()


def test_a_command_that_finds_no_server_says_so_though_the_stream_seems_open(visit, server):
    fight = Hosted(server, DUEL)
    page = visit(fight.link("party"))
    declare = desk(page).get_by_role("button", name="Declare")
    expect(declare).to_be_visible()
    page.route("**/fights/**", lambda route: route.abort())
    declare.click()
    expect(desk(page)).to_contain_text("You are offline")
    page.unroute("**/fights/**")
    expect(page.locator("#connection")).to_have_text("Live")
    expect(desk(page).get_by_role("button", name="Change for Ayla")).to_be_visible()


def test_on_open_ground_any_square_can_be_sealed(visit, server):
    apart = [fighter("ayla", "party", at=[0, 0]), fighter("orc", "horde", at=[5, 0])]
    fight = Hosted(server, {"ruleset": "classic", "combatants": apart}, sealed=True)
    page = visit(fight.link("party"))
    pick(page, "Move")
    fill_in(desk(page), x=-40, y=3)
    press(page, "Seal")
    assert list(fight.view()["seals"]) == ["ayla"]


def test_a_blow_that_does_no_damage_is_shown_as_0(visit, server):
    scenario = melee(weapons=[{"name": "touch", "damage": ["1d4", 0]}]) | {"packs": ["basic"]}
    page = visit(Hosted(server, scenario | {"ruleset": "classic"}).link("keep"))
    page.get_by_role("button", name="Sheet").click()
    expect(desk(page).locator(".whole-sheet")).to_contain_text("touch 1d4 / 0")


def test_in_a_crowd_every_row_shows_its_number(visit, server):
    scenario = crowd(12)
    scenario["combatants"][0]["name"] = "Caravan guard of the eastern road"
    page = visit(Hosted(server, scenario).link("spectator"))
    number = page.locator(".roster [data-id=guard-12] b > span")
    expect(number).to_have_text("12")
    assert number.evaluate("node => node.clientWidth >= node.scrollWidth && node.clientWidth > 10")


def test_eight_tabs_of_one_browser_all_keep_up(visit, server):
    fight = Hosted(server, DUEL, bots={"horde": "sensible"})
    first = visit(fight.link("party"))
    for _ in range(7):
        last = first.context.new_page()
        last.goto(fight.link("spectator"))
        expect(last.locator("#connection")).to_have_text("Live")
    press(first, "Declare")
    for page in first.context.pages:
        expect(page.locator(".story")).to_contain_text("Ayla attacks Orc")
