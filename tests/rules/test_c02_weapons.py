"""C2: weapons, switching, dropping and missiles."""

import pytest

from tests.rules.table import (
    BOW,
    KNIFE,
    SPEAR,
    SWORD,
    Played,
    attack,
    ayla,
    bo,
    both,
    greatswords,
    hold,
    inflict,
    orc,
    rat,
    refused,
    retreat,
    scratch,
    steps,
    turn,
    unusable,
    waiting,
)


@both
def test_the_first_weapon_is_in_hand(play):
    t = play([ayla(weapons=[KNIFE, SWORD]), orc(weapons=[])])
    assert t.weapon == {"ayla": "knife", "orc": "unarmed"}


@both
@pytest.mark.parametrize(
    ("fields", "key"),
    [({"reach": 35}, ".reach"), ({"reach": 4}, ".reach"), ({"reach": 10, "range": 30}, "")],
)
def test_reach_is_5_to_30_and_never_beside_range(play, fields, key):
    with unusable(f"combatants.ayla.weapons.1{key}"):
        play([ayla(weapons=[SWORD | fields]), orc()])


@both
@pytest.mark.parametrize(("fields", "x"), [({}, 1), ({"reach": 14}, 2), ({"reach": 30}, 6)])
def test_reach_ends_where_it_says(play, fields, x):
    armed = ayla(0, 0, speed=0, weapons=[SWORD | fields])
    assert play([armed, orc(x, 0)], turn(**scratch(play, "ayla", "orc"))).hp["orc"] == 19
    assert play([armed, orc(x + 1, 0)], turn(ayla=attack("orc"))).rollers == []


@both
def test_a_switch_lasts(play):
    t = play([ayla(weapons=[SWORD, KNIFE]), orc()], turn(ayla=hold(weapon="knife")), turn())
    assert t.weapon["ayla"] == "knife"


@both
def test_a_switch_waits_for_contest(play):
    fight = play.start([ayla(weapons=[SWORD, KNIFE]), orc()])
    fight.declare("ayla", weapon="knife")
    assert Played(fight).weapon["ayla"] == "sword"
    fight.declare("orc")
    assert Played(fight).weapon["ayla"] == "knife"


def test_everyone_has_switched_before_the_first_turn():
    t = steps(
        [ayla(0, 0), orc(4, 0, weapons=[SWORD, SPEAR])],
        turn(ayla=attack("orc"), orc=hold(weapon="spear")),
    )
    assert (t.at["ayla"], t.rollers) == ([2, 0], [])


@both
def test_whoever_drops_a_weapon_holds_the_first_that_is_left(play):
    roster = [ayla(), orc(weapons=[SWORD, SPEAR, KNIFE])]
    first = turn(ayla=inflict("orc", "disarm"), orc=hold(weapon="spear"))
    again = turn(ayla=inflict("orc", "disarm"))
    held = [play(roster, first, *[again] * n).weapon["orc"] for n in range(4)]
    assert held == ["sword", "knife", "unarmed", "unarmed"]


def test_unarmed_has_damage_2():
    assert (
        greatswords([ayla(weapons=[]), orc()], turn(ayla=attack("orc", dice=[19]))).hp["orc"] == 18
    )


@both
def test_unarmed_may_be_named_only_while_it_is_in_hand(play):
    fight = play.start([ayla(), orc(weapons=[])])
    fight.declare("orc", weapon="unarmed")
    with refused("needs_weapon"):
        fight.declare("ayla", weapon="unarmed")


@both
def test_a_dropped_weapon_cannot_be_named(play):
    t = play([ayla(), orc()], turn(orc=inflict("ayla", "disarm")))
    with refused("needs_weapon"):
        t.fight.declare("ayla", weapon="sword")


@both
def test_of_two_weapons_alike_the_one_not_dropped_can_be_named(play):
    t = play(
        [ayla(weapons=[KNIFE, SWORD, KNIFE]), orc()],
        turn(orc=inflict("ayla", "disarm")),
        turn(ayla=hold(weapon="knife")),
    )
    assert t.weapon["ayla"] == "knife"


@both
def test_a_missile_weapon_threatens_nobody(play):
    fight = play.start([ayla(0, 0), orc(1, 0, weapons=[BOW])])
    fight.declare("ayla", action="move", to=[-3, 0])
    assert waiting(fight) == [("declare", "orc")]


@both
@pytest.mark.parametrize(("x", "stop"), [(1, 0), (6, 0), (7, 1), (12, 6)])
def test_an_archer_walks_until_the_target_is_in_range(play, x, stop):
    t = play([ayla(0, 0, weapons=[BOW]), orc(x, 0)], turn(**scratch(play, "ayla", "orc")))
    assert (t.at["ayla"], t.hp["orc"]) == ([stop, 0], 19)


@pytest.mark.parametrize(
    ("play", "fields"),
    [
        (greatswords, {"targets": ["orc", "rat"]}),
        (greatswords, {"beleaguer": True}),
        (greatswords, {"interpose": True}),
        (greatswords, {"disengage": True}),
        (greatswords, {"force": True}),
        (greatswords, {"maneuver": "grapple"}),
        (steps, {"defense": "parry"}),
        (steps, {"goals": ["close"]}),
    ],
)
def test_what_a_missile_weapon_cannot_do(play, fields):
    with refused("needs_weapon"):
        play([ayla(weapons=[BOW]), orc(), rat()], turn(ayla=attack("orc") | fields))


def test_a_missile_gains_nothing_against_a_runner():
    t = greatswords(
        [ayla(weapons=[BOW]), bo(), orc(ac=12, shield=2)],
        turn(ayla=attack("orc", dice=[15]), orc=retreat()),
    )
    assert t.hp["orc"] == 17
