"""What an explanation adds to an event: how far, who was in the way, and which option held."""

import pytest

import affray
from affray.replays.explain import account, explain, explanations
from tests.fights import hosted
from tests.logs import forged, line_of, lines_of
from tests.scripts import BOTH, case, duel, exchange, log_of

ATTACK = {"ayla": {"targets": "orc"}}
SPEAR = {"weapons": [{"name": "spear", "damage": 6, "reach": 10}]}


def why(scenario, kind, **fields):
    log = log_of(scenario)
    return text(explain(log, lines_of(log, kind, **fields)[-1]))


def text(explanation):
    return "\n".join(reason.text for reason in explanation.reasons)


def apart(squares, declare=ATTACK, ayla=(), **more):
    ayla = {"at": [0, 0], **dict(ayla)}
    return duel({"declare": declare}, ayla=ayla, orc={"at": [squares, 0]}, seed=1, **more)


def with_wolf(scenario, at):
    wolf = {"id": "wolf", "name": "Wolf", "side": "foes", "hp": 9, "at": at}
    return scenario | {"combatants": [*scenario["combatants"], wolf]}


def steps(declare, dice, ayla=(), orc=(), **more):
    sword = {"hp": 20, "weapons": [{"name": "sword", "damage": "d8"}]}
    combatants = [
        {"id": "ayla", "side": "party", "initiative": 1, **sword, **dict(ayla)},
        {"id": "orc", "side": "foes", **sword, **dict(orc)},
    ]
    rounds = [{"declare": declare, "dice": dice}]
    return {"ruleset": "steps", "combatants": combatants, "rounds": rounds, **more}


def test_an_attack_that_falls_short_gives_the_whole_walk_and_the_gap():
    told = why(apart(9), "lapsed")
    assert "Ayla walks 30 ft" in told
    assert "Orc is 15 ft away, and Ayla's reach is 5 ft (sword)." in told
    assert "speed of 30 ft allows no further step" in told
    assert "That makes 30 ft this round." in why(apart(9), "moved")


@pytest.mark.parametrize(
    ("scenario", "reason"),
    [
        (with_wolf(apart(5), [2, 1]), "next to an enemy, here Wolf."),
        (apart(5, rules={"walking": False}), "`walking` is off"),
        (apart(5, {"ayla": {"targets": "orc", "interpose": True}}, SPEAR), "does not walk"),
        (case("s07-held-off"), "by a longer reach, here by "),
    ],
)
def test_what_stopped_a_walker_is_named(scenario, reason):
    told = why(scenario, "lapsed")
    assert reason in told
    assert "speed" not in told


def test_the_enemy_that_foiled_a_disengage_is_named():
    scenario = with_wolf(apart(1), [0, 1])
    declare = {"ayla": {"targets": "orc", "disengage": True}}
    scenario["rounds"] = [{"declare": declare, "dice": {"ayla": 10, "orc": 2}}]
    assert "and so Wolf too" in why(scenario, "lapsed")


def test_a_disengage_with_no_roll_is_traced_to_the_attack_that_lapsed():
    scenario = apart(5, {"ayla": {"targets": "orc", "disengage": True}})
    assert "too far away" in why(scenario, "lapsed", what="disengage")


def test_a_natural_twenty_that_adds_nothing_says_why():
    assert "`criticals` is off" in why(duel(exchange(20, 2)), "damaged")
    assert "`criticals`" not in why(duel(exchange(19, 2)), "damaged")
    assert "in place of the extra damage" in why(case("g14-alternate"), "judged", critical=True)


def test_the_die_is_followed_along_the_ladder():
    # 14 against 2 is four steps, so rung 5: two sizes above the base die.
    told = why(steps(ATTACK, {"ayla": [14, 3], "orc": 2}), "damaged")
    assert "Up the ladder: d8, d10, d12." in told


def test_a_parry_that_became_a_dodge_says_so():
    declare = ATTACK | {"orc": {"defense": "parry"}}
    scenario = steps(declare, {"ayla": 9, "orc": 9})
    scenario["rounds"][0]["interrupt"] = [{"after": "orc", "effect": "disarm", "target": "orc"}]
    assert "orc holds no weapon that can parry, and so dodges." in why(scenario, "measured")


def test_a_reaction_that_was_not_offered_is_accounted_for():
    scenario = steps(ATTACK, {"ayla": 2, "orc": 17}, SPEAR | {"at": [0, 0]}, {"at": [2, 0]})
    told = why(scenario, "choice_asked")
    assert "2 for unbalance, 3 for disarm, 4 for riposte and 5 for harm" in told
    assert "ayla is 10 ft away, and orc's reach is 5 ft (sword)." in told


def test_a_turn_that_never_came_is_put_down_to_the_end():
    log = log_of(steps(BOTH, {"ayla": 9, "orc": 9}, orc={"hp": 1}))
    assert "the rest of the round with it" in text(account(log, round=1, who="orc")[-1])


def test_a_ruled_effect_that_lapses_is_traced_to_the_ruling():
    fight = affray.Fight.start(duel(), seed=1)
    fight.declare("ayla", action="other", note="a trick", by="seat")
    fight.declare("orc")
    fight.rule("ayla", [{"target": "orc", "effect": "snatch"}])
    assert "The GM rules" in text(explain(fight.lines, line_of(fight.lines, "lapsed")))


def test_a_seal_never_opened_is_traced_to_its_seal():
    fight = hosted(0, sealed=True)
    for who in "ayla", "orc":
        fight.seal(who, salt=who)
    fight.declare("ayla", salt="ayla")
    fight.default(fight.pending[0])
    found = explain(fight.lines, line_of(fight.lines, "unopened"))
    assert found.reasons[0].line == line_of(fight.lines, "seal", 2)


@pytest.mark.parametrize("forgery", [{"who": "nobody"}, {"target": "nobody"}])
def test_a_forged_id_is_no_obstacle(forgery):
    log = log_of(apart(9))
    assert len(explanations(forged(log, lines_of(log, "lapsed")[0], **forgery))) == len(log)


@pytest.mark.parametrize(
    "act", [{"target": "ayla", "damage": 20}, {"target": "orc", "place": [9, 9]}]
)
def test_an_attack_that_the_gm_forestalled_says_so(act):
    scenario = apart(1)
    squire = {"id": "squire", "side": "party", "hp": 5, "at": [0, 0]}
    fight = affray.Fight.start(
        scenario | {"combatants": [*scenario["combatants"], squire]}, dice="entered"
    )
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    fight.declare("squire")
    fight.gm(**act)
    told = "\n".join(map(text, account(fight.lines, round=1, who="ayla")))
    assert told.index("The GM ") < told.index("Ayla's attack comes to nothing")


def test_an_attacker_felled_in_mid_turn_is_the_one_who_is_gone():
    scenario = steps(ATTACK, {})
    scenario["combatants"].append({"id": "squire", "side": "party", "hp": 5})
    fight = affray.Fight.start(scenario, dice="entered")
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    fight.declare("squire")
    fight.gm(target="ayla", damage=20)
    line = line_of(fight.lines, "lapsed")
    assert "comes to nothing: ayla is out of the fight." in text(explain(fight.lines, line))


def test_a_roll_still_awaited_is_not_called_forestalled():
    fight = affray.Fight.start(duel(), dice="entered")
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    fight.gm(target="orc", damage=1)
    assert "No roll" not in text(explain(fight.lines, line_of(fight.lines, "declare")))
