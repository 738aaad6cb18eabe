"""S9: counters and ripostes."""

import pytest

from tests.rules.table import SWORD, attack, ayla, hold, inflict, orc, retreat, rolls, steps, turn


def test_it_is_a_plain_strike_and_costs_no_turn():
    own = attack(
        "ayla", defense="counter", style="heavy", goals=["maim"], modifier=5, dice=[10, 6, 10]
    )
    t = steps(
        [ayla(), orc(attack=1, weapons=[SWORD | {"bonus": 2}])],
        turn(ayla=attack("orc", dice=[4, 12, 16]), orc=own),
    )
    assert (t.totals("orc"), t.dice("orc")) == ([13, 6, 16], ["d20", "d6", "d20"])
    assert (t.hp["ayla"], t.conditions["ayla"]) == (14, [])


def test_it_has_conditions_and_a_changed_strike():
    t = steps(
        [ayla(), orc()],
        turn(ayla=inflict("orc", "maim")),
        turn(ayla=attack("orc", dice=[3, 9]), orc=hold(defense="counter", dice=[10])),
        styles={"strike": {"roll": 1, "size": 0}},
    )
    assert t.totals("orc") == [9]


@pytest.mark.parametrize(("defense", "total"), [("dodge", 11), ("parry", 13), ("counter", 11)])
def test_the_target_defends_as_declared_but_dodges_for_a_counter(defense, total):
    t = steps(
        [ayla(dodge=1, parry=3), orc()],
        turn(
            ayla=attack("orc", defense=defense, dice=[4, 10]),
            orc=hold(defense="counter", dice=[10]),
        ),
    )
    assert (t.totals("ayla"), t.rollers) == ([4, total], ["ayla", "orc", "ayla"])


@pytest.mark.parametrize(
    "part",
    [hold(defense="counter", dice=[1]), rolls(20, 1, choose=["riposte"])],
    ids=["counter", "riposte"],
)
def test_it_opens_no_reaction(part):
    t = steps([ayla(), orc()], turn(ayla=attack("orc", dice=[1, 20]), orc=part))
    assert "ayla" not in [actor for actor, _, _ in t.choices]


def test_it_happens_at_once_and_can_end_the_fight():
    t = steps(
        [ayla(hp=1), orc()],
        turn(ayla=attack("orc", dice=[4, 10]), orc=retreat(defense="counter", dice=[10])),
    )
    assert t.end == ("won", "foes", 1)
