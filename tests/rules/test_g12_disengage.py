"""G12: stepping clear."""

import pytest

from tests.rules.table import attack, ayla, greatswords, orc, rolls, turn


@pytest.mark.parametrize(("face", "x"), [(6, 0), (7, 0), (8, -1)])
def test_the_higher_roll_steps_clear_without_doing_damage(face, x):
    t = greatswords(
        [ayla(), orc()],
        turn(ayla=attack("orc", disengage=True, dice=[face]), orc=attack("ayla", dice=[7])),
    )
    assert (t.at, t.hp["orc"]) == ({"ayla": [x, 0], "orc": [1, 0]}, 20)


def test_taking_damage_does_not_prevent_it():
    t = greatswords(
        [ayla(), orc(ac=30)],
        turn(ayla=attack("orc", disengage=True, dice=[18]), orc=attack("ayla", dice=[17])),
    )
    assert (t.at["ayla"], t.hp["ayla"]) == ([-1, 0], 13)


def test_doing_damage_does_not_earn_it():
    t = greatswords(
        [ayla(ac=30), orc()],
        turn(ayla=attack("orc", disengage=True, dice=[17]), orc=attack("ayla", dice=[18])),
    )
    assert (t.at["ayla"], t.hp["orc"]) == ([0, 0], 13)


def test_the_step_needs_no_speed():
    assert greatswords(
        [ayla(speed=0), orc()], turn(ayla=attack("orc", disengage=True, dice=[9]), orc=rolls(2))
    ).at["ayla"] == [-1, 0]
