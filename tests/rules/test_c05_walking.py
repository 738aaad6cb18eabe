"""C5: how far a walker gets."""

import pytest

from tests.rules.table import (
    BOW,
    SPEAR,
    attack,
    ayla,
    bo,
    both,
    greatswords,
    inflict,
    move,
    orc,
    rat,
    retreat,
    rolls,
    scratch,
    steps,
    turn,
)


@both
@pytest.mark.parametrize(("speed", "x"), [(0, 0), (4, 0), (5, 1), (14, 2), (45, 9)])
def test_steps_are_speed_over_five_rounded_down(play, speed, x):
    assert play([ayla(0, 0, speed=speed), orc(0, 30)], turn(ayla=move(20, 0))).at["ayla"] == [x, 0]


@both
def test_a_walker_stops_on_arrival(play):
    assert play([ayla(0, 0), orc(0, 30)], turn(ayla=move(2, 1))).at["ayla"] == [2, 1]


@both
def test_a_walker_stops_next_to_any_enemy(play):
    t = play([ayla(0, 0), orc(6, 0), rat(3, 1, weapons=[BOW])], turn(ayla=attack("orc")))
    assert (t.at["ayla"], t.rollers) == ([2, 0], [])


@both
def test_an_attacker_stops_with_its_target_in_reach(play):
    t = play([ayla(0, 0, weapons=[SPEAR]), orc(5, 0)], turn(**scratch(play, "ayla", "orc")))
    assert (t.at["ayla"], t.hp["orc"]) == ([3, 0], 19)


@both
def test_the_immobile_do_not_walk(play):
    t = play([ayla(0, 0), orc(3, 0)], turn(orc=inflict("ayla", "hobble")), turn(ayla=attack("orc")))
    assert (t.at["ayla"], t.rollers) == ([0, 0], [])


@both
def test_nobody_walks_after_a_target_that_is_gone(play):
    t = play([ayla(0, 0), bo(0, 9), orc(4, 0)], turn(ayla=retreat(), orc=attack("ayla")))
    assert t.at["orc"] == [4, 0]


def test_the_goal_is_the_targets_present_square():
    t = steps([ayla(3, 0), orc(0, 0, speed=10)], turn(ayla=move(3, 6), orc=attack("ayla")))
    assert t.at["orc"] == [2, 2]


@both
def test_with_walking_off_nobody_walks(play):
    t = play([ayla(0, 0), orc(3, 0)], turn(ayla=attack("orc"), orc=move(9, 9)), walking=False)
    assert (t.at, t.rollers) == ({"ayla": [0, 0], "orc": [3, 0]}, [])


def test_with_walking_off_a_runner_still_runs():
    assert greatswords([ayla(), orc()], turn(ayla=retreat()), walking=False).at == {
        "ayla": [-6, 0],
        "orc": [-5, 0],
    }


def test_with_walking_off_closing_still_closes():
    t = steps(
        [ayla(0, 0), orc(2, 0, weapons=[SPEAR])],
        turn(ayla=attack("orc", goals=["close"], dice=[14]), orc=rolls(10)),
        walking=False,
    )
    assert t.at["ayla"] == [1, 0]
