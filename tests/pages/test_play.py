"""The play page, against a real server."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import affray
from tests.pages import casts
from tests.pages.casts import BLADES, DUEL
from tests.pages.players import Hosted, desk, fill_in, marked, pick, point_of, press, turn_to
from tests.postgres import postgres_url
from tests.server.running import serving


def answer_whatever_is_asked(fight, pages, before_round=None):
    """Take the first thing on offer for one request. Returns False once the fight is over."""
    view = fight.view()
    if view["round"] == before_round:  # by this very view, since the pages go on by themselves
        return False
    if not view["pending"]:
        return False
    if view["pending"][0]["kind"] in ("open", "salt"):  # which the pages see to by themselves
        pages["party"].wait_for_timeout(50)
        return True
    page = pages[view["combatants"][view["pending"][0]["actor"]]["side"]]
    expect(desk(page)).to_have_attribute("data-request", str(view["request"]))
    press(page, desk(page).locator(".submit button").first.inner_text())
    return True


@pytest.fixture
def store():
    with postgres_url() as url:
        yield url


def test_two_pages_fight_to_the_end_on_postgresql_across_a_restart(visit, store):
    # A blow and a riposte come to 24 at most, so nobody can fall in the first round.
    sturdy = [one | {"hp": 25} for one in DUEL["combatants"]]
    scenario = DUEL | {"rules": {"ladder": ["d8", "d12"]}, "combatants": sturdy}
    with serving(store) as first:
        fight = Hosted(first, scenario)
        pages = {side: visit(fight.link(side)) for side in ("party", "horde")}
        while answer_whatever_is_asked(fight, pages, before_round=2):
            pass
        expect(pages["party"].locator("#outcome")).to_contain_text("Round 2")
        press(pages["party"], "Declare")
        expect(desk(pages["horde"]).get_by_role("button", name="Declare")).to_be_visible()
    for page in pages.values():
        expect(page.locator("#connection")).to_have_text("Reconnecting")
        expect(desk(page)).to_contain_text("You are offline")
    # This one is pressed while there is no server, and must land exactly once.
    desk(pages["horde"]).get_by_role("button", name="Declare").click()
    with serving(store, port=first.port):
        while len(fight.events("declare")) < 4:
            pages["horde"].wait_for_timeout(50)
        while answer_whatever_is_asked(fight, pages):
            pass
        lines, view, declares = fight.lines(), fight.view(), fight.events("declare")
        for page in pages.values():
            expect(page.locator("#outcome")).to_contain_text(f"Won by {view['winner']}")
            expect(page.locator("#alarm")).to_be_empty()
            page.get_by_label("Every line").check()
            numbers = [int(number) for number in page.locator(".story .number").all_inner_texts()]
            assert numbers == list(range(1, len(lines) + 1))[-201:]
            for id, who in view["combatants"].items():
                expect(page.locator(f".roster [data-id={id}] .hp")).to_contain_text(f"{who['hp']}/")
    report = affray.audit(lines)
    assert (report.sound, report.complete, report.replaced) == (True, True, 0)
    assert {declare["by"] for declare in declares} == {"seat"}
    assert len({declare["salt"] for declare in declares}) == len(declares)
    assert min(len(declare["salt"]) for declare in declares) == 32
    for side, page in pages.items():
        assert all(request.url.startswith(first.url) for request in page.requested)
        assert not any(fight.tokens["seats"][side] in request.url for request in page.requested)


def test_a_refusal_is_shown_and_a_declaration_can_be_changed(visit, server):
    watch = [casts.fighter(id, "watch", name=id.title(), at=[0, 0]) for id in ("sergeant", "spear")]
    mob = [casts.fighter(id, "mob", at=[6, 0]) for id in ("looter", "ringleader")]
    fight = Hosted(
        server, {"ruleset": "greatswords", "combatants": watch + mob}, bots={"mob": "sensible"}
    )
    page = visit(fight.link("watch"))
    expect(desk(page).locator("h3")).to_have_text("Sergeant")
    pick(page, "Several targets")
    page.locator(".ground [data-id=ringleader]").click()
    desk(page).get_by_role("button", name="Declare").click()
    expect(desk(page).get_by_role("alert").first).to_contain_text("reach for a sweep")
    expect(desk(page)).not_to_contain_text("(G8)")
    pick(page, "Move")
    page.locator(".ground").click(position={"x": 5, "y": 5})
    to = [int(desk(page).get_by_label(axis).input_value()) for axis in ("x (east)", "y (north)")]
    assert to[0] <= 0 < to[1]  # the north-west corner
    press(page, "Declare")
    expect(desk(page).locator("h3")).to_be_focused()
    assert fight.view()["declarations"]["sergeant"] == {"action": "move", "to": to}
    desk(page).get_by_role("button", name="Change for Sergeant").click()
    expect(desk(page).locator("h3")).to_have_text("Sergeant")
    pick(page, "Hold")
    press(page, "Declare")
    assert fight.view()["declarations"]["sergeant"] == {"action": "hold"}


def test_only_the_browser_that_made_a_seal_can_open_it(visit, server):
    fight = Hosted(server, DUEL, sealed=True)
    party = visit(fight.link("party"))
    for label in "axe", "Maim", "Disarm", "Heavy":
        pick(party, label)
    press(party, "Seal")
    party.context.set_offline(True)
    press(visit(fight.link("horde")), "Seal")
    expect(desk(visit(fight.link("party")))).to_contain_text("made in another browser")
    party.context.set_offline(False)
    expect(party.locator(".story")).to_contain_text("Ayla attacks Orc")
    attack = {"action": "attack", "targets": ["orc"], "weapon": "axe", "style": "heavy"}
    made = {one["actor"]: one["declaration"] for one in fight.events("declare")}
    assert made["ayla"] == attack | {"goals": ["maim", "disarm"]}


@pytest.mark.parametrize("first_id", ["", "its-own"])
def test_a_seal_opens_in_a_fight_that_is_hosted_under_another_id(visit, tmp_path, first_id):
    log, store = tmp_path / "fight.jsonl", f"sqlite:{tmp_path / 'fights.db'}"
    log.write_bytes(
        b"".join(affray.Fight.start(DUEL, seed=1, sealed=True, fight_id=first_id).lines)
    )
    command = [
        sys.executable,
        "-m",
        "affray",
        "import",
        log,
        "--store",
        store,
        "--id",
        "moved",
        "--json",
    ]
    seats = json.loads(subprocess.check_output(command))["seats"]
    with serving(store) as server:
        pages = [visit(f"{server.url}#fight=moved&token={token}") for token in seats.values()]
        for page in pages:
            press(page, "Seal")
        expect(pages[0].locator(".story")).to_contain_text("Ayla attacks Orc")
        expect(pages[0].locator(".story")).to_contain_text("Orc attacks Ayla")


def test_menus_give_the_figures_that_a_choice_turns_on(visit, server):
    pike = {"name": "pike", "damage": "d6", "reach": 10, "bonus": -1}
    ayla, orc = DUEL["combatants"]
    scenario = DUEL | {"combatants": [ayla | {"weapons": [pike, BLADES[1]]}, orc]}
    page = visit(Hosted(server, scenario | {"rules": {"goals": {"stun": 5}}}).link("party"))
    for words in (
        "pike 1d6, bonus −1, reach 10 ft",
        "axe 1d12",
        "Stun Costs 5 steps",
        "Quick +2 to the roll",
        "Parry Roll with your parry",
    ):
        expect(desk(page)).to_contain_text(words)
    expect(page.locator(".roster [data-id=orc]")).to_contain_text("sword (1d8)")


def test_a_crowd_is_asked_and_offered_in_the_order_that_people_count(visit, server):
    page = visit(Hosted(server, casts.crowd(11)).link("keep"))
    expect(page.locator(".targets bdi")).to_have_text([f"orc-{n}" for n in range(1, 12)])
    press(page, "Declare")
    expect(desk(page).locator("h3")).to_have_text("guard-2")


def test_a_click_finds_its_square_where_crowded_cells_are_drawn_larger(visit, server):
    scenario = casts.battle_line()
    scenario["combatants"].insert(0, casts.fighter("scout", "wild", at=[-3, 2]))
    page = visit(Hosted(server, scenario).link("wild"), height=860)
    pick(page, "Move")
    expect(page.locator(".scale")).to_contain_text("drawn larger")
    box = page.locator(".ground [data-id=keep-1-1] .track").bounding_box()
    page.mouse.click(box["x"] - box["width"], box["y"] + box["height"] / 2)
    to = [desk(page).get_by_label(axis).input_value() for axis in ("x (east)", "y (north)")]
    assert to == ["0", "1"]


def test_the_keyboard_and_the_screen_follow_what_is_asked(visit, server):
    fight = Hosted(server, DUEL, dice="entered", time_limit=5400)
    party, horde = visit(fight.link("party"), width=390, height=500), visit(fight.link("horde"))
    expect(party.get_by_role("timer")).to_have_text(re.compile(r"(8\d|90) min left"))
    pick(horde, "Hold")
    press(horde, "Declare")
    expect(desk(horde).get_by_role("button", name="Change for Orc")).to_be_focused()
    press(party, "Declare")
    expect(desk(party).get_by_label("Face")).to_be_focused()
    expect(desk(party).locator("h3")).to_be_in_viewport(ratio=1)
    expect(desk(party).get_by_role("button", name="Enter the roll")).to_be_enabled()
    party.keyboard.press("Enter")
    expect(desk(party)).to_contain_text("Enter what each die shows, from 1 to 20.")


def test_a_sealed_declaration_is_drawn_and_checked_without_being_shown(visit, server):
    scenario = casts.hall(abilities=["fireball"]) | {"ruleset": "greatswords"}
    fight = Hosted(server, scenario, sealed=True)
    page = visit(fight.link("party"))
    seal, refusal = (
        desk(page).get_by_role("button", name="Seal"),
        desk(page).locator(".submit .bad"),
    )
    pick(page, "Several targets")
    pick(page, "Orc 2")
    seal.click()
    expect(refusal).to_contain_text("reach for a sweep")
    pick(page, "Move")
    page.mouse.click(*point_of(page, 3, 0))
    expect(desk(page).locator(".preview")).to_contain_text("wall")
    page.mouse.click(*point_of(page, 3, 2))
    expect(desk(page).locator(".preview")).to_contain_text("Mira walks 10 ft.")
    pick(page, "Use")
    page.mouse.click(*point_of(page, 6, 2))
    expect(desk(page).locator(".preview")).to_have_text("Its area holds Orc 1, Orc 2 and Orc 3.")
    assert marked(page, "area") == 6 * 3
    press(page, "Seal")
    for request in page.requested:
        assert not re.search("fireball|orc-|move", request.url + (request.post_data or ""))


def test_dice_are_entered_and_a_riposte_is_chosen(visit, server):
    fight = Hosted(server, DUEL, dice="entered")
    party, horde = visit(fight.link("party")), visit(fight.link("horde"))
    press(party, "Declare")
    pick(horde, "Hold")
    pick(horde, "Parry")
    press(horde, "Declare")
    for page, face in (party, "1"), (horde, "20"):
        expect(desk(page).get_by_label("Face")).to_be_focused()
        desk(page).get_by_label("Face").fill(face)
        press(page, "Enter the roll")
    expect(desk(horde)).to_contain_text("Make a free attack at once.")
    press(horde, "Riposte")
    assert [roll["faces"] for roll in fight.events("rolled")] == [[1], [20]]
    assert [choice["answer"] for choice in fight.events("choose")] == ["riposte"]


def test_the_faces_of_dice_that_are_kept_or_explode_are_entered(visit, server):
    weapons = [{"name": "flail", "damage": ["2d8kh1", "1d6!"]}]
    roster = [casts.fighter("ayla", "party", weapons=weapons), casts.fighter("orc", "horde", hp=50)]
    fight = Hosted(server, {"ruleset": "classic", "combatants": roster}, dice="entered")
    fight.send("declare", actor="ayla", declaration={"targets": ["orc"]})
    fight.send("declare", actor="orc")
    for actor, face in ("ayla", 6), ("orc", 1), ("ayla", 19):
        fight.send("roll", actor=actor, faces=[face])
    page = visit(fight.link("party"))
    for fields in {"Die_1": 2, "Die_2": 7}, {"Face": 19}, {"The_faces": "6, 6 3"}:
        fill_in(desk(page), **fields)
        press(page, "Enter the roll")
    assert [hurt["amount"] for hurt in fight.events("damaged")] == [7, 15]


def test_the_gm_rules_on_an_action(visit, server):
    fight = Hosted(server, DUEL)
    party, gm = visit(fight.link("party")), visit(fight.link("gm"))
    pick(party, "Other")
    desk(party).get_by_label("What it does").fill("magic missile")
    press(party, "Declare")
    turn_to(gm, "Play")
    expect(desk(gm).locator("h3")).to_have_text("Orc")
    pick(gm, "Hold")
    press(gm, "Declare")
    expect(desk(gm).locator("q")).to_have_text("magic missile")
    gm.get_by_role("button", name="Add an outcome").click()
    fill_in(desk(gm), target="Orc", hit_points=5)
    press(gm, "Make the ruling")
    expect(party.locator(".roster [data-id=orc] .hp")).to_contain_text("9/14")


def test_a_bad_link_says_so(visit, server):
    page = visit(f"{server.url}#fight=none&token=x")
    expect(page.locator("#alarm")).to_contain_text("cannot be shown")
    expect(page.locator("#connection")).to_have_text("Not connected")
