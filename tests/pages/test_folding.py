"""The pages tell in one line what came to nothing in a round, and the plans that repeat."""

import re

import pytest
from playwright.sync_api import expect

import affray
from affray.replays.posts import for_sending
from tests.pages.casts import fighter
from tests.replays.story.test_abridging import PLANS, melee, story


def test_a_rounds_lapses_are_one_line_until_every_line_is_asked_for(show):
    combatants = [
        {"id": name.lower(), "name": name, "side": side, "hp": 5, "at": [x, y]}
        for y, (name, side, x) in enumerate([("Ann", "a", 0), ("Bo", "a", 0), ("Orc", "b", 9)])
    ]
    fight = affray.Fight.start({"ruleset": "greatswords", "combatants": combatants}, seed=1)
    for who, target in ("ann", "orc"), ("bo", "orc"), ("orc", "ann"):
        fight.declare(who, targets=[target], stay=True)
    page = show(fight.lines)
    lapses = page.locator(".story a", has_text="comes to nothing")
    expect(lapses).to_have_count(1)
    expect(lapses).to_contain_text(
        "Ann's attack comes to nothing: Orc is too far away. Likewise for Bo. "
        "Orc's attack comes to nothing: Ann is too far away."
    )
    page.get_by_label("Every line").check()
    expect(lapses).to_have_count(3)


def test_a_fold_is_opened_for_its_round_alone_and_its_parts_are_explained(show):
    page = show(melee(faces={"ann": 2, "bo": 3, "cy": 4, "orc": 15}, rounds=2).lines)
    folds = page.locator(".story a", has_text="Missed: Ann (2), Bo (3) and Cy (4).")
    expect(folds).to_have_count(2)
    expect(page.locator(".story")).to_contain_text("As in the last round: Ann, Bo, Cy and Orc.")
    page.get_by_role("button", name="Show these 3 lines").first.click()
    expect(folds).to_have_count(1)
    page.locator(".story a", has_text="Bo rolls 3").click()
    expect(page.locator(".why h3")).to_contain_text("Bo rolls 3 to attack Orc")


@pytest.mark.parametrize("side", ["gm", "party"])
@pytest.mark.parametrize(
    ("ruleset", "rules"),
    [("classic", {}), ("classic", {"turns": "own"}), ("greatswords", {}), ("steps", {})],
)
def test_the_page_folds_what_the_terminal_does(show, ruleset, rules, side, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    combatants = [fighter(one, one, count=5, hp=40, ac=18) for one in ("party", "horde")]
    scenario = {"ruleset": ruleset, "rules": rules | {"max_rounds": 3}, "combatants": combatants}
    lines = affray.run(scenario | {"hidden": ["horde"], "seed": 1}).fight.lines
    lines = list(for_sending(lines, side))
    folds = re.compile(r"(?:Missed|As in the last round): [^.]*\.")
    in_the_terminal = folds.findall("\n".join(story(lines)))
    assert in_the_terminal
    assert folds.findall(show(lines).locator(".story").text_content()) == in_the_terminal


def test_a_round_of_a_what_if_keeps_each_line_that_is_marked(show):
    parent = melee(faces={"ann": 2, "bo": 3, "cy": 4, "orc": 15}).lines
    page = show(affray.whatif(parent, stats={"bo": {"cr": 1}}).branch.lines, "#line-1")
    expect(page.locator(".story a", has_text="they part here")).to_contain_text("Bo rolls 3 + 1")


def test_a_line_that_says_again_what_another_does_waits_for_every_line(show):
    fight = melee(faces=dict.fromkeys(PLANS, 15), packs=["basic"])
    fight.gm(effect="blessed", target="bo")
    fight.gm(damage=99, target="bo")
    told = show(fight.lines, "#line-1").locator(".story")
    expect(told).to_contain_text("Bo goes down.")
    expect(told).not_to_contain_text("Bo is no longer blessed.")
    told.get_by_label("Every line").check()
    expect(told).to_contain_text("Bo is no longer blessed.")


def test_a_busy_round_tells_each_verdict_and_why_has_its_roll(show):
    page = show(melee("greatswords", faces=dict.fromkeys(PLANS, 15)).lines, "#line-1")
    told = page.locator(".story a", has_text="Bo rolls 15")
    expect(told).to_have_text([re.compile("against Orc's AC 10: successful")])
    told.click()
    expect(page.locator(".why")).to_contain_text("Bo rolls d20 against Orc: 15")
    page.get_by_label("Every line").check()
    expect(told).to_have_count(2)
