"""The odds take short cuts. Here the engine plays without any, and must agree."""

import random
from collections import Counter
from itertools import product

import pytest

import affray
from affray.engine.bots import command_for, find_bot
from affray.engine.dice.notation import Dice, parse_dice, shown
from affray.engine.dice.sources import DiceSource, seed_key
from affray.engine.odds import duel_odds
from affray.engine.odds.crowd import thinned
from affray.engine.odds.plans import commands_for
from affray.engine.odds.throws import totals_of
from affray.events.commands import Declaration, Deed
from tests.duels import duel, fighter
from tests.engine.odds.plain import check_round, played
from tests.fights import random_scenario


def random_duel(number, ruleset, **rules):
    """A scenario of two, and what the random bot would have each declare."""
    scenario = random_scenario(random.Random(number), ruleset)
    scenario["rules"] |= rules
    pair = [one for one in scenario["combatants"] if one["id"] in "ab"]
    scenario["combatants"] = [one | {"hp": one["hp"] // 3} for one in pair]
    fight = affray.Fight.start(scenario, seed=number)
    key, bot = fight.key_for("bots"), find_bot("random")
    return scenario, {
        r.actor: command_for(bot, fight.state, key, r).declaration for r in fight.pending
    }


@pytest.mark.parametrize("number", range(16))
def test_a_random_round_of_greatswords(number):
    check_round(*random_duel(number, "greatswords", exploding=False))


@pytest.mark.parametrize(
    ("first", "second", "rules"),
    [
        ({"hp": 2, "damage": 2}, {"hp": 20, "damage": 1, "ability": -1}, {"criticals": True}),
        ({"hp": 1, "damage": 1}, {"hp": 1, "damage": 1, "at": [6, 0]}, {}),
    ],
)
def test_a_round_of_classic_in_which_one_holds(first, second, rules):
    scenario = duel("classic", first | {"at": [0, 0]}, {"at": [1, 0]} | second, **rules)
    check_round(scenario, {"a": Declaration(targets=("b",), options={"charge": True})})


def test_a_sweep_of_one_who_defends_and_one_who_runs():
    scenario = duel("greatswords", {"cr": 4}, {"cr": 2, "hp": 2}, fumbles=True)
    scenario["combatants"].append(fighter("c", "blue", ac=16, shield=1))
    sweep = Declaration(targets=("b", "c"))
    check_round(scenario, {"a": sweep, "b": Declaration(defend=True), "c": Declaration("retreat")})


@pytest.mark.parametrize("effect", ["stun", "disarm"])
def test_a_sweep_that_is_answered_and_may_fumble_twice(effect):
    scenario = duel("greatswords", {"hp": 3}, {"hp": 2}, fumbles=True, fumble_effect=effect)
    scenario["combatants"].append(fighter("c", "blue", ac=12, hp=4))
    plans = {"a": Declaration(targets=("b", "c")), "b": Declaration(targets=("a",))}
    check_round(scenario, plans)


def test_a_snatch_while_disengaging_and_a_spell_on_a_bystander():
    scenario = duel("greatswords", {}, {"items": ["key"]}, criticals=True)
    scenario["combatants"].append(fighter("c", "red"))
    thief = Declaration(targets=("b",), disengage=True, on_critical="snatch")
    check_round(scenario, {"a": thief, "b": Declaration("other", does=(Deed("c", effect="stun"),))})


def test_turns_in_steps_where_a_fall_cuts_the_round_short():
    rules = {"ladder": ["d2", "d3"], "step_size": 8, "reactions": {"unbalance": 1, "harm": 2}}
    scenario = duel("steps", {"hp": 2, "damage": 2}, {"hp": 3, "damage": 3, "dodge": 2}, **rules)
    scenario["combatants"].append(fighter("c", "blue", damage=2))
    spell = Declaration("other", does=(Deed("a", damage=1),))
    check_round(scenario, {"a": Declaration(targets=("b",), goals=("maim",)), "c": spell})


def crowd(number, ruleset):
    """Two with random declarations on a map, and bystanders near and far."""
    scenario, plans = random_duel(number, ruleset, exploding=False)
    dice, pair = random.Random(number), scenario["combatants"]
    placed = affray.Fight.start(scenario).state.combatants
    x, y = placed["b"].at
    for one in pair:
        one["at"] = placed[one["id"]].at
    taken = {tuple(one["at"]) for one in pair}
    for index, far in enumerate([1, 1, 2, 3, 5, 40]):
        at = x + dice.randint(-far, far), y + dice.randint(-far, far)
        side, reach = dice.choice(pair[:2])["side"], dice.choice([5, 10])
        if at not in taken:
            taken.add(at)
            pair += [fighter(f"c{index}{twin}", side, reach=reach, at=at) for twin in "xy"]
    return scenario, plans


@pytest.mark.parametrize("number", range(8))
def test_a_random_round_among_bystanders(number):
    check_round(*crowd(number, "greatswords"))


@pytest.mark.parametrize("at", [[0, 1], [0, 6], [0, 7], [-1, 0]])
def test_a_bystander_threatens_from_as_far_as_its_reach(at):
    scenario = duel("greatswords", {"at": [0, 0]}, {"at": [1, 0]})
    scenario["combatants"].append(fighter("pike", "blue", reach=30, at=at))
    check_round(scenario, {"a": Declaration(targets=("b",), disengage=True)})


def test_a_bystander_stops_a_long_walk_and_a_distant_one_keeps_its_side_standing():
    scenario = duel("greatswords", {"at": [0, 0], "speed": 100}, {"at": [18, 0], "hp": 1})
    scenario["combatants"] += [fighter("c", "blue", at=[15, 1]), fighter("d", "blue", at=[0, 99])]
    check_round(scenario, {"a": Declaration(targets=("b",))})
    del scenario["combatants"][2]
    check_round(scenario, {"a": Declaration(targets=("b",), force=True)})


def test_a_battle_is_thinned_to_those_who_can_matter():
    scenario = duel("greatswords", {"count": 500}, {"count": 500})
    plans = {"a-7": Declaration(targets=("b-9",))}
    kept = thinned(affray.Fight.start(scenario).state, plans)
    assert kept.ids == ["a-1", "a-7", "b-1", "b-9"]


def sampled(scenario, plans, trials):
    opened, ends = affray.Fight.start(scenario, seed=0).state, Counter()
    for trial in range(trials):
        state, dice_source = opened.copy(), DiceSource(seed_key(str(trial)))
        while not state.ended:
            played(state, commands_for(state, plans), dice_source)
        ends[state.winner] += 1
    return ends


def check_duel(scenario, plans, trials):
    odds = duel_odds(affray.Fight.start(scenario, seed=0).state, plans)
    ends = sampled(scenario, plans, trials)
    for end, chance in {**odds.win, None: odds.draw}.items():
        spread = float(trials * chance * (1 - chance)) ** 0.5
        assert abs(ends[end] - trials * chance) <= 4 * spread + (0 < chance < 1)


@pytest.mark.parametrize("number", range(3, 8))
def test_a_random_duel_ends_as_often_as_the_odds_say(number):
    check_duel(*random_duel(number, "greatswords"), trials=300)


def test_a_duel_of_reactions_goals_and_a_parry_that_a_disarm_ends():
    first, second = {"hp": 7, "parry": 9, "initiative": 1}, {"hp": 9, "attack": 6, "dodge": 3}
    parry = Declaration(targets=("b",), defense="parry")
    plans = {"a": parry, "b": Declaration(targets=("a",), goals=("disarm",))}
    check_duel(duel("steps", first, second), plans, trials=500)


@pytest.mark.parametrize("dice", [Dice(1, 1), Dice(1, 20), Dice(3, 1), Dice(2, 4), Dice(4, 5)])
def test_each_sum_stands_for_all_its_throws(dice):
    throws = product(range(1, dice.sides + 1), repeat=dice.number)
    assert {sum(faces): count for faces, count in totals_of(dice)} == Counter(map(sum, throws))
    assert all(dice.can_show(faces) for faces, _ in totals_of(dice))


def test_each_total_of_mixed_dice_stands_for_all_its_throws():
    dice = parse_dice("(2d3-1d4)x10")
    throws = product(range(1, 4), range(1, 4), range(1, 5))
    expected = Counter(10 * (one + two - less) for one, two, less in throws)
    assert (
        Counter(shown(dice, one) for one, ways in totals_of(dice) for _ in range(ways)) == expected
    )
