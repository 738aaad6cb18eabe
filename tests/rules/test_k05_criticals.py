"""K5: the options for criticals."""

import pytest

from tests.rules.table import attack, ayla, classic, orc, rolls, turn, unusable


def done(*faces, ability=1, ac=10, **rules):
    script = turn(ayla=attack("orc", dice=[6, *faces]), orc=rolls(1))
    return 20 - classic([ayla(ability=ability), orc(ac=ac)], script, **rules).hp["orc"]


def test_they_are_off_by_default():
    assert done(20, 3) == 4


def test_a_natural_20_doubles_the_damage_with_its_bonuses():
    assert [done(face, 3, criticals=True) for face in (19, 20)] == [4, 8]


def test_the_range_can_be_wider():
    assert [done(face, 3, criticals=True, critical_range=18) for face in (17, 18)] == [4, 8]


def test_a_roll_in_the_range_must_still_hit():
    assert done(19, ac=30, criticals=True, critical_range=18) == 0


def test_the_multiplier_can_be_another():
    assert done(20, 3, criticals=True, critical_multiplier=3) == 12


def test_the_least_damage_is_doubled_too():
    assert done(20, 1, ability=-3, criticals=True) == 2


@pytest.mark.parametrize(
    "rules", [{"critical_range": 1}, {"critical_range": 21}, {"critical_multiplier": 0}]
)
def test_an_option_out_of_range_is_refused(rules):
    with unusable(f"rules.{next(iter(rules))}"):
        classic.load([ayla(), orc()], **rules)
