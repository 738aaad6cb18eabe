"""The script's own rules: what it lists must be used, and when the GM steps in."""

import pytest

import affray
from affray.events.commands import Declare, Seal
from affray.events.consequences import Lapsed, Skipped
from affray.regression.script import Script
from tests.rules.table import attack, ayla, bo, deed, greatswords, orc, rat, refused, turn, waiting
from tests.scripts import play_script

STRIKE = turn(ayla=attack("orc", dice=[13]))
TRADE = turn(ayla=attack("orc", dice=[13]), orc=attack("ayla", dice=[12]))


def unusable(message):
    return pytest.raises(affray.BadInput, match=message)


def play(*rounds, **top):
    document = {"ruleset": "greatswords", "combatants": [ayla(), orc(), rat()], "rounds": rounds}
    return play_script(affray.load_scenario(document | top))


def hp(fight, who):
    return fight.state.combatants[who].hp


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dice": {"ayla": [13, 4]}}, r"rounds.2.dice.ayla: \[4\] is left over"),
        ({"dice": {"ayla": []}}, "rounds.2.dice.ayla: a face is missing for ayla's combat roll"),
        ({"dice": {"ayla": [21]}}, r"rounds.2.dice.ayla: .* cannot show \[21\]"),
        ({"dice": {}}, "rounds.2.dice.ayla: there is no face .* or give a seed"),
        ({"dice": {"alya": [13]}}, "rounds.2.dice: there is no combatant 'alya'; did you mean"),
        ({"dice": {"ayla": [13], "AYLA": [13]}}, "'ayla' is given twice"),
        ({"choose": {"ayla": ["follow"]}}, "rounds.2.choose.ayla: .* is left over"),
        ({"rule": {"ayla": []}}, "rounds.2.rule.ayla: no ruling was asked for"),
        ({"interrupt": [{"pause": 2, "note": "x"}]}, "rounds.2.interrupt.1: the round never came"),
        ({"interrupt": [{"pause": 0, "note": "x"}]}, "rounds.2.interrupt.1: the round never came"),
        ({"interrupt": [{"note": "x"}]}, "rounds.2.interrupt.1: say when"),
        ({"interrupt": [{"after": [], "pause": 1, "note": "x"}]}, "interrupt.1: say when"),
        ({"interrupt": [{"after": ["ayla", "orc", "rat"], "note": "x"}]}, "so give a `pause`"),
        ({"stop": 2}, "rounds.2.stop: the round was over before pause 2"),
        ({"stop": 0}, "rounds.2.stop: .* keep only `gm`"),
    ],
)
def test_what_does_not_fit_is_named(change, message):
    with unusable(message):
        play(STRIKE, STRIKE | change)


def test_one_who_is_not_listed_rolls_from_the_seed():
    fight = play(TRADE | {"dice": {"ayla": [13]}}, seed=1)
    sources = {event.who: event.source for event in fight.events if hasattr(event, "terms")}
    assert sources == {"ayla": "entered", "orc": "seed"}


def test_a_round_after_the_end_may_hold_only_the_gms_acts():
    ending = {"gm": [{"end": True}]}
    assert play(ending, {"gm": [{"note": "good game"}]}).over
    with unusable("rounds.2: the fight was over after 0 round"):
        play(ending, {})


def test_a_refusal_names_the_round_and_leaves_it_undeclared():
    rounds = [STRIKE, turn(ayla=attack("orc"), orc=attack("rat"))]
    script = Script(greatswords.load([ayla(), orc(), rat()], *rounds))
    with pytest.raises(affray.Refused, match=r"rounds\.2\.declare\.orc: orc cannot attack"):
        list(script)
    assert not script.fight.state.this_round.declares


def test_a_refused_answer_is_placed():
    forcing = turn(ayla=attack("orc", force=True, dice=[9], choose=["up"]), orc={"dice": [2]})
    with pytest.raises(affray.Refused, match=r"choose\.ayla: the answer 'up'"):
        play(forcing)


def test_one_who_cannot_act_is_refused_even_where_nobody_can():
    stuns = [{"effect": "stun", "target": who} for who in ("ayla", "orc", "rat")]
    assert play({"gm": stuns}).state.rounds == 1
    with refused("cannot_act"):
        play({"gm": stuns} | STRIKE)


def test_an_act_after_a_declaration_does_not_undo_it():
    felling = {"damage": 20, "target": "orc"}
    fight = play(turn(ayla=attack("orc")) | {"interrupt": [{"after": "Ayla"} | felling]})
    assert [event.why for event in fight.events if isinstance(event, Lapsed)] == ["target_gone"]
    with refused("bad_target"):
        play(turn(ayla=attack("orc")) | {"gm": [felling]})


@pytest.mark.parametrize(("pause", "left"), [(1, 12), (2, 17)])
def test_an_act_comes_before_its_pause_is_answered(pause, left):
    blessing = {"pause": pause, "set": {"magic": 5}, "target": "ayla"}
    assert hp(play(TRADE | {"interrupt": [blessing]}), "orc") == left


def test_an_act_that_closes_the_declarations_cannot_swallow_one():
    stun = {"after": ["orc", "rat"], "effect": "stun", "target": "ayla"}
    with unusable("declare.ayla: an interruption closed the declarations"):
        play(turn(ayla=attack("orc")) | {"interrupt": [stun]})


def test_a_ruling_may_touch_one_who_joined_while_it_was_awaited():
    spell = turn(ayla={"action": "other"}) | {"rule": {"ayla": [deed("Bo", damage=3)]}}
    fight = play(spell | {"interrupt": [{"pause": 1, "add": bo()}]})
    assert hp(fight, "bo") == 17
    assert next(event.by for event in fight.events if isinstance(event, Declare)) == "seat"


def test_a_sealed_script_lets_the_gm_in_once_all_have_sealed():
    act = {"pause": 0, "effect": "stun", "target": "ayla"}
    fight = play(turn(ayla=attack("orc")) | {"interrupt": [act]}, sealed=True)
    assert sum(isinstance(event, Seal) for event in fight.events) == 3
    assert [event.who for event in fight.events if isinstance(event, Skipped)] == ["ayla"]
    assert affray.audit(fight.lines).sound


def test_a_script_may_stop_within_its_last_round():
    assert waiting(play(TRADE | {"dice": {"ayla": [13]}, "stop": 2})) == [("roll", "orc")]
    fight = play({"gm": [{"damage": 2, "target": "orc"}], "stop": 0})
    assert (fight.state.rounds, hp(fight, "orc")) == (0, 18)
    with unusable("rounds.1.stop: only the last round"):
        play({"stop": 0}, {})


PUSH = turn(ayla=attack("orc", force=True, dice=[19]), orc=attack("ayla", dice=[2]))


@pytest.mark.parametrize(
    ("scripted", "sealed", "place"),
    [
        (PUSH | {"choose": {"ayla": ["sideways"]}}, False, "choose.ayla"),
        (STRIKE | {"gm": [{"rewind": 9}]}, False, "gm.1"),
        (STRIKE | {"interrupt": [{"after": [], "rewind": 9}]}, False, "interrupt.1"),
        (STRIKE | {"interrupt": [{"pause": 1, "rewind": 9}]}, False, "interrupt.1"),
        (turn(orc=attack("rat")), True, "declare.orc"),
    ],
)
def test_a_refusal_is_placed_as_any_other_error_is(scripted, sealed, place):
    with pytest.raises(affray.Refused) as refusal:
        play(scripted, sealed=sealed)
    assert type(refusal.value) is affray.Refused
    assert str(refusal.value).startswith(f"rounds.1.{place}: ")
