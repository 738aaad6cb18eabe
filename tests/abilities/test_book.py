"""Entries of `basic`, each with a case worked out from the old-school rule that it follows.

Everyone has AC 10 and saves on 15, so an attack's 14 hits, and a save's 14 fails.
"""

import pytest

from affray.events import Damaged, Lapsed, Rolled
from tests.abilities.game import Game, everywhere, use
from tests.rules.table import SWORD, attack, ayla, bo, move, orc, rat, refused, waiting, wolf

BLADE = SWORD | {"tags": "blade"}
TORCH = {"name": "torch", "damage": "d8", "tags": "fire"}
BOW = {"name": "bow", "damage": "d8", "range": 100}
FOUR_TURNS = [1, 1, 1, 1]


def classic(*roster, **more):
    return Game("classic", *roster, **more)


def having(game, condition):
    return [who.id for who in game.fight.state.combatants.values() if condition in who.conditions]


def lapses(game):
    return [one.why for one in game.events(Lapsed)]


def rolls(game, purpose):
    return [roll for roll in game.events(Rolled) if roll.purpose == purpose]


# Spells


@everywhere
def test_sleep_takes_the_weakest_first_up_to_its_hit_dice(ruleset):
    roster = orc(9, 0, hit_dice="3+2"), rat(9, 1, hit_dice="1/2", count=2), wolf(9, 2, hit_dice=4)
    game = Game(ruleset, ayla(0, 0, abilities="sleep"), *roster)
    game.play(ayla=use("sleep", "wolf"), dice=[[4, 4], *[FOUR_TURNS] * 3])
    assert having(game, "asleep") == ["orc", "rat-1", "rat-2"]  # 1 + 1 + 3, and 4 more is too many


def test_sleep_takes_one_ogre_of_ten():
    game = classic(ayla(0, 0, abilities="sleep"), orc(9, 0, hit_dice="4+1", count=10))
    game.play(ayla=use("sleep", "orc-3"), dice=[FOUR_TURNS])
    assert having(game, "asleep") == ["orc-3"]


@everywhere
def test_a_friend_wakes_a_sleeper(ruleset):
    game = Game(ruleset, ayla(0, 0), bo(3, 0, conditions="asleep"), orc(20, 0))
    assert not game.fight.menu("orc").abilities
    assert not game.play(ayla=use("wake", "bo"))["bo"].conditions
    assert not game.fight.menu("ayla").abilities


def test_a_blade_always_hits_a_sleeper_and_kills_it():
    game = classic(ayla(weapons=BLADE), orc(conditions="asleep", ac=25), rat())
    assert game.play(ayla=attack("orc"), d20=[1], blow=1)["orc"].status == "down"


def test_an_arrow_can_miss_the_helpless():
    game = classic(ayla(weapons=BOW), orc(conditions="held"))
    assert game.play(ayla=attack("orc"), d20=[9]).hp("orc") == [20]


def test_a_sure_hit_does_at_least_1_where_the_margin_is_the_damage():
    game = Game("greatswords", ayla(), orc(conditions="held", ac=25))
    assert game.play(ayla=attack("orc"), blow=1).hp("orc") == [19]


def test_a_fireball_has_a_die_for_each_level():
    game = classic(ayla(0, 0, abilities="fireball", level=7), orc(9, 0))
    assert game.play(ayla=use("fireball", "orc"), dice=[1, [2] * 7]).hp("orc") == [6]


def test_a_bolt_is_a_line():
    game = classic(ayla(0, 0, abilities="lightning_bolt"), orc(12, 0), rat(6, 1), wolf(13, 0))
    game.play(ayla=use("lightning_bolt", to=[3, 0]), dice=[1, [2] * 5])
    assert game.hp("orc", "rat", "wolf") == [10, 20, 20]


@everywhere
def test_a_shell_stops_spells_both_ways_until_it_is_dismissed(ruleset):
    roster = ayla(abilities=["anti_magic_shell", "magic_missile"]), orc(abilities={"hold": 2})
    game = Game(ruleset, *roster).play(ayla=use("anti_magic_shell"))
    with refused("forbidden"):
        game.fight.declare("ayla", **use("magic_missile", "orc"))
    assert not game.play(orc=use("hold", "ayla"))["ayla"].helpless
    game.play(ayla=use("dismiss_shell")).play(ayla=use("magic_missile", "orc"), dice=[1])
    assert (game.hp("orc"), lapses(game)) == ([18], ["warded"])


@everywhere
def test_the_charmed_fight_for_the_caster(ruleset):
    game = Game(ruleset, ayla(abilities="charm_person"), orc(tags="humanoid"), rat())
    game.play(ayla=use("charm_person", "orc"), dice=[14])
    assert (game["orc"].side, game["orc"].played_as) == ("party", "ayla")
    with refused("bad_target"):
        game.fight.declare("orc", targets=["ayla"])
    assert game.play(orc=attack("rat"), blow=3).hp("rat") == [17]
    game.fight.gm(lift="charmed", target="orc")
    assert (game["orc"].side, game["orc"].played_as) == (game["rat"].side, "orc")


def test_a_charm_stops_the_attack_that_was_declared_and_spares_giants():
    roster = orc(tags="humanoid"), rat(tags="humanoid", hit_dice=5)
    game = classic(ayla(abilities={"charm_person": 2}), *roster)
    game.play(ayla=use("charm_person", "orc"), orc=attack("ayla"), dice=[14])
    game.play(ayla=use("charm_person", "rat"))
    assert (game.hp("ayla"), lapses(game)) == ([20], ["allies", "unaffected"])


@pytest.mark.parametrize(
    ("faces", "hp"), [([2, 3], [17, 20]), ([3, 3], [20, 20]), ([4, 5], [20, 17])]
)
def test_the_confused_act_by_the_table(faces, hp):
    roster = orc(10, 0, hit_dice=2, speed=50), rat(10, 1, hit_dice=3)
    game = classic(ayla(0, 0, abilities="confusion"), *roster)
    game.play(ayla=use("confusion", "orc"), dice=[[1, 1, 1]])
    if hp[0] < 20:
        game.fight.gm(place=[20, 0], target="rat")
    game.play(dice=[faces, [6, 6], 15], blow=3)  # the rat saves, so its row does not count
    assert game.hp("ayla", "rat") == hp


@everywhere
@pytest.mark.parametrize("spell", ["light", "continual_light"])
def test_the_blinded_cannot_attack_but_can_move(ruleset, spell):
    game = Game(ruleset, ayla(0, 0, abilities=spell), orc(5, 0))
    game.play(ayla=use(spell, "orc"), dice=[14])
    assert "attack" not in game.fight.menu("orc").actions
    assert game.play(orc=move(7, 0))["orc"].at == (7, 0)


def test_a_death_spell_has_a_budget_and_a_cube():
    roster = orc(20, 0, hit_dice=4, count=10), rat(26, 0, hit_dice=1), wolf(27, 0, hit_dice=1)
    game = classic(ayla(0, 0, abilities="death_spell"), *roster)
    game.play(ayla=use("death_spell", "orc-1"), dice=[[3, 3, 3, 3], 1, 1, 1])
    dead = [who.id for who in game.fight.state.combatants.values() if who.fate]
    assert dead == ["orc-1", "orc-10", "rat"]  # 1 + 4 + 4 of 12


@everywhere
def test_dust_neither_regenerates_nor_is_cured(ruleset):
    roster = orc(abilities="regeneration"), rat(abilities="cure")
    game = Game(ruleset, ayla(abilities="disintegrate"), *roster)
    game.play(ayla=use("disintegrate", "orc"), dice=[14]).play().play()
    with refused("bad_target"):
        game.fight.declare("rat", **use("cure", "orc"))
    game.fight.gm(heal=5, target="orc")
    assert (game["orc"].hp, game["orc"].status, game["orc"].fate) == (0, "down", "turned to dust")


@pytest.mark.parametrize(("level", "dice", "held"), [(9, [], []), (5, [20], ["bo"]), (5, [21], [])])
def test_dispelling_may_fail_against_a_greater_caster(level, dice, held):
    roster = ayla(0, 0, abilities="dispel_magic", level=level), bo(9, 0, conditions="burning")
    game = classic(*roster, orc(20, 0, abilities="hold", level=9))
    game.play(orc=use("hold", "bo"), dice=[1, 1])
    game.play(ayla=use("dispel_magic", "bo"), dice=[*dice, 1])
    assert (having(game, "held"), having(game, "burning")) == (held, ["bo"])


@everywhere
def test_haste_doubles_speed_and_attacks(ruleset):
    game = Game(ruleset, ayla(0, 0, abilities="haste"), orc(13, 0))
    game.play(ayla=use("haste", to=[0, 0])).play(ayla=attack("orc"), blow=3)
    assert (game["ayla"].at, game.hp("orc")) == ((12, 0), [14])
    game.fight.gm(lift="hasted", target="ayla")
    assert game["ayla"].speed == 30


@everywhere
def test_each_attack_takes_an_image(ruleset):
    game = Game(ruleset, ayla(abilities="mirror_image"), orc())
    game.play(ayla=use("mirror_image"), dice=[2])
    assert [game.play(orc=attack("ayla"), blow=3)["ayla"].hp for _ in range(3)] == [20, 20, 17]


def test_protection_counts_against_the_evil_alone():
    roster = orc(tags="evil", abilities="hold"), rat()
    game = classic(ayla(abilities="protection_from_evil"), *roster)
    game.play(ayla=use("protection_from_evil"))
    game.play(orc=attack("ayla"), rat=attack("ayla"), d20=[10, 10], blow=3)
    assert game.hp("ayla") == [17]
    assert not game.play(orc=use("hold", "ayla"), dice=[14])["ayla"].helpless


def test_the_barrier_holds_until_the_caster_strikes():
    game = classic(ayla(abilities="protection_from_evil"), orc(tags="enchanted"))
    game.play(ayla=use("protection_from_evil"), orc=attack("ayla"), d20=[20])
    game.play(ayla=attack("orc"), orc=attack("ayla"), blow=3)
    assert game.hp("ayla", "orc") == [17, 17]


@pytest.mark.parametrize(("face", "afraid"), [(11, ["bo"]), (12, [])])
def test_fear_is_removed_on_a_save_with_the_casters_level(face, afraid):
    roster = ayla(abilities="remove_fear", level=3), bo(conditions="frightened", speed=0)
    game = classic(*roster, orc()).play(ayla=use("remove_fear", "bo"), dice=[face])
    assert having(game, "frightened") == afraid


def test_resisting_fire():
    roster = orc(9, 0, abilities="fireball"), rat(1, 0, weapons=TORCH)
    game = classic(ayla(0, 0, abilities="resist_fire"), *roster)
    game.play(ayla=use("resist_fire"), rat=attack("ayla"), blow=8)
    game.play(orc=use("fireball", to=[-4, 0]), dice=[12, [1, 1, 2, 3, 6]])
    assert (rolls(game, "save")[0].total, game.hp("ayla")) == (14, [20 - (1 + 1 + 1 + 2 + 5)])


@everywhere
def test_silence_lies_on_the_ground(ruleset):
    game = Game(ruleset, ayla(0, 0, abilities="silence"), orc(10, 0, abilities="hold"))
    game.play(ayla=use("silence", "orc"))
    assert not game.fight.menu("orc").abilities
    assert not game.play(orc=move(13, 0)).fight.menu("orc").abilities
    assert game.play(orc=move(14, 0)).fight.menu("orc").abilities
    assert having(game.play(ayla=move(6, 0)).play(ayla=move(7, 0)), "silenced") == ["ayla"]


@pytest.mark.parametrize(("face", "silenced"), [(14, ["orc"]), (15, ["rat"])])
def test_silence_moves_with_one_who_fails_to_save(face, silenced):
    game = classic(ayla(0, 0, abilities="silence_creature"), orc(10, 0), rat(9, 0))
    game.play(ayla=use("silence_creature", "orc"), dice=[face]).play(orc=move(16, 0))
    assert having(game, "silenced") == silenced


@everywhere
def test_snakes_serve_the_caster(ruleset):
    game = Game(ruleset, ayla(abilities="sticks_to_snakes"), orc())
    game.play(ayla=use("sticks_to_snakes", "ayla"), dice=[2, [1, 2]])
    snakes = [game[f"snake-{n}"] for n in (1, 2, 3)]
    assert {(one.side, one.hp, one.played_as, one.abilities) for one in snakes} == {
        ("party", 4, "ayla", ("poison",))
    }
    assert len(waiting(game.fight)) == 5


def test_the_summoned_are_gone_when_their_time_is_up():
    imp = {"name": "imp", "hp": 3, "conditions": {"conjured": 2}}
    call = {"call": {"whom": "self", "does": {"summon": imp}}}
    game = classic(ayla(abilities="call"), orc(), abilities=call).play(ayla=use("call"))
    assert game.play()["imp-1"].fate == "no more"


@everywhere
def test_a_wall_of_fire_bars_the_weak_and_burns_the_strong(ruleset):
    roster = orc(8, 0, hit_dice=3), rat(8, 2, hit_dice=4), wolf(8, 4, hit_dice=4, tags="undead")
    game = Game(ruleset, ayla(0, 0, abilities="wall_of_fire"), *roster)
    game.play(ayla=use("wall_of_fire", to=[5, 0]))
    game.play(orc=move(3, 0), rat=move(3, 2), wolf=move(3, 4), dice=[3, 3])
    assert [game[who].at for who in ("orc", "rat", "wolf")] == [(6, 0), (3, 2), (3, 4)]
    assert game.hp("orc", "rat", "wolf") == [20, 17, 14]
    assert not game.play(ayla=move(-1, 0)).fight.state.zones


@everywhere
def test_a_web_catches_those_who_come_later_and_holds_giants_briefly(ruleset):
    roster = orc(2, 0, tags="giant"), rat(8, 1)
    game = Game(ruleset, ayla(0, 0, abilities="web"), *roster)
    game.play(ayla=use("web", "orc")).play(rat=move(2, 1), dice=[[1, 1]])
    assert (game["rat"].at, having(game, "entangled")) == ((3, 1), ["orc", "rat"])
    assert having(game.play(), "entangled") == ["rat"]


def test_a_web_burns_away_in_two_rounds():
    game = classic(ayla(0, 0, abilities=["web", "torch_webs"]), orc(3, 0))
    game.play(ayla=use("web", to=[2, 0]), dice=[[1, 1]])
    game.play(ayla=use("torch_webs", to=[2, 0]), dice=[4]).play().play()
    assert (game.hp("orc"), game["orc"].conditions, game.fight.state.zones) == ([16], {}, {})


# Monsters


def test_a_basilisks_gaze_spares_those_who_look_away():
    roster = ayla(), bo(conditions="averting"), orc(abilities="petrifying_gaze")
    game = classic(*roster).play(bo=attack("orc"), d20=[13], dice=[14])
    assert (game["ayla"].fate, game["bo"].fate, game.hp("orc")) == ("turned to stone", "", [20])


def test_a_mirror_can_turn_its_gaze():
    game = classic(ayla(conditions="mirror"), orc(abilities="petrifying_gaze", tags="basilisk"))
    assert game.play(dice=[3]).play(dice=[2, 14]).fight.state.winner == "party"


@everywhere
def test_a_pudding_divides_under_all_but_fire(ruleset):
    game = Game(ruleset, ayla(), bo(weapons=TORCH), orc(abilities="division"))
    game.play(ayla=attack("orc"), bo=attack("orc"), blow=5, dice=[[3, 4]])
    assert game.hp("orc", "small-pudding-1") == [15, 7]


def test_a_crawlers_tentacles_do_no_damage():
    arms = {"name": "tentacles", "damage": [0] * 8}
    game = classic(ayla(), bo(), orc(weapons=arms, abilities="crawler_paralysis"))
    game.play(orc=attack("ayla"), d20=[2, 14, 14, 1, 1, 1, 1, 1], dice=[15, 14, [1, 1]])
    assert (game["ayla"].helpless, game.events(Damaged), rolls(game, "damage")) == (True, [], [])


@pytest.mark.parametrize("ruleset", ["greatswords", "steps"])
def test_a_touch_does_no_damage_under_any_ruleset(ruleset):
    touch = {"name": "touch", "damage": 0}
    game = Game(ruleset, ayla(level=2), orc(weapons=touch, abilities="energy_drain"))
    assert game.play(orc=attack("ayla"), blow=2).hp("ayla") == [10]


@everywhere
def test_a_cockatrices_statue_is_out_of_the_fight(ruleset):
    game = Game(ruleset, ayla(), bo(), orc(abilities="petrifying_touch"))
    game.play(orc=attack("ayla"), blow=1, dice=[14])
    assert (game["ayla"].fate, game.fight.menu("orc").targets) == ("turned to stone", ("bo",))


def test_a_doppelganger_is_proof_against_sleep_and_charm():
    game = classic(
        ayla(abilities=["sleep", "charm_person"]), orc(abilities="mindless", tags="person")
    )
    game.play(ayla=use("sleep", "orc"), dice=[[8, 8]]).play(ayla=use("charm_person", "orc"))
    assert (game["orc"].conditions, lapses(game)) == ({}, ["warded", "warded"])


def test_a_driver_ant_in_melee_checks_no_morale():
    game = classic(ayla(), orc(hp=1), rat(abilities="relentless", morale=7))
    game.play(rat=attack("ayla"), blow=1).play(ayla=attack("orc"), blow=1)
    assert not rolls(game, "morale")


def test_a_whirlwind_sweeps_the_small_aside():
    roster = ayla(1, 0, level=1), bo(0, 1, level=2, tags="flying")
    game = classic(*roster, orc(0, 0, abilities=["whirlwind", "buffeting"]))
    game.play(orc=attack("bo"), blow=2, dice=[14, 5])
    assert (game["ayla"].at, game["bo"].at, game.hp("bo")) == ((3, 0), (0, 1), [13])


@everywhere
@pytest.mark.parametrize(("face", "hp"), [(4, 20), (5, 17)])
def test_a_cube_surprises_on_4_in_6_and_its_side_rolls_once(ruleset, face, hp):
    game = Game(ruleset, ayla(), orc(abilities="surprise_4"), rat(abilities="surprise_4"))
    assert game.play(ayla=attack("orc"), blow=3, dice=[face]).hp("orc") == [hp]
    assert game.play(ayla=attack("orc"), blow=3).hp("orc") == [hp - 3]


@everywhere
@pytest.mark.parametrize(("x", "hp"), [(12, 17), (13, 14)])
def test_a_gorgons_charge_takes_a_run_of_60_ft(ruleset, x, hp):
    game = Game(ruleset, ayla(0, 0), orc(x, 0, speed=60, abilities="charge_damage"))
    assert game.play(orc=attack("ayla"), blow=3).hp("ayla") == [hp]


def test_a_gorgons_breath_is_two_squares_wide():
    party = [ayla(12, y) | {"id": f"at{y}"} for y in (-2, -1, 0, 1)]
    game = classic(*party, orc(0, 0, abilities="petrifying_breath"))
    game.play(orc=use("petrifying_breath", "at0"), dice=[1, 1])
    assert [bool(game[one["id"]].fate) for one in party] == [False, False, True, True]


def test_a_harpys_song_is_saved_against_once_and_ends_with_her():
    roster = ayla(), bo(abilities="cure"), orc(hp=3, abilities="charming_song"), rat()
    game = classic(*roster).play(dice=[15, 14])
    assert (game["bo"].side, game.fight.menu("bo").abilities) == (game["orc"].side, {})
    assert game.play(ayla=attack("orc"), blow=3)["bo"].side == "party"


def test_a_bee_dies_and_its_sting_can_be_pulled_out():
    game = classic(ayla(), orc(abilities=["poison", "lodged_sting"]), rat())
    game.play(orc=attack("ayla"), blow=2, dice=[15]).play().play(ayla=use("pull_sting"))
    assert game.hp("ayla", "orc") == [17, 0]


def test_a_devil_swine_charms_at_minus_2_and_calls_boars():
    game = classic(ayla(tags="person"), bo(), orc(abilities=["enthral", "call_boars"]))
    game.play(orc=use("enthral", "ayla"), dice=[16]).play(orc=use("call_boars"), dice=[1])
    assert game.play(dice=[2]).fight.state.sides[game["orc"].side] == [
        *("ayla", "boar-1", "boar-2", "orc")
    ]


@everywhere
def test_a_mummys_terror_ends_when_it_attacks(ruleset):
    game = Game(ruleset, ayla(), bo(), orc(abilities="terror"))
    assert having(game.play(ayla=attack("orc"), dice=[14, 15]), "terrified") == ["ayla"]
    assert not having(game.play(orc=attack("bo"), blow=1).play(), "terrified")


def test_a_mummys_rot_and_toughness():
    roster = ayla(abilities="cure"), bo(weapons=TORCH), orc(abilities=["rot", "mummy_toughness"])
    game = classic(*roster).play(ayla=attack("orc"), bo=attack("orc"), orc=attack("bo"), blow=7)
    assert game.play(ayla=use("cure", "bo")).hp("bo", "orc") == [13, 17]


WORM = {"name": "bite and sting", "damage": ["d8", "d8"], "blows": {"swallow": 1, "poison": 2}}


@pytest.mark.parametrize(
    ("ac", "face", "inside"), [(10, 13, False), (10, 14, True), (19, 20, True)]
)
def test_a_worm_swallows_by_its_margin_and_only_its_sting_is_poisonous(ac, face, inside):
    game = classic(ayla(ac=ac), orc(weapons=WORM))
    game.play(orc=attack("ayla"), blow=1, d20=[face, 20], dice=[15, *[[1, 1, 1]] * inside])
    assert (game.hp("ayla"), len(rolls(game, "save"))) == ([18 - 3 * inside], 1)


def test_the_swallowed_strike_only_the_worm_and_are_freed_by_its_death():
    game = classic(ayla(weapons=BLADE), orc(hp=3, weapons=WORM), rat())
    game.play(orc=attack("ayla"), blow=1, d20=[14, 1], dice=[[1, 1, 1]])
    game.play(ayla=attack("rat"), d20=[20], dice=[[1, 1, 1]])
    game.play(ayla=attack("orc"), d20=[14], blow=3)
    assert (game.hp("ayla", "orc", "rat"), game["ayla"].conditions) == ([13, 0, 20], {})


def test_a_shadow_drains_strength_and_makes_another():
    game = classic(ayla(figures={"strength": 2}), bo(), orc(abilities="strength_drain"))
    assert game.play(orc=attack("ayla"), blow=1)["ayla"].figures["strength"] == 1
    assert game.play(orc=attack("ayla"), blow=1)["ayla"].fate == "lost to the shadows"
    assert game["shadow-1"].side == game["orc"].side


def test_a_widows_poison_kills_a_turn_later():
    game = classic(ayla(), bo(), orc(abilities="slow_poison"))
    game.play(orc=attack("ayla"), blow=1, dice=[14])
    assert game["ayla"].conditions == {"doomed": (2, 61)}
    game.fight.gm(effect="doomed", target="bo", rounds=2)
    assert [game.play()["bo"].status for _ in range(2)] == ["standing", "down"]


def test_a_widow_runs_in_its_webs():
    spider = orc(9, 0, tags="spider", abilities="web_running", speed=20)
    game = classic(ayla(-9, 0), spider, zones={"effect": "webs", "at": [0, 0], "to": [9, 0]})
    assert game.play(orc=move(0, 0))["orc"].at == (1, 0)


def test_a_thoul_heals_only_while_it_stands():
    game = classic(ayla(), orc(hp=4, abilities="slow_healing"), rat())
    assert game.play(ayla=attack("orc"), blow=3).play().hp("orc") == [2]
    assert game.play(ayla=attack("orc"), blow=3).play().play().hp("orc") == [0]


@everywhere
def test_a_unicorn_teleports_with_its_rider(ruleset):
    game = Game(ruleset, ayla(0, 0, abilities="teleport"), bo(0, 0), orc(1, 0))
    with refused("bad_target"):
        game.fight.declare("ayla", **use("teleport", to=[73, 0]))
    game.play(ayla=use("teleport", "bo", to=[72, 0]))
    assert (game["ayla"].at, game["bo"].at) == ((72, 0), (72, 0))


def test_a_wight_takes_levels():
    fighter = ayla(level=4, **{"class": "fighter"})
    game = classic(
        fighter, bo(), orc(weapons={"name": "touch", "damage": 0}, abilities="energy_drain")
    )
    game.play(orc=attack("ayla"))
    assert (game["ayla"].max_hp, game["ayla"].stats["cr"], game["ayla"].figures["saves"]) == (
        15,
        3,
        -2,
    )
    assert [game.play(orc=attack("ayla"))["ayla"].fate for _ in range(3)] == [
        "",
        "",
        "drained away",
    ]


def test_a_mould_is_always_hit_and_may_burst():
    game = classic(ayla(), orc(abilities=["spores", "always_hit", "only_fire"], speed=0))
    game.play(ayla=attack("orc"), d20=[1], blow=5, dice=[2])
    game.play(ayla=attack("orc"), d20=[1], blow=5, dice=[1, 4, 14])
    assert (game.hp("ayla", "orc"), game["ayla"].conditions) == ([16, 20], {"choking": (3, 8)})


def test_a_hydra_loses_a_bite_for_each_8_hit_points():
    heads = {"name": "bites", "damage": ["d8"] * 3}
    game = classic(ayla(), orc(hp=16, max_hp=24, weapons=heads, abilities="hydra_heads"))
    assert game.play(orc=attack("ayla"), blow=1).hp("ayla") == [18]


def test_a_centipedes_victim_can_only_move_and_slowly():
    game = classic(ayla(), orc(abilities="sickening_poison"))
    game.play(orc=attack("ayla"), blow=1, dice=[14])
    assert (game["ayla"].speed, "attack" in game.fight.menu("ayla").actions) == (15, False)


# Things


@pytest.mark.parametrize("ruleset", ["classic", "steps"])
def test_a_dagger_is_better_against_orcs(ruleset):
    game = Game(ruleset, ayla(weapons=SWORD | {"abilities": "orc_bane"}), orc(tags="orc"), rat())
    game.play(ayla=attack("orc"), blow=3).play(ayla=attack("rat"), blow=3)
    assert [roll.total for roll in rolls(game, "attack")] == [15, 14]
    assert game.hp("orc", "rat") == [16, 17]


def test_an_efreeti_comes_from_its_bottle():
    game = classic(ayla(abilities="efreeti_bottle"), orc()).play(ayla=use("efreeti_bottle"))
    assert (game["efreeti-1"].side, game["efreeti-1"].stats["ac"]) == ("party", 16)


def test_a_horns_save_is_against_the_deafness_alone():
    game = classic(ayla(0, 0, abilities="horn_of_blasting"), orc(20, 2), rat(10, 1), wolf(20, 3))
    game.play(ayla=use("horn_of_blasting", to=[5, 0]), dice=[[3, 4], 15, 14])
    assert (game.hp("orc", "rat", "wolf"), having(game, "deafened")) == ([13, 13, 20], ["rat"])
    assert not game.fight.menu("ayla").abilities


def test_a_wand_of_cold_is_30_ft_wide():
    game = classic(ayla(0, 0, abilities="wand_of_cold"), orc(12, 3), rat(12, 4))
    game.play(ayla=use("wand_of_cold", to=[5, 0]), dice=[15, [2] * 6])
    assert game.hp("orc", "rat") == [14, 20]


def test_a_ring_protects_whoever_carries_it():
    game = classic(ayla(items="ring_of_protection"), orc(abilities="hold"))
    game.play(orc=attack("ayla"), d20=[10]).play(orc=use("hold", "ayla"), dice=[14])
    assert (game.hp("ayla"), game["ayla"].helpless) == ([20], False)


@everywhere
def test_a_scarab_stops_a_finger_of_death_while_it_has_charges(ruleset):
    roster = ayla(abilities={"scarab_of_protection": 1}), orc(abilities={"finger_of_death": 2})
    game = Game(ruleset, *roster).play(orc=use("finger_of_death", "ayla"))
    assert game["ayla"].stands
    assert game.play(orc=use("finger_of_death", "ayla"), dice=[1])["ayla"].fate == "dead"


def test_a_staff_spends_a_charge_only_on_a_hit():
    game = classic(ayla(weapons=SWORD | {"abilities": "striking"}, uses={"striking": 2}), orc())
    game.play(ayla=attack("orc"), d20=[2])
    game.play(ayla=attack("orc"), blow=1, answers=["use"], dice=[[4, 5]])
    assert (game.hp("orc"), game["ayla"].uses) == ([11], {"striking": 1})


def test_a_sword_drains_on_command():
    game = classic(ayla(weapons=SWORD | {"abilities": "draining_blade"}), orc(hit_dice=2), rat())
    assert game.play(ayla=attack("orc"), blow=1, answers=["use"]).hp("orc") == [9]
    assert game.play(ayla=attack("orc"), blow=1, answers=["use"])["orc"].fate == "drained away"


# House rules


def test_a_cleave_goes_on_until_it_misses():
    game = classic(ayla(abilities="cleave"), orc(hp=1, count=3))
    game.play(ayla=attack("orc-2"), d20=[14, 14, 2], blow=1)
    assert game.hp("orc-1", "orc-2", "orc-3") == [0, 0, 1]


@everywhere
def test_a_cleave_under_any_ruleset_but_never_with_a_missile(ruleset):
    roster = ayla(abilities="cleave"), bo(abilities="cleave", weapons=BOW), orc(hp=1, count=4)
    game = Game(ruleset, *roster).play(bo=attack("orc-1"), blow=1)
    assert game.hp("orc-1", "orc-2") == [0, 1]
    assert game.play(ayla=attack("orc-4"), blow=1).fight.state.winner == "party"


@pytest.mark.parametrize(("ruleset", "dice"), [("classic", []), ("greatswords", [6])])
def test_a_wound_interrupts_a_spell(ruleset, dice):
    game = Game(ruleset, ayla(), orc(abilities={"magic_missile": 2}), everyone="interruption")
    game.play(ayla=attack("orc"), orc=use("magic_missile", "ayla"), blow=1, dice=dice)
    assert (game.hp("ayla"), game["orc"].uses) == ([20], {"magic_missile": 1})
    assert game.play(orc=use("magic_missile", "ayla"), dice=[1]).hp("ayla") == [18]


def test_neither_a_potion_nor_a_spell_that_lands_together_is_interrupted():
    roster = ayla(abilities="magic_missile"), orc(abilities="magic_missile", items="healing_potion")
    game = Game("greatswords", *roster, everyone="interruption")
    game.play(ayla=use("magic_missile", "orc"), orc=use("magic_missile", "ayla"), dice=[6, 6])
    game.play(ayla=attack("orc"), orc=use("healing_potion"), blow=1, dice=[[1, 1]])
    assert game.hp("ayla", "orc") == [13, 16]


@everywhere
@pytest.mark.parametrize(
    ("faces", "fallen", "cured"),
    [([2, 2], 0, (0, [])), ([2, 3], 0, (5, ["bo"])), ([4, 4], 0, (5, [])), ([5, 6], 1, (6, []))],
)
def test_death_and_dismemberment(ruleset, faces, fallen, cured):
    game = Game(ruleset, ayla(), bo(hp=2, max_hp=9, abilities="dismemberment"), orc())
    assert game.play(orc=attack("bo"), blow=2, dice=[faces]).hp("bo") == [fallen]
    game.fight.gm(heal=5, target="bo")
    assert (game["bo"].hp, having(game, "maim")) == cured


def test_two_weapons():
    pair = {"name": "sword and dagger", "damage": ["1d8", "1d4"], "abilities": "two_weapons"}
    game = classic(ayla(cr=3, ability=1, weapons=pair), orc(hp=10), rat())
    game.play(ayla=attack("orc"), blow=3)
    assert [roll.total - 14 for roll in rolls(game, "attack")] == [2, 0]
    assert [blow.amount for blow in game.events(Damaged)] == [4, 3]
    assert len(rolls(game.play(ayla=attack("orc"), blow=3), "attack")) == 3


CORRIDOR = {"rows": ["." * 12]}


@everywhere
@pytest.mark.parametrize("ground", [{}, {"ground": CORRIDOR}])
@pytest.mark.parametrize(("dice", "at", "hp"), [([14, 4], 3, 16), ([15], 6, 20)])
def test_a_trap_is_sprung_once(ruleset, ground, dice, at, hp):
    trap = {"effect": "trap", "at": [3, 0]}
    game = Game(ruleset, ayla(0, 0), bo(1, 0), orc(11, 0), zones=trap, **ground)
    game.play(ayla=move(6, 0), dice=dice).play(bo=move(5, 0))
    assert (game["ayla"].at, game["bo"].at, game.hp("ayla")) == ((at, 0), (5, 0), [hp])


def test_a_push_springs_a_trap():
    shove = {"shove": {"does": {"push": 20}}}
    trap = {"effect": "trap", "at": [3, 0]}
    game = classic(ayla(0, 0, abilities="shove"), orc(1, 0), zones=trap, abilities=shove)
    assert game.play(ayla=use("shove", "orc"), dice=[14, 4])["orc"].at == (3, 0)
