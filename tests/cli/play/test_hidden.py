"""One side at the keyboard, against a hidden side's bots."""

import re

import pytest

import affray
from affray.cli.play.seats import Seats
from affray.cli.play.sight import Sight
from tests.cli.play.table import LOG, play, run
from tests.hiding.ambushes import cave

# Its hit points as a few blows leave them, its AC, and what it carries.
SECRETS = re.compile(r"\b7[0-3]\d\b|AC 11|pebble")


def ambush(ruleset="greatswords"):
    return cave(ruleset, {"items": ["pebble"]}, seed=1)


@pytest.mark.parametrize("ruleset", ["classic", "greatswords", "steps"])
def test_no_story_menu_sheet_or_explanation_has_a_hidden_figure(ruleset):
    typed = [*["auto"] * 8, "look", "look ogre", "why ogre", "why ayla", "menu", "help"]
    for said in (
        play(ambush(ruleset), *typed, options="--bot monsters"),
        run(f"play {LOG} --bot monsters", *typed).output,
    ):
        assert "Refused" not in said
        assert "The figures of monsters are hidden." in said
        assert "In hand: club" in said
        assert not SECRETS.findall(said)


def test_the_story_has_the_lines_of_that_sides_replay():
    said = play(ambush(), "attack ogre", options="--bot monsters")
    told = re.findall(r"(?m)^ +\d+  \S.*\.$", run(f"replay {LOG} --as party").output)
    assert "1 ogre (unhurt)" in said
    assert told
    assert [row for row in told if row not in said] == []


@pytest.mark.parametrize("options", ["", "--bot all --pause", "--bot party"])
def test_the_gm_and_the_hidden_sides_own_player_see_it_all(options):
    assert "731/731" in play(ambush(), options=options)


@pytest.mark.parametrize("line", ["reveal", "human monsters"])
def test_the_figures_can_be_shown_from_any_prompt_on(line):
    said = play(ambush(), line, "attack ogre", "auto", options="--bot monsters")
    before, after = said.split("Nothing is hidden now")
    assert not SECRETS.findall(before)
    assert "1 ogre (731 hp)" in after
    assert "ayla attacks ogre" in after


def test_a_secret_act_is_told_to_whoever_made_it():
    typed = ["gm private roll d1000 because luck", "gm heal ayla 1 because pity"]
    said = play(ambush(), *typed, options="--bot monsters")
    assert re.search(r"The GM rolls \d+ on d1000", said)
    assert said.count("The GM heals ayla") == 1


def test_a_hidden_bots_dice_are_asked_for_without_its_figures():
    said = play(ambush(), "attack ogre", "13", "11", options="--bot monsters --dice entered")
    assert "ogre's d20>" in said
    assert "ogre takes 5 damage from ayla." in said  # 13 + 3 against AC 11
    assert not SECRETS.findall(said)


def test_one_whose_only_character_is_charmed_is_shown_no_more():
    hag = {"id": "hag", "side": "monsters", "hp": 731}
    scenario = {
        "ruleset": "classic",
        "hidden": ["monsters"],
        "abilities": {"lure": {"does": {"effect": "lured", "rounds": 9}}},
        "effects": {"lured": {"joins": True}},
        "combatants": [
            *({"id": who, "side": "party", "hp": 9} for who in ("ayla", "bo")),
            hag | {"abilities": "lure"},
        ],
    }
    fight = affray.Fight.start(scenario, seed=1)
    fight.declare("ayla")
    fight.declare("bo")
    fight.declare("hag", ability="lure", targets=["ayla"])
    assert fight.state.combatants["ayla"].side == "monsters"
    seats = Seats({})
    for wish in "monsters", "bo":
        seats.hand_over(fight.state, wish)
    assert Sight(fight, seats).unseen == {"monsters"}
