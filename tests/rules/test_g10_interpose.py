"""G10: fending off with a long weapon."""

import pytest

from tests.rules.table import (
    BOW,
    SPEAR,
    SWORD,
    attack,
    ayla,
    bo,
    greatswords,
    orc,
    rat,
    refused,
    rolls,
    turn,
)


@pytest.mark.parametrize("reach", [5, 9])
def test_long_is_10_feet_or_more(reach):
    with refused("needs_weapon"):
        greatswords(
            [ayla(weapons=[SWORD | {"reach": reach}]), orc()],
            turn(ayla=attack("orc", interpose=True)),
        )


@pytest.mark.parametrize(("face", "hp"), [(15, 14), (16, 14), (17, 20)])
def test_a_beaten_target_does_no_damage(face, hp):
    t = greatswords(
        [ayla(weapons=[SPEAR]), orc()],
        turn(ayla=attack("orc", interpose=True, dice=[face]), orc=attack("ayla", dice=[16])),
    )
    assert t.hp == {"ayla": hp, "orc": 30 - face}


@pytest.mark.parametrize("fields", [{}, {"on_critical": "blind"}])
def test_a_fended_roll_is_no_critical(fields):
    t = greatswords(
        [ayla(cr=5, weapons=[SPEAR]), orc()],
        turn(
            ayla=attack("orc", interpose=True, dice=[16]), orc=attack("ayla", dice=[20], **fields)
        ),
        criticals=True,
    )
    assert (t.hp["ayla"], t.conditions["ayla"]) == (20, [])


def test_its_roll_against_another_still_does_damage():
    t = greatswords(
        [ayla(weapons=[SPEAR]), bo(), orc()],
        turn(
            ayla=attack("orc", interpose=True, dice=[19]), orc=attack("ayla", "bo", dice=[15, 15])
        ),
    )
    assert (t.hp["ayla"], t.hp["bo"]) == (20, 17)


def test_only_targets_are_fended_off():
    t = greatswords(
        [ayla(weapons=[SPEAR]), orc(), rat()],
        turn(
            ayla=attack("orc", interpose=True, dice=[19]),
            orc=rolls(2),
            rat=attack("ayla", dice=[13]),
        ),
    )
    assert t.hp["ayla"] == 17


def test_an_archer_in_reach_can_be_fended_off():
    t = greatswords(
        [ayla(0, 0, weapons=[SPEAR]), orc(2, 0, weapons=[BOW])],
        turn(ayla=attack("orc", interpose=True, dice=[19]), orc=attack("ayla", dice=[15])),
    )
    assert t.hp["ayla"] == 20


def test_of_two_interposers_only_the_higher_does_damage():
    t = greatswords(
        [ayla(weapons=[SPEAR]), orc(weapons=[SPEAR])],
        turn(
            ayla=attack("orc", interpose=True, dice=[13]),
            orc=attack("ayla", interpose=True, dice=[14]),
        ),
    )
    assert t.hp == {"ayla": 16, "orc": 20}
