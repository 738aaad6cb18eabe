"""G11: running from melee, and leaving the fight."""

import pytest

from tests.rules.table import PIKE, attack, ayla, bo, greatswords, orc, retreat, rolls, turn


def test_melee_rolls_get_2_and_meet_no_shield():
    t = greatswords(
        [ayla(ac=15, shield=1), orc()], turn(ayla=retreat(), orc=attack("ayla", dice=[15]))
    )
    assert (t.totals("orc"), t.hp["ayla"], t.rollers) == ([17], 17, ["orc"])


def test_only_the_roll_against_the_runner_gains():
    t = greatswords(
        [ayla(), bo(), orc()], turn(ayla=retreat(), orc=attack("ayla", "bo", dice=[10, 10]))
    )
    assert t.totals("orc") == [10, 8]


def test_there_is_no_free_attack():
    t = greatswords([ayla(), orc()], turn(ayla=retreat()))
    assert (t.rollers, t.status["ayla"]) == ([], "standing")


def test_a_runner_that_falls_stays_where_it_was():
    t = greatswords([ayla(hp=1), bo(), orc()], turn(ayla=retreat(), orc=attack("ayla", dice=[9])))
    assert (t.status["ayla"], t.at["ayla"]) == ("down", [0, 0])


@pytest.mark.parametrize(
    ("speed", "answers", "status"),
    [
        (25, [], "fled"),
        (30, ["stay"], "fled"),
        (30, ["follow"], "standing"),
        (60, ["follow"], "standing"),
    ],
)
def test_it_is_out_of_melee_unless_one_as_fast_follows(speed, answers, status):
    t = greatswords(
        [ayla(), orc(speed=speed)],
        turn(ayla=retreat(), orc={"choose": answers}),
        turn(ayla=retreat()),
    )
    assert t.status["ayla"] == status


def test_out_of_melee_it_has_fled_before_anyone_rolls():
    t = greatswords([ayla(0, 0), bo(0, 9), orc(2, 0)], turn(ayla=retreat(), orc=attack("ayla")))
    assert (t.status["ayla"], t.at["ayla"], t.rollers) == ("fled", [0, 0], [])


@pytest.mark.parametrize(
    ("face", "pause", "status"), [(9, 0, "fled"), (9, 1, "standing"), (2, 0, "standing")]
)
def test_it_flees_from_melee_only_in_the_round_after_disengaging(face, pause, status):
    t = greatswords(
        [ayla(), orc(weapons=[PIKE])],
        turn(ayla=attack("orc", disengage=True, dice=[face]), orc=rolls(5)),
        *[turn()] * pause,
        turn(ayla=retreat()),
    )
    assert t.status["ayla"] == status


def test_a_runner_still_resists():
    t = greatswords(
        [ayla(), orc()],
        turn(ayla=retreat(dice=[11]), orc=attack("ayla", maneuver="grapple", dice=[10])),
    )
    assert (t.conditions["ayla"], t.at["ayla"]) == (["grapple"], [0, 0])
