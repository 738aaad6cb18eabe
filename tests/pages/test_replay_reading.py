"""Finding one's way in a replay: the address, following, undone lines and the keyboard."""

import math

import pytest
from playwright.sync_api import expect

import affray
from affray.replays.explain import explanations
from affray.scenarios.samples import sample_log
from tests.logs import line_of, lines_of, plain
from tests.pages import casts
from tests.pages.browser import violations
from tests.pages.readers import present, told

TROLL = sample_log("troll").read_bytes().splitlines(keepends=True)
BLOW = line_of(TROLL, "damaged")


def test_the_address_keeps_up_with_play_and_outlasts_the_badges(show):
    page = show(TROLL)
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".story [aria-current]")).not_to_have_attribute("data-line", "1")
    page.get_by_role("button", name="Pause").click()
    page.wait_for_url(f"**#line-{present(page)}")
    for badge, card in ("#verdict", "#audit"), ("#whose-word a", "#log"):
        page.locator(badge).click()
        expect(page.locator(card)).to_be_focused()
        assert page.url.endswith(f"#line-{present(page)}")
    expect(page.locator("#log")).to_contain_text("verify.html")


def test_back_returns_from_a_link_in_an_explanation(show):
    page = show(TROLL)
    page.locator(f".story [data-line='{BLOW}']").click()
    page.locator(".why ol a").first.click()
    cause = present(page)
    assert cause < BLOW
    for move, line in (page.go_back, BLOW), (page.go_forward, cause):
        move()
        expect(page.locator(".story [aria-current]")).to_have_attribute("data-line", str(line))


def test_an_address_that_does_not_fit_says_so(show):
    page = show(TROLL, "#line-9999&follow=<b>nobody")
    notice = page.locator("#astray")
    expect(notice).to_contain_text(f"no event at line 9999, so this is line {len(TROLL)}")
    expect(notice).to_contain_text("has the id <b>nobody")
    page.keyboard.press("ArrowLeft")
    expect(notice).to_be_hidden()
    page.evaluate("location.hash = 'line-0'")
    expect(notice).to_contain_text("no event at line 0, so this is line 1")


def eventful():
    """Two orcs beleaguer Åsa, Bo's ruled action hurts her, and the GM steps in four times."""
    party = [casts.fighter(who, "party", hp=90) for who in ("å&a", "bo")]
    orcs = casts.fighter("orc", "horde", count=2, hp=90)
    fight = affray.Fight.start({"ruleset": "greatswords", "combatants": [*party, orcs]}, seed=1)
    fight.declare("bo", action="other", note="Pushes her", by="seat")
    for orc in "orc-1", "orc-2":
        fight.declare(orc, targets=["å&a"], beleaguer=True)
    fight.declare("å&a")
    fight.rule("bo", does=[{"target": "å&a", "damage": 1}])
    fight.gm(target="party", heal=1)
    fight.gm(target="orc", heal=1)
    fight.gm(end=True, winner="horde")
    fight.gm(rewind=1)
    return fight.lines


def test_following_keeps_all_that_befalls_a_combatant_and_outlasts_a_reload(show):
    lines = eventful()
    page = show(lines)
    [heals_party], [heals_orcs] = (lines_of(lines, "gm", target=to) for to in ("party", "orc"))
    for_all = {*lines_of(lines, "gm", rewind=1), line_of(lines, "rewound"), line_of(lines, "ended")}
    page.locator(".roster [data-id='å&a']").click()
    page.wait_for_url("**follow=*")
    page.reload()
    expect(page.locator(".filter")).to_contain_text("Following å&a")
    assert {*told(page)} >= {*for_all, heals_party, line_of(lines, "rule")}
    assert {*told(page)}.isdisjoint({heals_orcs, *lines_of(lines, "declare", actor="bo")})
    for orc in "orc-1", "orc-2":
        page.locator(f".roster [data-id='{orc}']").click()
        assert {*told(page)} >= {*for_all, heals_orcs, line_of(lines, "beleaguered")}
        assert {*told(page)}.isdisjoint({heals_party, line_of(lines, "rule")})


def test_undone_lines_look_undone(show):
    lines = eventful()
    page = show(lines, f"#line-{line_of(lines, 'ended')}")
    expect(page.locator(".caption")).to_contain_text("Undone: Victory")
    expect(page.locator(".story h3").first).to_have_text("Round 1 (undone)")
    page.get_by_label("Every line").check()
    assert told(page, ":has(s)") == [each.line for each in explanations(lines) if each.undone_by]
    expect(page.locator(".story h3").last).to_have_text("Round 1, again")
    assert violations(page) == []


def test_space_presses_the_button_for_later_lines(show):
    page = show(casts.fought(casts.crowd()).lines)
    last = told(page)[-1]
    page.get_by_role("button", name="later lines").press("Space")
    assert present(page) > last
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_an_explanations_links_are_one_stop_for_tab(show):
    links = show(TROLL, f"#line-{BLOW}").locator(".why ol a")
    assert links.count() > 2
    links.first.press("ArrowDown")
    expect(links.nth(1)).to_be_focused()
    links.page.keyboard.press("Tab")
    expect(links.page.locator(".why summary")).to_be_focused()


def test_the_luck_table_rounds_as_the_sentences_do_and_has_percentiles(show):
    """A d20 less AC 11, capped at 9, does (1 + 2 + … + 9) / 20 = 2.25 on average."""
    knife = [{"name": "knife", "damage": 9}]
    pair = [casts.fighter(who, who, hp=50, ac=11, cr=0, weapons=knife) for who in "ab"]
    duel = {"ruleset": "greatswords", "rules": {"criticals": False}, "combatants": pair}
    fight = affray.Fight.start(duel, dice="entered")
    fight.declare("a", targets=["b"])
    fight.declare("b")
    while (asked := plain(fight.lines)[-1])["type"] == "roll_asked":
        fight.roll(asked["actor"], [19])
    page = show(fight.lines)
    # Of 20 faces, 18 do less than 8 damage and one does as much: the percentile is 92.5.
    dealt, percentile = page.locator("#luck tbody td").all_inner_texts()[:2]
    assert (dealt, percentile in ("92", "93")) == ("8 / 2.2", True)
    expect(page.locator(".swings")).to_contain_text("where 2.2 was expected")


@pytest.mark.parametrize(("sample", "purpose"), [("crypt", "save"), ("troll", "defense")])
def test_the_arrow_of_a_save_or_a_defense_points_at_the_one_who_rolls(show, sample, purpose):
    lines = sample_log(sample).read_bytes().splitlines(keepends=True)
    number, roll = next(
        (number, event)
        for number, event in enumerate(plain(lines), 1)
        if event.get("purpose") == purpose and event.get("against") and "faces" in event
    )
    page = show(lines, f"#line-{number}")

    def middle(selector):
        box = page.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    roller, attacker = (middle(f".placed[data-id='{roll[key]}']") for key in ("who", "against"))
    head = middle(".blow .head")
    assert math.dist(head, roller) < math.dist(head, attacker)


def test_a_side_of_one_has_its_name_whole_and_the_rosters_width(show):
    fighters = [casts.fighter("ayla", "party"), casts.fighter("orc", "bloodthirsters")]
    fight = casts.fought({"ruleset": "greatswords", "combatants": fighters})
    for width in 1360, 1600:
        side = show(fight.lines, width=width).locator(".roster .side-1:has(> h3)")
        name, row = side.locator("h3 bdi").bounding_box(), side.locator("li").bounding_box()
        assert name["height"] < 2 * 14  # one line of its type
        assert row["width"] == pytest.approx(side.bounding_box()["width"], abs=1)


def test_every_link_to_a_line_names_whoever_is_followed_now(show):
    page = show(TROLL, f"#line-{BLOW}&follow=bob")
    page.locator(".roster [data-id='troll']").click()
    links = page.locator("a[href^='#line-']").evaluate_all("all => all.map(a => a.hash)")
    assert {link.partition("&")[2] for link in links} == {"follow=troll"}
    page.get_by_role("button", name="Show everyone").click()
    expect(page.locator(".why header a")).to_have_attribute("href", f"#line-{BLOW}")


@pytest.mark.parametrize(("width", "height"), [(360, 640), (844, 390)])
def test_a_phone_has_the_action_in_view_and_the_whole_luck_table(show, width, height):
    page = show(TROLL, f"#line-{BLOW}", width=width, height=height, has_touch=True)
    for part in ".ground", ".zoom", ".play", ".why h3":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    ground, zoom = (page.locator(part).bounding_box() for part in (".ground", ".zoom"))
    assert zoom["y"] >= ground["y"] + ground["height"]
    assert page.locator(".fortunes").evaluate("box => box.scrollWidth <= box.clientWidth")
    page.locator("#luck").scroll_into_view_if_needed()
    expect(page.locator(".play")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("each", [4, 12])
def test_in_a_crowd_hit_points_are_not_on_the_line_of_a_numbered_name(show, each):
    row = show(casts.fought(casts.crowd(each)).lines).locator(".roster [data-id='guard-1']")
    name, points = row.locator("b").bounding_box(), row.locator(".hp").bounding_box()
    assert points["y"] >= name["y"] + name["height"] - 1


def test_no_two_names_have_the_same_letters_on_their_tokens(show):
    marks = {
        "Åsa": "Ås",
        "A\u030ase": "Åe",
        "Goblin chief": "Gc",
        "Goblin shaman": "Gs",
        "Goblin 1": "Go1",
        "Ghoul 1": "Gh1",
        "Ghost 1": "Gs1",
        "Ogre": "Og",
        "Ogre (2)": "O2",
        "鬼😀": "鬼",
    }
    cast = [casts.fighter(f"w{n}", "ab"[n % 2], name=name) for n, name in enumerate(marks)]
    cast[0]["hit_dice"] = "4+1"
    page = show(casts.fought({"ruleset": "classic", "packs": "basic", "combatants": cast}).lines)
    for n, mark in enumerate(marks.values()):
        expect(page.locator(f"[data-id=w{n}] .token .mark")).to_have_text([mark] * 2)
    page.locator(".roster [data-id=w0]").click()
    expect(page.locator(".whole-sheet")).to_contain_text("hit dice 4+1")
