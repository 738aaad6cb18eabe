"""Backstabs, morale, and house rules."""

import pytest

from affray.events import Damaged, Rolled, Shaken
from tests.abilities.game import Game, everywhere
from tests.rules.table import BOW, attack, ayla, bo, orc, rat, retreat, wolf


def test_a_backstab_has_a_bonus_and_double_damage():
    game = Game("classic", ayla(abilities="backstab"), bo(), orc(hp=40))
    game.play(ayla=attack("orc"), orc=attack("ayla"), blow=1)  # it is watching her
    game.play(ayla=attack("orc"), orc=attack("bo"), blow=3).play(ayla=attack("orc"), blow=3)
    own = [roll for roll in game.events(Rolled) if (roll.who, roll.purpose) == ("ayla", "attack")]
    assert [roll.total for roll in own] == [14, 18, 14]
    assert [blow.amount for blow in game.events(Damaged) if blow.who == "orc"] == [1, 6, 3]


@pytest.mark.parametrize(
    ("ruleset", "damage"), [("greatswords", 14), ("steps", 6), ("abilities-brawl", 6)]
)
def test_a_backstab_in_other_rulesets(ruleset, damage):
    game = Game(ruleset, ayla(abilities="backstab"), bo(), orc())
    assert game.play(ayla=attack("orc"), blow=3).hp("orc") == [20 - damage]


@everywhere
def test_morale_is_checked_at_the_first_loss_and_at_half(ruleset):
    game = Game(ruleset, ayla(0, 0, weapons=BOW), orc(4, 0, hp=1, count=6, morale=7))
    game.play(ayla=attack("orc-1"), blow=1, dice=[[3, 4]])
    game.play(ayla=attack("orc-2"), blow=1)
    game.play(ayla=attack("orc-3"), blow=1, dice=[[4, 4]])
    assert [(one.when, one.lost) for one in game.events(Shaken)] == [
        ("first_loss", 1),
        ("half_lost", 3),
    ]
    assert [
        (roll.who, roll.success) for roll in game.events(Rolled) if roll.purpose == "morale"
    ] == [
        ("orc-2", True),
        ("orc-4", False),
    ]
    game.play()
    assert [game[f"orc-{number}"].status for number in (4, 5, 6)] == ["fled"] * 3
    assert game.fight.state.winner == "party"


@everywhere
def test_each_morale_has_its_own_roll_and_some_never_roll(ruleset):
    foes = orc(hp=1), rat(morale=6), rat(morale=9) | {"id": "bat"}, rat(morale=12) | {"id": "ogre"}
    game = Game(ruleset, ayla(), *foes, rat() | {"id": "zombie"})
    game.play(ayla=attack("orc"), blow=1, dice=[[4, 4], [4, 4]])
    assert [who for who in game.fight.state.ids if game[who].conditions] == ["rat"]


def test_the_end_is_checked_before_morale():
    game = Game("greatswords", ayla(hp=1), orc(hp=1), rat(morale=2))
    game.play(ayla=attack("orc"), orc=attack("ayla"), blow=1)
    assert (game.fight.state.winner, game.events(Shaken)) == ("foes", [])


def test_a_rewind_takes_back_uses_scars_and_a_check_of_morale():
    roster = (
        ayla(abilities="fireball", at=[0, 0]),
        orc(9, 0, hp=1),
        rat(9, 0, hp=40, morale=7, abilities="regeneration"),
    )
    game = Game("classic", *roster)
    before = game.fight.state.copy()
    for _ in range(2):
        game.play(ayla={"ability": "fireball", "to": [9, 0]}, dice=[1, 1, [1] * 5, [1, 1]])
        assert (game["rat"].scars, game["ayla"].uses) == (5, {"fireball": 0})
        game.fight.gm(rewind=1)
        assert game.fight.state.combatants == before.combatants


@everywhere
def test_a_shield_can_be_lost_in_place_of_a_blow(ruleset):
    game = Game(ruleset, ayla(items="shield", abilities="splinter"), orc())
    game.play(orc=attack("ayla"), blow=2, answers=["none"])
    game.play(orc=attack("ayla"), blow=8, answers=["use"])
    assert [asked.amount for asked in game.fight.events if asked.type == "choice_asked"] == [2, 8]
    assert (game["ayla"].hp, game["ayla"].items, [*game["ayla"].conditions]) == (
        18,
        (),
        ["shieldless"],
    )
    game.play(orc=attack("ayla"), blow=1)  # and she is not asked again


@everywhere
def test_a_save_at_0_keeps_one_up(ruleset):
    game = Game(ruleset, ayla(hp=3, abilities="last_stand"), orc())
    game.play(orc=attack("ayla"), blow=8, dice=[15])
    assert (game["ayla"].hp, game["ayla"].status) == (1, "standing")
    assert game.play(orc=attack("ayla"), blow=8, dice=[14]).fight.state.winner == "foes"


def test_what_the_gm_does_can_wait_for_a_save_even_within_another_pause():
    game = Game(
        "classic", ayla(hp=3, abilities="last_stand"), bo(hp=3, abilities="last_stand"), orc()
    )
    game.fight.declare("orc", targets=["ayla"])
    game.fight.gm(damage=9, target="ayla")
    game.fight.gm(damage=9, target="bo")
    assert [(one.kind, one.actor) for one in game.fight.pending] == [("roll", "bo")]
    game.answer(1, dice=[1, 20])
    assert game.hp("ayla", "bo") == [1, 0]
    assert [(one.kind, one.actor) for one in game.fight.pending] == [("declare", "ayla")]


@pytest.mark.parametrize(("packs", "last"), [([], 1), (["basic"], 10)])
def test_under_the_first_rules_a_pack_keeps_a_long_effect_from_being_cut_short(packs, last):
    game = Game("greatswords", ayla(), orc(), packs=packs, revision=1)
    game.fight.gm(effect="blind", target="orc", rounds=10)
    game.fight.gm(effect="blind", target="orc")
    assert game["orc"].conditions == {"blind": (1, last)}


@everywhere
@pytest.mark.parametrize(("speed", "status"), [(0, "standing"), (20, "fled")])
def test_nobody_flees_untouched_from_a_wolf_and_an_archer(ruleset, speed, status):
    roster = ayla(0, 0, speed=speed), orc(5, 0, weapons=BOW), wolf(-2, 0, speed=50)
    game = Game(ruleset, *roster)
    game.fight.declare("ayla", **retreat())
    game.fight.declare("orc", targets=["ayla"])
    game.fight.declare("wolf", targets=["ayla"])
    while (request := game.fight.pending[0]).kind != "declare":
        if request.kind == "choose":
            game.fight.choose(request.actor, request.default)
        else:
            game.fight.roll(request.actor, game._faces(request, 2, []))
    assert {blow.source for blow in game.events(Damaged)} == {"orc", "wolf"}
    assert game["ayla"].status == (
        "standing" if ruleset == "greatswords" else status
    )  # G11: it runs
