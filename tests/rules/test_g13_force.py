"""G13: pushing, and other maneuvers."""

import pytest

from tests.rules.table import attack, ayla, greatswords, orc, refused, rolls, turn, unusable


@pytest.mark.parametrize(
    ("face", "at"),
    [
        (8, {"ayla": [0, 0], "orc": [2, 0]}),
        (7, {"ayla": [0, 0], "orc": [1, 0]}),
        (6, {"ayla": [-1, 0], "orc": [1, 0]}),
    ],
)
@pytest.mark.parametrize(
    "other",
    [rolls(7), attack("ayla", dice=[7]), attack("ayla", force=True, dice=[7])],
    ids=["resists", "attacks", "forces too"],
)
def test_whichever_wins_the_one_contest_moves_the_other(face, at, other):
    assert (
        greatswords(
            [ayla(), orc()], turn(ayla=attack("orc", force=True, dice=[face]), orc=other)
        ).at
        == at
    )


@pytest.mark.parametrize(("answer", "square"), [("n", [1, 1]), ("sw", [0, -1]), ("none", [1, 0])])
def test_the_winner_chooses_the_direction(answer, square):
    t = greatswords(
        [ayla(), orc()],
        turn(ayla=attack("orc", force=True, dice=[9], choose=[answer]), orc=rolls(2)),
    )
    assert t.at["orc"] == square


def test_a_maneuver_does_no_damage_and_is_no_critical():
    t = greatswords(
        [ayla(), orc()],
        turn(ayla=attack("orc", maneuver="grapple", dice=[20]), orc=attack("ayla", dice=[13])),
        criticals=True,
    )
    assert (t.hp, t.conditions["orc"]) == ({"ayla": 17, "orc": 20}, ["grapple"])


def test_a_lost_maneuver_does_not_backfire():
    t = greatswords(
        [ayla(), orc()], turn(ayla=attack("orc", maneuver="grapple", dice=[15]), orc=rolls(19))
    )
    assert (t.hp["orc"], t.conditions) == (20, {"ayla": [], "orc": []})


def test_maneuvers_lists_those_allowed():
    def attempt(name):
        return greatswords(
            [ayla(), orc()],
            turn(ayla=attack("orc", maneuver=name, dice=[9]), orc=rolls(2)),
            maneuvers=["disarm", "trip"],
            effects={"trip": {}},
        )

    assert attempt("disarm").weapon["orc"] == "unarmed"
    assert attempt("trip").conditions["orc"] == ["trip"]
    with refused("unknown_option"):
        attempt("grapple")


def test_a_maneuver_must_be_an_effect():
    with unusable("rules.maneuvers"):
        greatswords([ayla(), orc()], maneuvers=["trip"])
