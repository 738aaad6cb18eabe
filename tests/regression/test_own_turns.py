"""Scripts, what-ifs, extracts and tests of fights in which each declares on its own turn."""

import tomllib

import pytest

import affray
from affray.engine import OldSchool
from affray.engine.kit.registry import RULESETS
from affray.events import ConditionGained, Declare
from affray.regression.checking.departure import fight_departure, rerun_departure


class MoveThenAct(OldSchool, frozen=True):
    """In order of id, a move and then an action. A blow does what its dice show."""

    name = "move-then-act"
    revision = 1
    blind_declarations = False
    melee_holds = False

    dice: str = "1d6"

    def play_round(self, table):
        for who in table.combatants():
            if (yield from table.ask(who, "move", actions=["move"])).to:
                yield from table.walk(who)
            yield from table.ask(who, "action", actions=["attack", "other"])
            yield from table.attack(who, self.strike)
            yield from table.act(who)
            yield from table.end_step()

    def strike(self, table, who, target):
        roll = yield from table.roll(who, "damage", target, self.dice, rule="X1")
        yield from table.wound(target, roll.total, who, "X1")


class Both(MoveThenAct, frozen=True):
    name = "opening-and-turns"
    blind_declarations = True


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    for ruleset in MoveThenAct, Both:
        monkeypatch.setitem(RULESETS, ruleset.name, {1: ruleset})


def duel(*rounds, ruleset="move-then-act", **more):
    combatants = [
        {"id": "ann", "side": "red", "hp": 10, "at": [0, 0]},
        {"id": "bob", "side": "blue", "hp": 10, "at": [1, 0]},
    ]
    script = {"rounds": list(rounds)} if rounds else {}
    return {"ruleset": ruleset, "combatants": combatants, **script, **more}


def played(*rounds, **more):
    return affray.run(duel(*rounds, **more)).fight


def hp(fight):
    return [who.hp for who in fight.state.combatants.values()]


MOVE, HIT_ANN, HIT_BOB = {"action": "move", "to": [1, 1]}, {"targets": "ann"}, {"targets": "bob"}
ROUND = {"declare": {"ann": [MOVE, HIT_BOB], "bob": HIT_ANN}, "dice": {"ann": [4], "bob": [3]}}


def test_a_list_answers_in_order_and_a_lone_action_waits_for_its_ask():
    fight = played(ROUND, ROUND | {"declare": {"ann": HIT_BOB, "bob": [{}, HIT_ANN]}})
    assert (hp(fight), fight.state.combatants["ann"].at) == ([4, 2], (1, 1))


def test_a_declaration_that_is_never_asked_for_is_an_error_unless_its_combatant_fell():
    with pytest.raises(affray.BadInput, match=r"rounds.1.declare.ann: .* may be `move`"):
        played({"declare": {"ann": [HIT_BOB, MOVE]}, "dice": {"ann": [4]}})
    with pytest.raises(affray.Refused, match=r"rounds.1.declare.eve"):
        played({"declare": {"eve": MOVE}})
    assert hp(played(ROUND | {"gm": [{"damage": 9, "target": "bob"}], "dice": {"ann": [4]}})) == [
        10,
        0,
    ]


def test_the_gm_acts_before_the_turns_and_at_one_and_a_script_stops_at_one():
    acts = [{"damage": 1, "target": "ann"}, {"damage": 2, "target": "ann"}]
    heal = {"pause": 4, "heal": 1, "target": "bob"}  # after ann's move, action and roll
    fight = played(
        {
            "gm": acts,
            "declare": {"ann": HIT_BOB},
            "dice": {"ann": [4]},
            "interrupt": [heal],
            "stop": 5,
        }
    )
    assert hp(fight) == [7, 7]
    assert (fight.pending[0].actor, fight.pending[0].purpose) == ("bob", "action")


def test_each_of_two_ruled_actions_has_its_own_ruling():
    spell = {"action": "other", "note": "a spell"}
    rulings = [[{"target": "bob", "damage": 1}], [{"target": "bob", "effect": "blind"}]]
    scripted = {"declare": {"ann": [spell, spell]}, "rule": {"ann": rulings}}
    fight = played(scripted, ruleset=Both.name)
    assert [one.effect for one in fight.events if isinstance(one, ConditionGained)] == ["blind"]
    assert tomllib.loads(affray.extract(fight.lines))["rounds"][0]["rule"] == {"ann": rulings}


@pytest.mark.parametrize("sealed", [False, True])
@pytest.mark.parametrize(
    ("ruleset", "rules"),
    [
        (MoveThenAct.name, {"dice": "1d4!"}),
        (Both.name, {"dice": "2d6kh1"}),
        ("classic", {"turns": "own", "initiative": "individual"}),
    ],
)
def test_a_live_fight_is_extracted_and_played_again_at_each_pause(ruleset, rules, sealed):
    scenario = duel(ruleset=ruleset, rules=rules | {"max_rounds": 3})
    fight = affray.Fight.start(scenario, seed=1, sealed=sealed)
    for step in range(100):
        if fight.over:
            break
        request = fight.pending[0]
        attack = {"targets": ["bob" if request.actor == "ann" else "ann"]}
        if step % 4 == 2:
            fight.gm(heal=1, target="ann")
        elif request.kind == "declare" and request.purpose != "move":
            fight.declare(request.actor, **attack)
        else:
            fight.default(request)
        extracted = affray.run(tomllib.loads(affray.extract(fight.lines))) if step > 1 else None
        assert extracted is None or extracted.fight.result() == fight.result()
    assert fight.over
    assert rerun_departure(fight.lines) is None
    again = affray.whatif(fight.lines)
    assert (again.difference, again.misfits, again.improvised) == (None, (), 0)
    assert again.now == again.was


def test_a_what_if_changes_only_the_ask_that_its_declaration_fits():
    found = affray.whatif(
        played(ROUND).lines, declare={1: {"ann": {"action": "other", "note": "x"}}}
    )
    assert (hp(found.branch), found.branch.state.combatants["ann"].at) == ([7, 10], (1, 1))
    with pytest.raises(affray.BadInput, match="no further declaration"):
        affray.whatif(played(ROUND).lines, declare={1: {"ann": [HIT_BOB, MOVE]}})


def test_a_what_if_of_an_unfinished_fight_waits_at_the_same_turn():
    fight = affray.Fight.start(duel(), seed=1)
    fight.declare("ann", **MOVE)
    found = affray.whatif(fight.lines, stats={"bob": {"hp": 3}})
    assert found.improvised == 0
    assert (found.branch.pending[0].actor, found.branch.pending[0].purpose) == ("ann", "action")


@pytest.mark.parametrize(("was", "now"), [("blind", "own"), ("own", "blind")])
def test_a_what_if_carries_declarations_between_blind_rounds_and_own_turns(was, now):
    scripted = {"declare": {"ann": HIT_BOB, "bob": HIT_ANN}}
    fight = played(scripted, ruleset="classic", rules={"turns": was}, seed=1)
    found = affray.whatif(fight.lines, rules={"turns": now})
    declared = {
        one.actor: one.declaration.targets for one in found.branch.events if type(one) is Declare
    }
    assert (declared, found.improvised) == ({"ann": ("bob",), "bob": ("ann",)}, 0)


def test_a_recording_notices_another_declaration_on_a_turn():
    other = ROUND | {"declare": ROUND["declare"] | {"ann": [MOVE | {"to": [0, 1]}, HIT_BOB]}}
    found = fight_departure(played(ROUND).lines, played(other).lines)
    assert found.values == "declaration.to [1,1] → [0,1]"


def test_a_script_lists_each_face_of_dice_that_explode():
    fight = played(ROUND | {"dice": {"ann": [4, 4, 1], "bob": [2]}}, rules={"dice": "1d4!"})
    assert hp(fight) == [8, 1]
    assert (
        affray.whatif(fight.lines, stats={"bob": {"hp": 20}}).now["combatants"]["bob"]["hp"] == 11
    )
