"""Slips in items, saves and orders, which must not play a different fight in silence."""

import pytest

import affray
from affray.events import Declare, Rolled
from tests.rules.table import BOW, ayla, orc

GROUND = {"rows": ["#####", "#.+.#", "#####"]}


def dungeon(*roster, ruleset="classic", **more):
    return {"ruleset": ruleset, "packs": "basic", "seed": 1, "combatants": list(roster)} | more


@pytest.mark.parametrize(
    ("potion", "arrow"), [("Healing Potion", "Arrow"), ("healing-potions", "arrows")]
)
def test_items_as_people_write_them_give_the_same_log(potion, arrow):
    def log(potion, arrow):
        hero = ayla(0, 0, hp=5, max_hp=20, weapons=[BOW | {"ammo": "arrow"}], items={potion: 1})
        loot = [{"give": arrow, "count": 4, "target": "ayla"}, {"take": arrow, "target": "ayla"}]
        rounds = [
            {"gm": loot, "declare": {"ayla": {"action": "use", "item": potion}}},
            {"declare": {"ayla": {"targets": "orc"}}},
        ]
        expect = {"combatants": {"ayla": {"items": {arrow: 2, potion: 0}}}}
        run = affray.run(dungeon(hero, orc(5, 0), rounds=rounds, expect=expect))
        assert not run.mismatches
        return run.fight.lines

    assert log(potion, arrow) == log("healing_potion", "arrow")


def test_an_item_that_is_respelt_in_the_next_fight_still_joins():
    roster = ayla(items="Healing Potion"), orc()
    first = affray.Fight.start(dungeon(*roster, packs=[]))
    first.gm(end=True, winner="party")
    ogre = {"id": "ogre", "side": "foes", "hp": 9}
    second = affray.Fight.start(affray.load_scenario(dungeon(ogre), carry_over=first.lines))
    assert second.state.combatants["ayla"].items == ("healing_potion",)
    assert affray.audit(second.lines, earlier=first.lines).sound


@pytest.mark.parametrize(
    ("kind", "sheet", "needed"),
    [
        ("spells", {"saves": {"Spell": 4, "any": 9}}, 4),
        ("Spell", {"saves": {"spells": 4}}, 4),
        ("spells", {"saves": {"Any": 9}}, 9),
        ("Morale", {"morale": 6}, 6),
    ],
)
def test_a_save_finds_its_number_however_its_kind_is_written(kind, sheet, needed):
    scenario = dungeon(
        ayla(abilities="hold"),
        orc(**sheet),
        abilities={"hold": {"save": {"kind": kind}}},
        rounds=[{"declare": {"ayla": {"ability": "hold", "targets": "orc"}}}],
    )
    events = affray.run(scenario).fight.events
    (save,) = (event for event in events if isinstance(event, Rolled) and event.ability)
    assert f"needing {needed}" in affray.sentence(save)


@pytest.mark.parametrize(
    ("orders", "message"),
    [
        ({"prefer": {"who": "ork"}}, "prefer: there is no 'ork'; did you mean 'orc'"),
        ({"hold": [0, 0]}, r"hold: \[0, 0\] \(row 3, column 1\) is a wall"),
        ({"hold": [9, 1]}, "hold: .* is off the map"),
        ({"always": {"style": "hevy"}}, r"always\.style: .*did you mean 'heavy'"),
    ],
)
def test_an_order_that_could_never_be_followed_is_refused(orders, message):
    scenario = dungeon(ayla(1, 1, orders=orders), orc(3, 1), ruleset="steps", ground=GROUND)
    with pytest.raises(affray.BadInput, match=rf"ayla\.orders\.{message}"):
        affray.load_scenario(scenario)


def test_an_order_may_hold_a_shut_door_and_prefer_a_side():
    orders = {"hold": [2, 1], "prefer": {"who": orc()["side"].upper()}}
    scenario = dungeon(ayla(1, 1, orders=orders), orc(3, 1), ground=GROUND)
    assert affray.load_scenario(scenario).setup.roster[0].orders.hold == (2, 1)


def test_a_bot_follows_an_order_in_any_letter_case():
    hero = ayla(orders={"always": {"style": "Heavy", "goals": "Disarm"}})
    events = affray.run(dungeon(hero, orc(), ruleset="steps")).fight.events
    plan = next(e.declaration for e in events if isinstance(e, Declare) and e.actor == "ayla")
    assert (plan.style, plan.goals) == ("heavy", ("disarm",))
