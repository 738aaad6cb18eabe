"""C15: a combatant that declares on its own turn."""

import copy

import pytest

import affray
from tests.rules.table import (
    BOW,
    KNIFE,
    SWORD,
    Played,
    ayla,
    bo,
    classic,
    orc,
    rat,
    refused,
    waiting,
)


def party_first(*roster, **rules):
    fight = classic.start(list(roster or (ayla(), orc())), turns="own", **rules)
    fight.roll("ayla", 6)
    fight.roll("orc", 1)
    return fight


def test_each_is_asked_as_its_turn_comes_and_knows_what_has_happened():
    fight = party_first()
    assert waiting(fight) == [("declare", "ayla")]
    with refused("not_asked"):
        fight.declare("orc", targets=["ayla"])
    fight.declare("ayla", targets=["orc"])
    fight.roll("ayla", 15)
    fight.roll("ayla", 5)
    assert (waiting(fight), fight.state.combatants["orc"].hp) == ([("declare", "orc")], 15)
    assert "attack" in fight.pending[0].menu.actions


def test_one_who_falls_first_is_never_asked():
    fight = party_first(ayla(), orc(hp=1), rat())
    fight.declare("ayla", targets=["orc"])
    fight.roll("ayla", 15)
    fight.roll("ayla", 5)
    assert waiting(fight) == [("declare", "rat")]


def test_a_declaration_is_checked_as_any_other():
    fight = party_first()
    with refused("bad_target"):
        fight.declare("ayla", targets=["ayla"])
    with refused("malformed"):
        fight.declare("ayla", targets=["orc"], by="default")
    fight.default(fight.pending[0])
    assert waiting(fight) == [("declare", "orc")]


def test_it_walks_and_switches_weapons_on_its_turn():
    fight = party_first(ayla(0, 0, weapons=[SWORD, KNIFE]), orc(4, 0))
    fight.declare("ayla", targets=["orc"], weapon="knife")
    assert (Played(fight).at["ayla"], Played(fight).weapon["ayla"]) == ([3, 0], "knife")


def test_the_gm_rules_on_a_players_action_at_once():
    fight = party_first()
    fight.declare("ayla", action="other", note="a kick", by="seat")
    assert waiting(fight) == [("rule", "ayla")]
    fight.rule("ayla", [{"target": "orc", "damage": 2}])
    assert (waiting(fight), fight.state.combatants["orc"].hp) == ([("declare", "orc")], 18)


def test_the_gm_may_step_in_and_take_the_turn_away():
    fight = party_first(ayla(), bo(), orc())
    fight.gm(damage=1, target="ayla")
    assert waiting(fight) == [("declare", "ayla")]
    fight.gm(damage=30, target="ayla")
    assert waiting(fight) == [("declare", "bo")]


def test_a_condition_from_the_gm_is_in_force_at_once():
    fight = party_first(ayla(), bo(), orc())
    fight.gm(effect="stun", target="ayla")
    assert waiting(fight) == [("declare", "bo")]


@pytest.mark.parametrize("act", [{"end": True}, {"rewind": 1}])
def test_the_gm_may_leave_the_round_during_a_turn(act):
    fight = party_first()
    fight.gm(**act)
    assert waiting(fight) == ([] if "end" in act else [("roll", "ayla")])
    assert affray.audit(fight.lines).sound


def test_a_condition_costs_the_turn_or_makes_it_run():
    effects = {"afraid": {"flees": True}}
    party = ayla(conditions="stun"), bo(conditions="afraid")
    fight = party_first(*party, orc(), effects=effects)
    assert (waiting(fight), Played(fight).status["bo"]) == ([("declare", "orc")], "fled")
    assert [one.who for one in fight.events if one.type == "skipped"] == ["ayla"]


@pytest.mark.parametrize(("weapon", "status"), [(BOW, "standing"), (SWORD, "fled")])
def test_an_archer_whose_turn_is_to_come_may_shoot_at_one_who_flees(weapon, status):
    fight = party_first(ayla(0, 0), bo(0, 1), orc(4, 0, weapons=[weapon]))
    fight.declare("ayla", action="retreat")
    assert Played(fight).status["ayla"] == status


def test_in_a_tie_both_declare_and_then_strike_together():
    fight = classic.start([ayla(hp=1), orc(hp=1)], turns="own")
    fight.roll("ayla", 3)
    fight.roll("orc", 3)
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc", targets=["ayla"])
    for who in "ayla", "ayla", "orc", "orc":
        fight.roll(who, 8 if fight.pending[0].purpose == "damage" else 20)
    assert fight.state.outcome == "draw"


@pytest.mark.parametrize("turns", ["blind", "own"])
def test_with_individual_initiative_everyone_rolls(turns):
    fight = classic.start([ayla(), bo(), orc()], turns=turns, initiative="individual")
    plans = {"ayla": ["orc"], "bo": ["orc"], "orc": ["ayla"]}
    faces, order = {"ayla": 2, "bo": 6, "orc": 4}, []
    while fight.state.round == 1:
        asked = fight.pending[0]
        if asked.kind == "declare":
            fight.declare(asked.actor, targets=plans[asked.actor])
        else:
            order += [asked.actor] if asked.purpose == "attack" else []
            fight.roll(asked.actor, faces[asked.actor])
    assert order == ["bo", "orc", "ayla"]


@pytest.mark.parametrize("again", [copy.copy, lambda fight: affray.Fight.resume(fight.lines)])
def test_a_copied_or_resumed_fight_goes_on_alike(again):
    fight = party_first()
    fight.declare("ayla")
    twin = again(fight)
    assert twin.declare("orc", targets=["ayla"]) == fight.declare("orc", targets=["ayla"])


@pytest.mark.parametrize("bot", ["sensible", "random"])
@pytest.mark.parametrize("dice", [{"seed": 1}, {"dice": "committed", "sealed": True}])
def test_bots_play_it_to_a_log_that_audits(bot, dice):
    roster = [ayla(0, 0, abilities="magic_missile"), bo(0, 1), orc(9, 0, count=3, morale=7)]
    fight = affray.Fight.start(classic.load(roster, turns="own"), **dice)
    affray.play_out(fight, bot)
    assert (fight.over, affray.audit(fight.lines).complete) == (True, True)
