"""What a person reads has names for ids, and no word with an underscore in it."""

import json
import re
from pathlib import Path
from random import Random

import pytest

import affray
from affray.engine.hiding.copying import copy_of
from tests.abilities.test_random_fights import scenario
from tests.cli.terminal import cli

# Ids are such as `party0`. What stands in code type is to be typed back.
_FOR_PROGRAMS = re.compile(r"\b(?:party|foes)\d\b|\b[a-z]+_[a-z_]+\b")
_RULES = [("greatswords", {}), ("steps", {}), ("classic", {}), ("classic", {"turns": "own"})]
_NAMES = ["Ayla", "Brand", "Cass", "Orc", "Troll", "Wight"]


def named(seed):
    given = scenario(Random(seed))
    ruleset, turns = _RULES[seed % len(_RULES)]
    given |= {"ruleset": ruleset, "rules": {"max_rounds": 4} | turns}
    for one, name in zip(given["combatants"], _NAMES, strict=True):
        one |= {"name": name, "items": ["healing_potion"]}
    return given


def for_programs(text):
    lines = re.sub(r"`[^`]*`", "", text).splitlines()
    return [line for line in lines if _FOR_PROGRAMS.search(line)]


@pytest.mark.parametrize("seed", range(4))
def test_a_fight_is_told_explained_and_audited_in_players_words(seed):
    fight = affray.Fight.start(named(seed))
    fight.gm(give="healing_potion", target="party0")
    fight.gm(effect="burning_webs", target="foes1", rounds=2)
    affray.play_out(fight, "random")
    Path("whole").write_bytes(b"".join(line.rstrip() + b"\n" for line in fight.lines))
    copy = copy_of(zip(fight.lines, fight.events, strict=True), ["party"])
    Path("copy").write_bytes(b"".join(line.rstrip() + b"\n" for line in copy))
    for log in "whole", "copy":
        for command in "replay", "replay --format text", "explain --round 1":
            assert not for_programs(cli(*command.split(), log).stdout)
        assert not for_programs("\n".join(one.text for one in affray.audit(log).findings()))
    assert not for_programs(cli("luck", "whole").stdout)
    assert not for_programs("\n".join(affray.sentence(one, fight.state) for one in fight.events))


@pytest.mark.parametrize(
    ("declared", "why"),
    [
        ({"targets": ["party1"]}, "Ayla cannot attack its ally Brand (C10)"),
        (
            {"ability": "healing_potion", "targets": ["foes0"]},
            "healing potion cannot be used on Orc: it is not one of Ayla's allies (A3)",
        ),
    ],
)
def test_a_refusal_has_names(declared, why):
    fight = affray.Fight.start(named(0))
    with pytest.raises(affray.Refused) as refusal:
        fight.declare("party0", **declared)
    assert refusal.value.message == why


def test_only_the_condition_that_stops_a_combatant_is_given_as_the_reason():
    fight = affray.Fight.start(named(0))
    for effect in "blessed", "asleep":
        fight.gm(effect=effect, target="party0")
    with pytest.raises(affray.Refused, match=r"^Ayla is asleep, and loses this round \(C7\)$"):
        fight.declare("party0")


def test_what_came_to_nothing_is_one_line_and_each_part_can_be_explained():
    combatants = [
        {"id": name.lower(), "name": name, "side": side, "hp": 5, "at": [x, y]}
        for y, (name, side, x) in enumerate([("Ann", "a", 0), ("Bo", "a", 0), ("Orc", "b", 9)])
    ]
    fight = affray.Fight.start({"ruleset": "greatswords", "combatants": combatants}, seed=1)
    for who, target in ("ann", "orc"), ("bo", "orc"), ("orc", "ann"):
        fight.declare(who, targets=[target], stay=True)
    Path("log").write_bytes(b"".join(line.rstrip() + b"\n" for line in fight.lines))
    assert re.findall(r"\d  (.*nothing.*)", cli("replay", "log").stdout) == [
        "Came to nothing: the attack by Ann and Bo (Orc is too far away); "
        "the attack by Orc (Ann is too far away)."
    ]
    explained = cli("explain", "log", "--round", 1, "--json").stdout.splitlines()
    assert sum("comes to nothing" in json.loads(one)["sentence"] for one in explained) == 3
