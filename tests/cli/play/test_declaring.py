import re

import pytest

import affray
from tests.cli.play.table import LOG, declared, duel, greatswords, logged, play

ONE, BOTH = {"targets": ["goblin-1"]}, {"targets": ["goblin-1", "goblin-2"]}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("attack goblin-1 defend", ONE | {"defend": True}),
        ("  ATTACK  the Goblin 1, and Defend ", ONE | {"defend": True}),
        ("grey wolf", {"targets": ["w"]}),
        ('attack "Grey Wolf"', {"targets": ["w"]}),
        ("sweep goblin 1, goblin 2", BOTH),
        ("1 2", BOTH),
        ("attack 1 force", ONE | {"force": True}),
        ("goblin-1 defend 2", ONE | {"defend": 2}),
        ("goblin-1 beleaguer", ONE | {"beleaguer": True}),
        ("goblin-1 with Long Spear interpose", ONE | {"weapon": "long spear", "interpose": True}),
        ("goblin-1 disengage north-west", ONE | {"disengage": True, "direction": "nw"}),
        ("goblin-1 grapple", ONE | {"maneuver": "grapple"}),
        ("goblin-1 maneuver=grapple", ONE | {"maneuver": "grapple"}),
        (
            "goblin-1 on critical snatch item gold ring",
            ONE | {"on_critical": "snatch", "item": "gold ring"},
        ),
        ("goblin-1 modifier −2", ONE | {"modifier": -2}),
        ("goblin-1 note (with a yell)", ONE | {"note": "(with a yell)"}),
        ("defend", {"defend": True}),
        ("retreat w", {"action": "retreat", "direction": "w"}),
        ("recover", {"action": "recover"}),
        ("other sees what he does", {"action": "other", "note": "sees what he does"}),
        ('other "prays" defend', {"action": "other", "note": "prays", "defend": True}),
        (
            "other a spell does damage goblin 2 7, heal 3 ayla and effect stun on w",
            {
                "action": "other",
                "note": "a spell",
                "does": [
                    {"target": "goblin-2", "damage": 7},
                    {"target": "ayla", "heal": 3},
                    {"target": "w", "effect": "stun"},
                ],
            },
        ),
    ],
)
def test_greatswords_in_words(typed, meant):
    play(greatswords(criticals=True, split_defense=True), typed)
    assert declared() == [meant]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("attack", {"targets": ["orc"]}),
        ("heavy", {"targets": ["orc"], "style": "heavy"}),
        ("orc style quick goal maim", {"targets": ["orc"], "style": "quick", "goals": ["maim"]}),
        (
            "orc Disarm stun parry",
            {"targets": ["orc"], "goals": ["disarm", "stun"], "defense": "parry"},
        ),
        ("hold counter", {"action": "hold", "defense": "counter"}),
    ],
)
def test_steps_in_words(typed, meant):
    play(duel(), typed)
    assert declared() == [meant]


@pytest.mark.parametrize("lines", [["move 3 -4"], ["move to [3, -4]"], ["move", "3", "x", "-4"]])
def test_a_move(lines):
    play(_apart(), *lines)
    assert declared() == [{"action": "move", "to": [3, -4]}]


def _apart():
    scenario = duel(at=[9, 9])
    scenario["combatants"][0]["at"] = [0, 0]
    return scenario


def number_of(label, shown):
    return re.search(rf"(\d+) {re.escape(label)}", shown)[1]


def test_entries_that_lack_something_ask_for_it():
    scenario = greatswords(criticals=True)
    shown = play(scenario)
    LOG.unlink()
    numbers = [number_of(label, shown) for label in ("on critical…", "force", "goblin-2")]
    play(scenario, " ".join(numbers), "disarm")
    assert declared() == [{"targets": ["goblin-2"], "force": True, "on_critical": "disarm"}]


def test_numbers_stay_when_an_entry_is_not_on_offer():
    shown = play(greatswords(), "gm remove goblin-1 because it ran", "1", "2")
    before, after = shown.split("because it ran")
    assert "1 goblin-1" in before
    assert "1 goblin-1" not in after.split("ayla>")[0]
    assert "goblin-1 cannot be attacked: it has fled" in after
    assert declared() == [{"targets": ["goblin-2"]}]


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("attack gobin-1", "did you mean 'goblin-1'?"),
        ("goblin-1 interpose", "takes a reach of 10 ft"),
        ("goblin-1 w", "beyond ayla's reach"),
        ("move 4 4", "is in melee"),
        ("hold retreat", "has one action"),
        ("attack ayla", "cannot attack itself"),
        ("99", "the menu has no 99"),
        ("goblin-1 modifier 99999999999", "out of range"),
        ("heal ayla 3", "begin with `gm heal`"),
    ],
)
def test_a_refusal_says_why_and_asks_again(typed, why):
    assert why in play(greatswords(), typed, "hold")
    assert declared() == [{"action": "hold"}]


def test_after_attack_a_number_is_first_an_id():
    scenario = greatswords()
    scenario["combatants"][1:] = [
        {"id": who, "side": "raiders", "hp": 9, "at": [1, 0]} for who in (12, 2, 1)
    ]
    play(scenario, "as ayla attack 1 2", "as ayla 1")
    assert declared() == [{"targets": ["1", "2"]}, {"targets": ["12"]}]


def test_enter_repeats_a_declaration_only_where_there_is_one():
    play(duel("greatswords"), "", "orc defend", "", options="--bot raiders")
    assert declared() == [{"targets": ["orc"], "defend": True}] * 2


def test_as_declares_out_of_order_and_replaces():
    play(duel("greatswords"), "as orc", "hold", "as orc ayla defend", "hold")
    assert declared("orc") == [{"action": "hold"}, {"targets": ["ayla"], "defend": True}]
    assert affray.replay(LOG).round == 2


def test_the_gm_is_asked_what_other_does():
    shown = play(duel(), "other", "a fireball", "hold", "burn orc", "damage orc 7, effect orc maim")
    assert "“a fireball”" in shown
    assert "there is no deed 'burn'" in shown
    orc = affray.replay(LOG).combatants["orc"]
    assert (orc.hp, list(orc.conditions)) == (23, ["maim"])


def test_entered_dice_and_a_choice():
    lines = ["orc force", "ayla", "21", "14", "3", "w", "north east"]
    shown = play(duel("greatswords"), *lines, options="--dice entered")
    assert "cannot show [21]: give one face for each die, from 1 to 20" in shown
    assert "there is no answer 'w'; choose from 'east', 'none'," in shown  # Ayla stands there
    orc = affray.replay(LOG).combatants["orc"]
    assert (orc.hp, orc.at) == (30 - (14 - 10), (2, 1))


def test_several_faces_and_the_default_of_a_choice():
    scenario = duel()
    scenario["combatants"][0]["weapons"] = [{"name": "maul", "damage": "2d8"}]
    # 14 against 10 is two steps, for the base die. Then 1 against 20 opens every reaction.
    lines = ["orc", "ayla", "14", "10", "3 + 5", "1", "20", ""]
    play(scenario, *lines, options="--dice entered")
    assert affray.replay(LOG).combatants["orc"].hp == 22
    assert logged("choose")[0]["answer"] == "harm"


@pytest.mark.parametrize(("options", "by"), [("", "seat"), ("--bots-roll", "bot")])
def test_rolls_that_nobody_types_come_from_a_seed(options, by):
    scenario = duel("greatswords")
    del scenario["seed"]
    play(scenario, "orc", "9", "", options=f"--dice entered --bot raiders {options}")
    assert [roll["source"] for roll in logged("rolled")] == ["entered", "seed"]
    assert logged("roll")[1]["by"] == by


def test_menus_and_refusals_are_in_plain_words():
    printed = play(greatswords(), "retreat direction", "2", "bot w", "gm damage gobin-1 1", "zzz")
    assert "1 north   2 north-east   3 east" in printed
    assert declared() == [{"action": "retreat", "direction": "ne"}]
    assert "The sensible bot plays Grey Wolf." in printed
    assert "there is no word 'zzz'; `menu` shows what can be declared" in printed


def test_a_blow_that_does_no_damage_is_shown_as_0():
    wight = {"weapons": [{"name": "touch", "damage": [0, "d4"]}], "abilities": ["paralysis"]}
    printed = play(duel("classic", **wight), "look orc")
    assert printed.count("touch 0/d4") == 2  # in the roster, and on its sheet


def test_a_refusal_names_an_item_as_it_is_typed():
    scenario = duel("classic") | {"packs": ["basic"]}
    scenario["combatants"][0]["items"] = ["healing_potion"]
    printed = play(scenario, "use fireball")
    assert "'healing potion'" in printed
    assert "healing_potion" not in printed
