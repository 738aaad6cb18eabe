"""Spells, powers and things that a table writes for itself."""

from fractions import Fraction

import pytest

import affray
from affray.events import Declare, Lapsed, Rolled
from tests.abilities.game import Game, everywhere, use
from tests.rules.table import attack, ayla, bo, orc, rat, spell

DART = {"range": 60, "does": {"damage": 3}}


def _changing(figure, **how):
    """The ability `x` gives its user a change for this round and the next."""
    return {
        "abilities": {"x": {"whom": "self", "does": {"effect": "changed"}}},
        "effects": {"changed": {"changes": {"figure": figure, **how}}},
    }


@pytest.mark.parametrize(("wound", "left"), [(0, 8), (4, 8), (13, 5)])
def test_lent_hit_points_are_lost_first_and_the_rest_go_back(wound, left):
    game = Game("classic", ayla(hp=8, max_hp=20, abilities="x"), orc(), **_changing("hp", by=10))
    assert game.play(ayla=use("x")).hp("ayla") == [18]
    if wound:
        game.fight.gm(damage=wound, target="ayla")
    assert (game.play()["ayla"].hp, game["ayla"].max_hp) == (left, 20)


def test_lent_hit_points_are_not_carried_over():
    game = Game("classic", ayla(hp=8, max_hp=20, abilities="x"), orc(), **_changing("hp", by=10))
    game.play(ayla=use("x")).fight.gm(end=True, winner="party")
    sequel = {"ruleset": "classic", "combatants": [orc()]}
    came = affray.load_scenario(sequel, carry_over=game.fight.lines).setup.roster[0]
    assert (came.id, came.hp, came.max_hp) == ("ayla", 8, 20)


def test_a_lowered_maximum_heals_nothing_as_it_ends():
    game = Game("classic", ayla(hp=8, max_hp=20, abilities="x"), orc(), **_changing("hp", to=2))
    assert (game.play(ayla=use("x")).play()["ayla"].hp, game["ayla"].max_hp) == (2, 20)


@everywhere
def test_half_an_attack_is_one_in_every_other_round(ruleset):
    slowed = {"slowed": {"changes": {"figure": "attacks", "half": True}}}
    game = Game(ruleset, ayla(conditions=["slowed"]), orc(), effects=slowed)
    assert game.play(ayla=attack("orc"), blow=3).hp("orc") == [17]
    game.fight = affray.Fight.resume(game.fight.lines)
    assert game.play(ayla=attack("orc"), blow=3).hp("orc") == [17]
    assert affray.explain(game.fight.lines, game.fight.events.index(game.events(Rolled)[-1]) + 1)
    assert game.play(ayla=attack("orc"), blow=3).hp("orc") == [14]


@pytest.mark.parametrize("charges", [1, 3])
def test_each_item_has_all_the_uses_and_goes_with_its_last(charges):
    wand = {"wand": DART | {"uses": charges}}
    game = Game("classic", ayla(items={"wand": 2}), orc(), abilities=wand)
    for left in range(2 * charges, 0, -1):
        assert game.fight.menu("ayla").abilities["wand"].uses == left
        assert len(game["ayla"].items) == (2 if left > charges else 1)
        game.play(ayla=use("wand", "orc"))
    assert (game.hp("orc"), game["ayla"].items) == ([20 - 6 * charges], ())
    game.fight.gm(give="wand", target="ayla")
    assert game.fight.menu("ayla").abilities["wand"].uses == charges


@pytest.mark.parametrize("word", ["thorns", "prickly"])
def test_a_ban_stops_a_trigger_by_its_name_or_kind(word):
    thorns = {"when": "wounded", "whom": "other", "kind": "prickly", "does": {"damage": 2}}
    content = {"abilities": {"thorns": thorns}, "effects": {"shorn": {"forbids": word}}}
    game = Game("classic", ayla(), orc(abilities="thorns", conditions={"shorn": 1}), **content)
    assert game.play(ayla=attack("orc"), blow=1).hp("ayla") == [20]
    assert game.play(ayla=attack("orc"), blow=1).hp("ayla") == [18]


def test_silence_is_no_shield_against_a_wall_of_fire():
    roster = ayla(0, 0, abilities="wall_of_fire"), orc(5, 0, conditions=["silenced"], hit_dice=4)
    game = Game("classic", *roster).play(ayla=use("wall_of_fire", "orc"), dice=[4])
    assert game.hp("orc") == [16]


@pytest.mark.parametrize(("word", "hp"), [("dart", 20), ("spell", 20), ("cold", 20), ("fire", 17)])
def test_a_ward_names_an_ability_by_its_name_its_kind_or_its_damage(word, hp):
    dart = DART | {"kind": "spell", "does": {"damage": 3, "kind": "cold"}}
    ward = {"when": "targeted", "if": {"kind": word}, "does": {"prevent": "all"}}
    roster = ayla(abilities="dart"), orc(abilities="ward")
    game = Game("classic", *roster, abilities={"dart": dart, "ward": ward})
    assert game.play(ayla=use("dart", "orc")).hp("orc") == [hp]


@pytest.mark.parametrize(
    ("defense", "hp"), [("only_magic", 17), ("silver_or_magic", 17), ("mummy_toughness", 19)]
)
@pytest.mark.parametrize("kind", ["spell", "wand"])
def test_any_spell_or_wand_is_magic(defense, hp, kind):
    roster = ayla(abilities="dart"), orc(abilities=defense)
    game = Game("classic", *roster, abilities={"dart": DART | {"kind": kind}})
    assert game.play(ayla=use("dart", "orc")).hp("orc") == [hp]


@pytest.mark.parametrize(("hers", "its"), [("deafened", "blind"), ("blind", "asleep")])
def test_a_song_must_be_sung_and_heard(hers, its):
    roster = ayla(conditions=[hers]), orc(abilities="charming_song", conditions=[its])
    assert Game("classic", *roster).play()["ayla"].side == "party"


@pytest.mark.parametrize("ruleset", ["classic", "greatswords", "steps"])
def test_so_much_for_each_level(ruleset):
    dart = DART | {"does": {"damage": 2, "per": "level"}}
    mage = ayla(abilities="dart", level=3) | ({} if ruleset == "steps" else {"class": "mage"})
    game = Game(ruleset, mage, orc(), abilities={"dart": dart})
    assert game.play(ayla=use("dart", "orc")).hp("orc") == [14]


def test_a_change_to_the_level_is_one_to_hit_dice():
    game = Game("classic", ayla(abilities="x", hit_dice=2), orc(), **_changing("level", by=3))
    assert game.play(ayla=use("x"))["ayla"].figures["hit_dice"] == 5


def test_the_gm_cannot_charm_with_no_charmer():
    with pytest.raises(affray.Refused, match="ruled action"):
        Game("classic", ayla(), orc()).fight.gm(effect="charmed", target="orc")


@pytest.mark.parametrize(("x", "to"), [(40, (39, 0)), (13, None), (90, None)])
def test_a_bot_teleports_to_an_enemy_that_is_far_and_within_range(x, to):
    roster = [ayla(0, 0, abilities="teleport"), orc(x, 0)]
    fight = affray.Fight.start({"ruleset": "classic", "combatants": roster}, seed=1)
    affray.play_out(fight)
    plan = next(one for one in fight.events if type(one) is Declare and one.actor == "ayla")
    assert (plan.declaration.ability, plan.declaration.to) == ("teleport" if to else "", to)


def test_luck_weighs_a_further_attack_on_one_who_was_not_named():
    roster = ayla(0, 0, abilities="cleave"), orc(1, 0, hp=1), rat(1, 1)
    game = Game("greatswords", *roster).play(ayla=attack("orc"), blow=3)
    dealt = affray.luck(game.fight.lines).combatants[0].dealt
    assert (game.hp("orc", "rat"), dealt.attacks) == ([0, 17], 2)


@pytest.mark.parametrize(
    ("fields", "declare", "late"),
    [({"conditions": ["blessed"]}, {}, 0), ({}, {"abe": {"ability": "bless"}}, Fraction(1, 6))],
)
def test_odds_follow_a_blessing(fields, declare, late):
    """With +1, she hits AC 14 and a ring on 14 to 20, for 1d8+1. In a tie it comes too late."""
    abe = bo(abilities="bless") | {"id": "abe"}
    roster = [ayla(**fields), abe, orc(ac=14, abilities="ring_of_protection")]
    scenario = {"ruleset": "classic", "packs": ["basic"], "combatants": roster}
    odds = affray.round_odds(scenario, declare=declare | {"orc": {"action": "hold"}})
    blessed, plain = Fraction(7, 20) * Fraction(11, 2), Fraction(6, 20) * Fraction(9, 2)
    assert odds.combatants["orc"].expected() == (1 - late) * blessed + late * plain


def _sensible(ability, *roster, **scenario):
    """What the bot has Ayla declare, when she has no weapon and this as her ability `x`."""
    roster = [ayla(0, 0, abilities="x", weapons=[]), *roster]
    document = {"ruleset": "classic", "abilities": {"x": ability}, "combatants": roster}
    fight = affray.Fight.start(document | {"rules": {"max_rounds": 1}} | scenario, seed=1)
    affray.play_out(fight)
    return next(one for one in fight.events if type(one) is Declare and one.actor == "ayla")


WOLF = {"name": "Wolf", "hp": 9}


@pytest.mark.parametrize(
    "ability",
    [
        {"range": 100, "does": {"pull": 90}},
        {"range": 100, "does": {"attack": "target"}},
        {"range": 100, "does": {"drain": "speed", "by": 10}},
        {"whom": "self", "does": {"summon": WOLF}},
    ],
)
def test_a_bot_that_can_do_no_better_uses_it(ability):
    assert _sensible(ability, orc(15, 0)).declaration.ability == "x"


def test_a_bot_does_not_teleport_its_enemy():
    assert not _sensible({"range": 400, "does": {"teleport": 400}}, orc(40, 0)).declaration.ability


@pytest.mark.parametrize(
    ("deed", "words"),
    [
        ({"push": 10}, "a push of 10 ft for"),
        ({"attack": "nearest"}, "a further attack on the nearest enemy"),
        ({"summon": WOLF, "count": 2}, "2 × Wolf, summoned beside"),
        ({"zone": "webs", "rounds": 2}, "a zone of webs around"),
    ],
)
def test_a_ruled_action_is_told(deed, words):
    game = Game("classic", ayla(0, 0), orc(5, 0, tags="spider"))
    (declared,) = game.fight.declare("ayla", **spell({"target": "orc", **deed}))
    assert words in affray.sentence(declared, game.fight.state)


@pytest.mark.parametrize("deed", [{"summon": WOLF}, {"teleport": 30}])
def test_nobody_comes_where_there_is_no_room(deed):
    own = {"x": {"whom": "self", "does": deed}}
    full = {"rows": [".."], "per_square": 1}
    game = Game("classic", ayla(0, 0, abilities="x"), orc(1, 0), abilities=own, ground=full)
    game.play(ayla=use("x", **({"to": [1, 0]} if "teleport" in deed else {})))
    assert [one.why for one in game.events(Lapsed)] == ["no_room"]
    assert (len(game.fight.state.combatants), game["ayla"].at) == (2, (0, 0))


@everywhere
def test_a_summons_comes_to_an_empty_square(ruleset):
    call = {"x": {"range": 60, "area": {"cube": 5}, "does": {"summon": WOLF}}}
    game = Game(ruleset, ayla(0, 0, abilities="x"), orc(9, 0), abilities=call)
    assert game.play(ayla=use("x", to=[4, 4]))["wolf-1"].at == (4, 4)
