"""What `sensible` learns, the blunders that it avoids, and how it weighs a choice."""

import pytest

import affray
from affray.cli.simulation_tables import show
from affray.engine import D20
from affray.engine.bots import command_for, find_bot
from affray.engine.rulesets.greatswords.tactics import preference
from affray.events import Declare, Used
from affray.events.consequences import (
    ChoiceAsked,
    DamageAdjusted,
    GroundChanged,
    Lapsed,
    StatusChanged,
)
from affray.hosting import GM, Host
from tests.engine.test_bots import plan
from tests.plugins.packages import own_rulesets
from tests.rules.table import BOW, KNIFE, SPEAR, SWORD, ayla, bo, orc, rat

SILVER = KNIFE | {"tags": "silver"}
SURE = {"cr": 30, "hp": 200}  # it misses only on a 1, and lasts


def scenario(*roster, ruleset="classic", **more):
    return {"ruleset": ruleset, "packs": ["basic"], "combatants": list(roster), **more}


def start(*roster, **more):
    return affray.Fight.start(scenario(*roster, **more), seed=1)


def played(*roster, **more):
    affray.play_out(fight := start(*roster, **more))
    return fight


def of(fight, kind):
    return [event for event in fight.events if isinstance(event, kind)]


def test_it_draws_silver_once_a_sword_has_bounced_off_a_hidden_foe():
    roster = ayla(weapons=[SWORD, SILVER], **SURE), orc(hp=60, abilities="silver_or_magic")
    fight = played(*roster, hidden=["foes"])
    # Once, and again a few rounds later, in case that was a shield.
    assert (fight.state.winner, len(of(fight, DamageAdjusted))) == ("party", 2)
    assert affray.Fight.resume(fight.lines).state == fight.state


def test_a_host_that_keeps_nothing_in_memory_has_bots_that_learn():
    roster = ayla(weapons=[SWORD, SILVER], **SURE), orc(hp=4, abilities="silver_or_magic")
    with Host("memory:", timer=False, cache=0) as host:
        given = scenario(*roster, hidden=["foes"])
        fight = host.create(given, dice="seed", seed=1, bots={"party": "sensible"}).fight
        for _ in range(8):
            if not (state := affray.Fight.resume(host.export(fight, GM)).state).ended:
                host.send(fight, GM, {"type": "declare", "actor": "orc"})
    assert state.winner == "party"


def test_it_learns_nothing_from_what_another_side_has_tried():
    wolf = ayla(0, 1, **SURE) | {"id": "wolf", "side": "wild"}
    roster = ayla(0, 0, weapons=[SWORD, SILVER]), orc(1, 0, abilities="silver_or_magic"), wolf
    fight = start(*roster, hidden=["foes", "wild"])
    while not of(fight, DamageAdjusted):
        for who in "ayla", "orc":
            fight.declare(who)
        fight.declare("wolf", targets=["orc"])
    assert not plan(fight).weapon


@pytest.mark.parametrize(("tags", "outcome"), [("undead", set()), ((), {"unaffected"})])
def test_a_cleric_tries_to_turn_hidden_foes_and_only_once_if_it_cannot_work(tags, outcome):
    foes = orc(1, 0, count=2, tags=tags, saves=30)
    fight = played(ayla(0, 0, abilities={"turn_undead": 3}, **SURE), foes, hidden=["foes"])
    assert [one.ability for one in of(fight, Used)] == ["turn_undead"]
    assert {one.why for one in of(fight, Lapsed) if one.ability} == outcome


def test_it_tries_a_spell_for_the_faint_hearted_on_a_hidden_foe():
    fear = {"range": 30, "save": {"kind": "morale"}, "does": [{"effect": "fleeing"}]}
    fight = start(ayla(abilities="fear"), orc(), hidden=["foes"], abilities={"fear": fear})
    assert plan(fight).ability == "fear"


def test_it_burns_a_hidden_troll_that_it_sees_will_rise():
    torch = KNIFE | {"tags": "fire"}
    troll = orc(hp=9, abilities="regeneration")
    assert (
        played(ayla(weapons=[SWORD, torch], **SURE), troll, hidden=["foes"]).state.winner == "party"
    )


@pytest.mark.parametrize(("tag", "winner"), [("fire", "party"), ("silver", "foes")])
def test_it_tries_each_kind_of_blow_on_a_hidden_troll_and_leaves_if_none_will_do(tag, winner):
    weapons = [SWORD | {"tags": "blade"}, KNIFE | {"tags": tag}]
    troll = orc(hp=9, abilities="regeneration")
    assert played(ayla(weapons=weapons, **SURE), troll, hidden=["foes"]).state.winner == winner


def test_it_takes_a_mace_to_one_who_resists_blades():
    weapons = [SWORD | {"tags": "blade"}, {"name": "mace", "damage": "d6"}]
    assert plan(start(ayla(weapons=weapons), orc(abilities="blade_resistance"))).weapon == "mace"


@pytest.mark.parametrize(("rows", "weapon"), [(["....."], ""), ([".....", "....."], "sword")])
def test_the_second_rank_keeps_its_spear_unless_there_is_room_in_the_first(rows, weapon):
    roster = ayla(1, 0, weapons=[SPEAR | {"damage": "d6"}, SWORD]), bo(2, 0), orc(3, 0)
    assert plan(start(*roster, ground={"per_square": 1, "rows": rows})).weapon == weapon


@pytest.mark.parametrize(
    ("foes", "ability"),
    [
        ({"hp": 3, "count": 4, "conditions": "asleep"}, ""),
        ({"hp": 2}, ""),
        ({"hp": 3, "count": 4}, "fireball"),
        ({"conditions": "asleep", "abilities": "silver_or_magic"}, "fireball"),
    ],
)
def test_the_only_fireball_is_kept_where_a_sword_will_do(foes, ability):
    assert plan(start(ayla(0, 0, abilities="fireball"), orc(20, 0, **foes))).ability == ability


def test_a_spell_is_not_kept_from_one_whom_no_weapon_can_get_at():
    assert plan(start(ayla(0, 0, speed=0, abilities="fireball"), orc(20, 0, hp=1))).ability


def test_one_opens_a_door_and_the_others_come_up():
    ground = {"per_square": 1, "rows": ["....#..", "....+..", "....#.."]}
    fight = start(ayla(0, 1, count=6), orc(6, 1), ground=ground)
    actions = [plan(fight, f"ayla-{number}").action for number in range(1, 7)]
    assert sorted(actions) == ["move"] * 5 + ["open"]


def test_those_who_would_queue_at_one_door_open_another():
    ground = {"per_square": 1, "rows": ["..#..", "../..", "..#..", "..#..", "..+.."]}
    guard = orc(3, 3, hp=90, orders={"hold": True})
    fight = played(ayla(2, 3), bo(1, 3), guard, ground=ground)
    assert [(one.who, one.at) for one in of(fight, GroundChanged)] == [("bo", (2, 0))]


def test_one_who_keeps_back_declares_no_attack_that_cannot_land():
    mage = ayla(0, 0, weapons=KNIFE, abilities={"magic_missile": 0})
    fight = played(mage, bo(19, 0, **SURE), orc(20, 0))
    assert not any(one.declaration.targets for one in of(fight, Declare) if one.actor == "ayla")


def test_a_guard_strikes_at_one_who_may_come_up():
    guard = ayla(0, 0, orders={"hold": True})
    assert [bool(plan(start(guard, orc(x, 0))).targets) for x in (7, 8)] == [True, False]


def test_knights_with_no_fire_fell_a_troll_once_and_leave():
    fight = played(ayla(count=4, **SURE), orc(abilities="regeneration"))
    changes = [(one.who, one.status) for one in of(fight, StatusChanged)]
    assert changes.count(("orc", "down")) == 1
    assert sum(status == "fled" for _, status in changes) == 4


@pytest.mark.parametrize("means", [{"items": "burning_oil"}, {"abilities": "regeneration"}])
def test_it_stays_if_it_has_fire_or_has_nothing_to_fear(means):
    fight = start(ayla(**means), orc(abilities="regeneration"))
    fight.gm(damage=20, target="orc")
    assert plan(fight).action != "retreat"


@pytest.mark.parametrize(("hidden", "blows"), [([], 0), (["foes"], 3)])
def test_it_leaves_one_that_nothing_harms_once_it_is_sure(hidden, blows):
    fight = played(ayla(**SURE), orc(abilities="silver_or_magic"), hidden=hidden)
    assert (fight.state.combatants["ayla"].status, len(of(fight, DamageAdjusted))) == (
        "fled",
        blows,
    )


def answer(fight):
    request = fight.pending[0]
    return command_for(find_bot("sensible"), fight.state, bytes(32), request).answer


@pytest.mark.parametrize(("damage", "reaction"), [("d2", "disarm"), ("d12", "riposte")])
def test_a_reaction_is_chosen_by_its_worth(damage, reaction):
    roster = ayla(weapons={"name": "club", "damage": damage}), orc(initiative=1)
    fight = affray.Fight.start(scenario(*roster, ruleset="steps"), dice="entered")
    fight.declare("ayla")
    fight.declare("orc", targets=["ayla"])
    fight.roll("orc", 1)
    fight.roll("ayla", 16)  # five steps against, which is a depth of 4
    assert answer(fight) == reaction


def test_an_archer_who_wins_a_contest_of_force_pushes_and_a_sword_stays_close_to_a_spear():
    state = start(ayla(weapons=BOW), bo(), rat(weapons=SPEAR), ruleset="greatswords").state

    def answers(who):
        asks = ("force", "e"), ("follow", "follow"), ("other", "")
        return [preference(state, ChoiceAsked(1, who, p, "rat", (), d, "")) for p, d in asks]

    assert (answers("ayla"), answers("bo")) == (["e", "stay", None], ["none", "follow", None])


class Lucky(affray.Ruleset, frozen=True):
    name = "lucky"
    revision = 1
    stats = {"luck": 0}

    def play_round(self, table):
        for who, _ in table.declared():
            yield from table.take_turn(who, self.strike)

    def strike(self, table, who, target):
        yield from table.choose(who, "war_cry", target, ("roar", "hiss"), "roar", "X3")
        attack = yield from table.roll(who, "attack", target, D20, rule="X1")
        if attack.total < 11 and who.stats["luck"]:
            said = yield from table.choose(who, "luck", target, ("spend", "keep"), "keep", "X2")
            if said == "spend":
                yield from table.set_stat(who, "luck", who.stats["luck"] - 1, "X2")
                attack = yield from table.roll(who, "reroll", target, D20, rule="X2")
        if attack.total >= 11:
            yield from table.wound(target, 5, who, "X1")


@pytest.fixture
def lucky():
    with own_rulesets():
        affray.register(Lucky)
        yield {"ruleset": "lucky", "combatants": [ayla(luck=3), orc()]}


@pytest.mark.parametrize("hidden", [[], ["foes"]])
def test_a_plug_ins_choice_is_tried_out(lucky, hidden):
    fight = affray.Fight.start(lucky | {"hidden": hidden}, dice="entered")
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc", targets=["ayla"])
    fight.choose("ayla", "roar")
    fight.roll("ayla", 2)
    assert answer(fight) == "spend"


def test_a_simulation_lists_the_defaults_that_made_no_difference(lucky, capsys):
    run = affray.simulate(lucky, 2, seed=1)
    assert {tuple(one.values()) for one in run.defaults} >= {("orc", "war_cry", "roar")}
    show([run], "", False)
    assert "war cry: roar, for ayla and orc" in capsys.readouterr().out
    assert not affray.simulate("troll", 5, seed=1).defaults


@pytest.mark.parametrize("does", [{"gone": "banished"}, {"effect": "fleeing"}])
def test_it_stays_while_an_ability_could_end_it_in_another_way(does):
    spell = {"range": 5, "if": {"at_most": {"round": 0}}, "does": [does]}
    fight = start(
        ayla(abilities="spell"), orc(abilities="silver_or_magic"), abilities={"spell": spell}
    )
    assert plan(fight).action != "retreat"


@pytest.mark.parametrize("bot", ["sensible", "random", "tactician"])
def test_one_who_is_forbidden_to_attack_declares_something_else(bot):
    given = {
        "combatants": [ayla(conditions="calm"), orc()],
        "effects": {"calm": {"forbids": "attack"}},
    }
    fight = affray.Fight.start(given | {"ruleset": "classic"}, seed=1)
    assert not plan(fight, bot=bot).targets


def test_it_learns_from_a_spell_that_is_stopped():
    ward = {"when": "about_to_be_wounded", "if": {"kind": "magic"}, "does": [{"prevent": "all"}]}
    roster = (
        ayla(abilities={"magic_missile": 9}, weapons=KNIFE, **SURE),
        orc(hp=3, abilities="ward"),
    )
    fight = played(*roster, hidden=["foes"], abilities={"ward": ward})
    assert (fight.state.winner, len(of(fight, DamageAdjusted))) == ("party", 1)
