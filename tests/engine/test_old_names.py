"""What release 1.0.0 took is not mistaken for something newer that has the same name."""

import pytest

import affray
from affray.engine import Greatswords, Steps
from affray.engine.kit.registry import RULESETS
from tests.rules.table import ayla, orc, refused


class Shaky(Greatswords, frozen=True):
    name, stats = "old-names-shaky", {**Greatswords.stats, "morale": 7, "dodge": 0}


class Armored(Steps, frozen=True):
    name, stats = "old-names-armored", {**Steps.stats, "ac": 10}


@pytest.mark.parametrize(
    ("ruleset", "given", "others"),
    [(Shaky, {"morale": 20, "dodge": 3}, {"ac": 10}), (Armored, {"ac": 15}, {"dodge": 0})],
)
def test_a_rulesets_own_stats(ruleset, given, others, monkeypatch):
    monkeypatch.setitem(RULESETS, ruleset.name, {1: ruleset})
    fight = affray.Fight.start({"ruleset": ruleset.name, "combatants": [ayla(**given), orc()]})
    assert fight.state.combatants["ayla"].stats.items() >= (given | others).items()


def test_effects_that_differ_only_in_spacing_are_two():
    rules = {"effects": {"on fire": {"attack": -1}, "on_fire": {"attack": -2}}}
    scenario = {"ruleset": "steps", "rules": rules, "combatants": [ayla(), orc()]}
    effects = affray.load_scenario(scenario).setup.rules.effects
    assert (effects["on fire"].attack, effects["on_fire"].attack) == (-1, -2)


def test_a_number_in_quotes_is_that_number_and_not_dice():
    fight = affray.Fight.start({"ruleset": "steps", "combatants": [ayla(), orc()]}, seed=1)
    fight.gm(damage="+7", target="orc")
    fight.declare("ayla", action="other", does=[{"target": "orc", "damage": "2"}])
    fight.declare("orc")
    assert fight.state.combatants["orc"].hp == 11
    with refused("malformed"):
        fight.gm(damage="0", target="orc")
