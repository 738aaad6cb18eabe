"""The replay page of a log that is edited, a what-if, or not wholly to be checked."""

from itertools import chain

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

import affray
from affray.replays.whatif import compare
from affray.scenarios.samples import sample_log
from tests.logs import forged, line_of, plain
from tests.pages import ambush
from tests.pages.browser import violations
from tests.pages.players import download
from tests.pages.readers import present, told

TROLL = sample_log("troll").read_bytes().splitlines(keepends=True)
ROLL = line_of(TROLL, "rolled")
[FACE] = plain(TROLL)[ROLL - 1]["faces"]
EDITED = [*TROLL[: ROLL - 1], TROLL[ROLL - 1].replace(b"[%d]" % FACE, b"[0]"), *TROLL[ROLL:]]


@pytest.mark.parametrize(
    "lines", [EDITED, forged(TROLL, ROLL, faces=[0])], ids=["in an editor", "hashed again"]
)
def test_a_changed_face_is_shown_beside_the_true_one(show, lines):
    page = show(lines)
    expect(page.locator(".fault tbody :is(th, td)")).to_have_text(["faces", "[0]", f"[{FACE}]"])
    expect(page.locator(".fault pre").last).to_contain_text(f'"faces":[{FACE}]')


def test_a_what_if_shows_all_that_its_parent_proves(show):
    first = affray.whatif(TROLL, stats={"bob": {"dodge": 9}}).branch.lines
    second = affray.whatif(first, stats={"troll": {"hp": 90}}).branch.lines
    found = compare(second, first)
    assert all([found.earlier, found.new_rolls, found.improvised, found.fates])
    page = show(second, parent=first)
    expect(page.locator("h1")).to_contain_text("What if: ")
    expect(page.locator("#verdict")).to_have_text("Sender's audit: sound, a what-if")
    expect(page.locator("#what-if li")).to_have_text(replace(found, fates=(), misfits=()).lines())
    expect(page.locator("#what-if tbody :is(th, td)")).to_have_text([*chain(*found.fates)])
    expect(page.locator("#what-if :has(> :text('The new rolls')) > p")).to_have_count(
        len(found.new_rolls)
    )
    assert present(page) == found.parting.branch_line
    assert violations(page) == []
    page.keyboard.press("Shift+ArrowRight")
    page.get_by_role("link", name="Go to where they part").click()
    expect(page.locator(".story [aria-current]")).to_contain_text("they part here")
    page.evaluate(f"location.hash = 'line-{found.new_rolls[0]}'")
    expect(page.locator(".story [aria-current]")).to_contain_text("new roll")
    assert told(page, ":has-text('new roll')") == [n for n in found.new_rolls if n in told(page)]
    assert told(page, ":has-text('by a bot')")
    expect(show(second).locator("#what-if")).to_contain_text("is its own word")


def test_a_log_whose_plug_in_is_missing_is_shown_and_not_called_sound(show):
    lines = forged(sample_log("crypt").read_bytes().splitlines(), 1, ruleset="homebrew")
    page = show(lines, f"#line-{line_of(lines, 'damaged')}")
    expect(page.locator("#verdict")).to_have_text("Sender's audit: rules not checked")
    expect(page.locator("#caveat")).to_contain_text("'homebrew' is not installed.")
    expect(page.locator("#outcome")).to_contain_text("as the log has it")
    expect(page.locator(".why ol")).to_contain_text("damage")


def test_a_players_proof_is_shown_as_a_copy_with_its_receipt(show):
    page = show(ambush.PROOF, f"#line-{len(ambush.COPY)}")
    expect(page.locator("#verdict")).to_have_text("Sender's audit: a copy, not yet proved")
    expect(page.locator("#chain")).to_have_text("Chain checked here")
    expect(page.locator("#audit")).to_contain_text(f"signed for lines 1 to {len(ambush.COPY)}")
    expect(page.locator("#log")).not_to_contain_text("An editor")
    expect(page.locator(".roster [data-id='ogre']")).to_contain_text("hurt")
    assert download(page, "Download the log").read_bytes() == b"".join(ambush.PROOF)
    assert violations(page) == []


def test_commands_that_did_not_fit_leave_the_screen_to_a_what_ifs_fight(show):
    crypt = sample_log("crypt")
    branch = affray.whatif(crypt, stats={"party": {"hp": 2}}).branch.lines
    misfits = compare(branch).misfits
    assert len(misfits) > 5
    page = show(branch, parent=crypt, width=1280, height=800)
    expect(page.locator(".ground")).to_be_in_viewport(ratio=0.9)
    page.get_by_text("commands that did not fit").click()
    expect(page.locator("#what-if [open]").last.locator("p")).to_have_text(misfits)
