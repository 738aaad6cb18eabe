"""Odds with abilities, ammunition, pursuit and maps."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
from icepool import d, d20

import affray
from affray.engine.odds import duel_odds, round_odds
from affray.engine.odds.budget import Budget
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


def ghoul_fight(**rules):
    """a hits on 10 or more, and saves on 11. b hits on 14, or always if a is paralysed."""
    axe = {"hp": 6, "ac": 16, "cr": 3, "damage": "1d4", "saves": {"any": 11}}
    claws = {"hp": 3, "ac": 13, "cr": 2, "damage": ["1d3"] * 3, "abilities": ["paralysis"]}
    return duel("classic", axe, claws, **rules) | BASIC


@cache
def claws_on(hp, numb, at_once):
    """From K2, K3 and the pack: a's hit points, and its rounds of paralysis after this one."""
    ways = {(hp, numb): Fraction(1)}
    for _ in range(3):
        ways, before = Counter(), ways
        for (left, rounds), p in before.items():
            is_helpless = (numb if at_once else rounds) is not None
            hits = Fraction(20 if is_helpless else 7, 20)
            ways[left, rounds] += p * (1 - hits)
            after = {rounds: 1}
            if rounds is None or (at_once and numb is None):
                lasts = chances(2 @ d(4))
                after = Counter({rounds: Fraction(1, 2)})
                for n, chance in lasts.items():
                    after[max(60 * n, rounds or 0)] += chance / 2
            for damage in 1, 2, 3:
                for n, chance in after.items():
                    ways[max(left - damage, 0), n] += p * hits / 3 * chance
    return ways


def ghoul_round(hp, ghoul, numb):
    """K1: each is first 15 times in 36, and otherwise they strike together."""
    axe = {0: Fraction(9, 20)} | dict.fromkeys(range(1, 5), Fraction(11, 80))
    ways = Counter()
    for first, share in ("a", 15), ("b", 15), ("both", 6):
        for (left, rounds), p in claws_on(hp, numb, first == "both").items():
            swings = numb is None and (first != "b" or (left and rounds is None))
            for damage, q in axe.items() if swings else [(0, 1)]:
                is_spared = first == "a" and damage >= ghoul
                end = (hp, 0, None) if is_spared else (left, max(ghoul - damage, 0), rounds)
                ways[end] += Fraction(share, 36) * p * q
    return ways


def test_a_round_against_a_routine_that_paralyses():
    ways = ghoul_round(6, 3, None).items()
    effects = affray.round_odds(ghoul_fight()).combatants["a"].effects
    assert effects["down"] == sum(p for (hp, _, _), p in ways if not hp)


def test_a_duel_against_a_routine_that_paralyses():
    @cache
    def wins(hp, ghoul, numb):
        """`numb` is None, or the rounds of paralysis that are left after this one."""
        if not (hp and ghoul):
            return int(hp > 0)
        onward = Counter()
        for (left, other, rounds), p in ghoul_round(hp, ghoul, numb).items():
            onward[left, other, rounds - 1 if rounds else None] += p
        idle = onward.pop((hp, ghoul, numb), 0)
        return sum(p * wins(*after) for after, p in onward.items()) / (1 - idle)

    assert affray.duel_odds(ghoul_fight(max_rounds=0)).win["red"] == wins(6, 3, None)
    # Paralysis outlasts the default limit, so it need not be counted down.
    limited = duel_odds(affray.Fight.start(ghoul_fight()).state, {}, budget=Budget(2_000))
    assert abs(limited.win["red"] - wins(6, 3, None)) <= limited.left_out <= 1e-15


NUMBING = {"numbing": {"when": "wounds", "does": [{"effect": "paralysed", "rounds": "1d2"}]}}


@pytest.mark.parametrize("ruleset", RULESETS)
def test_a_trigger_that_gives_a_condition_needs_no_hit_points(ruleset):
    pair = {"abilities": ["numbing"], "damage": "1d4", "hp": 2}, {"hp": 3}
    scenario = duel(ruleset, *pair, max_rounds=3) | BASIC | {"abilities": NUMBING}
    state = affray.Fight.start(scenario).state
    # With no claim of hit points, each pair of them is played.
    claims = replace(state.rules.claims, hp_only_fells=False)
    assert round_odds(state, ONE_WAY) == round_odds(state, ONE_WAY, claims=claims)


def test_the_odds_say_which_choices_took_their_defaults():
    scenario = duel("classic", {}, {"abilities": ["splinter"], "items": ["shield"]}) | BASIC
    assert affray.round_odds(scenario).defaults == (("b", "splinter", "none"),)
    assert affray.round_odds(duel("classic", {}, {})).defaults == ()


@pytest.mark.parametrize("ruleset", ["classic", "greatswords"])
def test_poison_on_both_sides_is_the_same_with_hit_points_left_out(ruleset):
    stinger = {"abilities": ["poison"], "saves": {"any": 11}}
    pair = stinger | {"hp": 2, "damage": ["1d2", "1d1"]}, stinger | {"hp": 3, "damage": 1}
    scenario = duel(ruleset, *pair, max_rounds=0, criticals=False) | BASIC
    state = affray.Fight.start(scenario).state
    claims = replace(state.rules.claims, hp_only_fells=False)
    assert round_odds(state, ATTACKS) == round_odds(state, ATTACKS, claims=claims)
    if ruleset == "classic":
        # An ability that changes nothing but tests hit points has each pair of them played.
        test = {"if": {"at_most": {"hp": 0}}, "when": "round_ends", "does": [{"effect": "maim"}]}
        scenario["combatants"][0]["abilities"] = ["poison", "idle"]
        slowly = affray.duel_odds(scenario | {"abilities": {"idle": test}})
        assert affray.duel_odds(state) == slowly


def test_a_power_that_goes_with_one_blow_of_a_routine_needs_that_blow_to_hit():
    scenario = duel("classic", {"damage": ["1d1", "1d1"]}, {"damage": 1, "hp": 5})
    scenario["abilities"] = {"sting": {"when": "hits", "does": [{"effect": "maim"}]}}
    scenario["combatants"][0]["weapons"][0] |= {"abilities": ["sting"], "blows": {"sting": 1}}
    assert affray.round_odds(scenario).combatants["b"].effects == {"maim": Fraction(11, 20)}


def test_in_a_tie_a_routine_stops_at_the_blow_that_would_fell_unaided():
    scenario = duel("classic", {"damage": 1}, {"hp": 2})
    scenario["combatants"].append(fighter("c", "red", damage=["1d1+1", "1d1"]))
    state = affray.Fight.start(scenario).state
    odds = round_odds(state, {"a": ATTACKS["a"], "c": ATTACKS["a"]})
    assert max(odds.combatants["b"].damage) == 3  # and never 1 + 2 + 1


POWERS = {
    "thorns": {"when": "wounded", "whom": "other", "does": [{"damage": 1}]},
    "recoil": {"when": "hits", "does": [{"damage": 1, "target": "self"}]},
    "burn": {"when": "hits", "does": [{"damage": 1}]},
    "skin": {"when": "about_to_be_wounded", "does": [{"prevent": 1}]},
    "doom": {"when": "hits", "does": [{"effect": "doomed", "rounds": 1}]},
    "stone": {"when": "hits", "does": [{"gone": "turned to stone"}]},
    "finish": {"when": "hits", "if": {"at_most": {"hp": 1}}, "does": [{"slay": True}]},
    "fury": {"when": "attacks", "if": {"of": "self", "at_most": {"hp": 1}}, "does": [{"bonus": 4}]},
    "frenzy": {"when": "hits", "uses": 1, "does": [{"multiply": 2}]},
}


@pytest.mark.parametrize(
    ("first", "second", "damage"),
    [
        (["skin"], ["thorns"], ["1d2", 1]),
        (["recoil", "skin"], [], [1, 1]),
        (["only_magic"], ["poison", "doom"], 1),
        (["stone"], [], 0),
        (["fury"], [], [1, 1]),
        (["thorns"], ["fury"], "1d3"),
        (["finish"], ["regeneration"], 1),
        (["frenzy", "paralysis"], [], [0, 1]),
    ],
)
def test_the_odds_are_the_same_with_one_side_s_hit_points_left_out(
    first, second, damage, monkeypatch
):
    pair = {"abilities": first, "hp": 2, "damage": damage}, {"abilities": second, "hp": 3}
    check_the_shortcut(pair[0], pair[1] | {"damage": "1d2"}, monkeypatch)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"abilities": ["recoil"], "hp": 3}, {"abilities": ["poison"], "hp": 1}),
        ({"abilities": ["thorns"], "hp": 4}, {"abilities": ["poison", "burn"], "hp": 4}),
    ],
)
def test_the_odds_are_the_same_when_one_is_slain_along_with_another_blow(
    first, second, monkeypatch
):
    check_the_shortcut(first | {"damage": [1, 1]}, second | {"damage": 1}, monkeypatch)


def check_the_shortcut(first, second, monkeypatch):
    scenario = duel("classic", first, second, max_rounds=3) | BASIC | {"abilities": POWERS}
    quickly = affray.round_odds(scenario), affray.duel_odds(scenario)
    for module in "round", "duel":
        monkeypatch.setattr(
            f"affray.engine.odds.{module}.whose_hp_only_fells", lambda *_: frozenset()
        )
    assert (affray.round_odds(scenario), affray.duel_odds(scenario)) == quickly


@pytest.mark.parametrize("power", ["only_magic", "regeneration"])
def test_a_monster_that_an_axe_cannot_finish_is_solved_in_little_work(power):
    monster = {"hp": 12, "damage": ["1d6", "1d6", "1d10"], "abilities": [power]}
    state = affray.Fight.start(duel("classic", {}, monster) | BASIC).state
    assert duel_odds(state, {}, budget=Budget(10_000)).win["red"] == 0
