"""Bots fight with entries of `basic` drawn at random. Each log must audit, be told and be copied.

`AFFRAY_TEST_BOOK_FIGHTS=500` plays more.
"""

import copy
import os
from random import Random

import pytest

import affray
from affray.engine.hiding.copying import copy_of
from affray.replays.story.sentences import sentence
from affray.scenarios.packs import shipped_pack
from tests.abilities.game import RULESETS

PACK = shipped_pack("basic")["abilities"]
OWN = [name for name, ability in PACK.items() if ability.get("when") != "enters"]
TAGS = ["person", "undead", "evil", "enchanted", "giant"]
ROWS = ["." * 10, "....#.....", "....#..~..", "." * 10, "." * 9 + ">"]


def scenario(random):
    ruleset = random.choice([*RULESETS, "own turns"])
    roster = [
        {
            "id": f"{side}{number}",
            "side": side,
            "at": [x, number],
            "hp": random.randint(4, 30),
            "abilities": random.sample(OWN, 5),
            "tags": random.sample(TAGS, 2),
            "weapons": {"name": "sword", "damage": "1d8", "tags": random.choice(["blade", "fire"])},
        }
        for side, x in (("party", 1), ("foes", 7))
        for number in range(3)
    ]
    zones = [
        {"effect": one, "at": [random.randint(2, 3), 0], "to": [3, 4]} for one in ("trap", "webs")
    ]
    return {
        "ruleset": "classic" if ruleset == "own turns" else ruleset,
        "rules": {"max_rounds": 6} | ({"turns": "own"} if ruleset == "own turns" else {}),
        "packs": ["basic"],
        "seed": random.randrange(10**6),
        "combatants": roster,
        "zones": random.sample(zones, random.randint(0, 2)),
        "hidden": random.choice([[], ["foes"]]),
    } | random.choice([{}, {"ground": {"rows": ROWS}}])


@pytest.mark.parametrize("seed", range(int(os.environ.get("AFFRAY_TEST_BOOK_FIGHTS", "12"))))
def test_a_random_fight(seed):
    random = Random(seed)
    fight = affray.Fight.start(scenario(random))
    affray.play_out(fight, random.choice(["sensible", "random"]))
    fight.gm(rewind=random.randint(1, fight.state.round))
    affray.play_out(fight := copy.copy(fight), "random")
    assert affray.audit(fight.lines).sound
    assert affray.audit(list(copy_of(zip(fight.lines, fight.events, strict=True), ["party"]))).sound
    assert all(sentence(event, fight.state) for event in fight.events)
    assert affray.luck(fight.lines).fights == 1
    lines = random.sample(range(1, len(fight.lines) + 1), 3)
    assert all(affray.explain(fight.lines, line) for line in lines)
