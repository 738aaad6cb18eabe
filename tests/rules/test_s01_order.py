"""S1: stats, base dice and the order of turns."""

import pytest

from affray.events.consequences import Ordered, PhaseChanged, TurnBegan
from tests.rules.table import (
    SWORD,
    attack,
    ayla,
    bo,
    deed,
    inflict,
    move,
    orc,
    rat,
    recover,
    rolls,
    spell,
    steps,
    turn,
    unusable,
    wolf,
)


def orders(t):
    return [list(event.order) for event in t.events(Ordered)]


@pytest.mark.parametrize("damage", ["d6", "1d6", 6])
def test_ways_to_write_a_base_die(damage):
    t = steps(
        [ayla(weapons=[SWORD | {"damage": damage}]), orc()],
        turn(ayla=attack("orc", dice=[15, 6]), orc=rolls(10)),
    )
    assert t.dice("ayla") == ["d20", "d6"]


@pytest.mark.parametrize("damage", ["d7", 5, "2d4", "1d6+1"])
def test_a_base_die_must_be_on_the_ladder(damage):
    with unusable("combatants.ayla.weapons.1.damage"):
        steps([ayla(weapons=[SWORD | {"damage": damage}]), orc()])


def test_highest_initiative_first_and_ties_alternate():
    t = steps([orc(), bo(), wolf(initiative=1), ayla(initiative=-1), rat()], turn(), turn(), turn())
    odd, even = ["wolf", "bo", "orc", "rat", "ayla"], ["wolf", "rat", "orc", "bo", "ayla"]
    assert orders(t) == [odd, even, odd]


def test_those_sent_last_keep_their_order_among_themselves():
    trip = spell(*(deed(who, effect="unbalance") for who in ("ayla", "bo", "orc")))
    t = steps(
        [ayla(initiative=9), bo(initiative=5), orc(initiative=5), rat(initiative=-9)],
        turn(rat=trip),
        turn(),
        turn(),
    )
    assert orders(t)[1:] == [["rat", "ayla", "orc", "bo"], ["ayla", "bo", "orc", "rat"]]


def test_one_who_falls_before_its_turn_has_none():
    t = steps(
        [ayla(), orc(hp=1), rat()],
        turn(ayla=attack("orc", dice=[10]), orc=attack("ayla", dice=[10])),
    )
    assert t.rollers == ["ayla", "orc"]


def test_one_who_falls_and_is_healed_before_its_turn_has_it():
    t = steps(
        [ayla(), orc(initiative=1), rat()],
        turn(
            orc=spell(deed("rat", damage=20), deed("rat", heal=1)),
            rat=spell(deed("ayla", damage=3)),
        ),
    )
    assert t.hp["ayla"] == 17


def test_one_who_was_down_when_the_round_began_has_none():
    t = steps(
        [ayla(initiative=1), bo(), orc()],
        turn(orc=spell(deed("bo", damage=20))),
        turn(ayla=spell(deed("bo", heal=5))),
    )
    assert [began.who for began in t.events(TurnBegan)].count("bo") == 1


@pytest.mark.parametrize(("initiative", "x"), [(1, 2), (-1, 8)])
def test_a_move_happens_on_the_turn(initiative, x):
    parts = (
        {"ayla": attack("orc", dice=[9]), "orc": move(9, 0, dice=[10])}
        if initiative > 0
        else {"ayla": attack("orc"), "orc": move(9, 0)}
    )
    assert steps([ayla(0, 0, initiative=initiative), orc(2, 0)], turn(**parts)).at["orc"] == [x, 0]


@pytest.mark.parametrize(("initiative", "weapon"), [(1, "unarmed"), (-1, "sword")])
def test_recovering_happens_on_the_turn(initiative, weapon):
    assert (
        steps(
            [ayla(initiative=initiative), orc()],
            turn(ayla=recover(), orc=inflict("ayla", "disarm")),
        ).weapon["ayla"]
        == weapon
    )


def test_each_attack_has_its_contest_and_resolve_and_the_round_one_aftermath():
    t = steps(
        [ayla(), orc()], turn(ayla=attack("orc", dice=[10, 10]), orc=attack("ayla", dice=[10, 10]))
    )
    phases = [change.phase for change in t.events(PhaseChanged) if change.round == 1]
    assert phases == ["declare", "contest", "resolve", "contest", "resolve", "aftermath"]
