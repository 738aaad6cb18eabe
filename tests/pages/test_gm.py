"""The GM's panels."""

from playwright.sync_api import expect

from tests.pages.casts import DUEL, fighter, hall
from tests.pages.players import (
    Hosted,
    answering,
    begin_act,
    choice,
    desk,
    fill_in,
    pick,
    point_of,
    press,
    step_in,
    turn_to,
)


def acts_of(fight):
    envelope = {"type", "by", "id", "time", "author"}
    return [{key: act[key] for key in act.keys() - envelope} for act in fight.events("gm")]


def test_every_gm_act_reaches_the_log_and_a_seat_whose_declaration_is_withheld(visit, server):
    fight = Hosted(server, DUEL)
    party, gm = visit(fight.link("party")), visit(fight.link("gm"))
    press(party, "Declare")
    step_in(gm, "Damage", target="Orc", hit_points=5, kind="fire", reason="a trap")
    expect(party.locator(".roster [data-id=orc] .hp")).to_contain_text("9/14")
    step_in(gm, "Heal", target="The side horde", hit_points="1d4+1")
    step_in(gm, "Roll dice", dice="2d6", succeeds=7)
    step_in(gm, "Set a stat", target="Ayla", stat="Dodge", value=0)
    step_in(gm, "Place someone", target="Orc", x=0, y=-3)
    step_in(gm, "Add an effect", target="Ayla", effect="Blind", rounds=2)
    step_in(gm, "Lift a condition", target="Ayla", condition="Blind")
    step_in(gm, "Give an item", target="Ayla", item="arrow", how_many=3)
    step_in(gm, "Take an item", target="Ayla", item="Arrow")
    expect(party.locator(".roster [data-id=ayla]")).to_contain_text("arrow ×2")
    begin_act(gm, "Add combatants")
    gm.get_by_role("button", name="Add a weapon").click()
    wolves = {"name": "Wolf", "side": "wild", "how_many": 2, "hit_points": 6, "weapon": "bite"}
    begin_act(gm, "Add combatants", **wolves, its_damage="lots").click()
    expect(desk(gm).get_by_role("alert").first).to_contain_text("Weapon 1, damage: 'lots'")
    step_in(gm, "Add combatants", its_damage="d6")
    expect(party.locator(".roster [data-id=wolf-2]")).to_contain_text("bite")
    answering(gm, accept=True)
    step_in(gm, "Remove from the fight", target="Every Wolf")
    step_in(gm, "Bring back", target="Wolf 2")
    step_in(gm, "Make a note", note="It rains.")
    answering(gm, accept=True)
    step_in(gm, "End the fight", winner="horde")
    expect(party.locator("#outcome")).to_contain_text("Won by horde")
    answering(gm, accept=True)
    step_in(gm, "Rewind", to_the_start=1)
    expect(party.locator(".roster .hp")).to_have_text(["14/14 hp,", "14/14 hp,"])
    expect(desk(party).get_by_role("button", name="Declare")).to_be_visible()

    acts = acts_of(fight)
    assert [acts.pop(9)["add"]["id"] for _ in range(2)] == ["wolf-1", "wolf-2"]
    assert acts == [
        {"target": "orc", "damage": 5, "kind": ["fire"], "reason": "a trap"},
        {"target": "horde", "heal": "1d4+1"},
        {"roll": "2d6", "needs": 7},
        {"target": "ayla", "set": {"dodge": 0}},
        {"target": "orc", "place": [0, -3]},
        {"target": "ayla", "effect": "blind", "rounds": 2},
        {"target": "ayla", "lift": "blind"},
        {"target": "ayla", "give": "arrow", "count": 3},
        {"target": "ayla", "take": "arrow"},
        {"target": "wolf", "remove": True},
        {"target": "wolf-2", "bring_back": True},
        {"note": "It rains."},
        {"end": True, "winner": "horde"},
        {"rewind": 1},
    ]


def test_the_gm_changes_the_map_by_clicks_and_gives_orders(visit, server):
    fight = Hosted(server, hall(abilities=["fireball"]))
    gm = visit(fight.link("gm"))
    for act, square, more in [
        ("Open a door", (8, 2), {}),
        ("Shut a door", (8, 2), {}),
        ("Change a square", (4, 3), {"to": "Wall"}),
    ]:
        begin_act(gm, act)
        gm.mouse.click(*point_of(gm, *square))
        step_in(gm, act, **more)
    assert fight.view()["map"][1] == "#...#...#.#"
    begin_act(gm, "Give orders", target="Mira")
    pick(gm, "Hold its ground")
    gm.mouse.click(*point_of(gm, 2, 2))
    expect(gm.locator(".marks-layer .picked")).to_have_count(1)
    pick(gm, "Always charge")
    gm.get_by_role("button", name="Add a cue for an ability").click()
    gm.get_by_role("button", name="Add a test").click()
    step_in(gm, "Give orders", use="Fireball", at_least="distance 25", retreat_below=3)
    assert acts_of(fight)[-1]["orders"] == {
        "always": {"charge": True},
        "hold": [2, 2],
        "use": [{"ability": "fireball", "if": [{"at_least": {"distance": 25}}]}],
        "retreat_below": 3,
    }


def test_step_in_never_picks_a_target_and_asks_before_it_does_harm(visit, server):
    fight = Hosted(server, DUEL)
    gm = visit(fight.link("gm"))
    button = begin_act(gm, "Add an effect", target="Orc", effect="Disarm", reason="a slip")
    fight.send("gm", target="ayla", effect="blind")
    expect(gm.locator(".roster")).to_contain_text("blind")
    expect(desk(gm).get_by_label("Target").locator(":checked")).to_have_text("Orc")
    button.click()
    expect(desk(gm).get_by_label("Target").locator(":checked")).to_have_text("Choose…")
    expect(desk(gm).get_by_label("Reason")).to_have_value("")
    button.click()

    asked = answering(gm, accept=False)
    begin_act(gm, "Remove from the fight", target="Orc").click()
    assert "this ends the fight" in asked[0]
    asked = answering(gm, accept=False)
    begin_act(gm, "Damage", target="Orc", hit_points=14).click()
    assert "this ends the fight" in asked[0]
    for _ in range(2):
        fight.send("declare", actor="ayla")
        fight.send("declare", actor="orc")
    button = begin_act(gm, "Rewind")
    expect(desk(gm).get_by_label("(this is 3)")).to_have_value("")
    fill_in(desk(gm), to_the_start=1)
    asked = answering(gm, accept=False)
    button.click()
    assert "undoes 2 whole rounds" in asked[0]
    assert [act["effect"] for act in acts_of(fight)] == ["blind", "disarm"]


def test_news_that_comes_in_the_middle_of_a_click_does_not_lose_it(visit, server):
    fight = Hosted(server, DUEL)
    gm = visit(fight.link("gm"))
    begin_act(gm, "Make a note")
    choice(desk(gm), "Private").hover()
    gm.mouse.down()
    fight.send("gm", target="ayla", effect="blind")
    expect(gm.locator(".roster")).to_contain_text("blind")
    gm.mouse.up()
    expect(choice(desk(gm), "Private")).to_be_checked()


def test_the_gm_rolls_for_a_bot_and_corrects_a_face(visit, server):
    two = [fighter("ayla", "party", hp=30, at=[0, 0]), fighter("orc", "horde", at=[1, 0])]
    scenario = {"ruleset": "greatswords", "combatants": two}
    fight = Hosted(server, scenario, dice="entered", bots={"horde": "sensible"})
    gm = visit(fight.link("gm"))
    expect(gm.locator(".tabs")).to_be_visible()
    expect(gm.locator(".tabs .wanted")).to_have_count(0)
    fight.send("declare", actor="ayla")
    expect(gm.locator(".tabs .wanted")).to_have_text("Play")
    assert gm.title().startswith("Your move")
    turn_to(gm, "Play")
    fill_in(desk(gm), face=1)
    press(gm, "Enter the roll")
    expect(gm.locator("#outcome")).to_contain_text("Round 2")
    begin_act(gm, "Correct a face")
    desk(gm).get_by_role("combobox", name="Roll").select_option(index=1)
    expect(desk(gm).get_by_label("Face", exact=True)).to_have_value("1")
    step_in(gm, "Correct a face", face=11)
    # 11 and a CR of 3 are 4 over an AC of 10.
    expect(gm.locator(".roster [data-id=ayla] .hp")).to_contain_text("26/30")


def test_a_side_goes_to_a_bot_only_when_that_is_asked_for(visit, server):
    fight = Hosted(server, DUEL)
    gm = visit(fight.link("gm"))
    who = gm.get_by_label("Who plays horde")
    who.press("ArrowDown")
    expect(who).to_be_focused()
    assert not [request for request in gm.requested if request.url.endswith("/commands")]
    gm.route("**/commands", lambda route: route.fulfill(status=500, json={"message": "it broke"}))
    gm.get_by_role("button", name="Hand over for horde").click()
    expect(desk(gm)).to_contain_text("It broke")
    expect(who.locator(":checked")).to_have_text("A player")
    gm.unroute("**/commands")
    who.select_option("The sensible bot")
    gm.get_by_role("button", name="Hand over for horde").click()
    expect(desk(gm)).to_contain_text("Waiting for Ayla to declare")
    gm.get_by_label("Who plays party").select_option("The sensible bot")
    asked = answering(gm, accept=False)
    gm.get_by_role("button", name="Hand over for party").click()
    assert "the whole fight is played" in asked[0]
    assert [one["bot"] for one in fight.view()["combatants"].values()] == [None, "sensible"]


def test_a_link_that_was_replaced_is_not_handed_out_and_the_gms_own_can_be_replaced(visit, server):
    fight = Hosted(server, DUEL)
    gm, other = visit(fight.link("gm")), visit(fight.link("gm"))
    link = gm.get_by_role("textbox", name="Link for party")
    answering(gm, accept=True)
    gm.get_by_role("button", name="New link for party").click()
    expect(link).not_to_have_value("")
    fight.post("tokens", {"seat": "party"})
    gm.get_by_role("button", name="Copy link for party").click()
    expect(desk(gm)).to_contain_text("The present link was made elsewhere")
    expect(link).to_have_value("")
    answering(gm, accept=True)
    gm.get_by_role("button", name="New link for the GM").click()
    expect(other.locator("#alarm")).to_contain_text("has been replaced")
    expect(gm).not_to_have_url(fight.link("gm"))
    expect(gm.locator("#connection")).to_have_text("Live")


def test_the_gm_runs_the_clock_concedes_for_a_side_and_makes_the_fight_final(visit, server):
    fight = Hosted(server, DUEL)
    gm = visit(fight.link("gm"))
    turn_to(gm, "Fight")
    fill_in(desk(gm), seconds=600)
    press(gm, "Set the limit")
    expect(gm.get_by_role("timer")).to_contain_text("min left")
    press(gm, "Pause the clock")
    expect(gm.get_by_role("timer")).to_have_text("Clock paused")
    fill_in(desk(gm), side="party")
    answering(gm, accept=True)
    press(gm, "Concede")
    answering(gm, accept=True)
    press(gm, "Make it final")
    expect(gm.locator("#outcome")).to_contain_text("Won by horde after 0 rounds, final")
