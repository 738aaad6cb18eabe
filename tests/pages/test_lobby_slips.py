"""The lobby loses no work, and moves no button, unasked."""

from playwright.sync_api import expect

from tests.pages.players import Hosted, answering, choice, fill_in
from tests.pages.test_lobby import lobby, start
from tests.server.running import OPERATOR

NO_ROOM = """const keep = Storage.prototype.setItem;
    Storage.prototype.setItem = function (key, value) {
        if (key.includes("builds")) throw new Error("The storage is full.");
        keep.call(this, key, value);
    }"""


def test_a_build_outlasts_enter_a_reload_and_a_look_at_a_sample(visit, server):
    page = lobby(visit, server)
    page.get_by_text("Change it").click()
    fill_in(page, title="The cellar", seconds=90)
    page.get_by_label("Seconds for each answer").press("Enter")
    page.reload()
    expect(page.get_by_label("Title")).to_have_value("The cellar")
    choice(page, "troll").check()
    expect(page.get_by_label("Title")).to_have_value("Bob and the troll")
    fill_in(page, title="Another")
    choice(page, "The cellar").check()
    expect(page.get_by_label("Title")).to_have_value("The cellar")
    view = start(page)
    assert (view["title"], view["time_limit"], view["paused"]) == ("The cellar", 90, True)
    expect(page.get_by_role("button", name="Resume", exact=True)).to_be_in_viewport()


def test_a_map_outlasts_any_size_on_the_way_and_edits_are_undone(visit, server):
    page = lobby(visit, server)
    choice(page, "nothing yet").check()
    page.get_by_role("button", name="Draw a map").click()
    page.get_by_text("The map as text").click()
    rows, width = page.get_by_label("Rows, with north"), page.get_by_label("Squares across")
    pasted = ["#" * 19 + "+", "#" + "." * 18 + "#"]
    rows.fill("\n".join(pasted))
    expect(width).to_have_value("20")
    fill_in(page, squares_up=3)
    width.fill("2")
    width.blur()
    width.fill("22")
    expect(rows).to_have_value("\n".join(row.ljust(22, ".") for row in ["", *pasted]))
    page.get_by_role("button", name="Remove the map").click()
    for _ in range(4):
        page.get_by_role("button", name="Undo").click()
    expect(rows).to_have_value("\n".join(pasted))
    page.keyboard.press("Control+Shift+Z")
    expect(page.get_by_label("Squares up")).to_have_value("3")


def test_monsters_keep_to_their_side_and_its_bot_and_faults_mark_their_field(visit, server):
    page = lobby(visit, server)
    choice(page, "nothing yet").check()
    page.get_by_text("Add from stat blocks").click()
    fill_in(page, paste='Harpy: AC 7; MV 6"; HD 3; hp 12; #AT 1; D 1-6; SA hums a tune')
    page.get_by_role("button", name="Read the stat blocks").click()
    page.get_by_role("button", name="Add Harpy").click()
    expect(page.get_by_label("CR", exact=True)).to_have_attribute("placeholder", "3")
    expect(page.locator(".caveats")).to_contain_text("hums a tune")
    page.get_by_label("Who plays monsters").select_option("The sensible bot")
    page.get_by_role("button", name="Add a character").click()
    page.get_by_role("button", name="Add Harpy").click()
    page.get_by_role("button", name="Start the fight").click()
    for label, value in ("Name", "Ayla"), ("Hit points", "9"):
        field = page.locator(".cast").get_by_label(label, exact=True)
        expect(field).to_have_attribute("aria-invalid", "true")
        expect(page.locator(".fault")).to_have_text(f"{label}: this must be filled in.")
        field.fill(value)
    cast = [(who["side"], who["bot"]) for who in start(page)["combatants"].values()]
    assert sorted(cast) == [("monsters", "sensible"), ("monsters", "sensible"), ("party", None)]


def test_saving_a_party_says_so_and_asks_before_it_replaces_one(visit, server):
    page = visit(server.url, before="prompt = () => 'Ours'")
    page.get_by_text("Change it").click()
    page.get_by_role("button", name="Save the side party").click()
    expect(page.locator(".builder [role=status]")).to_have_text('Saved as "Ours".')
    asked = answering(page, accept=False)
    page.get_by_role("button", name="Save the side").last.click()
    expect(page.locator(".builder [role=status]")).to_have_text("Nothing was saved.")
    assert asked == ['Replace the party that is saved as "Ours"?']


def test_a_link_that_was_not_followed_for_the_sake_of_a_build_can_be_followed_later(visit, server):
    page = visit(Hosted(server, "troll").link("gm"), before=NO_ROOM)
    page.locator(".desk").wait_for()
    page.get_by_role("link", name="Lobby").click()
    page.get_by_text("Change it").click()
    fill_in(page, title="The cellar")
    for accept in False, True:
        answering(page, accept=accept)
        with page.expect_event("dialog"):
            page.get_by_role("link", name="Open as GM").click(no_wait_after=True)
    expect(page.locator("#title")).to_have_text("Bob and the troll")


def test_the_map_stays_in_view_beside_a_long_form(visit, server):
    page = visit(server.url)
    page.get_by_label("Who plays party").wait_for()
    page.get_by_text("Change it").click()
    page.get_by_role("button", name="Edit: ").last.click()
    page.get_by_label("x (east)").evaluate("node => node.scrollIntoView({block: 'center'})")
    for part in ".ground", ".zoom":
        expect(page.locator(f".mapping {part}")).to_be_in_viewport(ratio=1)


def test_the_list_of_fights_does_not_push_the_start_from_under_the_pointer(visit, server):
    Hosted(server, "troll")
    page = visit(server.url, height=1200)  # so tall that Chromium anchors nothing itself
    page.get_by_label("Who plays party").wait_for()
    held = []
    page.route("**/fights?*", lambda route: held.append(route))
    page.get_by_label("operator's token").fill(OPERATOR)
    start = page.get_by_role("button", name="Start the fight")
    start.hover()
    before = start.bounding_box()["y"]
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    page.locator(".fights li").first.wait_for()
    assert abs(start.bounding_box()["y"] - before) <= 1


def test_a_refusal_of_the_start_goes_when_another_plan_is_chosen(visit, server):
    page = visit(server.url)
    page.get_by_label("operator's token").fill(OPERATOR)
    choice(page, "your own files").check()
    page.get_by_role("button", name="Start the fight").click()
    refusal = page.locator(".lobby .submit .notice").last
    expect(refusal).to_have_text("Choose a scenario's file.")
    choice(page, "troll").check()
    expect(refusal).to_be_empty()
