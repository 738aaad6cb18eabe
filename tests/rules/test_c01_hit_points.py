"""C1: hit points that are given as dice are rolled on the record."""

import tomllib

import pytest

import affray
from affray.engine.hiding.copying import copy_of
from affray.regression.extract import extract


def scenario(**ogre):
    club = [{"name": "club", "damage": "1d6"}]
    return {
        "ruleset": "classic",
        "seed": 3,
        "combatants": [
            {"id": "ann", "side": "party", "hp": 40, "weapons": club},
            {"id": "ogre", "count": 2, "side": "foes", "hp": "4d8+3", "weapons": club, **ogre},
            {"id": "late", "side": "foes", "hp": "2d6", "reserve": 2},
        ],
    }


def rolled(fight):
    rolls = [e for e in fight.events if e.type == "rolled" and e.purpose == "hit_points"]
    return {roll.who: roll for roll in rolls}


def hold(fight):
    for request in fight.pending:
        fight.declare(request.actor, action="hold")


def test_each_rolls_its_own_as_it_enters():
    fight = affray.Fight.start(scenario())
    assert list(rolled(fight)) == ["ogre-1", "ogre-2"]
    hold(fight)
    fight.gm(add={"id": "imp", "side": "foes", "hp": "1d2-5"})
    hold(fight)
    extra = {"ogre-1": 3, "ogre-2": 3, "late": 0, "imp": -5}
    for who, roll in rolled(fight).items():
        one = fight.state.combatants[who]
        assert one.hp == one.max_hp == max(sum(roll.faces) + extra.pop(who), 1)
    assert not extra
    assert affray.audit(fight.lines).sound
    again = affray.run(tomllib.loads(extract(fight.lines))).fight
    assert again.result() == fight.result()


def test_they_last_through_a_rewind_and_a_resumed_round():
    fight = affray.Fight.start(scenario() | {"rules": {"turns": "own"}})
    hp = {who: roll.total for who, roll in rolled(fight).items()}
    fight.gm(damage=2, target="ogre-1")
    fight.gm(rewind=1)
    resumed = affray.Fight.resume(fight.lines)
    hold(resumed)
    assert {who: resumed.state.combatants[who].hp for who in hp} == hp
    assert affray.audit(resumed.lines).sound


def test_a_hidden_sides_are_in_no_copy():
    fight = affray.Fight.start(scenario() | {"hidden": ["foes"]})
    assert {roll.source for roll in rolled(fight).values()} == {"private"}
    fight.gm(add={"id": "imp", "side": "foes", "hp": "4d8"})
    for side in "party", "foes":
        copy = list(copy_of(zip(fight.lines, fight.events, strict=True), [side]))
        assert b'"faces"' not in b"".join(copy)
        assert (b"hp_dice" in b"".join(copy)) == (side == "foes")
        assert affray.audit(copy).problem is None


def test_one_seed_gives_a_hidden_side_the_same():
    hidden = rolled(affray.Fight.start(scenario() | {"hidden": ["foes"]}))
    for who, roll in rolled(affray.Fight.start(scenario())).items():
        assert hidden[who].faces == roll.faces


@pytest.mark.parametrize("dice", ["seed", "committed"])
def test_a_what_if_keeps_a_hidden_sides(dice):
    fight = affray.Fight.start(scenario() | {"hidden": ["foes"], "seed": None}, dice=dice)
    hold(fight)
    fight.gm(end=True)
    branch = affray.whatif(fight.lines).branch
    assert [one.faces for one in rolled(branch).values()] == [
        one.faces for one in rolled(fight).values()
    ]
    assert affray.audit(branch.lines).sound
    copy = copy_of(zip(branch.lines, branch.events, strict=True), ["party"])
    assert b'"4d8"' not in b"".join(copy)


def test_they_need_a_seed_where_dice_are_entered():
    with pytest.raises(affray.AffrayError, match=r"roll 4d8\+3 for ogre-1"):
        affray.Fight.start(scenario() | {"seed": None}, dice="entered")


@pytest.mark.parametrize("ogre", [{"max_hp": 30}, {"hp": "4d"}, {"hp": 5, "hp_dice": "x"}])
def test_what_does_not_go_with_them(ogre):
    with pytest.raises(affray.BadInput, match="ogre"):
        affray.Fight.start(scenario(**ogre))
