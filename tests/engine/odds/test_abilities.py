"""Odds with abilities, ammunition, pursuit and maps."""

from fractions import Fraction

import pytest
from icepool import d, d20

import affray
from affray.events.commands import Declaration
from tests.duels import NO_REACTIONS, duel, fighter
from tests.engine.odds.plain import ATTACKS, check_round, check_short_duel
from tests.engine.odds.test_icepool import chances

RULESETS = ["greatswords", "steps", "classic"]
BOW = {"name": "bow", "damage": 2, "range": 100}
BASIC = {"packs": ["basic"]}


@pytest.mark.parametrize("ruleset", RULESETS)
def test_a_fireball_with_a_save_catches_a_bystander_too(ruleset):
    mage = {"abilities": {"fireball": 1}, "at": [0, 0]}
    scenario = duel(ruleset, mage, {"at": [10, 0], "saves": {"spells": 12}}) | BASIC
    scenario["combatants"].append(fighter("c", "blue", at=[11, 0], hp=99))
    declare = {"a": {"ability": "fireball"}, "b": {"action": "hold"}}
    odds = affray.round_odds(scenario, declare=declare).combatants
    for who, needs in ("b", 12), ("c", 15):
        assert odds[who].damage == chances((5 @ d(6)) // (1 + (d20 >= needs)))
    assert odds["b"].effects == {"down": Fraction(11, 20) * (5 @ d(6)).probability(">=", 20)}


@pytest.mark.parametrize("ruleset", ["greatswords", "classic"])
def test_abilities_that_nobody_uses_change_nothing(ruleset):
    scenario = duel(ruleset, {"abilities": {"fireball": 1}}, {}) | BASIC
    assert affray.duel_odds(scenario).win == affray.duel_odds(duel(ruleset, {}, {})).win


def test_the_ranking_tries_abilities():
    scenario = duel("classic", {"abilities": {"magic_missile": 1}}, {}) | BASIC
    best = affray.rank_options(scenario)[0]
    assert (best.declaration.ability, best.dealt) == ("magic_missile", Fraction(9, 2))


def test_poison_that_kills():
    scenario = duel("classic", {"abilities": ["poison"], "damage": 1}, {"saves": {"any": 11}})
    odds = affray.round_odds(scenario | BASIC, declare={"b": {"action": "hold"}})
    assert odds.combatants["b"].effects == {"down": Fraction(11, 20) * Fraction(1, 2)}


ONE_WAY = {"a": ATTACKS["a"], "b": Declaration()}
OWN = {
    "mend": {"when": "round_ends", "does": [{"regenerate": 1}]},
    "late": {"when": "attacks", "if": {"at_least": {"round": 2}}, "does": [{"bonus": 5}]},
}


@pytest.mark.parametrize(("first", "second"), [([], ["mend"]), (["late"], [])])
def test_a_duel_with_a_trigger(first, second):
    pair = {"abilities": first, "damage": 2}, {"abilities": second, "hp": 3}
    scenario = duel("greatswords", *pair, max_rounds=3) | {"abilities": OWN}
    check_short_duel(scenario, ONE_WAY)


def test_a_condition_that_brings_an_ability_with_it():
    scenario = duel("greatswords", {"damage": 1}, {"hp": 2}, criticals=True, max_rounds=3) | BASIC
    plans = ONE_WAY | {"a": Declaration(targets=("b",), on_critical="burning")}
    check_short_duel(scenario, plans)


def test_arrows_run_out():
    scenario = duel("classic", {"items": ["arrow"] * 2}, {"hp": 1}, max_rounds=0)
    scenario["combatants"][0]["weapons"] = [BOW | {"ammo": "arrow"}]
    odds = affray.duel_odds(scenario, declare=ONE_WAY)
    assert (odds.win["red"], odds.unfinished) == (1 - Fraction(9, 20) ** 2, Fraction(9, 20) ** 2)


@pytest.mark.parametrize("ruleset", RULESETS)
def test_an_archer_strikes_before_a_runner_is_gone(ruleset):
    rules = {"ladder": ["d2"], "reactions": NO_REACTIONS} if ruleset == "steps" else {}
    pair = {"at": [0, 0], "damage": 2}, {"at": [9, 0], "hp": 2, "damage": 2}
    scenario = duel(ruleset, *pair, pursuit=True, **rules)
    scenario["combatants"][0]["weapons"] = [BOW]
    check_round(scenario, ONE_WAY | {"b": Declaration("retreat")})


def test_morale_reaches_a_bystander():
    scenario = duel("greatswords", {"cr": 20}, {"hp": 1}) | BASIC
    scenario["combatants"] += [fighter(who, "blue", morale=7) for who in "cd"]
    odds = affray.round_odds(scenario, declare=ONE_WAY).combatants
    assert odds["d"].effects == {"fleeing": Fraction(15, 36)}


def on_map(ruleset, rows, at, **rules):
    scenario = duel(ruleset, {"at": [0, 0], "hp": 2}, {"at": at, "hp": 2, "ac": 12}, **rules)
    scenario["rules"]["ground"] = {"rows": rows}
    return scenario


def test_cover_counts_in_odds_and_in_luck():
    scenario = on_map("classic", ["....=."], [5, 0])
    scenario["combatants"][0]["weapons"] = [BOW]
    odds = affray.round_odds(scenario, declare=ONE_WAY)
    assert odds.combatants["b"].damage[0] == Fraction(13, 20)
    fight = affray.Fight.start(scenario, seed=1)
    fight.declare("a", targets=["b"])
    fight.declare("b")
    assert affray.luck(fight.lines).combatants[0].dealt.expected == pytest.approx(7 / 20 * 1.5)


def test_nobody_is_pushed_into_a_wall():
    scenario = on_map("greatswords", ["...#"], [1, 0], max_rounds=3)
    scenario["combatants"][0]["weapons"][0] |= {"reach": 10, "damage": 1}
    scenario["combatants"][1]["at"] = [2, 0]
    force = {"a": {"force": True}, "b": {"action": "hold"}}
    assert "forced" not in affray.round_odds(scenario, declare=force).combatants["b"].effects


def test_a_runner_must_reach_the_way_out():
    scenario = on_map("greatswords", ["." * 16 + ">"], [2, 0], max_rounds=4)
    scenario["combatants"][0]["weapons"] = [BOW | {"damage": 1}]
    check_short_duel(scenario, ONE_WAY | {"b": Declaration("retreat")})
