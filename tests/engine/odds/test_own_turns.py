"""Odds, luck and simulation where each declares on its own turn, against sums from the rules."""

import runpy
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from icepool import d, d20

import affray
from affray.engine import Claims
from affray.engine.kit.registry import RULESETS
from affray.engine.odds import check_claims, round_odds
from affray.events.commands import Declaration
from tests.duels import duel, fighter
from tests.engine.odds.plain import ATTACKS
from tests.engine.odds.test_icepool import chances

SKIRMISH = Path(__file__).parents[3] / "examples/skirmish/skirmish.py"
Skirmish = runpy.run_path(str(SKIRMISH))["Skirmish"]
OPTIONS = [
    {"turns": "own"},
    {"initiative": "individual"},
    {"turns": "own", "initiative": "individual"},
]
B_HOLDS = {"b": {"action": "hold"}}


class Striker(affray.Ruleset, frozen=True):
    """It asks only for an action of its own."""

    name, revision = "striker", 1
    blind_declarations = False
    actions = {"strike": "Do d2."}

    def play_round(self, table):
        for who in table.combatants():
            for target in (yield from table.ask(who, actions=["strike"])).targets:
                roll = yield from table.roll(who, "strike", target, 2)
                yield from table.wound(table.state.combatants[target], roll.total, who, "X1")
            yield from table.end_step()


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    for ruleset in Skirmish, Striker:
        monkeypatch.setitem(RULESETS, ruleset.name, {1: ruleset})


@pytest.mark.parametrize(
    ("ruleset", "rules"), [("skirmish", {}), *(("classic", rules) for rules in OPTIONS)]
)
@pytest.mark.parametrize("square", [1, 5])
def test_plus_nine_against_ac_ten(ruleset, rules, square):
    scenario = duel(ruleset, {"cr": 9, "at": [0, 0]}, {"ac": 10, "at": [square, 0]}, **rules)
    hits = d20 >= (1 if ruleset == "skirmish" else 2)  # under classic, a 1 misses
    for source in scenario, affray.Fight.start(scenario):
        assert affray.round_odds(source).combatants["b"].damage == chances(d(6) * hits)


def test_a_dodge_gives_disadvantage_only_if_it_comes_first():
    scenario = duel("skirmish", {"damage": 1, "cr": 0}, {"ac": 11})
    odds = affray.round_odds(scenario, declare={"b": {"action": "dodge"}})
    a_first = Fraction(210, 400)  # the lower id wins a tie
    assert odds.combatants["b"].damage[1] == a_first / 2 + (1 - a_first) / 4


@pytest.mark.parametrize(
    ("ruleset", "rules", "a_first", "b_first"),
    [("skirmish", {}, Fraction(21, 40), Fraction(19, 40))]
    + [("classic", rules, Fraction(5, 12), Fraction(5, 12)) for rules in OPTIONS],
)
def test_a_duel(ruleset, rules, a_first, b_first):
    """Each hits half the time, for 1. Under `skirmish` the order lasts."""

    @cache
    def wins(a, b, first):
        if not (a and b):
            return int(a > 0)
        if a == b == 1:
            both = first
        else:
            both = wins(a - 1, b - 1, first) if b > 1 else first + (a > 1) * (1 - first)
        return Fraction(wins(a - 1, b, first) + wins(a, b - 1, first) + both) / 3

    pair = [{"hp": hp, "damage": 1, "cr": 0, "ac": 11} for hp in (3, 4)]
    odds = affray.duel_odds(duel(ruleset, *pair, max_rounds=0, **rules))
    lasting = a_first * wins(3, 4, 1) + b_first * wins(3, 4, 0)
    assert odds.win["red"] == (lasting if ruleset == "skirmish" else wins(3, 4, a_first))


@pytest.mark.parametrize("rules", OPTIONS[::2])
@pytest.mark.parametrize(
    ("faces", "b_strikes"), [((6, 1), "half"), ((1, 6), "all"), ((3, 3), "all")]
)
def test_initiative_that_is_rolled_is_known(rules, faces, b_strikes):
    """Each hits half the time, and one hit fells. Later rounds roll it anew."""
    frail, half = {"hp": 1, "damage": 1, "cr": 0, "ac": 11}, Fraction(1, 2)
    fight = affray.Fight.start(duel("classic", frail, frail, max_rounds=0, **rules), dice="entered")
    for who, face in zip("ab", faces, strict=True):
        fight.roll(who, face)
    falls = half * (half if b_strikes == "half" else 1)
    assert affray.round_odds(fight).combatants["a"].effects["down"] == falls
    ranked = {one.declaration: one.taken for one in affray.rank_options(fight, "a")}
    assert ranked[ATTACKS["a"]] == falls
    anew = (Fraction(5, 12) * half + Fraction(7, 12) * half / 2) / (1 - half / 2)
    at_once = half if b_strikes == "half" else half / 2
    assert affray.duel_odds(fight).win["red"] == at_once + anew / 4
    while fight.state.round == 1:
        asked = fight.pending[0]
        fight.roll(asked.actor, 1) if asked.kind == "roll" else fight.declare(
            asked.actor, ATTACKS[asked.actor]
        )
    assert affray.round_odds(fight, round=1).combatants["a"].effects["down"] == falls


def test_a_bystanders_initiative_is_known_too():
    frail = {"hp": 1, "damage": 1, "cr": 0, "ac": 11}
    scenario = duel("classic", frail, frail, turns="own")
    scenario["combatants"] += [fighter(name, "red") for name in ("A", "B")]
    fight = affray.Fight.start(scenario, dice="entered")
    for _ in range(2):
        fight.roll(who := fight.pending[0].actor, 6 if who == "A" else 1)
    assert affray.round_odds(fight, "a").combatants["a"].effects["down"] == Fraction(1, 4)


def test_a_plan_that_no_turn_takes_is_refused_and_not_passed_over():
    scenario = duel("striker", {}, {})
    with pytest.raises(affray.Unsolvable, match=r"never asked for the action 'attack'.*strike"):
        affray.round_odds(scenario)
    declare = {"a": {"action": "strike", "targets": ["b"]}, **B_HOLDS}
    assert affray.round_odds(scenario, declare=declare).combatants["b"].damage == chances(d(2))


@pytest.mark.parametrize("rules", OPTIONS)
def test_the_claims_of_classic_hold(rules):
    state = affray.Fight.start(duel("classic", {"damage": 2}, {}, **rules)).state
    assert check_claims(state, {"a": ATTACKS["a"]}, most_plays=2_000) == []


@pytest.mark.parametrize("rules", OPTIONS)
@pytest.mark.parametrize(
    "plans",
    [
        ATTACKS,
        {"a": ATTACKS["a"], "c": ATTACKS["a"]},
        {"a": ATTACKS["a"], "b": Declaration("retreat")},
    ],
)
def test_bystanders_roll_initiative_and_may_pursue(rules, plans):
    class EveryInitiative(Claims):
        def reading(self, state, roll):
            return roll.success if roll.needs else roll.total

    scenario = duel("classic", {"damage": 1, "hp": 1}, {"damage": 1, "hp": 1}, **rules)
    scenario["combatants"].append(fighter("c", "red", damage=1, speed=60))
    state = affray.Fight.start(scenario).state
    assert round_odds(state, plans) == round_odds(state, plans, claims=EveryInitiative())


def test_a_round_of_a_log_has_what_was_declared_on_the_turns():
    fight = affray.Fight.start(duel("skirmish", {}, {}), seed=1)
    plans = {"a": Declaration("dodge"), "b": ATTACKS["b"]}
    while fight.state.round == 1:
        asked = fight.state.asked
        fight.declare(asked.actor, plans[asked.actor] if asked.number == 2 else Declaration())
    assert affray.round_odds(fight, round=1).declarations == plans
    fight.declare(fight.state.asked.actor, Declaration())
    with pytest.raises(affray.BadInput, match="middle of a round"):
        affray.round_odds(fight)


def test_a_ruleset_that_reads_hit_points_to_check_a_turn(monkeypatch):
    class Wary(RULESETS["classic"][1], frozen=True):
        name = "wary"

        def check(self, state, actor, weapon, declaration):
            if declaration.targets and actor.hp == 1:
                raise affray.Refused("cannot_act", "it is too weak")

    monkeypatch.setitem(RULESETS, "wary", {1: Wary})
    sure = {"hp": 2, "damage": 1, "cr": 20}
    odds = affray.round_odds(duel("wary", sure, sure, turns="own"))
    hits, is_second = Fraction(19, 20), Fraction(15, 36)
    assert odds.combatants["b"].damage[1] == hits * (1 - is_second * hits)


def test_a_round_with_no_enemy_in_it_yet():
    scenario = duel("classic", {}, {})
    scenario["combatants"].append(fighter("c", "blue", reserve=3))
    scenario["rounds"] = [{"gm": [{"target": "b", "damage": 99}]}]
    with pytest.raises(affray.BadInput, match="no enemy of a has entered"):
        affray.round_odds(scenario)


@pytest.mark.parametrize("rules", OPTIONS)
def test_luck_and_simulation(rules, tmp_path):
    scenario = duel("classic", {"cr": 9, "damage": "2d4kh1"}, {"ac": 10, "hp": 9}, **rules)
    affray.run(scenario, seed=1).fight.save(log := tmp_path / "own.jsonl")
    a = affray.luck([log]).combatants[0]
    each = Fraction(19, 20) * d(4).highest(2, 1).mean()
    assert a.dealt.expected == pytest.approx(a.dealt.attacks * each)
    even = duel("classic", {"hp": 4}, {"hp": 6}, **rules)
    rate = affray.simulate(even, 300, seed=1).win_rates["red"].value
    assert rate == pytest.approx(float(affray.duel_odds(even).win["red"]), abs=0.12)


def test_a_scripts_round_has_its_acts_and_the_last_of_each_turn():
    scenario = duel("skirmish", {"cr": 9, "damage": 1}, {"ac": 10}) | {"seed": 1}
    turn = {"a": [{}, {"targets": ["b"]}], "b": [{}, {}]}
    scenario["rounds"] = [
        {"declare": turn},
        {"gm": [{"target": "b", "damage": 18}], "declare": turn},
    ]
    assert affray.round_odds(scenario).combatants["b"].effects == {}
    assert affray.round_odds(scenario, round=2).combatants["b"].effects == {"down": 1}
    scenario["rounds"] = [{"gm": [{"target": "b", "damage": 19}]}]
    assert affray.round_odds(scenario).combatants["b"].effects == {"down": 1}
