from tests.abilities.game import Game, everywhere, use
from tests.rules.table import BOW, KNIFE, SWORD, attack, ayla, orc, refused

pytestmark = everywhere


def test_a_potion_is_used_up(ruleset):
    game = Game(ruleset, ayla(hp=5, max_hp=20, items=["rope", "healing_potion"]), orc())
    game.play(ayla=use("healing_potion"), dice=[[3, 4]])
    assert (game["ayla"].hp, game["ayla"].items) == (14, ("rope",))
    with refused("unknown_option"):
        game.fight.declare("ayla", ability="healing_potion")


def test_oil_burns_this_round_and_the_next(ruleset):
    game = Game(ruleset, ayla(items="burning_oil"), orc())
    assert game.play(ayla=use("burning_oil", "orc"), dice=[2, 5]).hp("orc") == [15]
    assert game.play(dice=[7]).hp("orc") == [8]
    assert game.play().hp("orc") == [8]


def test_arrows_run_out(ruleset):
    archer = ayla(0, 0, weapons=[BOW | {"ammo": "arrow"}, KNIFE], items={"arrow": 2})
    game = Game(ruleset, archer, orc(5, 0))
    game.play(ayla=attack("orc"), blow=2).play(ayla=attack("orc"), blow=3)
    assert (game["orc"].hp, game["ayla"].items) == (15, ())
    with refused("needs_weapon"):
        game.fight.declare("ayla", targets=["orc"])


def test_only_the_poisoned_dagger_poisons(ruleset):
    game = Game(ruleset, ayla(weapons=[SWORD, KNIFE | {"abilities": "poison"}]), orc())
    game.play(ayla=attack("orc"), blow=2)
    game.play(ayla=attack("orc", weapon="knife"), blow=1, dice=[14])
    assert game.fight.state.winner == "party"


def test_a_wight_is_harmed_only_by_silver_or_magic(ruleset):
    hero = ayla(weapons=[SWORD, KNIFE | {"tags": "silver"}], abilities="magic_missile")
    game = Game(ruleset, hero, orc(abilities="silver_or_magic"))
    assert game.play(ayla=attack("orc"), blow=8).hp("orc") == [20]
    assert game.play(ayla=attack("orc", weapon="knife"), blow=3).hp("orc") == [17]
    assert game.play(ayla=use("magic_missile", "orc"), dice=[1]).hp("orc") == [15]
    game.fight.gm(damage=5, target="orc")
    assert game.hp("orc") == [10]
