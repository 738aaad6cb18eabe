"""Changed sides, zones, summons and changes, through rewinds, copies, hosts, odds and limits."""

import pytest

import affray
from affray.engine.abilities import ground_deeds
from affray.engine.hiding.copying import copy_of
from affray.events import Lapsed
from tests.abilities.game import Game, everywhere, use
from tests.rules.table import SWORD, attack, ayla, bo, move, orc, rat

SPELLS = ["charm_person", "web", "haste", "efreeti_bottle", "disintegrate"]


def _casting(ruleset, **more):
    roster = (
        ayla(0, 0, abilities=SPELLS),
        orc(9, 0, tags="person"),
        rat(9, 5),
        rat(9, 9) | {"id": "z"},
    )
    game = Game(ruleset, *roster, **more)
    game.play(ayla=use("charm_person", "orc"), dice=[1]).play(ayla=use("web", to=[2, 0]))
    game.play(ayla=use("haste", to=[0, 0])).play(ayla=use("efreeti_bottle"))
    return game.play(ayla=use("disintegrate", "rat"), dice=[1])


@everywhere
def test_a_rewind_undoes_it_all(ruleset):
    game = _casting(ruleset)
    game.fight.gm(rewind=1)
    fresh = affray.Fight.open(game.fight.events[0]).state
    state = game.fight.state
    assert (state.combatants, state.sizes) == (fresh.combatants, fresh.sizes)
    assert (state.zones, state.zoned, state.ties, state.summoned) == ({}, {}, {}, 0)
    assert affray.audit(game.fight.lines).sound


def test_a_sequel_takes_neither_the_charmed_nor_the_summoned_nor_their_haste():
    game = _casting("classic")
    game.fight.gm(end=True, winner="party")
    sequel = {"ruleset": "classic", "combatants": [orc()]}
    roster = affray.load_scenario(sequel, carry_over=game.fight.lines).setup.roster
    assert [(one.id, one.speed) for one in roster] == [("ayla", 30), ("orc", 30)]


def test_a_copy_shows_what_was_seen_and_no_trap():
    trap = {"effect": "trap", "at": [777, 0]}
    fight = _casting("classic", hidden=[orc()["side"]], zones=trap).fight
    copy = list(copy_of(zip(fight.lines, fight.events, strict=True), ["party"]))
    assert b"777," not in b"".join(copy)
    assert all(word in b"".join(copy) for word in (b"side_changed", b"zone_changed", b"to dust"))
    assert affray.audit(copy).sound


@pytest.mark.parametrize(
    ("ability", "message"),
    [
        ({"when": "attacks", "if": {"at_least": {"distance": 20}}}, "test `walked`"),
        ({"when": "attacks", "if": {"at_least": {"margin": 4}}}, "`margin` is known only"),
        ({"when": "round_ends", "if": {"kind": "fire"}}, "`kind` is known only"),
        ({"when": "round_ends", "unless": {"melee": False}}, "`melee` is known only"),
        ({"if": {"at_least": {"hp": 5}, "at_most": {"hp": 4}}}, "never 5 or more"),
        ({"if": {"tag": "elf"}, "unless": {"tag": "elf"}}, "can never fire"),
        ({"save": {"kind": "spells", "then": "half"}}, "no damage to halve"),
        ({"roll": "1d6"}, "nothing reads this"),
        ({"roll": "2d6", "does": {"heal": 1, "on": 1}}, "from 2 to 12"),
        ({"does": {"heal": 1, "on": 1}}, "give it some"),
        ({"when": "enters"}, "only a condition can set off"),
        ({"when": "targeted", "does": {"prevent": 2}}, "stopped whole"),
        ({"whom": "self", "does": {"push": 10}}, "its own bearer"),
        ({"whom": "self", "range": 30}, "for its user alone"),
        ({"when": "attacks", "whom": "allies", "does": {"bonus": 1}}, "only its bearer's own"),
        ({"when": "kills", "whom": "other"}, "the slain is out"),
        ({"does": {"effect": "held", "uses": 2}}, "no ability that has `uses`"),
        ({"does": {"effect": "trap"}}, "give it as a `zone`"),
        ({"does": {"zone": "charmed"}}, "a zone cannot give"),
        ({"does": {"effect": "held", "rounds": 2, "for_good": True}}, "not both"),
        ({"does": {"damage": "1d6+1d4", "per": "hit_dice"}}, "plain dice"),
        ({"does": {"zone": "webs", "area": {"burst": 500}}}, "the limit for a zone"),
        ({"area": {"cube": 10}, "does": {"zone": "webs", "follows": True}}, "laid once"),
        ({"area": {"cube": 10, "width": 5}}, "has a `width`"),
        ({"repeats": True}, "how many shots"),
        ({"budget": {"up_to": 3}}, "among several"),
        ({"changes": {"figure": "speed", "by": 5}}, "always in force"),
        ({"does": [], "interrupts": "spel"}, "did you mean 'spell'"),
        ({"does": [], "changes": {"figure": "speed"}}, "give one of"),
        ({"does": [], "changes": {"figure": "damage", "times": 2}}, "can `multiply`"),
        (
            {"does": [], "changes": {"figure": "ac", "by": 1, "against": {"tag": "x"}}},
            "only attack",
        ),
        (
            {"does": [], "changes": {"figure": "defense", "by": 1, "against": {"blow": 1}}},
            "not known",
        ),
    ],
)
def test_what_can_never_fire_or_does_nothing_is_refused(ability, message):
    abilities = {"zap": {"does": {"heal": 1}} | ability}
    with pytest.raises(affray.BadInput, match=message):
        Game("classic", ayla(abilities="zap"), orc(), abilities=abilities)


@pytest.mark.parametrize(("pin", "hp"), [({}, 20), ({"revision": 1}, 0)])
def test_a_ward_stops_slaying_of_its_kind_but_under_the_first_rules(pin, hp):
    abilities = {
        "ray": {"does": {"slay": True, "kind": "death"}},
        "ward": {
            "when": "about_to_be_wounded",
            "if": {"kind": "death"},
            "does": {"prevent": "all"},
        },
    }
    game = Game("classic", ayla(abilities="ward"), orc(abilities="ray"), abilities=abilities, **pin)
    assert game.play(orc=use("ray", "ayla")).hp("ayla") == [hp]


def test_proof_against_plain_weapons_stops_no_poison():
    game = Game("classic", ayla(abilities="only_magic"), orc(abilities="poison"))
    assert game.play(orc=attack("ayla"), blow=1, dice=[1]).hp("ayla") == [0]


def test_missiles_may_share_a_target():
    darts = {"magic_missile": {"targets": 3, "repeats": True}}
    game = Game("classic", ayla(abilities="magic_missile"), orc(), rat(), abilities=darts)
    assert game.play(ayla=use("magic_missile", "orc", "rat"), dice=[1, 2, 3]).hp("orc", "rat") == [
        14,
        17,
    ]


def test_vulnerability_a_pull_and_hit_points_that_are_lost_first():
    abilities = {
        "dry": {"when": "about_to_be_wounded", "if": {"kind": "fire"}, "does": {"multiply": 2}},
        "hook": {"range": 30, "does": {"pull": 30}},
    }
    roster = (
        ayla(0, 0, abilities="hook", weapons=SWORD | {"tags": "fire"}),
        orc(5, 0, abilities="dry"),
    )
    effects = {"heroic": {"changes": {"figure": "hp", "by": 10}}}
    game = Game("classic", *roster, abilities=abilities, effects=effects)
    game.fight.gm(effect="heroic", target="orc", rounds=2)
    assert game.play(ayla=use("hook", "orc"))["orc"].at == (1, 0)
    assert game.play(ayla=attack("orc"), blow=6).hp("orc") == [18]
    assert game["orc"].max_hp == 20


def test_a_chain_of_attacks_and_summoning_end_at_their_limits(monkeypatch):
    again = {"again": {"when": "attacks", "does": {"attack": "target"}}}
    scenario = {"ruleset": "classic", "seed": 1, "abilities": again, "packs": ["basic"]}
    roster = [ayla(abilities="again"), orc(hp=10**6, abilities="division")]
    monkeypatch.setattr(ground_deeds, "MOST_SUMMONED", 5)
    fight = affray.Fight.start(scenario | {"combatants": roster})
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    attacks = [one for one in fight.events if getattr(one, "purpose", "") == "attack"]
    assert (len(attacks), fight.state.summoned) == (101, 5)
    assert [one.why for one in fight.events if isinstance(one, Lapsed)][-1] == "trigger_limit"


def test_the_surprised_are_not_asked_on_their_turns():
    roster = ayla(0, 0), bo(0, 1), orc(9, 0, abilities="surprise")
    scenario = {"ruleset": "classic", "rules": {"turns": "own"}, "packs": ["basic"], "seed": 1}
    sure = {"surprise": {"does": {"on": [1, 6], "effect": "surprised"}}}
    fight = affray.Fight.start(scenario | {"combatants": list(roster), "abilities": sure})
    assert [(one.actor, fight.state.round) for one in fight.pending] == [("orc", 1)]
    fight.declare("orc", **move(8, 0))
    assert fight.state.round == 2


def test_odds_refuse_what_they_cannot_follow():
    scenario = {"ruleset": "classic", "combatants": [ayla(abilities="cleave"), orc()]}
    with pytest.raises(affray.Unsolvable, match="cannot follow `cleave`"):
        affray.duel_odds(scenario)


def test_luck_weighs_an_abilitys_damage():
    game = Game("classic", ayla(0, 0, abilities="fireball"), orc(9, 0), rat(9, 1))
    game.play(ayla=use("fireball", "orc"), dice=[1, 1, [1] * 5])
    caster, *caught = affray.luck(game.fight.lines).combatants
    assert (caster.dealt.damage, caster.dealt.expected, caster.verdict) == (5, 17.5, "very unlucky")
    assert [one.taken.damage for one in caught] == [5, 5]


@pytest.mark.parametrize(
    "spell", ["charm_person", "web", "haste", "sticks_to_snakes", "death_spell"]
)
def test_a_bot_finds_a_use_for_it(spell):
    roster = [ayla(0, 0, abilities=spell), orc(2, 0, tags="person", count=3)]
    fight = affray.Fight.start({"ruleset": "classic", "seed": 1, "combatants": roster})
    affray.play_out(fight)
    assert any(getattr(one, "ability", "") == spell for one in fight.events)
    assert affray.audit(fight.lines).sound
