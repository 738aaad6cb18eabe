"""The words of abilities that the pack `basic` has no use for."""

import pytest

import affray
from affray.events import Lapsed
from tests.abilities.game import Game, everywhere, use
from tests.rules.table import ayla, bo, orc, rat, refused

RISES_BY_DICE = {"regenerate": 1, "rounds": "d4"}


@everywhere
def test_thorns_return_the_damage_of_the_blow(ruleset):
    thorns = {"when": "wounded", "whom": "other", "does": [{"damage": "damage"}]}
    game = Game(ruleset, ayla(), orc(abilities="thorns"), abilities={"thorns": thorns})
    assert game.play(ayla={"targets": ["orc"]}, blow=3).hp("ayla", "orc") == [17, 17]


@everywhere
def test_a_trigger_of_an_attack_can_do_more_than_add_to_it(ruleset):
    strain = {"when": "attacks", "whom": "self", "does": [{"damage": 2}]}
    game = Game(ruleset, ayla(abilities="strain"), orc(), abilities={"strain": strain})
    assert game.play(ayla={"targets": ["orc"]}, blow=3).hp("ayla", "orc") == [18, 17]


def test_a_test_of_distance_is_in_feet():
    zap = {"range": 60, "targets": 2, "if": {"at_most": {"distance": 10}}, "does": [{"damage": 5}]}
    game = Game(
        "classic", ayla(0, 0, abilities="zap"), orc(2, 0), rat(3, 0), abilities={"zap": zap}
    )
    with refused("bad_target"):
        game.fight.declare("ayla", **use("zap", "orc", "orc"))
    assert game.play(ayla=use("zap", "orc", "rat")).hp("orc", "rat") == [15, 20]


def test_a_save_for_half_escapes_all_but_the_damage():
    save = {"kind": "spells", "needs": 10, "then": "half"}
    frost = {"save": save, "does": [{"damage": 5}, {"effect": "blind"}]}
    game = Game("classic", ayla(abilities="frost"), orc(), abilities={"frost": frost})
    game.play(ayla=use("frost", "orc"), dice=[10])
    assert (game.hp("orc"), game["orc"].conditions) == ([18], {})


def test_an_ability_for_a_loss_that_has_uses_is_spent_by_each_who_has_it():
    rally = {"when": "first_loss", "uses": 1, "does": [{"heal": 2}]}
    hurt = {"hp": 10, "max_hp": 20, "abilities": "rally"}
    game = Game("classic", ayla(), orc(count=2, **hurt), rat(hp=1), abilities={"rally": rally})
    game.play(ayla={"targets": ["rat"]}, blow=1)
    assert (game.hp("orc-1", "orc-2"), game["orc-2"].uses) == ([12, 12], {"rally": 0})


def test_an_item_that_is_taken_after_its_use_is_declared_does_nothing():
    game = Game("classic", ayla(hp=5, max_hp=20, items="healing_potion"), bo(), orc())
    game.fight.declare("ayla", **use("healing_potion"))
    game.fight.gm(take="healing_potion", target="ayla")
    assert game.play().hp("ayla") == [5]
    assert [lapse.why for lapse in game.events(Lapsed)] == ["used_up"]


def test_a_number_in_quotes_is_no_die():
    game = Game("classic", ayla(abilities="x"), orc(), abilities={"x": {"does": [{"damage": "6"}]}})
    assert game.play(ayla=use("x", "orc")).hp("orc") == [14]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"abilities": {"x": {"when": "round_ends", "does": [RISES_BY_DICE]}}}, "as a number"),
        ({"effects": {"fireball": {"each_round": [{"damage": 1}]}}}, "has this name too"),
    ],
)
def test_what_could_be_misread_is_refused(content, cause):
    with pytest.raises(affray.BadInput, match=cause):
        Game("classic", ayla(), orc(), **content)
