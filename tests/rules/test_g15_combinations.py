"""G15: which options go together."""

import pytest

from tests.rules.table import (
    SPEAR,
    attack,
    ayla,
    bo,
    greatswords,
    orc,
    rat,
    refused,
    retreat,
    rolls,
    turn,
    waiting,
)

OPTIONS = {
    "sweep": {"targets": ["orc", "rat"]},
    "defend": {"defend": True},
    "beleaguer": {"beleaguer": True},
    "interpose": {"interpose": True},
    "disengage": {"disengage": True},
    "force": {"force": True},
    "maneuver": {"maneuver": "grapple"},
    "on_critical": {"on_critical": "blind"},
}
CONFLICTS = [("beleaguer", "sweep"), ("disengage", "interpose"), ("maneuver", "on_critical")]
ALLOWED = [(a, b) for a in OPTIONS for b in OPTIONS if a < b and (a, b) not in CONFLICTS]


def declare(fields):
    fight = greatswords.start([ayla(cr=2, weapons=[SPEAR]), orc(), rat()], criticals=True)
    fight.declare("ayla", **fields)
    return fight


@pytest.mark.parametrize(("a", "b"), ALLOWED)
def test_options_can_be_combined(a, b):
    assert ("declare", "ayla") not in waiting(declare(attack("orc") | OPTIONS[a] | OPTIONS[b]))


@pytest.mark.parametrize(("a", "b"), CONFLICTS)
def test_but_for_these(a, b):
    with refused("conflicting_options"):
        declare(attack("orc") | OPTIONS[a] | OPTIONS[b])


def test_a_runner_cannot_defend():
    with refused("conflicting_options"):
        declare(retreat(defend=True))


def test_sweep_with_interpose_is_a_contest_with_each():
    t = greatswords(
        [ayla(weapons=[SPEAR]), orc(), rat()],
        turn(
            ayla=attack("orc", "rat", interpose=True, dice=[16, 16]),
            orc=attack("ayla", dice=[13]),
            rat=attack("ayla", dice=[14]),
        ),
    )
    assert t.hp == {"ayla": 16, "orc": 16, "rat": 16}


def test_defend_with_disengage_weakens_the_roll():
    t = greatswords(
        [ayla(cr=3), orc()],
        turn(
            ayla=attack("orc", defend=True, disengage=True, dice=[12]),
            orc=attack("ayla", dice=[13]),
        ),
    )
    assert (t.hp["ayla"], t.at["ayla"]) == (20, [0, 0])


def test_beleaguer_with_interpose_strengthens_it():
    t = greatswords(
        [ayla(weapons=[SPEAR]), bo(), orc()],
        turn(
            ayla=attack("orc", beleaguer=True, interpose=True, dice=[15]),
            bo=attack("orc", beleaguer=True, dice=[2]),
            orc=attack("ayla", dice=[15]),
        ),
    )
    assert t.hp["ayla"] == 20


def test_sweep_with_maneuver_is_a_contest_with_each():
    t = greatswords(
        [ayla(), orc(), rat()],
        turn(
            ayla=attack("orc", "rat", maneuver="grapple", dice=[12, 12]),
            orc=rolls(10),
            rat=rolls(9),
        ),
    )
    assert (t.conditions["orc"], t.conditions["rat"]) == ([], ["grapple"])
