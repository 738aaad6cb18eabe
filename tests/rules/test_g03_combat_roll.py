"""G3: one roll gives both success and damage."""

import pytest

from tests.rules.table import KNIFE, SWORD, attack, ayla, greatswords, inflict, orc, turn


@pytest.mark.parametrize(
    ("face", "damage"), [(1, 0), (10, 0), (11, 0), (12, 1), (14, 3), (19, 8), (20, 8)]
)
def test_damage_is_the_total_minus_ac_from_0_to_the_cap(face, damage):
    assert (
        greatswords([ayla(cr=3), orc(ac=14)], turn(ayla=attack("orc", dice=[face]))).hp["orc"]
        == 20 - damage
    )


def test_every_adjustment_adds_once():
    t = greatswords(
        [ayla(cr=1, ability=2, magic=4, weapons=[SWORD | {"bonus": 8}]), orc(ac=14)],
        turn(ayla=attack("orc", dice=[2])),
    )
    assert (t.totals("ayla"), t.hp["orc"]) == ([17], 17)


def test_ability_does_not_raise_the_cap():
    assert (
        greatswords([ayla(ability=3), orc()], turn(ayla=attack("orc", dice=[19]))).hp["orc"] == 12
    )


def test_only_the_weapon_in_hand_gives_its_bonus():
    t = greatswords(
        [ayla(weapons=[SWORD | {"bonus": 3}, KNIFE | {"bonus": -1}]), orc()],
        turn(ayla=attack("orc", weapon="knife", dice=[19])),
    )
    assert (t.totals("ayla"), t.hp["orc"]) == ([18], 16)


def test_a_natural_1_or_20_is_only_a_number():
    t = greatswords(
        [ayla(cr=12, ac=20), orc()],
        turn(ayla=attack("orc", dice=[1]), orc=attack("ayla", dice=[20])),
    )
    assert t.hp == {"ayla": 20, "orc": 17}


@pytest.mark.parametrize(("defense", "hp"), [(2, 17), (-2, 13)])
def test_a_conditions_defense_adds_to_ac(defense, hp):
    t = greatswords(
        [ayla(), orc()],
        turn(orc=inflict("orc", "ward")),
        turn(ayla=attack("orc", dice=[15])),
        effects={"ward": {"defense": defense}},
    )
    assert t.hp["orc"] == hp
