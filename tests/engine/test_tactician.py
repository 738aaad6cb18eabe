"""`tactician`. Its strength is measured in bench/mirror.py."""

import random
import runpy
from functools import partial
from pathlib import Path

import pytest

import affray
from affray.engine.bots import command_for, sensible
from affray.engine.bots.scoring import Scorer
from tests import dungeons
from tests.engine.test_sensible import KNIFE, scenario
from tests.plugins.packages import Skirmish, own_rulesets
from tests.rules.table import ayla, bo, orc, rat

RULES = {
    "greatswords": {"ruleset": "greatswords"},
    "steps": {"ruleset": "steps"},
    "classic": {"ruleset": "classic"},
    "own turns": {"ruleset": "classic", "rules": {"turns": "own"}},
    "skirmish": {"ruleset": "skirmish"},
}
everywhere = pytest.mark.parametrize("rules", RULES.values(), ids=list(RULES))
quick = partial(affray.tactician, budget=120)


@pytest.fixture(autouse=True)
def _registered():
    with own_rulesets():
        affray.register(Skirmish)
        yield


def thoughts(fight):
    """Ayla's answer in round 1, and how three of the futures that she can see end."""
    while (request := fight.pending[0]).actor != "ayla":
        fight.default(request)
    futures = []

    def bot(view, request):
        for seed in range(3):
            affray.play_out(fork := view.fork(seed=seed))
            futures.append(fork.result())
        return quick(view, request)

    return command_for(bot, fight.state, bytes(32), request).declaration, futures


@pytest.mark.parametrize("ruleset", ["greatswords", "steps", "classic"])
def test_it_knows_neither_the_dice_to_come_nor_a_blind_declaration(ruleset):
    given = scenario(ayla(abilities="magic_missile"), orc(hp=6), rat(), ruleset=ruleset)
    one, other = (affray.Fight.start(given, seed=seed) for seed in (1, 2))
    one.declare("orc", action="retreat")
    other.declare("orc", targets=["ayla"])
    assert thoughts(one) == thoughts(other)


@everywhere
def test_it_knows_no_hidden_figure(rules):
    secrets = {"hp": 90, "ac": 19, "cr": 9, "abilities": "silver_or_magic", "tags": "undead"}
    rosters = [(ayla(abilities="hold"), orc(**more), rat()) for more in ({}, secrets)]
    fights = [
        affray.Fight.start(scenario(*one, hidden=["foes"], **rules), seed=1) for one in rosters
    ]
    assert thoughts(fights[0]) == thoughts(fights[1])
    in_the_open = [affray.Fight.start(scenario(*one, **rules), seed=1) for one in rosters]
    assert thoughts(in_the_open[0]) != thoughts(in_the_open[1])


@everywhere
def test_it_plays_the_same_sound_fight_from_the_same_seed(rules):
    roster = ayla(0, 0, hp=6, abilities="magic_missile"), bo(0, 1, hp=6), orc(4, 0, hp=12)
    logs = []
    for _ in range(2):
        affray.play_out(fight := affray.Fight.start(scenario(*roster, **rules), seed=1), quick)
        logs.append(fight.lines)
    assert logs[0] == logs[1]
    assert affray.audit(logs[0]).complete


@everywhere
def test_it_strikes_the_dangerous_where_sensible_strikes_the_weakest(rules):
    brute = orc(1, 0, hp=6, ac=1, weapons={"name": "maul", "damage": "2d12"})
    roster = ayla(0, 0, hp=40, cr=9), brute, rat(1, 1, hp=5, ac=1, weapons=KNIFE | {"damage": "d2"})
    fight = affray.Fight.start(scenario(*roster, **rules), seed=1)
    while (request := fight.pending[0]).actor != "ayla" or request.purpose == "move":
        fight.default(request)
    bots = sensible, affray.tactician
    answers = [command_for(bot, fight.state, bytes(32), request).declaration for bot in bots]
    assert ["orc" in one.targets for one in answers] == [False, True]


def first_declaration(bot, *roster):
    fight = affray.Fight.start(scenario(*roster, ruleset="steps"), seed=1)
    request = next(one for one in fight.pending if one.actor == "ayla")
    return command_for(bot, fight.state, bytes(32), request).declaration


def test_it_aims_a_spell_at_the_dangerous_where_sensible_aims_at_the_biggest():
    brute = orc(9, 0, hp=20, weapons={"name": "maul", "damage": "2d12"})
    roster = ayla(0, 0, abilities="hold"), brute, rat(9, 1, hp=22, weapons=KNIFE | {"damage": "d2"})
    answers = [first_declaration(bot, *roster) for bot in (sensible, affray.tactician)]
    assert [(one.ability, *one.targets) for one in answers] == [("hold", "rat"), ("hold", "orc")]


def test_it_parts_from_its_friend_before_a_fireball_comes():
    roster = ayla(0, 0, hp=8, initiative=1), bo(3, 0, speed=0), orc(30, 0, abilities="fireball")
    assert first_declaration(affray.tactician, *roster).action == "move"


def test_with_orders_or_no_budget_it_plays_as_sensible_does():
    def log(bot, **more):
        fight = affray.Fight.start(scenario(ayla(), orc(), ruleset="steps", **more), seed=1)
        affray.play_out(fight, {"party": bot})
        return fight.lines

    orders = {"party": {"retreat_below": 2}}
    assert log("tactician", orders=orders) == log("sensible", orders=orders)
    assert log(partial(affray.tactician, budget=0)) == log("sensible") != log("tactician")


def test_a_large_budget_looks_far_enough_to_run_from_the_slow():
    path = Path(__file__).parents[2] / "examples" / "situations.py"
    situations = runpy.run_path(str(path))
    assert situations["declaration"]("greatswords", "retreat").action == "retreat"
    assert situations["reaction"]("disarming") == "disarm"


@pytest.mark.parametrize("number", range(6))
def test_it_plays_random_dungeons(number):
    rng = random.Random(number)
    given = dungeons.scenario(rng, dungeons.RULESETS[number % 3])
    fight = affray.Fight.start(
        given | {"rules": given.get("rules", {}) | {"max_rounds": 4}}, seed=1
    )
    affray.play_out(fight, quick)
    assert affray.audit(fight.lines).complete


def test_a_side_stands_better_for_what_ails_its_enemy():
    def score(**more):
        state = affray.Fight.start(scenario(ayla(), orc(**more)), seed=1).state
        return Scorer(state, "party")(state)

    assert score() == 0
    assert all(score(conditions=one) > 0 for one in ("held", "fleeing", "burning", "blind"))
    assert all(score(abilities=one) < 0 for one in ("regeneration", "paralysis", "fireball"))
    assert score(conditions="held") > score(conditions="asleep") > 0 > score(conditions="blessed")
    assert score(items="rope") == 0 > score(items="healing_potion")
