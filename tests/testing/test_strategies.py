"""The strategies draw all that a fight can have, and a failure is printed as a small scenario."""

import importlib
import sys
import tomllib
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, find, given, seed, settings
from hypothesis import strategies as st

import affray
import affray.testing
from affray.engine.commands.gm import kind_of
from affray.regression.checking import check
from affray.testing import fights, scenarios
from affray.testing.plans import Move, PlannedAct, Player
from affray.testing.strategies import plans
from tests.plugins.packages import Slugfest
from tests.testing.test_plugin import Project

QUICK = settings(
    deadline=None,
    phases=[Phase.generate, Phase.shrink],
    database=None,
    suppress_health_check=list(HealthCheck),
)


def drawn(strategy, count):
    found = []

    @seed(1)
    @settings(QUICK, max_examples=count, phases=[Phase.generate])
    @given(strategy)
    def collect(one):
        found.append(one)

    collect()
    return found


def events(some, kind):
    return [event for fight in some for event in fight.events if event.type == kind]


def test_fights_are_whole_and_have_all_that_the_ruleset_describes():
    some = drawn(fights(Slugfest), 400)
    assert all(fight.over for fight in some)
    starts = [fight.state.start for fight in some]
    assert {start.dice for start in starts} == {
        ("entered",),
        ("entered", "seed"),
        ("seed",),
        ("committed",),
    }
    assert {start.sealed for start in starts} == {True, False}
    assert len({start.rules["heavy"] for start in starts}) > 2
    assert len({sheet.stats["guard"] for start in starts for sheet in start.roster}) > 2
    declared = [one.declaration for one in events(some, "declare")]
    assert {one.action for one in declared} >= {"", "breathe", "move", "retreat", "other"}
    assert any(one.option("haymaker") for one in declared)
    assert {one.answer for one in events(some, "choose")} == {"stand", "drop"}
    acts = {kind_of(act) for act in events(some, "gm")}
    assert {"damage", "rewind"} <= acts
    assert len(acts) >= 8
    assert all(events(some, kind) for kind in ("concede", "rule", "rewound"))
    pairs = {(a.type, b.type) for f in some for a, b in zip(f.events, f.events[1:], strict=False)}
    assert ("roll_asked", "gm") in pairs


def test_a_pack_brings_its_abilities_into_play():
    some = drawn(fights(scenarios("classic", packs=["basic"])), 80)
    assert len({used.ability for used in events(some, "used")}) >= 12


def test_maps_have_walls_and_doors_that_come_into_play():
    def at_doors(plan):
        moves = [Move("open", 0, ()), Move("shut", 0, ())]
        gm_acts = [PlannedAct(False, 0, "square", 9, 2)]
        return plan._replace(
            rounds=[one._replace(moves=moves, gm_acts=gm_acts) for one in plan.rounds]
        )

    some = [Player(at_doors(one)).play() for one in drawn(plans(scenarios("steps", maps=True)), 60)]
    assert all(fight.state.map for fight in some)
    assert {bool(changed.who) for changed in events(some, "ground_changed")} == {True, False}


def test_a_seed_draws_the_same_whatever_else_is_imported(tmp_path, monkeypatch):
    before = drawn(plans("steps"), 100)
    (tmp_path / "many_numbers.py").write_text(f"NUMBERS = {list(range(1000))}")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("many_numbers")
    assert drawn(plans("steps"), 100) == before


def test_the_arguments_narrow_them():
    of = scenarios("steps", max_combatants=2, rules={"step_size": 7})
    for fight in drawn(fights(of, max_rounds=1, dice="seed", gm=False), 20):
        start = fight.state.start
        assert (len(start.roster), start.rules["step_size"], start.dice) == (2, 7, ("seed",))
        assert (fight.state.round, events([fight], "gm")) == (1, [])


def test_a_scenario_of_ones_own_is_played_without_its_script():
    some = drawn(fights(st.just("fighter"), gm=False), 10)
    assert {tuple(fight.state.ids) for fight in some} == {("ayla", "orc")}
    assert len({fight.head for fight in some}) > 5


def test_the_smallest_fight_is_two_who_hold_for_a_round():
    fight = find(fights("greatswords"), lambda _: True, settings=QUICK, random=Random(1))
    assert (len(fight.state.ids), fight.state.rounds, events([fight], "rolled")) == (2, 1, [])


def test_a_failing_property_is_printed_as_a_scenario_that_runs(tmp_path):
    project = Project(tmp_path)
    project.write(
        "test_it.py",
        """
        from hypothesis import given, seed, settings
        from affray.testing import fights

        @seed(1)
        @settings(deadline=None)
        @given(fights("classic"))
        def test_nobody_is_hit(fight):
            assert not any(event.type == "damaged" and event.rule == "K3" for event in fight.events)
        """,
    )
    status, _, shown = project.pytest()
    section = shown.partition("Captured scenario call")[2].partition("\n")[2].partition("\n==")[0]
    scenario = tomllib.loads(section)
    assert (status, shown.count("[[rounds]]")) == (1, 1)
    assert [one["hp"] for one in scenario["combatants"]] == [1, 1]
    (tmp_path / "found.toml").write_text(section, encoding="utf-8")
    assert check(str(tmp_path / "found.toml")).status == "passed"
    assert events([affray.run(scenario).fight], "damaged")


def test_without_hypothesis_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "hypothesis", None)
    with pytest.raises(affray.MissingExtra, match=r"\[hypothesis\]"):
        affray.testing.check_ruleset  # noqa: B018


@pytest.mark.parametrize(
    "make",
    [
        lambda: scenarios("steps", max_combatants=1),
        lambda: scenarios("steps", rules={"step": 1}),
        lambda: scenarios("steps", packs=["none"]),
        lambda: fights("steps", max_rounds=0),
        lambda: fights("steps", dice="loaded"),
    ],
)
def test_bad_arguments_are_refused_at_once(make):
    with pytest.raises(affray.BadInput):
        make()
