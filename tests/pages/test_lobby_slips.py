"""The lobby loses no work, and moves no button, unasked."""

from playwright.sync_api import expect

from tests.pages.players import Hosted, answering, choice, fill_in
from tests.server.running import OPERATOR


def test_a_reload_asks_before_it_loses_what_was_built_but_the_start_does_not(visit, server):
    page = visit(server.url)
    page.get_by_label("operator's token").fill(OPERATOR)
    page.get_by_text("Change it").click()
    fill_in(page, title="The cellar")
    answering(page, accept=False)
    with page.expect_event("dialog", lambda dialog: dialog.type == "beforeunload"):
        page.evaluate("location.reload()")
    asked = answering(page, accept=True)
    page.get_by_role("button", name="Start the fight").click()
    expect(page.locator("#title")).to_have_text("The cellar")
    assert asked == []


def test_a_link_that_was_not_followed_for_the_sake_of_a_build_can_be_followed_later(visit, server):
    page = visit(Hosted(server, "troll").link("gm"))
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
    page.get_by_label("x (east)").evaluate("node => node.scrollIntoView()")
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
