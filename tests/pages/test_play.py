"""The play page, against a real server."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import affray
from tests.pages import casts
from tests.pages.players import Hosted, desk, download, pick, press, step_in
from tests.server.running import OPERATOR, serving

BLADES = [{"name": "sword", "damage": "d8"}, {"name": "axe", "damage": "d12"}]
DUEL = {
    "ruleset": "steps",
    "combatants": [
        {"id": "ayla", "name": "Ayla", "side": "party", "hp": 14, "attack": 4, "weapons": BLADES},
        {"id": "orc", "name": "Orc", "side": "horde", "hp": 14, "attack": 4, "weapons": BLADES},
    ],
}


@pytest.fixture(scope="module")
def server():
    with serving() as server:
        yield server


def answer_whatever_is_asked(fight, pages):
    """Take the first thing on offer for one request. Returns False once the fight is over."""
    view = fight.view()
    if not view["pending"]:
        return False
    page = pages[view["combatants"][view["pending"][0]["actor"]]["side"]]
    expect(desk(page)).to_have_attribute("data-request", str(view["request"]))
    press(page, desk(page).locator("form .primary").inner_text())
    return True


def test_two_pages_fight_to_the_end_across_a_restart(visit, tmp_path):
    store = f"sqlite:{tmp_path / 'fights.db'}"
    scenario = DUEL | {"rules": {"ladder": ["d8", "d12"]}}  # nobody can fall in the first round
    with serving(store) as first:
        fight = Hosted(first, scenario)
        pages = {side: visit(fight.link(side)) for side in ("party", "horde")}
        while fight.view()["round"] < 2:
            assert answer_whatever_is_asked(fight, pages)
        expect(pages["party"].locator("#outcome")).to_contain_text("Round 2")
        press(pages["party"], "Declare")
        expect(desk(pages["horde"]).get_by_role("button", name="Declare")).to_be_visible()
    for page in pages.values():
        expect(page.locator("#connection")).to_have_text("Reconnecting")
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


def test_a_gm_starts_a_sample_gives_a_side_to_a_bot_and_hands_out_the_other(visit, server):
    gm = visit(server.url)
    gm.get_by_label("Bob and the troll").check()
    gm.get_by_label("operator's token").fill("wrong")
    gm.get_by_role("button", name="Start the fight").click()
    expect(gm.locator("form .notice")).to_contain_text("token")
    gm.get_by_label("operator's token").fill(OPERATOR)
    gm.get_by_role("button", name="Start the fight").click()
    gm.get_by_label("Who plays monsters").select_option("The sensible bot")
    link = gm.get_by_role("textbox", name="Link for party").input_value()
    player = visit(link)
    watcher = visit(gm.get_by_role("textbox", name="Link for spectators").input_value())
    expect(desk(watcher)).to_contain_text("Waiting for Bob to declare.")
    expect(watcher.locator(".story")).not_to_contain_text("Troll attacks")
    assert desk(watcher).locator("form").count() == 0
    press(player, "Declare")
    expect(watcher.locator(".story")).to_contain_text("Troll attacks")
    watcher.locator(".story a", has_text="to attack").first.click()
    expect(watcher.locator(".why ol")).to_contain_text("from the committed dice")

    gm.once("dialog", lambda dialog: dialog.accept())
    gm.get_by_role("button", name="New link for party").click()
    expect(player.locator("#alarm")).to_contain_text("Ask the GM for a new link")
    player.goto(gm.get_by_role("textbox", name="Link for party").input_value())
    expect(player.locator("#connection")).to_have_text("Live")
    log, receipt = (download(player, name) for name in ("Log", "Receipt"))
    report = affray.audit(log, receipt=receipt)
    assert (report.sound, report.receipt_line) == (True, report.length)
    assert 'id="data"' in download(watcher, "Replay page").read_text(encoding="utf-8")


def test_an_uploaded_scenario_plays_with_its_names_as_text(visit, server):
    gm = visit(server.url)
    gm.get_by_label("operator's token").fill(OPERATOR)

    def upload(content):
        file = {"name": "fight.json", "mimeType": "application/json", "buffer": content}
        gm.get_by_label("Scenario file").set_input_files(file)
        gm.get_by_role("button", name="Start the fight").click()

    upload(json.dumps(casts.awkward() | {"ruleset": "greatsword"}).encode())
    expect(gm.locator("form .notice")).to_contain_text("did you mean 'greatswords'")
    upload(json.dumps(casts.awkward(), ensure_ascii=False).encode("utf-16"))
    gm.get_by_label(f"Who plays {casts.MARKUP}").select_option("The sensible bot")
    player = visit(gm.get_by_role("textbox", name="Link for __proto__").input_value())
    press(player, "Same for the rest")
    expect(player.locator(".story")).to_contain_text(f"{casts.MARKUP} attacks")
    for page in gm, player:
        assert sorted(page.locator(".roster button b").all_text_contents()) == sorted(casts.NAMES)
        assert page.locator("img, b:text-is('x')").count() == 0


def test_a_refusal_is_shown_and_a_declaration_can_be_changed(visit, server):
    watch = [casts.fighter(id, "watch", name=id.title(), at=[0, 0]) for id in ("sergeant", "spear")]
    mob = [casts.fighter(id, "mob", at=[6, 0]) for id in ("looter", "ringleader")]
    fight = Hosted(server, {"ruleset": "greatswords", "combatants": watch + mob})
    page = visit(fight.link("watch"))
    expect(desk(page).locator("h3")).to_have_text("Sergeant")
    pick(page, "Several targets")
    page.locator(".ground [data-id=ringleader]").click()
    desk(page).get_by_role("button", name="Declare").click()
    expect(desk(page).get_by_role("alert").first).to_contain_text("reach for a sweep (G8)")
    pick(page, "Move")
    page.locator(".ground").click(position={"x": 5, "y": 5})
    to = [int(desk(page).get_by_label(axis).input_value()) for axis in ("x (east)", "y (north)")]
    assert to[0] <= 0 < to[1]  # the north-west corner
    press(page, "Declare")
    expect(desk(page).locator("h3")).to_be_focused()
    assert fight.view()["declarations"] == {"sergeant": {"action": "move", "to": to}}
    desk(page).get_by_role("button", name="Change for Sergeant").click()
    expect(desk(page).locator("h3")).to_have_text("Sergeant")
    pick(page, "Hold")
    press(page, "Declare")
    assert fight.view()["declarations"] == {"sergeant": {"action": "hold"}}


def test_seals_are_made_in_the_browser_and_open_after_a_reload(visit, server):
    note = 'I shout "é\\鬼😀\u2028\x7f\x01" </script>'
    fight = Hosted(server, DUEL, sealed=True)
    party, horde = visit(fight.link("party")), visit(fight.link("horde"))
    pick(party, "axe")
    pick(party, "maim")
    pick(party, "disarm")
    desk(party).get_by_label("Style").select_option("heavy (roll −2, die +1)")
    press(party, "Seal")
    sent = [json.loads(request.post_data) for request in party.requested if request.post_data]
    assert [sorted(body) for body in sent] == [["actor", "id", "request", "seal", "type"]]
    party.goto("about:blank")
    pick(horde, "Other")
    desk(horde).get_by_label("What it does").fill(note)
    press(horde, "Seal")
    expect(desk(horde)).to_contain_text("Waiting for Ayla to open a seal.")

    elsewhere = visit(fight.link("party"))
    expect(desk(elsewhere)).to_contain_text("made in another browser")
    party.goto(fight.link("party"))
    expect(desk(party)).to_contain_text("Waiting for the GM's ruling.")
    attack = {"action": "attack", "targets": ["orc"], "weapon": "axe", "style": "heavy"}
    assert fight.view()["declarations"] == {
        "ayla": attack | {"goals": ["maim", "disarm"]},
        "orc": {"action": "other", "note": note},
    }
    assert affray.audit(fight.lines()).seals_opened == 2
    expect(party.locator("#alarm")).to_be_empty()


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
        "stun costs 5",
        "quick (roll +2, die −1)",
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
    page = visit(Hosted(server, scenario).link("wild"))
    pick(page, "Move")
    expect(page.locator(".scale")).to_contain_text("drawn larger")
    box = page.locator(".ground [data-id=keep-1-1] .track").bounding_box()
    page.mouse.click(box["x"] - box["width"], box["y"] + box["height"] / 2)
    to = [desk(page).get_by_label(axis).input_value() for axis in ("x (east)", "y (north)")]
    assert to == ["0", "1"]


def test_a_phone_turns_to_the_ground_when_the_round_is_fought(visit, server):
    fight = Hosted(server, casts.crowd(1), bots={"horde": "sensible"})
    page = visit(fight.link("keep"), width=390, height=500)
    desk(page).get_by_role("button", name="Declare").scroll_into_view_if_needed()
    expect(page.locator(".ground")).not_to_be_in_viewport(ratio=0.5)
    press(page, "Declare")
    expect(page.locator(".ground")).to_be_in_viewport(ratio=1)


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
    party.keyboard.press("Enter")
    expect(desk(party)).to_contain_text("Enter what each die shows, from 1 to 20.")


def test_a_sealed_declaration_that_the_rules_refuse_is_checked_first_or_given_up(visit, server):
    fight = Hosted(server, casts.crowd(1), sealed=True, bots={"horde": "sensible"})
    page = visit(fight.link("keep"))
    desk(page).get_by_label("Direction").select_option("n")
    pick(page, "Have the host check it")
    desk(page).get_by_role("button", name="Seal").click()
    expect(desk(page).get_by_role("alert").first).to_contain_text("goes with retreat or disengage")
    desk(page).get_by_label("Have the host check it").uncheck()
    press(page, "Seal")
    expect(desk(page)).to_contain_text("The seal cannot be opened")
    press(page, "Leave it unopened, and hold")
    assert [event["who"] for event in fight.events("unopened")] == ["guard-1"]


def test_a_seat_notices_a_host_that_changes_its_salt(visit, server):
    fight = Hosted(server, DUEL, bots={"horde": "sensible"})
    page = visit(fight.link("party"))

    def resalt(route):
        route.continue_(post_data=route.request.post_data_json | {"salt": "the host's"})

    page.route("**/commands", resalt)
    press(page, "Declare")
    expect(page.locator("#alarm")).to_contain_text("its log does not hold it as you gave it")


def test_dice_are_entered_and_a_riposte_is_chosen(visit, server):
    fight = Hosted(server, DUEL, dice="entered")
    party, horde = visit(fight.link("party")), visit(fight.link("horde"))
    press(party, "Declare")
    pick(horde, "Hold")
    desk(horde).get_by_label("Defense").select_option("parry")
    press(horde, "Declare")
    for page, face in (party, "1"), (horde, "20"):
        expect(desk(page).get_by_label("Face")).to_be_focused()
        desk(page).get_by_label("Face").fill(face)
        press(page, "Enter the roll")
    expect(desk(horde)).to_contain_text("React against Ayla?")
    press(horde, "Riposte")
    assert [roll["faces"] for roll in fight.events("rolled")] == [[1], [20]]
    assert [choice["answer"] for choice in fight.events("choose")] == ["riposte"]


def test_the_gm_rules_on_an_action(visit, server):
    fight = Hosted(server, DUEL)
    party, gm = visit(fight.link("party")), visit(fight.link("gm"))
    pick(party, "Other")
    desk(party).get_by_label("What it does").fill("magic missile")
    press(party, "Declare")
    gm.get_by_role("button", name="Play", exact=True).first.click()
    expect(desk(gm).locator("h3")).to_have_text("Orc")
    pick(gm, "Hold")
    press(gm, "Declare")
    expect(desk(gm).locator("q")).to_have_text("magic missile")
    gm.get_by_role("button", name="Add damage").click()
    desk(gm).get_by_role("combobox", name="Target").select_option("Orc")
    desk(gm).get_by_role("spinbutton", name="Hit points").fill("5")
    press(gm, "Make the ruling")
    expect(party.locator(".roster [data-id=orc] .hp")).to_contain_text("9/14")


def test_every_gm_act_reaches_the_log_and_a_seat_behind_the_curtain(visit, server):
    fight = Hosted(server, DUEL)
    party, gm = visit(fight.link("party")), visit(fight.link("gm"))
    press(party, "Declare")
    step_in(gm, "Damage", target="Orc", hit_points=5, reason="a trap")
    expect(party.locator(".roster [data-id=orc] .hp")).to_contain_text("9/14")
    step_in(gm, "Heal", target="Orc", hit_points=2)
    step_in(gm, "Set a stat", stat="dodge", value=0)
    step_in(gm, "Place someone", target="Orc", x=0, y=-3)
    step_in(gm, "Add an effect", effect="blind", rounds=2)
    expect(gm.locator(".roster")).to_contain_text("blind")
    step_in(gm, "Lift a condition", condition="Ayla: blind")
    step_in(gm, "Add a combatant", id="wolf", side="wild", hit_points=6, weapon="bite", its="d6")
    expect(party.locator(".roster [data-id=wolf]")).to_contain_text("bite")
    step_in(gm, "Remove a combatant", target="wolf")
    step_in(gm, "Make a note", note="It rains.")
    step_in(gm, "End the fight", winner="horde")
    expect(party.locator("#outcome")).to_contain_text("Won by horde")
    step_in(gm, "Rewind", to_the_start=1)
    expect(party.locator(".roster .hp")).to_have_text(["14/14 hp,", "14/14 hp,"])
    expect(desk(party).get_by_role("button", name="Declare")).to_be_visible()

    envelope = {"type", "by", "id", "time", "author"}
    acts = [{key: act[key] for key in act.keys() - envelope} for act in fight.events("gm")]
    assert acts.pop(6)["add"]["weapons"] == [{"name": "bite", "damage": "d6"}]
    assert acts == [
        {"target": "orc", "damage": 5, "reason": "a trap"},
        {"target": "orc", "heal": 2},
        {"target": "ayla", "set": {"dodge": 0}},
        {"target": "orc", "place": [0, -3]},
        {"target": "ayla", "effect": "blind", "rounds": 2},
        {"target": "ayla", "lift": "blind"},
        {"target": "wolf", "remove": True},
        {"note": "It rains."},
        {"end": True, "winner": "horde"},
        {"rewind": 1},
    ]


def test_a_bad_link_says_so(visit, server):
    page = visit(f"{server.url}#fight=none&token=x")
    expect(page.locator("#alarm")).to_contain_text("cannot be shown")
    expect(page.locator("#connection")).to_have_text("Not connected")
