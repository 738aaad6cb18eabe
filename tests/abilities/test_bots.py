"""The bot `sensible` with abilities and with orders."""

import pytest

import affray
from affray.events import Damaged, Declare, Used
from tests.abilities.game import everywhere
from tests.rules.table import BOW, KNIFE, SPEAR, SWORD, ayla, bo, orc, rat, refused


def fight(ruleset, *roster, **scenario):
    document = {"ruleset": ruleset, "packs": ["basic"], "combatants": list(roster)}
    return affray.Fight.start(document | scenario, seed=1)


def plan(started, who="ayla"):
    affray.play_out(started)
    declares = (event for event in started.events if isinstance(event, Declare))
    return next(declare.declaration for declare in declares if declare.actor == who)


@everywhere
def test_it_heals_the_hurt_and_not_the_scratched(ruleset):
    def healer(hp):
        return plan(fight(ruleset, ayla(abilities="cure"), bo(hp=hp, max_hp=20), orc()))

    assert (healer(5).ability, healer(5).targets) == ("cure", ("bo",))
    assert not healer(19).ability


@everywhere
def test_it_keeps_friends_out_of_a_burst(ruleset):
    played = fight(ruleset, ayla(0, 0, abilities="fireball"), bo(7, 0), orc(8, 0, count=4))
    assert plan(played).to == (12, 0)
    burnt = {one.who for one in played.events if isinstance(one, Damaged) and one.ability}
    assert burnt == {"orc-1", "orc-2", "orc-3", "orc-4"}


@everywhere
def test_it_keeps_a_mage_out_of_melee_while_others_stand(ruleset):
    mage = ayla(0, 0, weapons=KNIFE, abilities={"magic_missile": 0})
    assert plan(fight(ruleset, mage, bo(1, 0), orc(4, 0))).to[0] == -6
    assert plan(fight(ruleset, mage, bo(1, 0), orc(30, 0))) == affray.Declaration()
    assert not plan(fight(ruleset, mage, orc(4, 0))).stay


def test_it_takes_the_weapon_that_harms_and_one_that_is_loaded():
    silver = KNIFE | {"tags": "silver"}
    wight = orc(abilities="silver_or_magic")
    assert plan(fight("classic", ayla(weapons=[SWORD, silver]), wight)).weapon == "knife"
    archer = ayla(0, 0, weapons=[BOW | {"ammo": "arrow"}, KNIFE])
    assert plan(fight("classic", archer, orc(5, 0))).weapon == "knife"


@pytest.mark.parametrize("ruleset", ["greatswords", "steps", "classic"])
@pytest.mark.parametrize("sample", ["crypt", "lair"])
@pytest.mark.parametrize("bot", ["sensible", "random"])
def test_bots_play_the_samples_with_no_gm(ruleset, sample, bot):
    played = affray.Fight.start(affray.load_scenario(sample, ruleset=ruleset), seed=3)
    affray.play_out(played, bot)
    assert len({event.ability for event in played.events if isinstance(event, Used)}) >= 3
    assert affray.audit(played.lines).complete


def test_orders_add_options_where_they_are_legal():
    orders = {"party": {"always": ["defend", "interpose", "charge"]}}
    roster = ayla(cr=1, weapons=SPEAR), bo(cr=1), orc()
    first, second = (
        plan(fight("greatswords", *roster, orders=orders), who) for who in ("ayla", "bo")
    )
    assert (first.defend, first.interpose, second.defend, second.interpose) == (
        True,
        True,
        True,
        False,
    )
    with pytest.raises(affray.BadInput, match=r"orders.party.always.*did you mean 'defend'"):
        fight("greatswords", *roster, orders={"party": {"always": "defned"}})


@everywhere
def test_one_who_holds_a_square_goes_there_and_stays(ruleset):
    played = fight(ruleset, ayla(0, 0, hp=60, orders={"hold": [2, 2]}), orc(20, 0, count=2))
    affray.play_out(played)
    assert played.state.combatants["ayla"].at == (2, 2)
    assert any(isinstance(event, Damaged) and event.source == "ayla" for event in played.events)


@everywhere
def test_an_archer_keeps_at_range(ruleset):
    archer = ayla(0, 0, weapons=BOW, orders={"keep_at": 25})
    assert plan(fight(ruleset, archer, orc(3, 0))).to[0] == -6
    assert plan(fight(ruleset, archer, orc(5, 0))).targets == ("orc",)


@everywhere
def test_targets_are_preferred_in_order(ruleset):
    prefer = [{"tag": "mage"}, {"who": "rat"}]
    roster = ayla(0, 0, orders={"prefer": prefer}), orc(3, 0), rat(9, 0, count=2)
    assert plan(fight(ruleset, *roster)).targets == ("rat-1",)


@everywhere
@pytest.mark.parametrize(("hp", "uses"), [(18, True), (19, False)])
def test_an_ability_is_used_when_its_orders_say(ruleset, hp, uses):
    cue = {"ability": "healing_potion", "if": {"at_most": {"hp_percent": 90}}}
    drinker = ayla(hp=hp, max_hp=20, items="healing_potion", orders={"use": cue})
    assert bool(plan(fight(ruleset, drinker, orc())).ability) == uses


@everywhere
def test_the_gm_changes_orders_and_a_rewind_takes_that_back(ruleset):
    played = fight(ruleset, ayla(hp=5), orc(), orders={"ayla": {"retreat_below": 5}})
    played.gm(orders={"retreat_below": 6}, target="party")
    with refused("bad_act"):
        played.gm(orders={"use": {"ability": "wish"}}, target="ayla")
    assert plan(played).action == "retreat"
    played.gm(rewind=1)
    assert played.state.combatants["ayla"].orders.retreat_below == 5
    assert affray.audit(played.lines).sound


def test_a_combatants_own_orders_change_those_of_its_group_and_side():
    orders = {"foes": {"keep_at": 10, "retreat_below": 2}, "orc": {"keep_at": 20}}
    played = fight("classic", ayla(), orc(count=1), rat(orders={"retreat_below": 9}), orders=orders)
    given = [played.state.combatants[who].orders for who in ("orc-1", "rat")]
    assert [(one.keep_at, one.retreat_below) for one in given] == [(20, 2), (10, 9)]


ROOMS = {"rows": ["#######", "#..#..#", "#..+..>", "#######"], "per_square": 1}


@everywhere
def test_on_a_map_it_opens_the_door_between_it_and_its_enemy(ruleset):
    played = fight(ruleset, ayla(1, 2), orc(5, 2, orders={"hold": True}), ground=ROOMS)
    assert (plan(played).action, plan(played).to) == ("open", (3, 1))
    assert played.state.outcome != "ongoing"
    assert any(isinstance(event, Damaged) for event in played.events)


@everywhere
def test_on_a_map_it_opens_the_door_to_its_way_out(ruleset):
    coward = ayla(1, 2, orders={"retreat_below": 99})
    played = fight(ruleset, coward, orc(1, 1, conditions="asleep"), ground=ROOMS)
    affray.play_out(played)
    assert (played.state.combatants["ayla"].status, played.state.combatants["ayla"].at) == (
        "fled",
        (6, 1),
    )


@everywhere
def test_on_a_map_it_opens_the_door_to_the_square_that_it_is_to_hold(ruleset):
    guard = ayla(1, 2, orders={"hold": [4, 2]})
    declared = plan(fight(ruleset, guard, orc(1, 1, conditions="asleep"), ground=ROOMS))
    assert (declared.action, declared.to) == ("open", (3, 1))


def test_orders_give_an_option_its_word():
    orders = {"always": {"style": "Heavy", "goals": "maim", "defense": "parry"}}
    declared = plan(fight("steps", ayla(orders=orders), orc()))
    assert (declared.style, declared.goals, declared.defense) == ("heavy", ("maim",), "parry")


@pytest.mark.parametrize(("least", "answer"), [(3, "use"), (4, "none")])
def test_orders_answer_an_optional_trigger(least, answer):
    cue = {"ability": "ward", "if": {"at_least": {"damage": least}}}
    ward = {"when": "about_to_be_wounded", "optional": True, "does": [{"prevent": "all"}]}
    played = fight(
        "classic",
        ayla(abilities="ward", orders={"use": cue}),
        orc(cr=20, ability=2, weapons={"name": "fist", "damage": 1}),  # each hit does 3
        abilities={"ward": ward},
    )
    affray.play_out(played)
    assert {one.answer for one in played.events if one.type == "choose"} == {answer}


@pytest.mark.parametrize(("orders", "answer"), [({"hold": True}, "stay"), ({}, "follow")])
def test_one_who_holds_follows_no_runner(orders, answer):
    roster = ayla(hp=99, orders=orders), orc(hp=99, orders={"retreat_below": 100})
    played = fight("greatswords", *roster, rules={"max_rounds": 1})
    affray.play_out(played)
    assert [one.answer for one in played.events if one.type == "choose"] == [answer]
