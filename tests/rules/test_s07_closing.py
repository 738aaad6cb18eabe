"""S7: getting past a longer weapon."""

import pytest

from tests.rules.table import (
    BOW,
    PIKE,
    SPEAR,
    attack,
    ayla,
    hold,
    inflict,
    move,
    orc,
    rat,
    rolls,
    steps,
    turn,
    wolf,
)


def close(*faces):
    return attack("orc", goals=["close"], **({"dice": list(faces)} if faces else {}))


@pytest.mark.parametrize("part", [attack("orc"), move(4, 0), attack("rat")])
def test_a_longer_reach_stops_any_walker(part):
    t = steps([ayla(0, 0), orc(5, 0, weapons=[PIKE]), rat(9, 0)], turn(ayla=part))
    assert (t.at["ayla"], t.rollers) == ([2, 0], [])


def test_an_equal_reach_does_not():
    t = steps([ayla(0, 0, weapons=[SPEAR]), orc(3, 2, weapons=[SPEAR])], turn(ayla=move(6, 0)))
    assert t.at["ayla"] == [6, 0]


def test_any_reach_is_longer_than_a_missile_weapons():
    t = steps([ayla(0, 0, weapons=[BOW]), orc(3, 2, weapons=[SPEAR])], turn(ayla=move(6, 0)))
    assert t.at["ayla"] == [1, 0]


@pytest.mark.parametrize(("faces", "x", "hp"), [([13], 2, 20), ([14], 4, 19), ([17, 6], 4, 14)])
def test_closing_costs_2_and_needs_no_speed_left(faces, x, hp):
    t = steps(
        [ayla(0, 0, speed=10), orc(5, 0, weapons=[PIKE])], turn(ayla=close(*faces), orc=rolls(10))
    )
    assert (t.at["ayla"], t.hp["orc"]) == ([x, 0], hp)


def test_it_closes_only_to_its_own_reach():
    t = steps(
        [ayla(0, 0, weapons=[SPEAR]), orc(3, 0, weapons=[PIKE])],
        turn(ayla=close(14), orc=rolls(10)),
    )
    assert t.at["ayla"] == [1, 0]


@pytest.mark.parametrize(("x", "stop"), [(2, 1), (3, 2)])
def test_it_closes_past_adjacent_enemies_until_it_is_blocked(x, stop):
    t = steps(
        [ayla(0, 0), orc(5, 0, weapons=[PIKE | {"reach": 25}]), rat(x, 0), wolf(2, 1)],
        turn(ayla=close(14), orc=rolls(10)),
    )
    assert t.at["ayla"] == [stop, 0]


def test_it_does_not_close_on_the_fallen():
    t = steps(
        [ayla(0, 0), orc(3, 0, hp=1, weapons=[PIKE]), rat(9, 9)],
        turn(ayla=close(14), orc=rolls(10)),
    )
    assert (t.at["ayla"], t.status["orc"]) == ([0, 0], "down")


def test_it_closes_on_one_that_it_has_just_disarmed():
    t = steps(
        [ayla(0, 0, attack=5), orc(3, 0, weapons=[PIKE])],
        turn(ayla=attack("orc", goals=["disarm", "close"], dice=[20]), orc=rolls(10)),
    )
    assert (t.at["ayla"], t.weapon["orc"]) == ([2, 0], "unarmed")


@pytest.mark.parametrize(
    ("others", "parts"),
    [
        ([orc(2, 0, weapons=[SPEAR]), rat(0, 1, weapons=[BOW])], {}),
        ([orc(2, 0, weapons=[SPEAR]), rat(9, 9, initiative=1)], {"rat": inflict("ayla", "hobble")}),
        ([orc(2, 0), rat(0, 2, weapons=[SPEAR])], {}),
        ([orc(3, 0, weapons=[SPEAR]), rat(0, 2, weapons=[SPEAR])], {}),
    ],
    ids=["adjacent to an enemy", "immobile", "held off by another", "not yet threatened"],
)
def test_when_it_cannot_close(others, parts):
    t = steps([ayla(0, 0), *others], turn(ayla=close(), **parts))
    assert (t.at["ayla"], t.rollers) == ([0, 0], [])


def test_with_the_target_in_reach_it_costs_nothing():
    assert (
        steps([ayla(), orc(weapons=[SPEAR])], turn(ayla=close(10), orc=rolls(10))).hp["orc"] == 19
    )


def test_one_who_closes_can_be_countered():
    t = steps(
        [ayla(0, 0), orc(2, 0, weapons=[SPEAR])],
        turn(ayla=close(9, 10), orc=hold(defense="counter", dice=[10])),
    )
    assert (t.at["ayla"], t.hp) == ([1, 0], {"ayla": 19, "orc": 19})
