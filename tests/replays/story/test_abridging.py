"""A busy round tells its misses in one line, and its repeated plans in another."""

import re
from pathlib import Path

import pytest

import affray
from affray.engine.commands.requests import first_request
from affray.replays.posts import for_sending
from tests.cli.terminal import cli

PLANS = {"ann": "orc", "bo": "orc", "cy": "orc", "orc": "ann"}


def melee(ruleset="classic", *, faces, rounds=1, plans=PLANS, **more):
    """Each rolls its face on every d20, against AC 10 and with no bonus."""
    combatants = [
        {"id": who, "name": who.title(), "side": "b" if who == "orc" else "a", "hp": 50}
        for who in PLANS
    ]
    scenario = {"ruleset": ruleset, "combatants": combatants, **more}
    fight = affray.Fight.start(scenario, dice="entered")
    while fight.state.rounds < rounds:
        asked = first_request(fight.state)
        if asked.kind == "declare":
            fight.declare(asked.actor, targets=[plans[asked.actor]] if asked.actor in plans else [])
        elif asked.kind == "choose":
            fight.choose(asked.actor, "none")
        else:
            other = 1 + (asked.actor == "orc")  # so that initiative is no tie
            fight.roll(asked.actor, faces[asked.actor] if asked.dice == "1d20" else other)
    return fight


def story(lines, *options):
    Path("log").write_bytes(b"".join(line.rstrip() + b"\n" for line in lines))
    return re.findall(r"(?m)^ *\d+  (.*)", cli("replay", "log", *options).stdout)


@pytest.mark.parametrize(
    ("ruleset", "rules"), [("classic", {}), ("classic", {"turns": "own"}), ("greatswords", {})]
)
def test_three_misses_are_one_line_and_the_hit_is_told(ruleset, rules):
    lines = melee(ruleset, faces={"ann": 2, "bo": 3, "cy": 4, "orc": 15}, rules=rules).lines
    told = story(lines)
    assert "Missed: Ann (2), Bo (3) and Cy (4)." in told
    assert not [one for one in told if re.match("(Ann|Bo|Cy) rolls [234]", one)]
    assert [one for one in told if one.startswith("Orc rolls 15")]
    assert "Bo attacks Orc." not in told
    whole = story(lines, "--every-line")
    assert len([one for one in whole if re.match("(Ann|Bo|Cy) rolls [234]", one)]) == 3
    assert not [one for one in whole if one.startswith("Missed")]


def test_two_misses_are_told_in_full():
    told = story(melee(faces={"ann": 2, "bo": 3, "cy": 15, "orc": 15}).lines)
    assert "Bo rolls 3 to attack Orc, against AC 10: a miss." in told


def test_a_miss_that_lets_its_target_react_is_told_in_full():
    """S4h and S8h: a margin of -1 is one step down, and one of -18 is deep enough."""
    plans = dict.fromkeys(("ann", "bo", "cy"), "orc")
    shallow = story(melee("steps", faces=dict.fromkeys(plans, 18) | {"orc": 19}, plans=plans).lines)
    assert shallow[-1] == "Missed: Ann (18), Bo (18) and Cy (18)."
    assert not [one for one in shallow if "dodges" in one or "margin" in one]
    deep = story(melee("steps", faces=dict.fromkeys(plans, 1) | {"orc": 19}, plans=plans).lines)
    assert len([one for one in deep if one.startswith("A margin of −18")]) == 3


def test_a_copy_has_no_total_for_a_hidden_attacker():
    fight = melee(faces={"ann": 2, "bo": 3, "cy": 4, "orc": 5}, hidden=["b"])
    assert "Missed: Orc, Ann (2), Bo (3) and Cy (4)." in story(for_sending(fight.lines, "a"))


def test_plans_that_repeat_are_one_line_but_not_after_a_rewind():
    fight = melee(faces=dict.fromkeys(PLANS, 15), rounds=2)
    fight.gm(rewind=1)
    for who, target in PLANS.items():
        fight.declare(who, targets=[target])
    told = story(fight.lines)
    assert told.count("As in the last round: Ann, Bo, Cy and Orc.") == 1
    assert told.count("Orc attacks Ann.") == 2
    assert story(fight.lines, "--every-line").count("Orc attacks Ann.") == 3


def test_every_line_is_for_the_story_alone():
    story(melee(faces=dict.fromkeys(PLANS, 15)).lines)
    assert "does not go with" in cli("replay", "log", "--every-line", "--json", status=2).stderr
