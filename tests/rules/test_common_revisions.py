"""What revision 2 of the common rules corrects. A scenario that pins `revision` keeps the first."""

import pytest

import affray
from tests.abilities.game import use
from tests.rules.table import (
    Played,
    attack,
    ayla,
    bo,
    classic,
    deed,
    greatswords,
    orc,
    rat,
    retreat,
    spell,
    steps,
    turn,
    wolf,
)

rulesets = pytest.mark.parametrize("play", [greatswords, steps, classic], ids=lambda one: one.name)


def start(play, roster, **more):
    return affray.Fight.start({"ruleset": play.name, "combatants": roster, **more}, seed=1)


def a_round(fight, **declarations):
    for who in [request.actor for request in fight.pending]:
        fight.declare(who, **declarations.get(who, {}))
    return fight


@pytest.mark.parametrize("play", [greatswords, steps])
@pytest.mark.parametrize(("more", "last"), [({}, 10), ({"revision": 1}, 1)])
def test_a_short_condition_does_not_cut_a_long_one(play, more, last):
    fight = start(play, [ayla(conditions={"blind": 10}), orc()], **more)
    fight.gm(effect="blind", target="ayla")
    assert fight.state.combatants["ayla"].conditions["blind"] == (1, last)


@rulesets
def test_one_with_no_speed_cannot_flee(play):
    fight = start(play, [ayla(0, 0, speed=0), orc(5, 0)])
    assert a_round(fight, ayla=retreat()).state.combatants["ayla"].stands


@rulesets
@pytest.mark.parametrize(
    ("reserve", "more", "winner"),
    [(3, {}, None), (3, {"revision": 1}, "party"), (True, {}, "party"), (101, {}, "party")],
)
def test_a_side_stays_in_while_its_reserve_is_on_the_way(play, reserve, more, winner):
    fight = start(play, [ayla(), orc(), rat(reserve=reserve)], **more)
    fight.gm(damage=20, target="orc")
    assert fight.state.winner == winner
    affray.play_out(fight)
    assert ("rat" in fight.state.combatants) == (winner is None)


def test_a_side_that_concedes_takes_its_reserve_with_it():
    fight = start(classic, [ayla(), orc(), rat(reserve=2), wolf()])
    fight.concede("foes")
    assert "rat" not in a_round(fight).state.combatants
    fight.concede("wild")
    assert fight.state.winner == "party"
    fight.gm(rewind=1)
    assert "rat" in a_round(fight).state.combatants


STING = {"range": 30, "does": [{"damage": 1}, {"effect": "asleep", "rounds": 5}]}


@rulesets
@pytest.mark.parametrize("conditions", [[], ["asleep"]])
def test_what_hurts_and_puts_to_sleep_does_not_wake_its_sleeper(play, conditions):
    roster = [ayla(abilities="sting"), orc(conditions=conditions)]
    fight = start(play, roster, packs="basic", abilities={"sting": STING})
    victim = a_round(fight, ayla=use("sting", "orc")).state.combatants["orc"]
    assert (victim.hp, victim.helpless) == (19, True)
    assert not a_round(fight, ayla=spell(deed("orc", damage=1))).state.combatants["orc"].helpless


@rulesets
@pytest.mark.parametrize(("more", "end"), [({}, (0, "down")), ({"revision": 1}, (1, "standing"))])
def test_no_cure_raises_one_whose_maximum_is_drained_away(play, more, end):
    fight = start(play, [ayla(hp=4), bo(), orc()], **more)
    a_round(fight, orc=spell(deed("ayla", drain="max_hp", by=9)))
    a_round(fight, bo=spell(deed("ayla", heal=5)))
    assert (Played(fight).hp["ayla"], Played(fight).status["ayla"]) == end


@rulesets
@pytest.mark.parametrize("act", [None, {"heal": 2}, {"set": {"hp": 2}}], ids=str)
@pytest.mark.parametrize(("common", "at"), [(2, (1, -1)), (1, (1, 0))])
def test_one_who_stands_up_under_an_enemy_is_moved_aside(play, act, common, at):
    """Of the four nearest squares, the one with the lowest x has an enemy, so the lowest y wins."""
    roster = [ayla(0, 0), bo(0, 0), orc(1, 0, abilities="regeneration"), rat(9, 9)]
    fight = start(play, roster, packs="basic", rules={"common_revision": common})
    fight.gm(damage=20, target="orc")
    a_round(fight, ayla={"action": "move", "to": [1, 0]})
    if act:
        fight.gm(target="orc", **act)
    else:
        a_round(a_round(fight))
    troll = fight.state.combatants["orc"]
    assert (troll.stands, troll.at, fight.state.combatants["ayla"].at) == (True, at, (1, 0))
    assert affray.audit(fight.lines).sound


def test_a_fallen_troll_that_is_drained_away_does_not_rise():
    fight = start(classic, [ayla(), orc(abilities="regeneration"), rat()])
    a_round(fight, ayla=spell(deed("orc", damage=20), deed("orc", drain="max_hp", by=20)))
    assert not fight.state.combatants["orc"].in_fight


TRIGGERS = {
    "burst": {"when": "wounds", "area": {"burst": 5}, "whom": "enemies", "does": [{"damage": 3}]},
    "feed": {
        "when": "wounds",
        "save": {"kind": "death"},
        "does": [{"heal": 2, "target": "self"}, {"damage": 1}],
    },
    "stun": {"when": "wounds", "save": {"kind": "death"}, "does": [{"effect": "stun"}]},
    "scare": {"when": "wounds", "if": [{"tag": "elf"}], "does": [{"heal": 1, "target": "self"}]},
}


@pytest.mark.parametrize(("common", "hp"), [(2, (12, 17)), (1, (10, 20))])
def test_a_killing_blow_wounds_too_but_does_nothing_more_to_the_slain(common, hp):
    roster = [ayla(hp=10, max_hp=20, abilities=list(TRIGGERS)), orc(hp=1), rat()]
    blow = turn(ayla=attack("orc", dice=[15]))
    t = greatswords(roster, blow, abilities=TRIGGERS, common_revision=common)
    assert (t.hp["ayla"], t.hp["rat"]) == hp
    assert not [one for one in t.fight.events if one.type == "lapsed"]
