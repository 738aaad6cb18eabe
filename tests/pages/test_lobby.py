"""Finding a fight again, and building one."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import httpx2
from playwright.sync_api import expect

import affray
from tests.pages import casts
from tests.pages.players import (
    Hosted,
    answering,
    choice,
    desk,
    download,
    fill_in,
    point_of,
    press,
    turn_to,
)
from tests.server.running import OPERATOR, serving

GOBLIN = 'Goblin: AC 6; MV 6"; HD 1-1; hp 4; #AT 1; D 1-6; ML 7'


def lobby(visit, server, **options):
    page = visit(server.url, **options)
    page.get_by_label("operator's token").fill(OPERATOR)
    return page


def start(page):
    """Gives the new fight's view."""
    page.get_by_role("button", name="Start the fight").click()
    expect(page.locator("#connection")).to_have_text("Live")
    link = parse_qs(urlsplit(page.url).fragment)
    url = f"{page.url.partition('#')[0]}fights/{link['fight'][0]}"
    headers = {"Authorization": f"Bearer {link['token'][0]}"}
    return httpx2.get(url, headers=headers, trust_env=False).json()


def test_a_gm_starts_a_sample_hands_out_a_seat_and_finds_the_fight_again(visit, server):
    gm = visit(server.url)
    choice(gm, "troll").check()
    gm.get_by_label("Who plays monsters").select_option("The sensible bot")
    gm.get_by_label("operator's token").fill("wrong")
    gm.get_by_role("button", name="Start the fight").click()
    expect(gm.locator(".lobby .submit").last).to_contain_text("That is not the operator's token")
    gm.get_by_label("operator's token").fill(OPERATOR)
    start(gm)
    links = [gm.get_by_role("textbox", name=f"Link for {who}") for who in ("party", "spectators")]
    for link in links:
        expect(link).not_to_have_value("")
    player, watcher = (visit(link.input_value()) for link in links)
    expect(desk(watcher)).to_contain_text("Waiting for Bob to declare.")
    expect(watcher.locator(".story")).not_to_contain_text("Troll attacks")
    assert desk(watcher).locator("form").count() == 0
    press(player, "Declare")
    expect(watcher.locator(".story")).to_contain_text("Troll attacks")
    watcher.locator(".story a", has_text="to attack").first.click()
    expect(watcher.locator(".why ol")).to_contain_text("from the committed dice")
    assert 'id="data"' in download(watcher, "Replay page").read_text(encoding="utf-8")

    later = gm.context.new_page()  # which does not have the operator's token
    later.goto(server.url)
    # The dice may leave the first round waiting for a choice, or end the fight in it.
    standing = re.compile(r"party against monsters · (won by \w+ in )?round [12]")
    expect(later.locator(".fights li")).to_contain_text([standing])
    later.get_by_role("link", name="Open as GM").click()
    expect(later.locator("#title")).to_have_text("Bob and the troll")
    later.get_by_role("link", name="Lobby").click()
    expect(later.locator(".fights b")).to_have_text("Bob and the troll")


def test_the_operator_opens_finalizes_carries_over_and_deletes_any_fight(visit):
    with serving() as server:
        ended, other = Hosted(server, casts.DUEL), Hosted(server, "troll")
        ended.send("gm", target="ayla", damage=5)
        ended.send("concede", side="horde")
        page = lobby(visit, server, width=390, height=800)
        row = page.locator(f"[data-fight='{other.name}']")
        answering(page, accept=True)
        row.get_by_role("button", name="Delete").click()
        expect(page.locator(".fights b")).to_have_text(["party against horde"])
        answering(page, accept=True)
        page.get_by_role("button", name="Make it final").click()
        page.get_by_role("button", name="Carry over").click()
        page.get_by_role("button", name="Add a monster").click()
        fill_in(page, name="Bear", hit_points=9, weapon="paw", its_damage="d6")
        view = start(page)
        assert {id: who["hp"] for id, who in view["combatants"].items()} == {"ayla": 9, "bear": 9}
        assert view["events"][0]["event"]["follows"]["fight"] == ended.name
        page.get_by_role("link", name="Lobby").click()
        answering(page, accept=True)
        page.locator(f"[data-fight='{ended.name}']").get_by_text("Open as GM").click()
        expect(page.locator("#outcome")).to_contain_text("Won by party")


def test_a_fight_is_built_from_nothing_downloaded_and_started(visit, server, tmp_path):
    page = lobby(visit, server)
    choice(page, "nothing yet").check()
    fill_in(page, title="The cellar")
    choice(page, "greatswords").check()
    page.get_by_role("button", name="Draw a map").click()
    page.mouse.move(*point_of(page, 3, 1))
    page.mouse.down()
    page.mouse.move(*point_of(page, 3, 4))
    page.mouse.up()
    page.get_by_role("button", name="Add a character").click()
    fill_in(page.locator(".cast"), name="Mira", hit_points=8, AC=12, weapon="staff", its_damage=4)
    page.get_by_text("Abilities, items, saves and morale").click()
    page.get_by_text("Add an ability").click()
    fill_in(page, find_by_any="SLEEP")
    expect(page.get_by_role("button", name="Add Fireball")).to_be_hidden()
    page.get_by_role("button", name="Add Sleep").click()
    page.get_by_text("Start with a condition").click()
    page.get_by_role("button", name="Add Stun", exact=True).click()
    fill_in(page, uses_of_sleep=2, items="healing potion x2, rope", saves="14, spells 12")
    page.mouse.click(*point_of(page, 1, 2))
    page.get_by_text("Add from stat blocks").click()
    fill_in(page, paste=GOBLIN)
    page.get_by_role("button", name="Read the stat blocks").click()
    page.get_by_role("button", name="Add Goblin").click()
    fill_in(page.locator(".cast"), how_many=3)
    page.mouse.click(*point_of(page, 9, 5))
    answering(page, accept=True)
    page.get_by_role("button", name="Save the side party").click()

    file = download(page, "Download as a scenario").replace(tmp_path / "cellar.toml")
    state = affray.Fight.start(file, seed=1).state
    mira, goblin = state.combatants["mira"], state.combatants["goblin-1"]
    assert (mira.at, mira.uses, mira.saves) == ((1, 2), {"sleep": 2}, {"any": 14, "spells": 12})
    assert mira.conditions == {"stun": (1, 1)}
    assert mira.items == ("healing_potion", "healing_potion", "rope")
    assert (goblin.at, goblin.hp, goblin.morale, len(state.combatants)) == ((9, 5), 4, 7, 4)
    assert sorted(state.map.squares("#")) == [(3, 1), (3, 2), (3, 3), (3, 4)]
    view = start(page)
    assert (view["title"], view["ruleset"]) == ("The cellar", "greatswords")
    assert view["map"] == list(state.map.rows)
    page.get_by_role("link", name="Lobby").click()
    choice(page.locator(".samples"), "party").check()
    expect(page.locator(".cast li")).to_contain_text(["Mira party · 8 hp"])


def test_a_scenario_comes_with_its_bestiary_and_its_keys_are_heeded(visit, server, tmp_path):
    scenario, bestiary = tmp_path / "raid.toml", tmp_path / "monsters.md"
    written = """ruleset = "greatswords"
        sealed = true
        bestiary = "books/monsters.md"
        combatants = [
          { id = "ayla", side = "party", hp = HP },
          { from = "Goblin", side = "raiders", count = 2, bot = "random" },
        ]"""
    scenario.write_text(written.replace("HP", '"many"'))
    bestiary.write_text(GOBLIN)
    page = lobby(visit, server)
    refusal = page.locator(".lobby > .body > [role=alert]")
    page.get_by_label("Scenario file").set_input_files(scenario)
    expect(refusal).to_contain_text("raid.toml: combatants.ayla.hp")
    scenario.write_text(written.replace("HP", "9"))
    page.get_by_label("Scenario file").set_input_files(scenario)
    expect(refusal).to_contain_text("choose that together with the scenario")
    page.get_by_label("Scenario file").set_input_files(bestiary)
    expect(page.get_by_label("Who plays raiders").locator(":checked")).to_have_text(
        "The random bot"
    )
    view = start(page)
    assert view["sealed"]
    assert [who["bot"] for who in view["combatants"].values()] == [None, "random", "random"]


def test_an_uploaded_scenario_plays_with_its_names_as_text(visit, server):
    gm = lobby(visit, server)
    content = json.dumps(casts.awkward(), ensure_ascii=False).encode("utf-16")
    file = {"name": "fight.json", "mimeType": "application/json", "buffer": content}
    gm.get_by_label("Scenario file").set_input_files(file)
    gm.get_by_label(f"Who plays {casts.MARKUP}").select_option("The sensible bot")
    assert gm.locator("img, b:text-is('x')").count() == 0
    start(gm)
    link = gm.get_by_role("textbox", name="Link for __proto__")
    expect(link).not_to_have_value("")
    player = visit(link.input_value())
    press(player, "Same for the rest")
    expect(player.locator(".story")).to_contain_text(f"{casts.MARKUP} attacks")
    for panel in "Play", "Step in", "Fight":
        turn_to(gm, panel)
    for page in gm, player:
        assert sorted(page.locator(".roster button b").all_text_contents()) == sorted(casts.NAMES)
        assert page.locator("img, b:text-is('x')").count() == 0
