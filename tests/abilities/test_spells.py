from affray.events import Lapsed, Rolled, Used
from tests.abilities.game import Game, everywhere, use
from tests.rules.table import attack, ayla, bo, orc, rat, refused, waiting, wolf


@everywhere
def test_a_missile_never_misses_and_has_uses(ruleset):
    game = Game(ruleset, ayla(0, 0, abilities={"magic_missile": 2}), orc(20, 0))
    game.play(ayla=use("magic_missile", "orc"), dice=[4])
    game.play(ayla=use("magic_missile", "orc"), dice=[1])
    assert game.hp("orc") == [20 - 5 - 2]
    assert [used.left for used in game.events(Used)] == [1, 0]
    assert "use" not in game.fight.menu("ayla").actions
    with refused("used_up"):
        game.fight.declare("ayla", **use("magic_missile", "orc"))


@everywhere
def test_sleep_is_for_the_weak_and_not_the_undead(ruleset):
    roster = orc(10, 0), rat(11, 0, tags="Undead"), wolf(10, 1, hit_dice=5)
    game = Game(ruleset, ayla(0, 0, abilities="sleep"), *roster)
    game.play(ayla=use("sleep", to=[10, 0]), dice=[[2, 2], [1, 1, 1, 1]])
    assert game["orc"].conditions == {"asleep": (1, 1 + 4 * 60)}
    assert [(one.target, one.why) for one in game.events(Lapsed) if one.ability] == [
        ("rat", "unaffected"),
        ("wolf", "unaffected"),
    ]
    assert ("declare", "orc") not in waiting(game.fight)


@everywhere
def test_a_side_that_is_asleep_has_not_lost_and_a_wound_wakes(ruleset):
    game = Game(ruleset, ayla(abilities=["sleep", "magic_missile"]), orc())
    game.play(ayla=use("sleep", "orc"), dice=[[4, 4], [1, 1, 1, 1]])
    assert (game.fight.over, game["orc"].helpless) == (False, True)
    game.play(ayla=use("magic_missile", "orc"), dice=[1])
    assert (game["orc"].hp, game["orc"].conditions) == (18, {})


@everywhere
def test_a_fireball_bursts_on_friends_too_with_a_save_for_half(ruleset):
    roster = bo(6, 0), orc(10, 0, saves={"spells": 12}), rat(14, 4, saves=13), wolf(15, 0)
    game = Game(ruleset, ayla(0, 0, abilities="fireball"), *roster)
    game.play(ayla=use("fireball", "orc"), dice=[14, 12, 12, [3, 3, 3, 3, 5]])
    assert game.hp("bo", "orc", "rat", "wolf") == [3, 20 - 8, 3, 20]
    saves = [roll for roll in game.events(Rolled) if roll.purpose == "save"]
    assert [(roll.who, roll.success) for roll in saves] == [
        ("bo", False),
        ("orc", True),
        ("rat", False),
    ]


@everywhere
def test_a_careful_caster_keeps_the_spell(ruleset):
    game = Game(ruleset, ayla(0, 0, abilities="fireball"), bo(6, 0), orc(10, 0))
    game.play(ayla=use("fireball", "orc", careful=True))
    game.play(ayla=use("fireball", to=[20, 0], careful=True))
    assert [one.why for one in game.events(Lapsed)] == ["ally_in_area", "nobody_in_area"]
    assert game.fight.menu("ayla").abilities["fireball"].uses == 1


@everywhere
def test_a_cure_is_a_touch_and_stands_the_fallen_up(ruleset):
    game = Game(ruleset, ayla(0, 0, abilities="cure"), bo(4, 0), orc(30, 0))
    game.fight.gm(damage=20, target="bo")
    with refused("bad_target"):
        game.fight.declare("ayla", **use("cure", "orc"))
    game.play(ayla=use("cure", "bo"), dice=[6])
    assert (game["ayla"].at, game["bo"].hp, game["bo"].status) == ((3, 0), 7, "standing")


@everywhere
def test_a_blessing_is_on_allies_for_six_turns(ruleset):
    game = Game(ruleset, ayla(abilities="bless"), bo(), orc(hp=99))
    game.play(ayla=use("bless"))
    assert [game[who].conditions for who in ("ayla", "bo", "orc")] == [
        {"blessed": (1, 361)}
    ] * 2 + [{}]
    game.play(bo=attack("orc"), blow=1)
    (terms,) = [roll.terms for roll in game.events(Rolled) if roll.purpose in ("attack", "combat")]
    assert [term[:2] for term in terms] == [("blessed", 1)]


@everywhere
def test_a_hold_allows_a_save(ruleset):
    game = Game(ruleset, ayla(abilities={"hold": 2}), orc())
    assert not game.play(ayla=use("hold", "orc"), dice=[15])["orc"].helpless
    assert game.play(ayla=use("hold", "orc"), dice=[14])["orc"].conditions == {"held": (2, 542)}


@everywhere
def test_the_undead_who_are_turned_flee(ruleset):
    roster = orc(4, 0, tags="undead"), rat(4, 1), wolf(7, 0, tags="undead")
    game = Game(ruleset, ayla(0, 0, abilities="turn_undead"), *roster)
    game.play(ayla=use("turn_undead"), dice=[3])
    with refused("cannot_act"):
        game.fight.declare("orc", targets=["ayla"])
    game.play()
    assert [game[who].status for who in ("orc", "rat", "wolf")] == ["fled", "standing", "standing"]


@everywhere
def test_a_target_out_of_range_costs_no_use(ruleset):
    game = Game(ruleset, ayla(0, 0, abilities="hold"), orc(43, 0))
    game.play(ayla=use("hold", "orc"))
    assert game["ayla"].at == (6, 0)
    assert game.play(ayla=use("hold", "orc"), dice=[1])["orc"].helpless
