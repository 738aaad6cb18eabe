"""The replay page, as its reader uses it."""

import hashlib
import itertools
import json
from base64 import b64encode

import pytest
from playwright.sync_api import expect

import affray
from affray.events.codec import HASH
from affray.replays.explain import explain
from affray.replays.folding import states
from affray.replays.page import replay_page
from affray.scenarios.samples import sample_log
from tests.fights import played
from tests.logs import bodies, rehash
from tests.pages import casts
from tests.pages.players import download
from tests.pages.readers import present

TROLL = sample_log("troll")
LINES = TROLL.read_bytes().splitlines(keepends=True)
EVENTS = [json.loads(line)["event"] for line in LINES]
BLOW = next(number for number, event in enumerate(EVENTS, 1) if event["type"] == "damaged")


def downloaded(page):
    return download(page, "Download the log").read_bytes()


def with_a_harder_blow():
    forged = bodies(LINES)
    forged[BLOW - 1] = json.dumps(EVENTS[BLOW - 1] | {"amount": 99}, separators=",:").encode()
    return forged


def test_it_shows_the_verdict_checks_the_chain_and_asks_for_nothing(show):
    page = show(TROLL, before="delete Crypto.prototype.subtle", offline=True)
    assert page.evaluate("crypto.subtle") is None
    expect(page.locator("#verdict")).to_have_text("Sender's audit: sound, dice unproved")
    expect(page.locator("#first")).to_contain_text("The dice are not proved fair to anyone")
    expect(page.locator("#chain")).to_have_text("Chain checked here")
    expect(page.locator("#head")).to_have_text(LINES[-1][HASH].decode())
    for finding in affray.audit(TROLL).findings():
        expect(page.locator("#audit")).to_contain_text(finding.text.replace("`", ""))
    expect(page.locator("#luck tbody th bdi")).to_have_text(["Bob", "Troll"])
    assert downloaded(page) == TROLL.read_bytes()
    assert [request.url for request in page.requested] == [page.url]


def test_its_policy_runs_no_other_script_and_allows_no_request(show):
    page = show(TROLL)
    assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => 'blocked')") == "blocked"
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>x'")
    page.close()  # so that no report of these comes late
    page.faults.clear()


def test_a_click_explains_an_event_and_its_link_comes_back_to_it(show):
    page = show(TROLL)
    page.locator(f".story [data-line='{BLOW}']").click()
    explanation = explain(TROLL, BLOW)
    expect(page.locator(".why ol p > span")).to_have_text([r.text for r in explanation.reasons])
    expect(page.locator(".why .rules li")).to_have_text(list(explanation.rules))
    page.wait_for_url(f"**#line-{BLOW}")
    page.reload()
    expect(page.locator(".caption")).to_have_text(explanation.sentence)
    cause = explanation.reasons[0].line
    page.locator(".why").get_by_role("link", name=f"Line {cause}", exact=True).click()
    assert present(page) == cause


def test_keys_and_the_mouse_move_through_the_fight(show):
    page = show(TROLL)
    declares = [number for number, event in enumerate(EVENTS, 1) if event["type"] == "declare"]
    slider = page.get_by_role("slider")
    slider.focus()
    for key, line in [
        ("ArrowRight", declares[0]),
        ("ArrowRight", declares[1]),
        ("Shift+ArrowRight", declares[2]),  # two declare in a round
        ("Shift+ArrowLeft", declares[0]),
        ("End", len(LINES)),
        ("Home", 1),
    ]:
        page.keyboard.press(key)
        assert present(page) == line, key
    page.get_by_label("Every line").check()
    page.get_by_role("button", name="Next event").click()
    assert present(page) == 2
    box = page.locator(".chart").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 20)
    page.mouse.up()
    assert abs(present(page) - len(LINES) / 2) <= 1
    assert f"line {present(page)}:" in slider.get_attribute("aria-valuetext")


def test_it_plays_by_itself_until_paused(show):
    page = show(TROLL)
    page.clock.install()
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(3000)
    page.get_by_role("button", name="Pause").click()
    paused = present(page)
    page.clock.run_for(3000)
    assert 1 < paused == present(page)


def test_following_a_combatant_keeps_only_its_lines(show):
    page = show(sample_log("brawl"))
    page.locator(".roster").get_by_role("button", name="Gambler").click()
    told = page.locator(".story a:not([aria-current])").all_inner_texts()
    assert len(told) > 10
    assert [text for text in told if "Gambler" not in text] == told[-1:]
    assert "Victory" in told[-1]


SCRUB = """count => Array.from({length: count}, (_, index) => {
    const slider = document.querySelector("[type=range]");
    slider.value = index;
    slider.dispatchEvent(new Event("input"));
    return [...document.querySelectorAll(".roster button")].map(row => [
        row.dataset.id, row.dataset.status, row.querySelector(".hp").textContent,
        row.querySelector("small").textContent]);
})"""


def test_the_state_shown_at_every_line_is_the_folds(show):
    wanted = {"rewound", "restored", "joined", "stat_set", "wielded", "healed", "condition_lost"}
    for number in itertools.count():
        lines = played(number).lines
        kinds = {json.loads(line)["event"]["type"] for line in lines}
        if len(lines) > 150 or not kinds & wanted:
            continue
        page = show(lines)
        page.get_by_label("Every line").check()
        for rows, (_, _, state) in zip(
            page.evaluate(SCRUB, len(lines)), states(lines), strict=True
        ):
            assert sorted(id for id, *_ in rows) == state.ids
            for id, status, hp, notes in rows:
                who = state.combatants[id]
                assert (status, hp) == (who.status, f"{who.hp}/{who.max_hp} hp,")
                held, _, place = notes.partition(" at ")
                first, *conditions = held.split(" · ")
                assert first.partition(" (")[0] == (who.weapon.name if who.stands else who.status)
                assert sorted(conditions) == sorted(who.conditions)
                assert place.split(" · ")[0] == "{}, {}".format(*who.at)
        if not (wanted := wanted - kinds):
            break


def test_names_stay_text(show):
    fight = casts.fought(casts.awkward())
    page = show(fight.lines, f"#line-{len(fight.lines)}")
    expect(page.locator("h1")).to_have_text(f"</title>{casts.MARKUP}")
    assert page.locator("img, b:text-is('x')").count() == 0
    assert page.locator("script").count() == 2
    rows = page.locator(".roster button")
    shown = {row.get_attribute("data-id"): row.locator(".hp").inner_text() for row in rows.all()}
    assert {id: int(hp.split("/")[0]) for id, hp in shown.items()} == {
        who.id: who.hp for who in fight.state.combatants.values()
    }
    assert sorted(rows.locator("b").all_text_contents()) == sorted(casts.NAMES)
    expect(page.locator(".story")).to_contain_text(casts.MARKUP)
    expect(page.locator("#chain")).to_have_text("Chain checked here")
    assert len(page.requested) == 1


def test_a_changed_line_is_shown_with_the_fight_before_it(show):
    lines = list(LINES)
    lines[BLOW - 1] = lines[BLOW - 1].replace(b'"amount":', b'"amount":9')
    page = show(lines)
    expect(page.locator("#verdict")).to_have_text(f"Sender's audit: unsound at line {BLOW}")
    expect(page.locator("#chain")).to_have_text(f"Chain breaks at line {BLOW}")
    quoted = [lines[BLOW - 1].decode(), bodies(LINES)[BLOW - 1].decode()]
    expect(page.locator(".fault pre")).to_have_text(quoted)
    assert present(page) == BLOW
    assert downloaded(page) == b"".join(lines)


def test_a_forgery_that_keeps_the_chain_is_shown_beside_what_the_rules_give(show):
    lines = rehash(with_a_harder_blow())
    page = show(lines)
    expect(page.locator("#verdict")).to_have_text(f"Sender's audit: unsound at line {BLOW}")
    expect(page.locator("#chain")).to_have_text("Chain checked here")
    quoted = [lines[BLOW - 1].decode(), bodies(LINES)[BLOW - 1].decode()]
    expect(page.locator(".fault pre")).to_have_text(quoted)
    expect(page.locator("#outcome")).not_to_contain_text("Won")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".why")).to_contain_text("nothing vouches for this")


@pytest.mark.parametrize(
    ("lines", "bad"),
    [
        ([LINES[0].replace(b"Troll", b"Trull"), *LINES[1:]], 1),
        ([*LINES[:20], LINES[20][:50]], 21),
        (rehash([*bodies(LINES[:5]), b'{"type":"disengaged","who":"nobody","rule":"G12"}']), 6),
        (rehash([*bodies(LINES[:5]), bodies(LINES)[0]]), 6),
    ],
    ids=["first line", "torn", "unknown combatant", "second start"],
)
def test_any_unsound_log_gives_a_page(show, lines, bad):
    page = show(lines)
    expect(page.get_by_role("alert")).to_contain_text(f"unsound at line {bad}:")
    expect(page.locator(".fault pre").first).to_contain_text(lines[bad - 1][:50].decode())


def test_the_browser_checks_the_chain_and_does_not_take_the_pages_word(visit, tmp_path):
    log = TROLL.read_bytes()
    changed = log.replace(LINES[BLOW - 1], LINES[BLOW - 1].replace(b'"amount":', b'"amount":9'))
    html = replay_page(TROLL).replace(b64encode(log).decode(), b64encode(changed).decode())
    (tmp_path / "page.html").write_text(html, encoding="utf-8")
    page = visit((tmp_path / "page.html").as_uri())
    expect(page.locator("#chain")).to_have_text(f"Chain breaks at line {BLOW}")
    expect(page.locator("#verdict")).to_have_text("Sender's audit: not to be trusted")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_that_an_editor_saved_is_checked_as_hashed_and_kept_as_it_is(
    show, tmp_path, encoding
):
    path = tmp_path / "saved.jsonl"
    path.write_bytes(TROLL.read_bytes().decode().replace("\n", "\r\n\r\n").encode(encoding))
    page = show(path, f"#line-{2 * BLOW - 1}")
    expect(page.locator("#head")).to_have_text(LINES[-1][HASH].decode())
    expect(page.locator(".caption")).to_have_text(explain(TROLL, BLOW).sentence)
    assert downloaded(page) == path.read_bytes()


def test_the_hash_is_right_at_every_length_of_a_block(show):
    fight = affray.Fight.start(casts.crowd(1), dice="entered")
    for length in range(1, 130):
        fight.gm(note="x" * length)
    head = hashlib.sha256(fight.lines[-2][HASH] + bodies(fight.lines)[-1]).hexdigest()
    page = show(fight.lines)
    expect(page.locator("#head")).to_have_text(head)
    expect(page.locator("#verdict")).to_have_text("Sender's audit: sound, not complete")


FAR = [casts.fighter("a", "west", at=[-(10**9), 0]), casts.fighter("b", "east", at=[10**9, 10**9])]
BOXES = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"


@pytest.mark.parametrize("width", [340, 800, 1360])
@pytest.mark.parametrize(
    "scenario", [casts.crowd(), casts.crowd() | {"combatants": FAR}], ids=["forty", "far apart"]
)
def test_every_token_is_in_view_and_clear_of_the_others(show, scenario, width):
    fight = affray.Fight.start(scenario, seed=1)
    page = show(fight.lines, width=width)
    ground = page.locator(".ground").evaluate_all(BOXES)[0]
    tokens = page.locator(".ground .body").evaluate_all(BOXES)
    assert len(tokens) == len(fight.state.ids)
    for box in tokens:
        assert box["width"] >= 12
        assert ground["left"] <= box["left"] < box["right"] <= ground["right"]
        assert ground["top"] <= box["top"] < box["bottom"] <= ground["bottom"]
    for one, other in itertools.combinations(tokens, 2):
        assert max(abs(one["x"] - other["x"]), abs(one["y"] - other["y"])) >= one["width"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [390, 1280])
def test_a_crowded_battle_line_spreads_out_until_its_tokens_can_be_read(show, width):
    fight = affray.Fight.start(casts.battle_line(), seed=1)
    page = show(fight.lines, width=width)
    boxes = [
        (who, page.locator(f".ground [data-id='{who.id}'] .track").evaluate_all(BOXES)[0])
        for who in fight.state.combatants.values()
    ]
    assert min(box["width"] for _, box in boxes) >= 24
    for (one, here), (other, there) in itertools.permutations(boxes, 2):
        assert max(abs(here["x"] - there["x"]), abs(here["y"] - there["y"])) >= here["width"]
        assert one.at[0] >= other.at[0] or here["x"] < there["x"]
        assert one.at[1] >= other.at[1] or here["y"] > there["y"]
    expect(page.locator(".scale")).to_contain_text("5 ft · crowded ones are drawn larger")


def test_a_short_first_round_leaves_room_for_the_label_of_the_second(show):
    fight = affray.Fight.start(casts.crowd(1), seed=1)
    for who in fight.state.ids:
        fight.declare(who)
    for _ in range(50):
        fight.gm(note="They circle.")
    page = show(fight.lines, width=390)
    expect(page.locator(".chart text")).to_have_text(["1", "2", "8 hp"])


def test_healing_floats_as_what_it_restored(show):
    fight = affray.Fight.start(casts.crowd(1), seed=1)
    fight.gm(target="orc-1", damage=3)
    fight.gm(target="orc-1", heal=99)
    line = [event.type for event in fight.events].index("healed") + 1
    expect(show(fight.lines, f"#line-{line}").locator(".callout")).to_have_text("+3")


def test_a_long_story_is_drawn_in_part_and_reached_in_full(show):
    fight = casts.fought(casts.crowd() | {"rules": {"max_rounds": 12}})
    page = show(fight.lines)
    assert page.locator(".story a").count() < len(fight.lines) / 2
    page.locator(".story [aria-current]").press("End")
    assert present(page) == len(fight.lines)
    expect(page.locator(".story [aria-current]")).to_be_focused()
