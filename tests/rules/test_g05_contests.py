"""G5: roll against roll."""

import pytest

from tests.rules.table import (
    SWORD,
    attack,
    ayla,
    bo,
    greatswords,
    hold,
    inflict,
    orc,
    rat,
    retreat,
    rolls,
    turn,
    wolf,
)


def grapple(face, **fields):
    return attack("orc", maneuver="grapple", dice=[face], **fields)


@pytest.mark.parametrize(("face", "conditions"), [(11, []), (12, []), (13, ["grapple"])])
def test_only_a_higher_total_wins_whatever_ac_says(face, conditions):
    t = greatswords(
        [ayla(), orc(ac=30, cr=2)], turn(ayla=grapple(face), orc=attack("ayla", dice=[10]))
    )
    assert t.conditions["orc"] == conditions


def test_the_same_rolls_do_their_damage():
    t = greatswords(
        [ayla(), orc()],
        turn(ayla=attack("orc", force=True, dice=[15]), orc=attack("ayla", dice=[12])),
    )
    assert (t.hp, t.at["orc"]) == ({"ayla": 18, "orc": 15}, [2, 0])


def test_a_resisting_roll_has_the_rollers_own_adjustments():
    t = greatswords(
        [ayla(), orc(cr=1, ability=2, magic=4, weapons=[SWORD | {"bonus": 8}])],
        turn(ayla=inflict("orc", "maim")),
        turn(ayla=grapple(5), orc=rolls(3)),
    )
    assert t.totals("orc") == [3 + 15 - 2]


def test_rating_spent_on_defense_does_not_resist():
    assert greatswords(
        [ayla(), orc(cr=4)], turn(ayla=grapple(5), orc=hold(defend=True, dice=[9]))
    ).totals("orc") == [9]


def test_it_has_no_sweep_penalty_or_modifier():
    t = greatswords(
        [ayla(), bo(), orc(), wolf()],
        turn(ayla=grapple(5), orc=attack("bo", "wolf", modifier=5, dice=[2, 3, 9])),
    )
    assert t.totals("orc") == [5, 6, 9]


def test_it_has_no_bonus_for_beleaguering_or_against_a_runner():
    t = greatswords(
        [ayla(), bo(), orc(), rat()],
        turn(
            ayla=grapple(5),
            bo=retreat(),
            orc=attack("bo", beleaguer=True, dice=[2, 9]),
            rat=attack("bo", beleaguer=True, dice=[2]),
        ),
    )
    assert t.totals("orc") == [5, 9]


def test_one_per_challenger_by_id():
    t = greatswords([bo(), ayla(), orc()], turn(bo=grapple(5), ayla=grapple(10), orc=rolls(11, 6)))
    assert t.conditions["orc"] == []


def test_one_roll_serves_all_of_a_challengers_contests():
    t = greatswords([ayla(), orc()], turn(ayla=grapple(9, force=True), orc=rolls(3)))
    assert (t.conditions["orc"], t.at["orc"]) == (["grapple"], [2, 0])


def test_it_does_no_damage_and_is_no_critical():
    assert (
        greatswords([ayla(), orc()], turn(ayla=grapple(5), orc=rolls(20)), criticals=True).hp[
            "ayla"
        ]
        == 20
    )


def test_it_is_no_fumble_and_a_1_can_win():
    t = greatswords(
        [ayla(), orc(cr=9)],
        turn(ayla=attack("orc", force=True, dice=[5]), orc=rolls(1)),
        fumbles=True,
    )
    assert (t.conditions["orc"], t.at["ayla"]) == ([], [-1, 0])


def test_a_challenge_that_lapses_is_not_resisted():
    assert greatswords([ayla(0, 0), orc(20, 0)], turn(ayla=attack("orc", force=True))).rollers == []
