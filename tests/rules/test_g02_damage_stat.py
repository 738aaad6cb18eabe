"""G2: the cap and the damage die."""

import pytest

from tests.rules.table import SWORD, attack, ayla, greatswords, orc, turn, unusable


@pytest.mark.parametrize(
    ("damage", "cap"),
    [(1, 1), (4, 4), ("1d4", 4), ("d10", 10), ("2d4", 8), ("1d6+1", 7), ("1d6-1", 5)],
)
def test_the_cap_is_the_maximum_and_no_damage_is_rolled(damage, cap):
    t = greatswords(
        [ayla(cr=20, weapons=[SWORD | {"damage": damage}]), orc()],
        turn(ayla=attack("orc", dice=[19])),
    )
    assert (t.hp["orc"], t.rollers) == (20 - cap, ["ayla"])


def test_the_damage_die_of_a_number_has_that_many_faces():
    t = greatswords(
        [ayla(weapons=[SWORD | {"damage": 7}]), orc()],
        turn(ayla=attack("orc", dice=[20, 5])),
        criticals=True,
    )
    assert (t.dice("ayla"), t.hp["orc"]) == (["d20", "d7"], 20 - 7 - 5)


@pytest.mark.parametrize("damage", [0, -1, "d0", "sharp"])
def test_anything_else_is_unusable(damage):
    with unusable("combatants.ayla.weapons.1.damage"):
        greatswords([ayla(weapons=[SWORD | {"damage": damage}]), orc()])
