"""G4: switches, flights, walks and rolls, in that order."""

import pytest

from tests.rules.table import (
    BOW,
    PIKE,
    SPEAR,
    SWORD,
    attack,
    ayla,
    bo,
    greatswords,
    hold,
    orc,
    rat,
    retreat,
    rolls,
    turn,
)


def test_a_switch_comes_before_flights():
    reaching = greatswords(
        [ayla(0, 0), orc(2, 0, weapons=[SWORD, SPEAR])],
        turn(ayla=retreat(), orc=hold(weapon="spear")),
    )
    shooting = greatswords(
        [ayla(), orc(weapons=[SWORD, BOW])], turn(ayla=retreat(), orc=hold(weapon="bow"))
    )
    assert (reaching.status["ayla"], shooting.status["ayla"]) == ("standing", "fled")


def test_flights_are_judged_at_once():
    # Ayla flees, but her spear still kept the orc in melee.
    t = greatswords(
        [ayla(0, 0, weapons=[SPEAR]), bo(-20, 0), orc(2, 0)], turn(ayla=retreat(), orc=retreat())
    )
    assert (t.status["ayla"], t.status["orc"]) == ("fled", "standing")


def test_flights_come_before_walks():
    t = greatswords([ayla(0, 0), orc(2, 0)], turn(ayla=attack("orc"), orc=retreat()))
    assert (t.status["orc"], t.at["ayla"]) == ("fled", [0, 0])


@pytest.mark.parametrize(("x", "meeting"), [(2, 1), (3, 1), (4, 2), (7, 3)])
def test_walkers_step_by_turns_in_id_order(x, meeting):
    t = greatswords(
        [orc(x, 0), ayla(0, 0)], turn(ayla=attack("orc", dice=[2]), orc=attack("ayla", dice=[2]))
    )
    assert t.at == {"ayla": [meeting, 0], "orc": [meeting + 1, 0]}


def test_one_that_stopped_is_tested_again():
    # The orc is in reach at first, so Ayla stands for one pass, and then keeps pace.
    t = greatswords(
        [ayla(0, 0, weapons=[SPEAR]), orc(2, 0, speed=15), bo(20, 0)],
        turn(ayla=attack("orc", dice=[11]), orc=attack("bo")),
    )
    assert (t.at["ayla"], t.at["orc"], t.hp["orc"]) == ([3, 0], [5, 0], 19)


def test_reach_does_not_stop_a_walker():
    assert greatswords(
        [ayla(0, 0), orc(5, 0, weapons=[PIKE])], turn(ayla=attack("orc", dice=[11]))
    ).at["ayla"] == [4, 0]


@pytest.mark.parametrize("option", ["interpose", "disengage"])
def test_who_does_not_walk(option):
    t = greatswords(
        [ayla(0, 0, weapons=[SPEAR]), orc(4, 0)], turn(ayla=attack("orc", **{option: True}))
    )
    assert (t.at["ayla"], t.rollers) == ([0, 0], [])


def test_rolls_go_in_the_order_declared():
    t = greatswords([ayla(), orc(), rat()], turn(ayla=attack("rat", "orc", dice=[13, 17])))
    assert (t.hp["rat"], t.hp["orc"]) == (19, 15)


def test_disengaging_rolls_beyond_its_own_reach_for_the_contest_alone():
    t = greatswords(
        [ayla(0, 0), orc(2, 0, weapons=[SPEAR])],
        turn(ayla=attack("orc", disengage=True, on_critical="blind", dice=[20]), orc=rolls(5)),
        criticals=True,
    )
    assert (t.hp["orc"], t.conditions["orc"], t.at["ayla"]) == (20, [], [-1, 0])


def test_that_roll_wins_other_contests_too():
    t = greatswords(
        [ayla(0, 0), orc(2, 0, weapons=[SPEAR])],
        turn(ayla=attack("orc", disengage=True, maneuver="grapple", dice=[15]), orc=rolls(5)),
    )
    assert t.conditions["orc"] == ["grapple"]


def test_resisting_rolls_come_after_every_combat_roll():
    t = greatswords(
        [ayla(), orc(), rat()],
        turn(
            ayla=attack("orc", maneuver="grapple", dice=[5]),
            orc=rolls(9),
            rat=attack("ayla", dice=[2]),
        ),
    )
    assert t.rollers == ["ayla", "rat", "orc"]
