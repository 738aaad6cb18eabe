"""The GM's dice, and acts on groups and items (C11, C12)."""

import pytest

import affray
from affray.events import Joined, Revealed, Rolled, StatSet
from tests.abilities.game import Game, everywhere
from tests.rules.table import ayla, bo, orc, rat, refused

SCENARIO = {"ruleset": "greatswords", "combatants": [ayla(), orc(count=2), rat()]}


def test_the_gm_rolls_on_the_record():
    fight = affray.Fight.start(SCENARIO, dice="entered")
    request = fight.pending[0].id
    with refused("bad_faces"):
        fight.gm(roll="2d6x10")
    (_, roll) = fight.gm(roll="2d6×10", faces=[3, 4], needs=71, reason="the rope")
    assert (roll.who, roll.total, roll.success, roll.source) == ("", 70, False, "entered")
    assert fight.pending[0].id == request
    assert affray.audit(fight.lines).sound


@pytest.mark.parametrize("dice", ["seed", "committed"])
def test_the_gms_rolls_are_audited_and_each_has_its_own_faces(dice):
    fight = affray.Fight.start(SCENARIO, dice=dice)
    rolls = [fight.gm(roll="10d100")[1] for _ in range(2)]
    with refused("bad_faces"):
        fight.gm(roll="d6", faces=6)
    fight.gm(end=True)
    report = affray.audit(fight.lines)
    assert rolls[0].faces != rolls[1].faces
    assert (report.sound, report.rolls.unrevealed) == (True, 0)
    assert any(isinstance(event, Revealed) for event in fight.events) == (dice == "committed")


def test_damage_takes_dice_and_aims_at_a_group_or_a_side():
    game = Game("steps", ayla(), orc(count=2), rat())
    game.fight.gm(damage="1d6+1", faces=[4], target="orc")
    game.fight.gm(heal="d4", faces=[2], target="foes")
    assert game.hp("orc-1", "orc-2", "rat", "ayla") == [17, 17, 20, 20]
    with refused("bad_act"):
        game.fight.gm(damage="lots", target="orc")


@everywhere
def test_a_ruling_takes_dice_which_its_actor_rolls(ruleset):
    game = Game(ruleset, ayla(), orc())
    game.fight.declare("ayla", action="other", does={"target": "orc", "damage": "2d6-1"})
    game.fight.declare("orc")
    while (request := game.fight.pending[0]).kind == "roll":
        game.fight.roll(request.actor, [5, 6] if request.dice == "2d6" else 1)
    assert game.hp("orc") == [10]
    assert game.events(Rolled)[-1].who == "ayla"


def test_items_are_given_and_taken():
    game = Game("classic", ayla(items="rope"), bo(), orc())
    game.fight.gm(give="healing_potion", count=2, target="party")
    game.fight.gm(take="rope", target="party")
    assert game["ayla"].items == game["bo"].items == ("healing_potion",) * 2
    assert game.fight.menu("bo").abilities["healing_potion"].uses == 2
    with refused("bad_target"):
        game.fight.gm(take="rope", target="party")


def test_one_who_was_removed_is_brought_back_beside_its_allies_if_its_square_is_taken():
    game = Game("classic", ayla(0, 0), bo(0, 5), orc(3, 0))
    game.fight.gm(remove=True, target="bo")
    game.fight.gm(place=[0, 5], target="orc")
    game.fight.gm(bring_back=True, target="bo")
    assert (game["bo"].status, game["bo"].at) == ("standing", (0, 0))
    assert "bo" in [request.actor for request in game.fight.pending]
    with refused("bad_target"):
        game.fight.gm(bring_back=True, target="bo")


def test_newcomers_are_numbered_on_and_join_the_side_as_it_is_spelt():
    fight = affray.Fight.start(SCENARIO, seed=1)
    events = fight.gm(add=orc(count=2) | {"side": "Foes "})
    joined = [event.sheet for event in events if isinstance(event, Joined)]
    assert [(sheet.id, sheet.side) for sheet in joined] == [("orc-3", "foes"), ("orc-4", "foes")]
    script = {"seed": 1, "rounds": [{"gm": [{"add": orc(count=2)}, {"add": orc(count=1)}]}]}
    assert "orc-5" in affray.run(SCENARIO | script).fight.state.combatants


@everywhere
def test_a_rest_gives_spent_spells_back_to_those_who_have_them(ruleset):
    game = Game(ruleset, ayla(abilities="magic_missile"), bo(), orc())
    missile = {"ability": "magic_missile", "targets": ["orc"]}
    game.play(ayla=missile, dice=[1])
    with refused("bad_act"):
        game.fight.gm(set={"magic_missile": -1}, target="ayla")
    with refused("unknown_option"):
        game.fight.gm(set={"magic_missile": 1}, target="bo")
    game.fight.gm(set={"magic_missile": 2}, target="party")
    (change,) = game.events(StatSet)
    assert (change.who, change.was, change.value) == ("ayla", 0, 2)
    game.play(ayla=missile, dice=[2])
    assert (game.hp("orc"), game["ayla"].uses, game["bo"].uses) == ([15], {"magic_missile": 1}, {})
    game.fight.gm(rewind=2)
    assert game["ayla"].uses == {"magic_missile": 0}


CELL = {"rows": [".."], "per_square": 1}


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        ({"damage": 3, "faces": [3], "target": "orc"}, "`faces` go with dice"),
        ({"give": "coin", "count": 1000, "target": "ayla"}, "items for one combatant"),
        ({"add": bo(hp=0, max_hp=5, down=True)}, "must be standing"),
        ({"add": bo(0, 0)}, "no room for bo"),
        ({"enter": "rat"}, "no room for rat"),
    ],
)
def test_an_act_that_cannot_be_done_says_why(act, cause):
    roster = ayla(0, 0, items="rope"), orc(1, 0), rat(1, 0, reserve=True)
    fight = Game("classic", *roster, ground=CELL).fight
    with pytest.raises(affray.Refused, match=cause):
        fight.gm(**act)


def test_nobody_is_brought_back_to_a_full_map():
    fight = Game("classic", ayla(0, 0), bo(1, 0), orc(2, 0), ground=CELL | {"rows": ["..."]}).fight
    fight.gm(remove=True, target="bo")
    fight.gm(add=rat(1, 0))
    with pytest.raises(affray.Refused, match="no room for bo"):
        fight.gm(bring_back=True, target="bo")
