"""The odds of `classic` from icepool, with the rules written out again from the manual."""

from fractions import Fraction

import icepool
import pytest
from icepool import d, d20

import affray
from tests.duels import duel, fighter
from tests.engine.odds.test_icepool import chances

ORDER = (d(6) - d(6)).sign()  # above 0, a is first


def blow(bonus, ac, die, critical=21):
    def damage(face):
        hits = face == 20 or (face > 1 and face + bonus >= ac)
        return die.clip(1, None) * (2 if face >= critical else 1) if hits else 0

    return d20.map(damage)


def routine(blows, hp):
    dealt = icepool.Die([0])
    for one in blows:
        dealt = dealt.map(lambda so_far, more: so_far + more * (so_far < hp), one)
    return dealt


def one_round(a, b, by_a, by_b):
    """The damage to each."""

    def taken(order, on_b, on_a):
        return on_a * (order <= 0 or on_b < b), on_b * (order >= 0 or on_a < a)

    return icepool.map(taken, ORDER, routine(by_a, b), routine(by_b, a))


# Each with its stats, and its blows on the other.
PAIRS = [
    ({"cr": 2, "ac": 13}, [blow(2, 15, d(6))], {"ac": 15, "damage": 4}, [blow(0, 13, d(4))], {}),
    (
        {"damage": ["1d2", "1d2", "1d4"], "ability": -1, "ac": 40},
        [blow(-1, 0, die - 1, 19) for die in (d(2), d(2), d(4))],
        {"damage": ["1d2+1d3", 2], "magic": 1, "ac": 0},
        [blow(1, 40, die + 1, 19) for die in (d(2) + d(3), d(2))],
        {"criticals": True, "critical_range": 19},
    ),
]


@pytest.mark.parametrize(("a", "by_a", "b", "by_b", "rules"), PAIRS)
def test_a_round(a, by_a, b, by_b, rules):
    odds = affray.round_odds(duel("classic", a | {"hp": 5}, b | {"hp": 4}, **rules)).combatants
    on_a, on_b = one_round(5, 4, by_a, by_b).marginals
    assert (odds["a"].damage, odds["b"].damage) == (chances(on_a), chances(on_b))
    assert odds["b"].effects == {"down": on_b.probability(">=", 4)}


@pytest.mark.parametrize(("a", "by_a", "b", "by_b", "rules"), PAIRS)
def test_a_duel(a, by_a, b, by_b, rules):
    def after(a, b):
        if not (a and b):
            return a, b
        taken = one_round(a, b, by_a, by_b)
        return taken.map(lambda on_a, on_b: (max(a - on_a, 0), max(b - on_b, 0)), star=True)

    ends = icepool.Die([(6, 5)]).map(after, star=True, repeat="inf")
    ends = chances(ends.map(lambda a, b: (a > 0, b > 0), star=True))
    odds = affray.duel_odds(duel("classic", a | {"hp": 6}, b | {"hp": 5}, max_rounds=0, **rules))
    assert odds.win == {"red": ends[True, False], "blue": ends[False, True]}
    assert odds.draw == ends[False, False]


def test_a_charge_needs_the_first_move_and_lowers_the_chargers_ac():
    scenario = duel("classic", {"at": [0, 0], "ac": 12}, {"at": [5, 0], "ac": 12})
    odds = affray.round_odds(scenario, declare={"a": {"charge": True}}).combatants
    # a walks first on 21 of 36, a tie included. Otherwise b has come up to it.
    charges = Fraction(21, 36)
    assert 1 - odds["b"].damage[0] == (charges * 11 + (1 - charges) * 9) / 20
    assert 1 - odds["a"].damage[0] == (charges * 10 + (1 - charges) * 9) / 20
    best = affray.rank_options(scenario)[0]
    assert best.declaration.options == {"charge": True}


def test_a_third_side_keeps_the_fight_going():
    scenario = duel("classic", {"hp": 1, "at": [0, 0]}, {"hp": 1, "at": [1, 0]})
    scenario["combatants"].append(fighter("c", "green", at=[9, 9]))
    hit = Fraction(11, 20)
    down = hit * (1 - Fraction(15, 36) * hit)
    assert affray.round_odds(scenario).combatants["a"].effects == {"down": down}


def test_luck_weighs_each_blow_of_a_routine():
    scenario = duel("classic", {"damage": [2, 8], "magic": 1}, {"hp": 99, "ac": 14}, criticals=True)
    fight = affray.Fight.start(scenario, dice="entered")
    fight.declare("a", targets=["b"])
    fight.declare("b")
    for face in (1, 1, 3, 20, 5):  # initiative, a miss, and a critical with its damage
        fight.roll(fight.pending[0].actor, [face])
    found = affray.luck(fight.lines)
    dealt, expected = (
        found.combatants[0].dealt,
        sum(blow(1, 14, d(n) + 1, 20).mean() for n in (2, 8)),
    )
    assert (dealt.attacks, dealt.damage, dealt.expected) == (2, 12, pytest.approx(expected))
    assert (found.swings[0].faces, found.cannot_tell) == ((20, 5), ())
