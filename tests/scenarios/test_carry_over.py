import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import affray
from affray.cli import main
from affray.engine.rulesets.greatswords import Greatswords
from tests.rules.table import ayla, bo, orc, rat

NEXT = 'ruleset = "steps"\ncombatants = [{ id = "ogre", side = "foes", hp = 30 }]\n'


def first_fight(end=True):
    hero = ayla(cr=2, items={"arrow": 3}, abilities={"magic_missile": 2})
    scenario = {"ruleset": "greatswords", "packs": "basic", "combatants": [hero, bo(), orc(hp=1)]}
    fight = affray.Fight.start(scenario, seed=1)
    fight.gm(damage=20, target="bo")
    fight.gm(damage=6, target="ayla")
    fight.gm(take="arrow", target="ayla")
    fight.gm(effect="blessed", rounds=4, target="ayla")
    fight.declare("orc")
    fight.declare("ayla", **{"ability": "magic_missile", "targets": ["orc"]} if end else {})
    return fight


@pytest.fixture
def second(tmp_path):
    first_fight().save(tmp_path / "first.jsonl")
    (tmp_path / "next.toml").write_text(NEXT + 'carry_over = "first.jsonl"')
    return affray.load_scenario(tmp_path / "next.toml")


def test_the_winners_start_as_they_ended(second):
    state = affray.Fight.start(second, seed=2).state
    hero, fallen = state.combatants["ayla"], state.combatants["bo"]
    assert [*state.combatants] == ["ayla", "bo", "ogre"]
    assert (hero.hp, hero.max_hp, hero.items, hero.stats["attack"]) == (14, 20, ("arrow",) * 2, 2)
    assert (hero.uses, hero.conditions) == ({"magic_missile": 1}, {"blessed": (1, 3)})
    assert (fallen.hp, fallen.status) == (0, "down")
    assert state.start.follows.head == first_fight().head


@pytest.mark.parametrize(("hp", "status"), [(14, 0), (20, 1)])
def test_an_audit_of_both_checks_the_join(second, tmp_path, hp, status):
    hero, *others = second.combatants
    fight = affray.Fight.start(replace(second, combatants=(replace(hero, hp=hp), *others)), seed=2)
    fight.save(tmp_path / "a-second.jsonl")
    alone = affray.audit(fight.lines)
    assert (alone.sound, alone.joined) == (True, False)
    both = CliRunner().invoke(main, ["audit", str(tmp_path), "--full", "-j", "1"])
    assert both.exit_code == status
    told = "with `hp` 14, and starts with 20" if status else "as the earlier fight left them"
    assert told in " ".join(both.output.split())


def test_another_earlier_log_does_not_join(second):
    report = affray.audit(affray.Fight.start(second).lines, earlier=first_fight(end=False).lines)
    assert (report.sound, report.line) == (False, 1)


def test_a_dict_takes_the_log_from_its_caller_and_names_no_file():
    wish = {"take": "AYLA", "at": [0, 0], "from": "first.jsonl"}
    scenario = {"ruleset": "classic", "carry_over": wish, "combatants": [rat(4, 0)]}
    roster = affray.load_scenario(scenario, carry_over=first_fight().lines).setup.roster
    assert [(sheet.id, sheet.at) for sheet in roster] == [("ayla", (0, 0)), ("rat", (4, 0))]
    with pytest.raises(affray.BadInput, match="Only a scenario in a file may"):
        affray.load_scenario(scenario)
    with pytest.raises(affray.BadInput, match="has not ended"):
        affray.load_scenario(scenario, carry_over=first_fight(end=False).lines)


@pytest.mark.parametrize("burning", [{}, {"Each Round": {"damage": 3}}])
def test_both_fights_may_name_one_pack(burning):
    scenario = {"ruleset": "classic", "packs": "basic", "effects": {"burning": burning}}
    scenario["combatants"] = [{"id": "ogre", "side": "foes", "hp": 30}]
    rules = affray.load_scenario(scenario, carry_over=first_fight().lines).setup.rules
    assert [deed.damage for deed in rules.abilities["burning"].does] == [3 if burning else "1d8"]


def test_one_who_was_fleeing_has_rallied():
    first = first_fight(end=False)
    first.gm(effect="fleeing", rounds=100, target="ayla")
    first.gm(end=True, winner="party")
    scenario = {"ruleset": "classic", "combatants": [{"id": "ogre", "side": "foes", "hp": 30}]}
    fight = affray.Fight.start(affray.load_scenario(scenario, carry_over=first.lines))
    assert [*fight.state.combatants["ayla"].conditions] == ["blessed"]
    assert affray.audit(fight.lines, earlier=first.lines).sound


def test_a_trial_does_not_vouch_for_one_whom_it_changed(second):
    trial = affray.play_trial(second, 1, seed=1, stats={"ayla": {"speed": 5}})
    assert trial.state.start.follows.carried == ("bo",)
    assert affray.audit(trial.lines, earlier=first_fight().lines).sound


@pytest.mark.parametrize("changed", [["ayla"], ["ayla", "bo"]])
def test_nor_does_a_what_if(second, changed):
    fight = affray.run(replace(second, seed=1)).fight
    branch = affray.whatif(fight.lines, stats={who: {"speed": 5} for who in changed}).branch
    follows = branch.state.start.follows
    assert (follows.carried if follows else ()) == (() if "bo" in changed else ("bo",))
    assert affray.audit(branch.lines, earlier=follows and first_fight().lines).sound


def sequel(**keys):
    orc, imp = ({"id": name, "side": name + "s", "hp": 5} for name in ("orc", "imp"))
    orc["at"], imp["at"] = [0, 0], [2, 1]
    rules = {"criticals": True, "walking": False, "ground": {"rows": ["...", "..."]}}
    first = {"ruleset": "classic", "hidden": ["orcs", "imps"], "rules": rules}
    fight = affray.Fight.start(first | {"combatants": [orc, imp]})
    fight.gm(end=True, winner="orcs")
    second = {"ruleset": "classic", "combatants": [{"id": "bob", "side": "party", "hp": 9}]}
    return affray.load_scenario(second | keys, carry_over=fight.lines)


def test_hidden_sides_and_rule_options_carry_over_but_not_the_map():
    rules = (scenario := sequel()).setup.rules
    assert scenario.hidden == ("orcs",)
    assert (rules.criticals, rules.walking, rules.ground) == (True, False, None)


def test_the_new_scenario_has_the_last_word():
    rules = (scenario := sequel(hidden=[], rules={"criticals": False})).setup.rules
    assert (scenario.hidden, rules.criticals, rules.walking) == ((), False, False)


def test_another_ruleset_takes_only_the_common_options():
    rules, plain = sequel(ruleset="greatswords").setup.rules, Greatswords.resolve({})
    assert (rules.criticals, rules.walking) == (plain.criticals, False)


def rested(earlier, rest):
    ogre = {"id": "ogre", "side": "foes", "hp": 30}
    written = {"ruleset": "greatswords", "combatants": [ogre], "carry_over": {"rest": rest}}
    fight = affray.Fight.start(affray.load_scenario(written, carry_over=earlier.lines), seed=2)
    report = affray.audit(fight.lines, earlier=earlier.lines)
    assert (report.sound, report.joined) == (True, True)
    return fight


@pytest.mark.parametrize(
    ("rest", "hit_points", "missiles", "conditions"),
    [
        (False, [14, 0], 1, ["blessed"]),
        (True, [20, 0], 2, []),
        ({"heal": 1}, [15, 0], 1, ["blessed"]),
        ({"heal": "7", "fallen": "yes"}, [20, 7], 1, ["blessed"]),
        ({"uses": True, "fallen": True}, [14, 0], 2, ["blessed"]),
    ],
)
def test_a_rest_gives_what_it_says_and_both_logs_still_join(rest, hit_points, missiles, conditions):
    hero, fallen, _ = rested(first_fight(), rest).state.combatants.values()
    assert [hero.hp, fallen.hp] == hit_points
    assert (hero.uses, [*hero.conditions]) == ({"magic_missile": missiles}, conditions)


def test_a_rest_gives_back_what_was_spent_two_fights_ago():
    second = rested(first_fight(), rest=False)
    second.gm(end=True, winner="party")
    assert rested(second, rest=True).state.combatants["ayla"].uses == {"magic_missile": 2}
