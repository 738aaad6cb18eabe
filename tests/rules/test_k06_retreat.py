"""K6: leaving on one's turn, as in S10."""

import pytest

from tests.rules.table import BOW, attack, ayla, classic, orc, rat, retreat, rolls, turn


def test_it_flees_from_melee_with_no_parting_blow():
    t = classic([ayla(), orc(), rat()], turn(ayla=attack("orc", dice=[1]), orc=retreat(dice=[6])))
    assert (t.status["orc"], t.at["orc"], t.dice("ayla")) == ("fled", [1, 0], ["d6"])


@pytest.mark.parametrize("initiative", [6, 3], ids=["first", "in a tie"])
@pytest.mark.parametrize(("hp", "status"), [(5, "fled"), (4, "down")])
def test_until_its_turn_it_is_attacked_as_usual(initiative, hp, status):
    script = turn(ayla=attack("orc", dice=[initiative, 10, 4]), orc=retreat(dice=[3]))
    t = classic([ayla(), orc(hp=hp)], script)
    assert (t.hp["orc"], t.status["orc"], t.end) == (hp - 4, status, ("won", "party", 1))


def test_two_who_flee_in_a_tie_leave_a_draw():
    t = classic([ayla(), orc()], turn(ayla=retreat(dice=[3]), orc=retreat(dice=[3])))
    assert t.end == ("draw", None, 1)


@pytest.mark.parametrize("pursuer", [ayla(weapons=[BOW]), ayla(speed=40)], ids=["archer", "faster"])
def test_pursuit_is_on_unless_it_is_turned_off(pursuer):
    struck = classic(
        [pursuer, orc()], turn(ayla=attack("orc", dice=[1, 10, 4]), orc=retreat(dice=[6]))
    )
    gone = classic(
        [pursuer, orc()], turn(ayla=attack("orc", dice=[1]), orc=retreat(dice=[6])), pursuit=False
    )
    assert [(t.hp["orc"], t.status["orc"]) for t in (struck, gone)] == [(16, "fled"), (20, "fled")]


def test_one_with_no_speed_cannot_flee():
    t = classic([ayla(), orc(speed=0)], turn(ayla=rolls(1), orc=retreat(dice=[6])))
    assert t.status["orc"] == "standing"
