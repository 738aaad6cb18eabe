"""G8: one attack on several targets."""

import pytest

from tests.rules.table import (
    SPEAR,
    SWORD,
    attack,
    ayla,
    bo,
    combatant,
    greatswords,
    orc,
    rat,
    refused,
    rolls,
    turn,
)


def sweep(count, damage):
    names = [f"rat{n}" for n in range(count)]
    roster = [
        ayla(weapons=[SWORD | {"damage": damage}]),
        *(combatant(name, "foes") for name in names),
    ]
    return greatswords(roster, turn(ayla=attack(*names, dice=[18] * count)))


@pytest.mark.parametrize(("count", "total"), [(2, 16), (3, 14), (4, 12)])
def test_every_roll_is_at_minus_2_for_each_target_beyond_the_first(count, total):
    assert sweep(count, "d8").totals("ayla") == [total] * count


@pytest.mark.parametrize(
    ("damage", "most"), [(1, 1), (3, 1), (4, 2), (5, 2), ("1d6+1", 3), ("2d4", 4)]
)
def test_at_most_half_the_cap_rounded_down(damage, most):
    assert len(sweep(most, damage).rollers) == most
    with refused("too_many_targets"):
        sweep(most + 1, damage)


def test_each_roll_has_the_whole_cap():
    t = sweep(2, 4)
    assert (t.hp["rat0"], t.hp["rat1"]) == (16, 16)


def test_all_must_be_within_reach_when_declaring():
    with refused("out_of_reach"):
        greatswords([ayla(0, 0), orc(1, 0), rat(2, 0)], turn(ayla=attack("orc", "rat")))


def test_a_sweeper_does_not_walk_and_pays_for_a_target_that_left():
    t = greatswords(
        [ayla(0, 0, weapons=[SPEAR]), orc(2, 0), rat(0, 2), bo(20, 0)],
        turn(ayla=attack("orc", "rat", dice=[15]), orc=attack("bo")),
    )
    assert (t.at["ayla"], t.hp["orc"], t.hp["rat"]) == ([0, 0], 20, 17)


def test_an_interposer_names_distant_targets_and_rolls_against_those_who_arrive():
    t = greatswords(
        [ayla(0, 0, weapons=[SPEAR]), orc(20, 0), rat(0, 5)],
        turn(ayla=attack("orc", "rat", interpose=True, dice=[15]), rat=attack("ayla", dice=[2])),
    )
    assert (t.hp["orc"], t.hp["rat"]) == (20, 17)


def test_one_who_disengages_may_name_any_that_threaten_it():
    script = turn(
        ayla=attack("orc", "rat", disengage=True, dice=[15, 15]), orc=rolls(2), rat=rolls(2)
    )
    t = greatswords([ayla(0, 0), orc(1, 0), rat(2, 0, weapons=[SPEAR])], script)
    assert (t.hp["orc"], t.hp["rat"], t.at["ayla"]) == (17, 20, [-1, 0])
    with refused("out_of_reach"):
        greatswords([ayla(0, 0), orc(1, 0), rat(2, 0)], script)
