"""C3: squares, distance and blocking."""

import pytest

from tests.rules.table import (
    SPEAR,
    ayla,
    bo,
    both,
    combatant,
    greatswords,
    move,
    orc,
    rat,
    retreat,
    scratch,
    turn,
    unusable,
    wolf,
)


@both
def test_without_a_map_sides_stand_in_order_of_first_appearance(play):
    t = play([orc(), wolf(), rat(), ayla(), combatant("imp", "pit")])
    assert t.at == {"orc": [0, 0], "rat": [0, 0], "wolf": [1, 0], "ayla": [0, 1], "imp": [1, 1]}


@both
def test_a_fifth_side_needs_a_map(play):
    with unusable("combatants"):
        play([combatant(side, side) for side in "abcde"])
    assert play([combatant(side, side, x, 0) for x, side in enumerate("abcde")]).at["e"] == [4, 0]


@both
@pytest.mark.parametrize("roster", [[ayla(0, 0), orc()], [ayla(2, 2), orc(2, 2)]])
def test_squares_are_for_all_or_none_and_enemies_start_apart(play, roster):
    with unusable("combatants"):
        play(roster)


@both
def test_a_diagonal_is_no_farther(play):
    t = play(
        [ayla(0, 0, speed=0, weapons=[SPEAR]), orc(-2, 2)], turn(**scratch(play, "ayla", "orc"))
    )
    assert t.hp["orc"] == 19


@both
def test_a_step_toward_is_the_sign_of_each_difference(play):
    assert play([ayla(0, 0, speed=20), orc(30, 30)], turn(ayla=move(-9, 2))).at["ayla"] == [-4, 2]


@both
def test_allies_may_share_a_square(play):
    t = play([ayla(0, 0), bo(2, 0), orc(30, 30)], turn(ayla=move(2, 0)))
    assert t.at["ayla"] == t.at["bo"] == [2, 0]


@pytest.mark.parametrize(
    ("direction", "square"),
    [
        ("n", [0, 1]),
        ("ne", [1, 1]),
        ("e", [1, 0]),
        ("se", [1, -1]),
        ("s", [0, -1]),
        ("sw", [-1, -1]),
        ("w", [-1, 0]),
        ("nw", [-1, 1]),
    ],
)
def test_the_eight_directions(direction, square):
    t = greatswords(
        [ayla(0, 0, speed=5), orc(2, 0, speed=0, weapons=[SPEAR])],
        turn(ayla=retreat(direction=direction)),
    )
    assert t.at["ayla"] == square


def test_straight_back_is_the_opposite_of_the_step_toward():
    t = greatswords(
        [ayla(0, 0, speed=10), orc(2, 1, speed=0, weapons=[SPEAR])], turn(ayla=retreat())
    )
    assert t.at["ayla"] == [-2, -2]


def test_an_enemy_blocks_and_an_ally_does_not():
    t = greatswords([ayla(0, 0), bo(-1, 0), orc(1, 0, speed=0), wolf(-4, 0)], turn(ayla=retreat()))
    assert t.at["ayla"] == [-3, 0]
