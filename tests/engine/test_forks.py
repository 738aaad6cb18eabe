import copy
import random

import pytest

import affray
from affray.engine.bots import BotView, command_for, find_bot
from affray.engine.commands.requests import is_legal
from affray.engine.forks import Fork, Snapshot
from affray.engine.hiding.sight import state_seen
from affray.events.commands import Declaration
from affray.events.consequences import Rolled, SaltsAsked
from affray.hosting import GM
from tests.fair.tables import Table, duel
from tests.fights import random_scenario
from tests.rules.table import SPEAR, SWORD, ayla, greatswords, orc, rat, refused, steps


def view_of(fight, actor=None):
    state = fight.state
    request = next(one for one in fight.pending if actor in (None, one.actor))
    seen = state_seen(state, [state.combatants[request.actor].side])
    return BotView(seen, bytes(32), request, state)


def future(fork):
    affray.play_out(fork)
    return list(fork.events)


def step(fight):
    bot = find_bot("random")
    fight.send(command_for(bot, fight.state, fight.key_for("bots"), fight.pending[0]))


def test_each_seed_gives_a_future_of_its_own_and_the_fight_stays():
    fight = affray.Fight.start("troll", seed=1)
    lines = fight.lines[:]
    futures = [future(fight.fork(seed=seed)) for seed in (1, 1, 2, None)]
    assert futures[0] == futures[1] != futures[2] != futures[3]
    assert fight.lines == lines
    affray.play_out(fight)
    real = [event.faces for event in fight.events if isinstance(event, Rolled)]
    assert real != [event.faces for event in futures[0] if isinstance(event, Rolled)]
    assert fight.fork(seed=1).state.winner == fight.state.winner


@pytest.mark.parametrize("number", range(12))
def test_a_fork_at_any_pause_is_where_the_fight_is_and_plays_to_an_end(number):
    scenario = random_scenario(random.Random(number))
    ways = [{"seed": 1}, {"dice": "entered", "seed": 1}, {"dice": "committed", "sealed": True}]
    fight = affray.Fight.start(scenario, **ways[number % 3])
    for _ in range(40):
        if fight.over:
            break
        asked, fork = fight.pending[0], fight.fork(seed=1)
        if asked.kind == "choose":
            assert (fork.pending, fork.state.combatants) == ([asked], fight.state.combatants)
        step(fight)
    assert future(copy.copy(fork)) == future(fork)
    assert fork.over


def test_a_fork_keeps_declarations_and_a_bots_fork_asks_for_them_again():
    fight = affray.Fight.start(greatswords.load([ayla(), orc()]), seed=1)
    fight.declare("orc", action="retreat")
    assert [one.actor for one in fight.fork(seed=1).fork(seed=2).pending] == ["ayla"]
    fork = view_of(fight).fork(seed=1)
    assert [one.actor for one in fork.pending] == ["ayla", "orc"]
    assert (fork.state.start.seed, fork.state.this_round.commands) == (None, [])


def own_turns(**foe):
    hero = {"id": "ann", "side": "party", "hp": 30, "ac": 30, "weapons": [SWORD]}
    beast = {"id": "beast", "side": "foes", "hp": 20, "weapons": [SWORD]} | foe
    scenario = {"ruleset": "classic", "rules": {"turns": "own"}, "hidden": ["foes"]}
    return affray.Fight.start(scenario | {"combatants": [hero, beast]}, seed=2)


def test_a_bots_fork_on_its_own_turn_holds_no_hidden_figure():
    forks = []
    for fight in own_turns(), own_turns(hp=90, ac=19, cr=2):
        while (fight.state.round, fight.pending[0].actor) != (3, "ann"):
            fight.declare(fight.pending[0].actor)
        forks.append(view_of(fight).fork(seed=1))
    assert forks[0].state == forks[1].state
    assert (forks[0].state.round, forks[0].pending[0].actor) == (3, "ann")
    assert future(forks[0]) == future(forks[1])


def test_a_fork_refuses_what_needs_a_log_and_a_stale_answer():
    fork = affray.Fight.start("troll").fork(seed=1)
    with pytest.raises(affray.BadInput, match="no log"):
        fork.save("fork.jsonl")
    with pytest.raises(affray.BadInput, match="no log"):
        assert fork.head
    with refused("not_asked"):
        fork.gm(rewind=1, reason="again")
    with refused("stale"):
        fork.declare("bob", request=99)


def test_a_duel_has_these_declarations():
    fight = greatswords.start([ayla(weapons=[SPEAR]), orc()])
    attack, run = Declaration(targets=("orc",)), Declaration("retreat")
    options = ("defend", "beleaguer", "interpose", "disengage", "force")
    assert set(fight.declarations("ayla")) == {
        attack,
        *(attack.having(**{option: True}) for option in options),
        attack.having(maneuver="grapple"),
        Declaration(),
        Declaration(defend=True),
        run,
        *(run.having(direction=way) for way in ("n", "ne", "e", "se", "s", "sw", "w", "nw")),
    }


def test_a_sweep_is_listed_for_the_weakest():
    fight = greatswords.start([ayla(), orc(hp=9), rat(hp=2)])
    assert Declaration(targets=("rat", "orc")) in fight.fork(seed=1).declarations("ayla")


def test_a_bot_is_listed_moves_where_it_is_free_to_walk():
    listed = view_of(steps.start([ayla(0, 0), orc(9, 0)]), "ayla").declarations()
    assert {Declaration("move", to=to) for to in [(6, 0), (-6, 6), (8, 0)]} <= set(listed)


@pytest.mark.parametrize("scenario", ["crypt", "lair", *range(8)])
def test_all_that_is_listed_is_legal_and_distinct(scenario):
    scenario = scenario if isinstance(scenario, str) else random_scenario(random.Random(scenario))
    fight = affray.Fight.start(scenario, seed=1)
    for _ in range(40):
        if not fight.over and (request := fight.pending[0]).kind == "declare":
            listed = fight.declarations(request.actor)
            assert len(set(map(repr, listed))) == len(listed) > 0
            assert all(is_legal(fight.state, request.actor, one) for one in listed)
        if not fight.over:
            step(fight)


def at_a_reaction(**secrets):
    """A hidden orc has rolled a 1 to attack, and Ayla is to dodge."""
    roster = [ayla(), orc(initiative=1, **secrets)]
    scenario = {"ruleset": "steps", "packs": ["basic"], "hidden": ["foes"], "combatants": roster}
    fight = affray.Fight.start(scenario, dice="entered")
    fight.gm(roll="d20", private=True, faces=[3])
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc", targets=["ayla"])
    fight.roll("orc", 1)
    return fight


def test_a_bots_fork_at_a_choice_holds_nothing_that_the_waiting_rules_have_read():
    forks = []
    for fight in at_a_reaction(), at_a_reaction(hp=90, attack=1, dodge=9, abilities="poison"):
        fight.roll("ayla", 20)
        forks.append(view_of(fight).fork(seed=1))
    assert forks[0].state == forks[1].state
    assert forks[0].pending[0].purpose == "reaction"
    assert future(forks[0].fork(seed=2)) == future(forks[1].fork(seed=2))


def test_a_choice_that_stand_ins_would_not_lead_to_has_no_fork_and_still_gets_an_answer():
    fight = at_a_reaction(attack=-30)
    fight.roll("ayla", 1)
    with refused("hidden"):
        view_of(fight).fork(seed=1)
    assert affray.tactician(view_of(fight), fight.pending[0]) == "harm"


def test_a_fork_waits_for_no_salts(tmp_path):
    table = Table(tmp_path, duel("classic", hp=200, rules={"turns": "own"}))
    players = [table.client(side) for side in ("party", "monsters")]
    states = []

    def look():
        states.append(affray.replay(table.host.export(table.fight, GM)))

    table.play(players[0], look, players[1], look, rounds=1)
    table.close()
    waiting = [state for state in states if isinstance(state.asked, SaltsAsked)]
    assert waiting
    for state in waiting:
        assert future(Fork(Snapshot(state), 1)) != future(Fork(Snapshot(state), 2))
