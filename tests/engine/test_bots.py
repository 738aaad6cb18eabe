import random

import pytest

import affray
from affray.engine.bots import command_for, find_bot, play_table
from affray.engine.commands.decide import perform
from affray.engine.commands.opening import dice_source_for
from affray.engine.fold import first_state
from affray.engine.round.live_table import LiveTable
from affray.events.commands import Declaration, Declare
from affray.events.consequences import Unopened
from tests.fights import random_scenario
from tests.rules.table import BOW, SPEAR, SWORD, ayla, bo, greatswords, orc, rat, refused, steps


def plan(fight, who="ayla", bot="sensible"):
    request = next(request for request in fight.pending if request.actor == who)
    return command_for(find_bot(bot), fight.state, fight.key_for("bots"), request).declaration


def test_it_sweeps_the_weak_and_not_the_strong():
    assert plan(greatswords.start([ayla(), orc(hp=3), rat(hp=2)])).targets == ("orc", "rat")
    assert plan(greatswords.start([ayla(), orc(hp=15), rat(hp=12)])).targets == ("rat",)


def test_allies_beleaguer_one_target():
    fight = greatswords.start([ayla(), bo(), orc(), rat(hp=12)])
    assert plan(fight) == plan(fight, "bo") == Declaration(targets=("rat",), beleaguer=True)


def test_a_gang_does_not_waste_itself_on_one_who_is_nearly_down():
    fight = steps.start([ayla(count=3), orc(), rat(hp=1)])
    assert [plan(fight, f"ayla-{n}").targets for n in (1, 2, 3)] == [("rat",), ("orc",), ("orc",)]


def test_it_meets_a_charge_with_its_spear():
    assert plan(greatswords.start([ayla(0, 0, weapons=[SPEAR]), orc(5, 0)])).interpose


def test_it_closes_past_a_spear():
    assert plan(steps.start([ayla(0, 0), orc(4, 0, weapons=[SPEAR])])).goals == ("close",)


def test_it_recovers_its_weapon():
    fight = steps.start([ayla(), orc()])
    fight.gm(effect="disarm", target="ayla")
    assert plan(fight).action == "recover"


def test_it_shoots_from_afar_and_draws_its_sword_in_melee():
    assert plan(greatswords.start([ayla(0, 0, weapons=[SWORD, BOW]), orc(6, 0)])).weapon == "bow"
    assert plan(greatswords.start([ayla(weapons=[BOW, SWORD]), orc()])).weapon == "sword"


@pytest.mark.parametrize("play", [greatswords, steps])
def test_it_beats_the_random_bot_with_equal_forces(play):
    scenario, winners = play.load([ayla(), bo(), orc(), rat()]), []
    for seed in range(30):
        fight = affray.Fight.start(scenario, seed=seed)
        affray.play_out(fight, {"foes": "random"})
        winners.append(fight.state.winner)
    assert winners.count("party") >= 24


@pytest.mark.parametrize("play", [greatswords, steps])
@pytest.mark.parametrize("gap", [1, 6, 30])
def test_crowds_find_each_other_and_fight_it_out(play, gap):
    armies = [ayla(0, 0, hp=3, count=20), orc(gap, 0, hp=3, count=20)]
    fight = affray.Fight.start(play.load(armies), seed=1)
    affray.play_out(fight)
    assert fight.state.ended.why == "last_standing"


@pytest.mark.parametrize("bot", ["sensible", "random"])
@pytest.mark.parametrize("number", range(15))
def test_bots_play_the_same_legal_fight_with_a_log_or_without(bot, number):
    fight = affray.Fight.start(random_scenario(random.Random(number)), seed=number)
    start = fight.state.start
    table = LiveTable(first_state(start), dice_source_for(start))
    perform(table, start)
    affray.play_out(fight, bot)
    play_table(table, bot)
    assert table.state == fight.state
    assert fight.over


@pytest.mark.parametrize("bot", ["sensible", "random"])
def test_a_bot_cannot_tell_what_an_enemy_has_declared(bot):
    plans = []
    for hidden in ({"action": "retreat"}, {"targets": ["ayla"], "force": True}):
        fight = affray.Fight.start(greatswords.load([ayla(), orc()]), seed=1)
        fight.declare("orc", **hidden)
        plans.append(plan(fight, bot=bot))
    assert plans[0] == plans[1]


def test_bots_seal_and_open():
    fight = affray.Fight.start(steps.load([ayla(), orc()]), dice="committed", sealed=True)
    affray.play_out(fight, "random")
    assert not any(isinstance(event, Unopened) for event in fight.events)
    salts = [event.salt for event in fight.events if isinstance(event, Declare)]
    assert len(set(salts)) == len(salts) > 0


def test_a_user_passes_in_a_bot_of_their_own():
    def coward(view, request):
        if request.kind == "choose":
            return "none"
        assert "retreat" in view.menu().actions
        return Declaration("retreat") if view.round == 2 else Declaration()

    fight = affray.Fight.start(steps.load([ayla(hp=99), orc()]), seed=1)
    affray.play_out(fight, {"ayla": coward})
    assert (fight.state.winner, fight.state.rounds) == ("foes", 2)


@pytest.mark.parametrize(
    ("bots", "message"),
    [
        ("sensibel", "did you mean 'sensible'"),
        ({"fose": "random"}, "did you mean 'foes'"),
        (lambda view, request: "attack", "asked to declare for ayla gave 'attack'"),
    ],
)
def test_a_bot_that_cannot_be_used_is_named(bots, message):
    with pytest.raises(affray.BadInput, match=message):
        affray.play_out(steps.start([ayla(), orc()]), bots)


def test_a_bot_does_not_speak_for_the_gm():
    with refused("gm_only"):
        affray.play_out(
            steps.start([ayla(), orc()]), lambda *_: Declaration(targets=("orc",), modifier=9)
        )
