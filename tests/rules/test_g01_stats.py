"""G1: armor class, and where the Combat Rating comes from."""

import pytest

from tests.rules.table import attack, ayla, greatswords, orc, turn, unusable


def rating(stats, **rules):
    t = greatswords([ayla(**stats), orc()], turn(ayla=attack("orc", dice=[10])), **rules)
    return t.totals("ayla")[0] - 10


@pytest.mark.parametrize(
    ("stats", "hp"), [({}, 14), ({"ac": 14}, 18), ({"ac": 14, "shield": 1}, 18)]
)
def test_ac_defaults_to_10_and_includes_the_shield(stats, hp):
    assert greatswords([ayla(), orc(**stats)], turn(ayla=attack("orc", dice=[16]))).hp["orc"] == hp


@pytest.mark.parametrize(
    ("stats", "cr"),
    [
        ({}, 0),
        ({"cr": 4}, 4),
        ({"hit_dice": 3}, 3),
        ({"hit_dice": 0.5}, 0),
        ({"hit_dice": 2.5}, 2),
        ({"class": "fighter", "level": 5}, 5),
        ({"class": "cleric", "level": 4}, 2),
        ({"class": "thief", "level": 6}, 4),
        ({"class": "mage", "level": 1}, 0),
        ({"class": "mage", "level": 7}, 3),
        ({"cr": 0, "hit_dice": 6}, 0),
        ({"cr": 1, "class": "fighter", "level": 9}, 1),
        ({"hit_dice": 2, "class": "fighter", "level": 9}, 2),
    ],
)
def test_the_rating_is_cr_or_hit_dice_or_class_and_level_or_0(stats, cr):
    assert rating(stats) == cr


@pytest.mark.parametrize(("name", "cr"), [("ranger", 6), ("mage", 3), ("fighter", 9)])
def test_classes_adds_to_or_changes_the_table(name, cr):
    assert rating({"class": name, "level": 9}, classes={"ranger": [3, 4], "mage": [1, 3]}) == cr


def test_an_unknown_class_is_unusable():
    with unusable("combatants.ayla.class"):
        greatswords([ayla(**{"class": "bard", "level": 3}), orc()])


def test_a_fraction_over_zero_is_unusable():
    with unusable("rules.classes.bard"):
        greatswords([ayla(), orc()], classes={"bard": [1, 0]})
