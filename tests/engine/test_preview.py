"""A preview is what happens when everyone else holds, with no die and no secret in it."""

import random
from copy import copy

import pytest

import affray
from affray.engine.bots import command_for, find_bot
from affray.engine.commands.requests import default_for
from affray.engine.hiding.sight import state_seen
from affray.engine.kit.registry import RULESETS
from affray.engine.preview import preview
from affray.events.commands import Declare
from affray.events.consequences import Moved, Used
from tests import dungeons, maps
from tests.plugins.packages import Skirmish
from tests.rules.table import PIKE, SPEAR, ayla, bo, classic, greatswords, orc, refused, steps

BY_DICE = {"disengage", "force", "close", "push"}


def previewed(fight, actor="ayla", sides=None, **fields):
    seen = state_seen(fight.state, sides) if sides else fight.state
    return preview(fight, actor, affray.Declaration().having(**fields), seen)


def while_others_hold(fight, actor, declaration):
    """The events of the rest of the round, on the fight's own dice."""
    fight, number = copy(fight), fight.state.round
    if fight.state.phase == "declare":
        for who in fight.state.this_round.declares.keys() - {actor}:
            fight.declare(who)
    events = fight.send(Declare(actor, declaration, by="gm"), proceed=False)
    while not fight.over and fight.state.round == number:
        command = default_for(fight.state, fight.pending[0])
        events += fight.send(command, proceed=False)
    return events


def check_preview(fight, actor, declaration):
    promised = preview(fight, actor, declaration, fight.state)
    events = while_others_hold(fight, actor, declaration)
    all_moves = [one for one in events if isinstance(one, Moved)]
    if any(one.who != actor and one.gait not in BY_DICE for one in all_moves):
        return  # another did not hold: it must flee or, in a tie of own turns, has declared
    moves = [one for one in all_moves if one.who == actor]
    sure = [one for one in moves if one.gait not in BY_DICE]
    ends = [promised.path[0], *(one.to for one in moves)]
    assert promised.path[-1] in ends[len(sure) :]
    if fight.state.map and sure == moves:
        squares = [at for one in moves if one.steps for at in one.path or [one.to]]
        assert promised.path[1:] == squares
    for used in (one for one in events if isinstance(one, Used)):
        if used.who == actor and used.at:
            assert promised.caught == list(used.targets)


@pytest.mark.parametrize("number", range(36))
def test_a_preview_is_what_happens_when_everyone_else_holds(number):
    rng, ruleset = random.Random(number), dungeons.RULESETS[number % 3]
    scenario = (maps if number % 4 else dungeons).scenario(rng, ruleset)
    if ruleset == "classic" and number % 2:
        scenario["rules"] |= {"turns": "own", "initiative": "individual"}
    fight, bot = affray.Fight.start(scenario, seed=number), find_bot("random")
    while not fight.over:
        request = fight.pending[0]
        command = command_for(bot, fight.state, fight.key_for("bots"), request)
        if request.kind == "declare":
            check_preview(fight, command.actor, command.declaration)
        fight.send(command)


def test_one_who_interposes_or_disengages_is_promised_no_walk():
    fight = greatswords.start([ayla(0, 0, weapons=[SPEAR]), orc(6, 0)])
    for option in ("interpose", "disengage"):
        found = previewed(fight, targets=("orc",), **{option: True})
        assert (found.path, found.arrives) == ([(0, 0)], False)


def test_a_step_that_takes_a_good_roll_is_not_promised_and_a_sure_one_is():
    for rating, path in (0, [(0, 0)]), (20, [(0, 0), (-1, 0)]):
        fight = greatswords.start([ayla(0, 0, cr=rating), orc(1, 0, hp=99)])
        assert previewed(fight, targets=("orc",), disengage=True).path == path


def test_the_goal_close_gets_at_one_who_holds_it_off():
    fight = steps.start([ayla(0, 0), orc(5, 0, weapons=[PIKE])])
    plain, closing = (previewed(fight, targets=("orc",), goals=one) for one in [(), ("close",)])
    assert (plain.path[-1], plain.arrives, "Close" in plain.advice) == ((2, 0), False, True)
    assert (closing.path[-1], closing.arrives, closing.advice) == ((2, 0), True, "")


@pytest.mark.parametrize(("x", "end", "is_gone"), [(8, 2, False), (6, 0, True)])
def test_a_retreat_has_its_path_and_arrives_at_a_way_out(x, end, is_gone):
    fight = classic.start([ayla(x, 0), orc(11, 0)], ground={"rows": [">" + "." * 11]})
    found = previewed(fight, action="retreat")
    assert (found.path, found.arrives) == ([(at, 0) for at in range(x, end - 1, -1)], is_gone)


def test_what_others_have_declared_or_sealed_plays_no_part():
    scenario = greatswords.load([ayla(0, 0), bo(0, 5), orc(6, 0)])
    plain, sealed = (affray.Fight.start(scenario, seed=1, sealed=one) for one in (False, True))
    plain.declare("orc", targets=["ayla"])
    sealed.seal("orc", targets=["ayla"], salt="pepper")
    assert [previewed(one, targets=("orc",)).path[-1] for one in (plain, sealed)] == [(5, 0)] * 2


@pytest.fixture
def plug_in(monkeypatch):
    def start(play, **foe):
        class Own(affray.Ruleset, frozen=True):
            name, revision, stats = "own", 1, {"dread": 0}

            def play_round(self, table):
                return play(table, *table.state.combatants.values())

        monkeypatch.setitem(RULESETS, "own", {1: Own})
        roster = [ayla(0, 0), orc(9, 0, **foe)]
        return affray.Fight.start({"ruleset": "own", "hidden": ["foes"], "combatants": roster})

    return start


def test_a_plug_in_s_own_walk_is_promised_as_far_as_its_worst_roll_goes(plug_in):
    def play(table, me, _):
        while (roll := (yield from table.roll(me, "run", None, "2d6"))).total == 12:
            pass
        yield from table.walk(me, lambda at: at[0] >= roll.total)

    assert previewed(plug_in(play), targets=("orc",)).path == [(0, 0), (1, 0), (2, 0)]


def test_a_hidden_figure_plays_no_part_in_a_player_s_preview(plug_in):
    def play(table, me, foe):
        yield from table.push(me, foe, foe.stats["dread"])

    fight = plug_in(play, dread=2)
    assert previewed(fight).path[-1] == (-2, 0)
    assert previewed(fight, sides=["party"]).path == [(0, 0)]


def test_rules_that_cannot_do_without_a_hidden_figure_give_a_player_no_preview(plug_in):
    def play(table, me, foe):
        yield from table.push(me, foe, 2 // foe.stats["dread"])

    with refused("hidden"):
        previewed(plug_in(play, dread=2), sides=["party"])
    with pytest.raises(ZeroDivisionError):
        previewed(plug_in(play, dread=0))


def on_turn(fight, actor):
    while fight.pending[0].actor != actor:
        fight.default(fight.pending[0])
    return fight


def test_on_an_own_turn_the_move_and_the_action_each_have_their_preview(monkeypatch):
    monkeypatch.setitem(RULESETS, "skirmish", {1: Skirmish})
    roster = [ayla(0, 0, hp=1), orc(1, 0, cr=5)]
    fight = on_turn(affray.Fight.start({"ruleset": "skirmish", "combatants": roster}), "ayla")
    assert previewed(fight, action="move", to=(-2, 0)).path == [(0, 0), (-1, 0), (-2, 0)]
    fight.gm(target="ayla", place=[-2, 0])
    fight.declare("ayla")
    found = previewed(fight, targets=("orc",))  # an action takes no step
    assert (found.path, found.arrives) == ([(-2, 0)], False)


def test_in_a_tie_a_hidden_enemy_s_declared_spell_does_not_show_in_the_path():
    paths = []
    for feet in 10, 50:
        scenario = {
            "ruleset": "classic",
            "hidden": ["foes"],
            "rules": {"turns": "own"},
            "abilities": {"hex": {"range": feet, "does": [{"damage": 1}]}},
            "combatants": [orc(9, 0, abilities=["hex"]), bo(0, 0) | {"id": "zed"}],
        }
        fight = affray.Fight.start(scenario, dice="entered")
        for who in "orc", "zed":
            fight.roll(who, 3)
        fight.declare("orc", ability="hex", targets=["zed"])
        paths.append(previewed(fight, "zed", ["party"], targets=("orc",)).path)
    assert paths[0] == paths[1]
