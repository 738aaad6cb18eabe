"""The same odds from icepool, with the rules written out again from the manual."""

from fractions import Fraction

import icepool
import pytest
from icepool import d, d20

import affray
from tests.duels import NO_REACTIONS, duel

LADDER = [d(2), d(4), d(6), d(8), d(10), d(12), 2 @ d(8), 2 @ d(10), 2 @ d(12), 3 @ d(10)]
LADDER += [3 @ d(12), 4 @ d(10), 4 @ d(12)]


def chances(die):
    return {outcome: Fraction(count, die.denominator()) for outcome, count in die.items() if count}


def combat_roll(bonus, ac, cap, critical=0):
    def damage(face):
        return min(max(face + bonus - ac, 0), cap) + (critical if face == 20 else 0)

    return d20.map(damage)


def steps_of(margin):
    return (abs(margin) + 2) // 3 * (1 if margin > 0 else -1)


def rung_damage(rung, base):
    return max(rung, 0) if rung <= 1 else LADDER[min(max(base + rung - 3, 0), len(LADDER) - 1)]


def attack(margin, base, cost=0):
    return margin.map(lambda by: rung_damage(1 + steps_of(by) - cost, base))


def together(a, b, on_a, on_b):
    return (max(a - on_a, 0), max(b - on_b, 0)) if a and b else (a, b)


def endings(die):
    ends = chances(die.map(lambda a, b, *_: (a > 0, b > 0), star=True))
    return [
        ends.get(end, 0) for end in [(True, False), (False, True), (False, False), (True, True)]
    ]


def found(odds):
    return [odds.win["red"], odds.win["blue"], odds.draw - odds.unfinished, odds.unfinished]


def test_two_equal_fighters():
    stats = {"hp": 20, "ac": 14, "cr": 3, "damage": 6}
    odds = affray.duel_odds(duel("greatswords", stats, stats, max_rounds=0))
    assert float(odds.win["red"]) == float(odds.win["blue"]) == 0.46422503247599156
    assert float(odds.draw) == 0.07154993504801686
    assert sum(odds.win.values()) + odds.draw == 1
    assert odds.left_out == 0


@pytest.mark.parametrize("limit", [0, 1, 4])
def test_a_greatswords_duel_with_criticals_against_one_who_defends(limit):
    first, second = {"hp": 4, "ac": 15, "cr": 4, "damage": "2d4"}, {"hp": 5, "ac": 12, "cr": 2}
    scenario = duel("greatswords", first, second, criticals=True, max_rounds=limit)
    odds = affray.duel_odds(scenario, declare={"b": {"defend": True}})
    blows = combat_roll(0, 15, 6, d(6)).clip(0, 4), combat_roll(4, 14, 8, 2 @ d(4)).clip(0, 5)

    def step(hp):
        return icepool.map(together, *hp, *blows)

    start = icepool.Die([(4, 5)])
    assert found(odds) == endings(start.map(step, star=False, repeat=limit or "inf"))
    assert odds.left_out == 0
    if limit:
        still_on = [endings(start.map(step, star=False, repeat=n))[3] for n in range(limit)]
        assert odds.rounds == sum(still_on)
    else:
        assert odds.rounds == icepool.mean_time_to_absorb(step, start, star=False)


def test_exploding_dice_leave_nothing_out_of_a_duel():
    stats = {"hp": 7, "ac": 18, "damage": 4}
    rules = {"criticals": True, "exploding": True, "max_rounds": 0}
    odds = affray.duel_odds(duel("greatswords", stats, stats | {"hp": 3}, **rules))
    blow = combat_roll(0, 18, 4, d(4).explode(depth=2)).clip(0, 7)  # two explosions fell either
    end = icepool.Die([(7, 3)]).map(
        lambda a, b: icepool.map(together, a, b, blow, blow), repeat="inf"
    )
    assert (found(odds), odds.left_out) == (endings(end), 0)


@pytest.mark.parametrize("limit", [0, 3])
def test_a_steps_duel_in_which_the_first_turn_alternates(limit):
    first, second = {"hp": 5, "attack": 3, "dodge": 1}, {"hp": 4, "dodge": 2, "damage": 8}
    scenario = duel("steps", first, second, reactions=NO_REACTIONS, max_rounds=limit)
    on_b, on_a = attack(d20 + 3 - d20 - 2, 2).clip(0, 5), attack(d20 - d20 - 1, 3).clip(0, 5)

    def turn(a, b, number):
        if not (a and b):
            return a, b, number
        if number in (0, 3):  # a goes first in odd rounds, and last in even ones
            return on_b.map(lambda blow: (a, max(b - blow, 0), (number + 1) % 4))
        return on_a.map(lambda blow: (max(a - blow, 0), b, (number + 1) % 4))

    end = icepool.Die([(5, 4, 0)]).map(turn, repeat=2 * limit or "inf")
    assert found(affray.duel_odds(scenario)) == endings(end)


def test_one_who_is_felled_makes_no_counter():
    scenario = duel("steps", {"hp": 6, "dodge": 4}, {"hp": 5}, max_rounds=0)
    odds = affray.duel_odds(scenario, declare={"b": {"action": "hold", "defense": "counter"}})
    blow, counter = attack(d20 - 5, 2).clip(0, 6), attack(d20 - d20 - 4, 2).clip(0, 6)

    def exchange(a, b, blow, counter):
        if not (a and b):
            return a, b
        return (a, 0) if blow >= b else (max(a - counter, 0), b - blow)

    start = icepool.Die([(6, 5)])
    end = start.map(lambda a, b: icepool.map(exchange, a, b, blow, counter), repeat="inf")
    assert found(odds) == endings(end)
    assert odds.draw == 0


def test_a_round_of_exploding_dice_says_what_it_leaves_out():
    scenario = duel("greatswords", {"cr": 3}, {"ac": 14}, criticals=True, exploding=True)
    odds = affray.round_odds(scenario, declare={"a": {}, "b": {"action": "hold"}})
    # A 20 and ten sixes are the shortest run that is rarer than one in a thousand million.
    assert odds.left_out == Fraction(1, 20) / 6**10
    expected = chances(combat_roll(3, 14, 6, d(6).explode(depth=9)))
    assert expected.pop(6 + 10 * 6) == odds.left_out
    assert odds.combatants["b"].damage == expected


def test_two_who_explode_are_cut_off_alike_and_within_what_is_left_out():
    stats = {"cr": 3, "ac": 14, "damage": 4}
    odds = affray.round_odds(duel("greatswords", stats, stats, criticals=True, exploding=True))
    assert odds.combatants["a"] == odds.combatants["b"]
    assert 0 < odds.left_out < Fraction(1, 10**7)
    for amount, chance in chances(combat_roll(3, 14, 4, d(4).explode(depth=20))).items():
        assert 0 <= chance - odds.combatants["a"].damage.get(amount, 0) <= odds.left_out


def test_a_goal_and_the_reactions_to_it():
    scenario = duel("steps", {"attack": 4, "hp": 99}, {"dodge": 1, "damage": 8, "hp": 99})
    odds = affray.round_odds(scenario, declare={"a": {"goals": "maim"}, "b": {"action": "hold"}})
    margin = d20 + 4 - d20 - 1
    depth = margin.map(lambda by: -(1 + steps_of(by)))
    answer = depth.map(lambda n: d(8) if n >= 5 else attack(d20 - d20, 3) if n == 4 else 0)
    a, b = odds.combatants.values()
    assert (a.damage, b.damage) == (chances(answer), chances(attack(margin, 2, cost=2)))
    assert a.effects == {"unbalance": chances(depth)[2], "disarm": chances(depth)[3]}
    assert b.effects == {"maim": chances(margin >= 4)[True]}
