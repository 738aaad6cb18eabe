"""S10: leaving on one's turn."""

import pytest

from tests.rules.table import attack, ayla, bo, orc, rat, retreat, steps, turn


def test_it_flees_from_melee_with_no_parting_blow():
    t = steps([ayla(), bo(), orc()], turn(ayla=retreat(), orc=attack("ayla")))
    assert (t.status["ayla"], t.at["ayla"], t.rollers) == ("fled", [0, 0], [])


def test_until_its_turn_it_is_attacked_as_usual():
    t = steps([ayla(), orc()], turn(ayla=attack("orc", dice=[10]), orc=retreat(dice=[10])))
    assert (t.hp["orc"], t.status["orc"], t.end) == (19, "fled", ("won", "party", 1))


def test_one_who_falls_first_is_down():
    t = steps(
        [ayla(), orc(hp=1), rat()], turn(ayla=attack("orc", dice=[10]), orc=retreat(dice=[10]))
    )
    assert t.status["orc"] == "down"


@pytest.mark.parametrize(("goal", "status"), [("hobble", "standing"), ("maim", "fled")])
def test_a_blow_to_the_leg_stops_it(goal, status):
    t = steps(
        [ayla(), orc()], turn(ayla=attack("orc", goals=[goal], dice=[14]), orc=retreat(dice=[10]))
    )
    assert t.status["orc"] == status
