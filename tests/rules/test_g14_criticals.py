"""G14: criticals and fumbles."""

import pytest

from tests.rules.table import (
    SWORD,
    attack,
    ayla,
    greatswords,
    orc,
    rat,
    refused,
    turn,
    unusable,
    wolf,
)


def damage(stat, faces, ac=10, **rules):
    t = greatswords(
        [ayla(weapons=[SWORD | {"damage": stat}]), orc(hp=1000, ac=ac)],
        turn(ayla=attack("orc", dice=faces)),
        **rules,
    )
    return 1000 - t.hp["orc"]


def test_all_are_off_by_default():
    t = greatswords(
        [ayla(), orc(cr=12)], turn(ayla=attack("orc", dice=[20]), orc=attack("ayla", dice=[1]))
    )
    assert (t.hp, t.conditions["orc"]) == ({"ayla": 17, "orc": 12}, [])


@pytest.mark.parametrize(
    ("stat", "faces", "total"),
    [
        ("d8", [19], 8),
        ("d8", [20, 3], 11),
        ("d8", [20, 8], 16),
        ("2d4", [20, 1, 2], 11),
        ("1d6+1", [20, 2], 10),
        ("1d6-3", [20, 1], 3),
    ],
)
def test_a_natural_20_adds_the_damage_die_past_the_cap(stat, faces, total):
    assert damage(stat, faces, criticals=True) == total


def test_a_total_of_20_is_no_critical():
    assert (
        greatswords([ayla(cr=5), orc()], turn(ayla=attack("orc", dice=[15])), criticals=True).hp[
            "orc"
        ]
        == 12
    )


def test_the_extra_is_added_to_no_damage_too():
    assert damage("d8", [20, 3], ac=30, criticals=True) == 3


@pytest.mark.parametrize(
    ("stat", "faces", "extra"),
    [
        ("d8", [7], 7),
        ("d8", [8, 8, 1], 17),
        (4, [4, 2], 6),
        ("2d4", [4, 3], 7),
        ("2d4", [4, 4, 1, 4], 13),
        ("1d6+1", [5], 6),
        ("1d6+1", [6, 6, 2], 15),
        ("1d6-3", [6, 1], 4),
        (1, [1], 1),
        ("2d1", [1, 1], 2),
        ("d2", [2] * 101, 202),
    ],
)
def test_exploding(stat, faces, extra):
    assert damage(stat, [20, *faces], ac=30, criticals=True, exploding=True) == extra


def test_critical_dice_come_after_resisting_rolls_in_the_order_of_targets():
    t = greatswords(
        [ayla(), orc(ac=30), rat(ac=30), wolf()],
        turn(
            ayla=attack("rat", "orc", dice=[20, 20, 15, 1, 5]),
            wolf=attack("ayla", maneuver="grapple", dice=[14]),
        ),
        criticals=True,
    )
    assert (t.hp["rat"], t.hp["orc"], t.conditions["ayla"]) == (19, 15, [])


@pytest.mark.parametrize(("face", "conditions"), [(20, ["blind"]), (19, [])])
def test_on_critical_replaces_only_the_extra(face, conditions):
    t = greatswords(
        [ayla(), orc()], turn(ayla=attack("orc", on_critical="blind", dice=[face])), criticals=True
    )
    assert (t.hp["orc"], t.conditions["orc"]) == (12, conditions)


def test_on_critical_needs_criticals():
    with refused("unknown_option"):
        greatswords([ayla(), orc()], turn(ayla=attack("orc", on_critical="blind", dice=[5])))


@pytest.mark.parametrize(
    ("rules", "conditions", "weapon"),
    [
        ({}, ["stun"], "sword"),
        ({"fumble_effect": "maim"}, ["maim"], "sword"),
        ({"fumble_effect": "disarm"}, [], "unarmed"),
        ({"fumble_effect": "none"}, [], "sword"),
    ],
)
def test_a_fumble_does_no_damage_and_its_roller_suffers(rules, conditions, weapon):
    t = greatswords([ayla(cr=15), orc()], turn(ayla=attack("orc", dice=[1])), fumbles=True, **rules)
    assert (t.hp["orc"], t.conditions["ayla"], t.weapon["ayla"]) == (20, conditions, weapon)


@pytest.mark.parametrize("effect", ["snatch", "petrify"])
def test_what_a_fumble_effect_cannot_be(effect):
    with unusable("rules.fumble_effect"):
        greatswords([ayla(), orc()], fumbles=True, fumble_effect=effect)


@pytest.mark.parametrize(("face", "x"), [(5, 0), (11, 0), (12, -1)])
@pytest.mark.parametrize("challenger", ["ayla", "orc"])
def test_a_fumble_wins_no_contest_but_the_opponent_needs_the_higher_total(face, x, challenger):
    t = greatswords(
        [ayla(cr=10), orc()],
        turn(
            ayla=attack("orc", force=challenger == "ayla", dice=[1]),
            orc=attack("ayla", force=challenger == "orc", dice=[face]),
        ),
        fumbles=True,
    )
    assert t.at == {"ayla": [x, 0], "orc": [1, 0]}


def test_a_fumble_spoils_only_its_own_roll():
    t = greatswords(
        [ayla(), orc(), rat()], turn(ayla=attack("orc", "rat", dice=[1, 15])), fumbles=True
    )
    assert (t.hp["rat"], t.conditions["ayla"]) == (17, ["stun"])
