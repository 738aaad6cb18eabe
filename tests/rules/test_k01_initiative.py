"""K1: a d6 for each side. Each list of faces has that d6 first, and a d20 of 10 hits."""

from affray.events.consequences import Rolled
from tests.rules.table import (
    attack,
    ayla,
    bo,
    classic,
    orc,
    rat,
    rolls,
    spell,
    turn,
    waiting,
    wolf,
)


def attackers(t):
    return [roll.who for roll in t.events(Rolled) if roll.purpose == "attack"]


def test_each_side_rolls_one_d6_by_its_lowest_id():
    t = classic([rat(), bo(), orc(), ayla()], turn(ayla=rolls(3), orc=rolls(4)))
    assert (t.rollers, t.dice("ayla"), t.dice("orc")) == (["ayla", "orc"], ["d6"], ["d6"])


def test_the_lowest_id_that_stands_rolls():
    fallen = {"gm": [{"damage": 20, "target": "ayla"}]}
    t = classic([ayla(), bo(), orc()], fallen | turn(bo=rolls(3), orc=rolls(4)))
    assert t.rollers == ["bo", "orc"]


def test_if_the_gm_fells_the_roller_the_next_is_asked():
    fight = classic.start([ayla(), bo(), orc()])
    for who in "ayla", "bo", "orc":
        fight.declare(who)
    assert waiting(fight) == [("roll", "ayla")]
    fight.gm(damage=20, target="ayla")
    assert waiting(fight) == [("roll", "bo")]


def test_sides_act_from_the_highest_down_and_each_in_id_order():
    t = classic(
        [wolf(), rat(), orc(), bo(), ayla()],
        turn(
            ayla=attack("orc", dice=[2, 1]),
            bo=attack("orc", dice=[1]),
            orc=attack("ayla", dice=[4, 1]),
            rat=attack("ayla", dice=[1]),
            wolf=attack("ayla", dice=[5, 1]),
        ),
    )
    assert attackers(t) == ["wolf", "orc", "rat", "ayla", "bo"]


def test_it_is_rolled_again_each_round():
    t = classic(
        [ayla(), orc()],
        turn(ayla=attack("orc", dice=[6, 1]), orc=attack("ayla", dice=[1, 1])),
        turn(ayla=attack("orc", dice=[1, 1]), orc=attack("ayla", dice=[6, 1])),
    )
    assert attackers(t) == ["ayla", "orc", "orc", "ayla"]


def test_one_who_falls_first_does_not_strike():
    t = classic(
        [ayla(), orc(hp=5), rat()],
        turn(ayla=attack("orc", dice=[4, 10, 5]), orc=attack("ayla", dice=[3])),
    )
    assert (attackers(t), t.status["orc"]) == (["ayla"], "down")


def test_sides_that_tie_strike_together_so_both_may_fall():
    t = classic(
        [ayla(hp=5), orc(hp=5)],
        turn(ayla=attack("orc", dice=[3, 10, 5]), orc=attack("ayla", dice=[3, 10, 5])),
    )
    assert (t.hp, t.end) == ({"ayla": 0, "orc": 0}, ("draw", None, 1))


def test_a_third_side_that_is_lower_comes_after_the_tie():
    t = classic(
        [ayla(), orc(), wolf(hp=5)],
        turn(
            ayla=attack("wolf", dice=[3, 10, 5]),
            orc=attack("ayla", dice=[3, 1]),
            wolf=attack("ayla", dice=[2]),
        ),
    )
    assert attackers(t) == ["ayla", "orc"]


def test_in_a_tie_a_ruled_action_lands_with_the_blows():
    t = classic(
        [ayla(hp=5), orc(hp=5)],
        turn(
            ayla=attack("orc", dice=[3, 10, 5]),
            orc=spell({"target": "ayla", "damage": 5}, dice=[3]),
        ),
    )
    assert t.end == ("draw", None, 1)
