"""G7: damage lands together, then effects."""

import pytest

from affray.events.consequences import Damaged, StatusChanged
from tests.rules.table import KNIFE, SWORD, attack, ayla, bo, greatswords, inflict, orc, rat, turn


def critical(*targets, effect):
    return attack(*targets, on_critical=effect, dice=[20] * len(targets))


def test_both_may_fall():
    t = greatswords(
        [ayla(hp=2), orc(hp=2)], turn(ayla=attack("orc", dice=[12]), orc=attack("ayla", dice=[12]))
    )
    assert (t.status, t.end) == ({"ayla": "down", "orc": "down"}, ("draw", None, 1))


def test_blows_add_up():
    assert (
        greatswords(
            [ayla(), bo(), orc()], turn(ayla=attack("orc", dice=[12]), bo=attack("orc", dice=[15]))
        ).hp["orc"]
        == 13
    )


def test_every_blow_is_logged_even_past_the_fall():
    t = greatswords(
        [ayla(), bo(), orc(hp=1)], turn(ayla=attack("orc", dice=[12]), bo=attack("orc", dice=[15]))
    )
    assert [blow.amount for blow in t.events(Damaged)] == [2, 5]
    assert len(t.events(StatusChanged)) == 1


def test_effects_go_by_the_rollers_id():
    t = greatswords(
        [bo(), ayla(), orc(items=["gem"])],
        turn(bo=critical("orc", effect="snatch"), ayla=critical("orc", effect="snatch")),
        criticals=True,
    )
    assert t.items == {"ayla": ["gem"], "bo": [], "orc": []}


def test_then_by_the_order_of_its_rolls():
    t = greatswords(
        [ayla(), orc(items=["gem"]), rat(items=["key"])],
        turn(ayla=critical("rat", "orc", effect="snatch")),
        criticals=True,
    )
    assert t.items["ayla"] == ["key", "gem"]


def test_the_fallen_still_have_their_effects():
    t = greatswords(
        [ayla(hp=1), bo(), orc()],
        turn(ayla=critical("orc", effect="blind"), orc=attack("ayla", dice=[11])),
        criticals=True,
    )
    assert (t.status["ayla"], t.conditions["orc"]) == ("down", ["blind"])


def test_the_fallen_can_be_disarmed_and_robbed():
    t = greatswords(
        [ayla(), bo(), orc(hp=1, items=["gem"])],
        turn(ayla=critical("orc", effect="disarm"), bo=critical("orc", effect="snatch")),
        criticals=True,
    )
    assert (t.weapon["orc"], t.items["bo"]) == ("unarmed", ["gem"])


def test_one_who_is_disarmed_has_struck_with_that_weapon():
    t = greatswords(
        [ayla(), orc()],
        turn(ayla=critical("orc", effect="disarm"), orc=attack("ayla", dice=[18])),
        criticals=True,
    )
    assert (t.weapon["orc"], t.hp["ayla"]) == ("unarmed", 12)


@pytest.mark.parametrize("second", [critical("orc", effect="disarm"), inflict("orc", "disarm")])
def test_nobody_drops_two_weapons_in_a_round(second):
    t = greatswords(
        [ayla(), bo(), orc(weapons=[SWORD, KNIFE])],
        turn(ayla=critical("orc", effect="disarm"), bo=second),
        criticals=True,
    )
    assert t.weapon["orc"] == "knife"
