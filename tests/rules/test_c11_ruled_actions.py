"""C11: what the GM rules that an action does."""

import pytest

import affray
from affray.events.commands import Declaration, Declare, Deed, Rule
from tests.rules.table import (
    Played,
    attack,
    ayla,
    bo,
    both,
    deed,
    greatswords,
    inflict,
    orc,
    rat,
    refused,
    retreat,
    rolls,
    spell,
    steps,
    turn,
    waiting,
)


@both
def test_a_ruled_action_does_each_of_its_deeds_at_any_distance(play):
    t = play(
        [ayla(0, 0), bo(0, 40, hp=5, max_hp=20), orc(40, 0)],
        turn(ayla=spell(deed("orc", damage=7), deed("bo", heal=4), deed("orc", effect="blind"))),
    )
    assert (t.hp, t.conditions["orc"]) == ({"ayla": 20, "bo": 9, "orc": 13}, ["blind"])


@both
@pytest.mark.parametrize(
    "what",
    [
        {},
        {"damage": 0},
        {"heal": 0},
        {"heal": -1},
        {"damage": 1, "heal": 1},
        {"heal": 1, "effect": "blind"},
    ],
)
def test_a_deed_is_exactly_one_thing_of_at_least_1(play, what):
    with pytest.raises((affray.BadInput, affray.Refused)):
        play([ayla(), orc()], turn(ayla=spell(deed("orc", **what))))


@pytest.mark.parametrize(("play", "hp"), [(greatswords, 15), (steps, 18)])
def test_healing_is_first_in_greatswords_and_as_listed_in_steps(play, hp):
    assert (
        play([ayla(), orc()], turn(ayla=spell(deed("orc", damage=5), deed("orc", heal=3)))).hp[
            "orc"
        ]
        == hp
    )


def test_a_caster_who_falls_has_still_cast_in_greatswords():
    t = greatswords(
        [ayla(), orc(hp=1), rat()],
        turn(
            ayla=attack("orc", dice=[11]),
            orc=spell(deed("ayla", damage=4), deed("ayla", effect="maim")),
        ),
    )
    assert (t.hp["ayla"], t.conditions["ayla"]) == (16, ["maim"])


def test_a_caster_who_falls_before_its_turn_has_not_in_steps():
    t = steps(
        [ayla(), orc(), rat()],
        turn(ayla=spell(deed("orc", damage=20)), orc=spell(deed("ayla", damage=4))),
    )
    assert t.hp["ayla"] == 20


def test_ruled_effects_follow_the_rolls_effects():
    t = greatswords(
        [ayla(), bo(), orc(items=["gem", "key"])],
        turn(ayla=inflict("orc", "snatch"), bo=attack("orc", on_critical="snatch", dice=[20])),
        criticals=True,
    )
    assert (t.items["bo"], t.items["ayla"]) == (["gem"], ["key"])


@both
@pytest.mark.parametrize(("heal", "hp"), [(3, 3), (50, 20)])
def test_healing_stands_the_downed_up_and_stops_at_max_hp(play, heal, hp):
    t = play(
        [ayla(), bo(), orc()],
        turn(orc=spell(deed("bo", damage=30))),
        turn(ayla=spell(deed("bo", heal=heal))),
    )
    assert (t.hp["bo"], t.status["bo"]) == (hp, "standing")


@both
def test_nothing_touches_one_that_has_fled(play):
    deeds = (
        deed("ayla", damage=3),
        deed("ayla", heal=1),
        *(deed("ayla", effect=name) for name in ("blind", "disarm", "snatch")),
    )
    t = play(
        [ayla(0, 0, hp=9, max_hp=20, items=["gem"]), bo(0, 9), orc(5, 0)],
        turn(ayla=retreat(), orc=spell(*deeds)),
    )
    assert (t.status["ayla"], t.hp["ayla"], t.conditions["ayla"]) == ("fled", 9, [])
    assert (t.weapon["ayla"], t.items["ayla"]) == ("sword", ["gem"])


def test_a_modifier_adds_to_each_declared_roll():
    t = greatswords(
        [ayla(), orc(), rat()], turn(ayla=attack("orc", "rat", modifier=3, dice=[10, 12]))
    )
    assert t.totals("ayla") == [11, 13]
    t = steps([ayla(), orc()], turn(ayla=attack("orc", modifier=-3, dice=[13]), orc=rolls(10)))
    assert t.totals("ayla") == [10]


@both
@pytest.mark.parametrize(("does", "hp"), [((), 20), ((Deed("orc", damage=7),), 13)])
def test_the_gm_rules_on_a_seats_action_once_all_are_in(play, does, hp):
    fight = play.start([ayla(), orc()])
    fight.send(Declare("ayla", Declaration(action="other", note="zap"), by="seat"))
    assert waiting(fight) == [("declare", "orc")]
    fight.declare("orc")
    assert waiting(fight) == [("rule", "ayla")]
    with refused("gm_only"):
        fight.send(Rule("ayla", (Deed("orc", damage=20),), by="seat"))
    fight.send(Rule("ayla", does, by="gm"))
    assert (Played(fight).hp["orc"], fight.result()["rounds"]) == (hp, 1)


@both
def test_a_direct_call_speaks_for_the_gm_and_does_not_wait(play):
    fight = play.start([ayla(), orc()])
    fight.declare("ayla", action="other", note="sings")
    fight.declare("orc")
    assert fight.result()["rounds"] == 1
