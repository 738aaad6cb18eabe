import pytest

from affray.events import Contested, Damaged, Lapsed, Measured, Rolled
from tests.abilities.game import Game, everywhere, use
from tests.rules.table import SWORD, attack, ayla, bo, hold, move, orc, rat, wolf

TORCH = {"name": "torch", "damage": "d8", "tags": "fire"}


@everywhere
def test_poison_kills_on_a_failed_save(ruleset):
    game = Game(ruleset, ayla(saves={"death": 12}), bo(), orc(abilities="poison"))
    assert game.play(orc=attack("ayla"), blow=1, dice=[12]).hp("ayla") == [19]
    assert game.play(orc=attack("ayla"), blow=1, dice=[11])["ayla"].status == "down"


@everywhere
def test_poison_lingers_for_three_rounds(ruleset):
    game = Game(ruleset, ayla(), orc(abilities="lingering_poison"))
    game.play(orc=attack("ayla"), blow=1, dice=[3])
    game.play(dice=[4]).play(dice=[3]).play(dice=[2]).play()
    assert game.hp("ayla") == [20 - 1 - 9]


@everywhere
def test_paralysis_spares_elves(ruleset):
    game = Game(ruleset, ayla(tags="elf"), bo(), orc(abilities="paralysis"))
    game.play(orc=attack("ayla"), blow=1).play(orc=attack("bo"), blow=1, dice=[5, [2, 1]])
    assert (game["ayla"].conditions, game["bo"].conditions) == ({}, {"paralysed": (2, 2 + 3 * 60)})


@everywhere
def test_a_troll_regenerates_all_but_fire(ruleset):
    game = Game(ruleset, ayla(weapons=[SWORD, TORCH]), orc(abilities="regeneration"))
    assert game.play(ayla=attack("orc"), blow=8).hp("orc") == [15]
    assert game.play(ayla=attack("orc", weapon="torch"), blow=4).hp("orc") == [14]
    assert [game.play()["orc"].hp for _ in range(2)] == [16, 16]


@everywhere
def test_a_troll_rises_again_so_the_fight_is_not_over(ruleset):
    game = Game(ruleset, ayla(), orc(hp=5, abilities="regeneration"))
    game.play(ayla=attack("orc"), blow=8)
    assert (game.fight.over, game["orc"].status) == (False, "down")
    assert game.fight.menu("ayla").targets == ("orc",)
    assert game.play()["orc"].status == "down"
    assert (game.play()["orc"].status, game["orc"].hp) == ("standing", 3)


@everywhere
def test_fire_keeps_a_fallen_troll_down(ruleset):
    game = Game(
        ruleset, ayla(weapons=[SWORD, TORCH]), orc(hp=5, max_hp=40, abilities="regeneration")
    )
    game.play(ayla=attack("orc"), blow=8).play(ayla=attack("orc", weapon="torch"), blow=1)
    assert (game.fight.state.winner, game.fight.state.rounds) == ("party", 2)


@everywhere
def test_breath_is_a_cone_for_its_present_hit_points_three_times(ruleset):
    # From [0, 0] toward the east, the cone is a square to each side at a distance of 6.
    party = ayla(6, 1, hp=99), bo(5, 1, hp=99), wolf(18, 0, hp=99), rat(19, 0)
    game = Game(ruleset, *party, orc(0, 0, hp=11, max_hp=40, abilities="fire_breath"))
    game.play(orc=use("fire_breath", to=[1, 0]), dice=[15, 1])
    assert game.hp("ayla", "bo", "wolf", "rat", "orc") == [94, 99, 88, 20, 11]
    for _ in range(2):
        game.play(orc=use("fire_breath", to=[-1, 0]))
    assert not game.fight.menu("orc").abilities


def test_in_a_simultaneous_step_amounts_are_read_before_any_damage():
    game = Game("greatswords", ayla(hp=30), orc(hp=8, abilities="fire_breath"))
    game.play(ayla=attack("orc"), orc=use("fire_breath", "ayla"), blow=8, dice=[1])
    assert game.hp("ayla", "orc") == [22, 0]


@everywhere
def test_a_wight_drains(ruleset):
    game = Game(ruleset, ayla(hp=6), bo(), orc(abilities="drain"))
    game.play(orc=attack("ayla"), blow=1, dice=[3])
    assert (game["ayla"].hp, game["ayla"].max_hp) == (3, 3)
    assert game.play(orc=attack("ayla"), blow=1, dice=[4])["ayla"].status == "down"


def test_a_drain_can_take_any_stat_but_not_below_zero():
    abilities = {"drain": {"does": {"drain": "cr", "by": 2}}}
    game = Game("classic", ayla(cr=3), orc(abilities="drain"), abilities=abilities)
    ratings = [game.play(orc=attack("ayla"), blow=1)["ayla"].stats["cr"] for _ in range(2)]
    assert ratings == [1, 0]


@everywhere
def test_blades_do_half(ruleset):
    roster = ayla(weapons=SWORD | {"tags": "blade"}), bo(), orc(abilities="blade_resistance")
    game = Game(ruleset, *roster).play(ayla=attack("orc"), bo=attack("orc"), blow=7)
    assert [blow.amount for blow in game.events(Damaged)] == [3, 7]


def test_a_magic_bonus_makes_a_blow_magic():
    game = Game("classic", ayla(magic=1), orc(abilities="silver_or_magic"))
    assert game.play(ayla=attack("orc"), blow=2).hp("orc") == [17]


@everywhere
def test_the_helpless_neither_threaten_nor_pin(ruleset):
    game = Game(ruleset, ayla(0, 0), orc(1, 0, conditions="asleep"), rat(9, 9))
    assert game.play(ayla=move(-3, 0))["ayla"].at == (-3, 0)


def test_the_helpless_lose_contests_and_make_no_defense():
    game = Game("greatswords", ayla(), orc(conditions={"held": 3}))
    game.play(ayla=attack("orc", maneuver="grapple"), blow=-9)
    assert [(one.winner, one.helpless) for one in game.events(Contested)] == [("ayla", True)]
    game = Game("steps", ayla(), orc(conditions={"held": 3})).play(ayla=attack("orc"), blow=[1, 1])
    assert [one.opposed for one in game.events(Measured)] == [5]
    assert {roll.who for roll in game.events(Rolled)} == {"ayla"}


@pytest.mark.parametrize("ruleset", ["steps", "classic"])
def test_one_who_is_held_before_its_turn_loses_it(ruleset):
    game = Game(ruleset, ayla(abilities="hold"), orc())
    assert game.play(ayla=use("hold", "orc"), orc=attack("ayla"), dice=[1]).hp("ayla") == [20]


@everywhere
def test_triggers_that_feed_each_other_end_and_the_log_says_so(ruleset):
    thorns = {"when": "wounded", "whom": "other", "does": {"damage": 1}}
    roster = ayla(abilities="thorns"), orc(abilities="thorns")
    game = Game(ruleset, *roster, abilities={"thorns": thorns})
    game.play(ayla=attack("orc"), orc=hold(), blow=1)
    assert game.hp("ayla", "orc") == [12, 12]  # 16 waves
    assert [one.why for one in game.events(Lapsed)] == ["trigger_limit"]


def test_triggers_that_multiply_end_too():
    echo = {"when": "wounded", "area": {"burst": 5}, "does": {"damage": 1}}
    roster = ayla(hp=10**6, count=5, abilities="echo"), orc(hp=10**6, count=5, abilities="echo")
    game = Game("classic", *roster, abilities={"echo": echo})
    game.fight.gm(damage=1, target="orc-1")
    assert len(game.events(Damaged)) == 1 + 9 + 81 + 729  # the next wave would pass 1,100
    assert [one.why for one in game.events(Lapsed)] == ["trigger_limit"]
