"""A transcript that stops fitting the rules is told the arithmetic that led there."""

import pytest

import affray
from tests.scripts import BOTH, duel, exchange

SWORD = {"name": "sword", "damage": "1d8"}
BOB = {"id": "bob", "side": "party", "hp": 9, "attack": 3, "weapons": SWORD}
TROLL = {"id": "troll", "side": "foes", "hp": 9}
RAT = {"id": "rat", "side": "foes", "hp": 1}


def error_of(scenario):
    with pytest.raises((affray.BadInput, affray.Refused)) as caught:
        affray.run(scenario)
    return str(caught.value)


def strike(bob, troll, **more):
    return {"declare": {"bob": {"targets": "troll"}}, "dice": {"bob": bob, "troll": troll}, **more}


def steps(*rounds):
    return {"ruleset": "steps", "combatants": [BOB, TROLL, RAT], "rounds": rounds}


@pytest.mark.parametrize(
    ("scripted", "problem", "why"),
    [
        (strike([10, 8], 10), "cannot show [8]", "3 is 1 step up: rung 2, for d6 damage."),
        (strike([10], 10), "a face is missing", "3 is 1 step up: rung 2, for d6 damage."),
        (strike([10, 8], 13), "[8] is left over", "0 is a tie: rung 1, for 1 damage."),
        (strike(1, 19), "missing for troll's free", "troll chooses to riposte, by default."),
        (strike(1, 11, choose={"troll": "riposte"}), "not on offer", "rung −2, for no damage."),
        (strike(1, 5, choose={"troll": "harm"}), "is left over", "rung 0, for no damage."),
    ],
)
def test_a_wrong_die_or_answer_is_told_with_the_sum_before_it(scripted, problem, why):
    message = error_of(steps(strike(1, 5), scripted))
    assert problem in message
    assert message.endswith(why)
    assert message.count("bob attacks troll with") == 1


def test_dice_for_one_who_was_left_undeclared():
    assert error_of(duel(exchange(9, 9) | {"declare": {"ayla": BOTH["ayla"]}})).endswith(
        "In this round: Orc holds."
    )


@pytest.mark.parametrize("declare", [{"troll": {"targets": "bob"}}, {"bob": {"targets": "TROLL"}}])
def test_a_fight_with_the_fallen_is_told_how_it_fell(declare):
    message = error_of(steps(strike([10, 9], 6), {}, {"declare": declare}))
    assert "it is down (C1). In round 1: bob attacks troll with 10 + 3 attack = 13," in message
    assert message.endswith("troll takes 9 damage from bob, leaving 0 hp. troll goes down.")


def test_a_fall_that_was_rewound_is_not_the_one_told():
    again = {"gm": [{"heal": 1, "target": "troll"}, {"damage": 5, "target": "troll"}]}
    rounds = strike([10, 9], 6), {}, again, {"gm": {"rewind": 3}}, strike(1, 1)
    assert "In round 1: bob attacks" in error_of(steps(*rounds))


def test_a_round_after_the_end_is_told_the_last_blow():
    message = error_of(duel(exchange(14, 1), exchange(1, 1), orc={"hp": 3}))
    assert "drop this one. In round 1: Ayla rolls 14 + 3 CR = 17 against Orc's AC 14" in message


def test_an_error_that_no_sum_caused_is_left_alone():
    assert error_of(duel({"declare": {"alya": {}}})).endswith("did you mean 'ayla'?")


def test_a_round_after_the_limit_is_told_the_limit_and_no_earlier_fall():
    scenario = steps(strike([10, 9], 6), {}) | {"rules": {"max_rounds": 1}}
    assert error_of(scenario).endswith("Or raise `max_rounds` in `rules`, which ended it (C9).")
