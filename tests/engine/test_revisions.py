"""A corrected rule is a second revision beside the first, and breaks no old log."""

import json

import pytest
from click.testing import CliRunner

import affray
from affray.cli import main
from affray.engine.kit.registry import RULESETS, find_ruleset
from affray.engine.rulesets.greatswords import Greatswords
from affray.engine.rulesets.steps import Steps
from affray.regression.checking.upgrade import Upgrade
from tests.rules.table import attack, ayla, orc, rat, rolls, turn
from tests.scripts import play_script


class KinderSweeps(Greatswords, frozen=True):
    """G8: 1 off for each further target, and an option that the first revision lacks."""

    revision = 2
    sweep_penalty: int = 1

    def combat_terms(self, state, actor, declaration, target):
        sweep = ("sweep", -self.sweep_penalty * (len(declaration.targets) - 1), "G8")
        terms = super().combat_terms(state, actor, declaration, target)
        return [sweep if term[0] == "sweep" else term for term in terms]


class WholeSteps(Steps, frozen=True):
    """S4h: rounded toward zero."""

    revision = 2

    def steps_in(self, margin):
        return int(margin / self.step_size)


@pytest.fixture
def release(monkeypatch):
    """Call it to bring out the second revisions, for this test alone."""
    for name in ("greatswords", "steps"):
        monkeypatch.setitem(RULESETS, name, {1: find_ruleset(name, 1)})
    return lambda: [affray.register(ruleset) for ruleset in (KinderSweeps, WholeSteps)]


def fight(ruleset, scripted, **top):
    document = {"ruleset": ruleset, "combatants": [ayla(), orc(), rat()], "rounds": [scripted]}
    return play_script(affray.load_scenario(document | top))


def sweep(**top):
    return fight("greatswords", turn(ayla=attack("orc", "rat", dice=[15, 15])), **top)


def affray_test(*words):
    return CliRunner().invoke(main, ["test", *map(str, words)], catch_exceptions=False)


def test_new_fights_take_the_latest_unless_pinned(release):
    old = sweep()
    release()
    assert (sweep().state.start.revision, sweep().state.combatants["orc"].hp) == (2, 16)
    assert sweep(revision=1, rules={"common_revision": 2}).lines == old.lines
    assert old.state.combatants["orc"].hp == 17


def test_an_old_log_is_audited_and_resumed_under_its_own_revision(release):
    old = sweep()
    release()
    assert affray.audit(old.lines).sound
    assert affray.audit(sweep().lines).sound
    resumed = affray.Fight.resume(old.lines)
    resumed.declare("ayla", targets=["orc", "rat"])
    resumed.declare("orc")
    resumed.declare("rat")
    resumed.roll("ayla", 15)
    resumed.roll("ayla", 15)
    assert resumed.state.combatants["orc"].hp == 14


def test_a_log_of_a_later_revision_is_unusable_and_not_unsound(release):
    release()
    lines = sweep().lines
    del RULESETS["greatswords"][2]
    with pytest.raises(affray.BadInput, match=r"no revision 2 of greatswords.*upgrade Affray"):
        affray.audit(lines)


def test_a_revision_cannot_be_replaced():
    class Forgetful(Greatswords, frozen=True):
        pass

    with pytest.raises(affray.BadInput, match="has a revision 1 already"):
        affray.register(Forgetful)


def test_an_upgrade_is_previewed_on_a_folder_by_rule(release, tmp_path):
    sweep().save(tmp_path / "sweep.jsonl")
    fight("greatswords", turn(ayla=attack("orc", dice=[15]))).save(tmp_path / "plain.jsonl")
    fight("steps", turn(ayla=attack("orc", dice=[11, 2]), orc=rolls(10))).save(tmp_path / "1.jsonl")
    fight("steps", turn(ayla=attack("orc", dice=[13, 2]), orc=rolls(10))).save(tmp_path / "3.jsonl")
    release()
    assert affray_test(tmp_path).stdout.startswith("4 passed\n2 pass only because they pin")

    preview = affray_test(tmp_path, "--revision", "latest")
    headings = [line for line in preview.stdout.splitlines() if line[:1].strip()]
    assert preview.exit_code == 1
    assert headings == [
        "G8 Sweep (published rule): 1 fight",
        "S4h Steps (house ruling): 1 fight",
        "Of 2 fights played on: 0 with another winner, 0 longer, 0 shorter",
        "2 unchanged, 2 would change",
    ]
    assert "sweep.jsonl: line 10, round 1" in preview.stdout

    as_before = affray_test(tmp_path, "--revision", 2, "--rule", "sweep_penalty=2", "--json")
    statuses = [json.loads(line)["status"] for line in as_before.stdout.splitlines()]
    assert statuses == ["changed", "passed", "passed", "passed"]


class Harsher(Steps, frozen=True):
    """Only defaults differ: an option's, a table entry's and a stat's."""

    revision = 2
    stats = Steps.stats | {"initiative": 1}
    step_size: int = 1

    @classmethod
    def tables(cls):
        return super().tables() | {"goals": Steps.tables()["goals"] | {"disarm": 9}}


@pytest.fixture
def harsher(monkeypatch, tmp_path):
    """A margin of 3 is one step in the first revision, and three in the second."""
    monkeypatch.setitem(RULESETS, "steps", {1: Steps, 2: Harsher})
    monkeypatch.chdir(tmp_path)
    scripted = turn(ayla=attack("orc", dice=[13, 2]), orc=rolls(10))
    return {"ruleset": "steps", "revision": 1, "combatants": [ayla(), orc()], "rounds": [scripted]}


def test_a_preview_notices_a_changed_default_and_keeps_what_was_chosen(harsher, tmp_path):
    affray.run(harsher).fight.save("default.jsonl")
    affray.run(harsher | {"rules": {"step_size": 4}}).fight.save("chosen.jsonl")
    test = harsher | {"expect": {"combatants": {"orc": {"hp": 18}}}}
    for name, rules in ("default", {}), ("chosen", {"Step Size": 3}):
        (tmp_path / f"{name}.json").write_text(json.dumps(test | {"rules": rules}))
    level = Upgrade("latest").of_scenario(affray.load_scenario("default.json")).setup
    assert (level.rules.step_size, level.roster[0].stats["initiative"]) == (1, 1)
    assert (
        Upgrade("latest").of_scenario(affray.load_scenario("chosen.json")).setup[0].step_size == 3
    )
    moved = Upgrade("latest").of_start(affray.replay("chosen.jsonl").start)
    assert (moved.rules["step_size"], moved.rules["goals"]["disarm"]) == (4, 9)
    assert moved.roster[0].stats["initiative"] == 1
    assert affray_test("default.jsonl").exit_code == 0
    assert affray_test("default.jsonl", "--revision", "latest").exit_code == 1


def test_a_whatif_and_a_simulation_take_a_revision(harsher, tmp_path):
    affray.run(harsher).fight.save("old.jsonl")
    found = affray.whatif("old.jsonl", revision="latest")
    measured = next(event for event in found.branch.events if event.type == "measured")
    assert (found.branch.state.start.revision, measured.steps) == (2, 3)
    assert affray.audit(found.branch.lines).sound
    shown = CliRunner().invoke(main, ["whatif", "old.jsonl", "--revision", "2"])
    assert shown.stdout.startswith("What if the rules are revision 2?")

    (tmp_path / "old.json").write_text(json.dumps(harsher))
    newer = affray.simulate(harsher | {"revision": 2}, 20, seed=1)
    assert newer.rounds != affray.simulate(harsher, 20, seed=1).rounds
    assert newer.rounds == affray.simulate(harsher, 20, seed=1, revision="latest").rounds
    words = ["simulate", "old.json", "-n", "20", "-j", "1", "--seed", "1", "--revision"]
    shown = json.loads(CliRunner().invoke(main, [*words, "Latest", "--json"]).stdout)
    assert (shown["changes"], shown["wins"]) == ({"revision": 2}, newer.wins)
    CliRunner().invoke(main, [*words, "2", "--trial", "1", "-o", "trial.jsonl"])
    assert affray.replay("trial.jsonl").start.revision == 2
    for revision, said in ("3", "no revision 3"), ("next", "give a number or latest"):
        refused = CliRunner().invoke(main, [*words, revision])
        assert (refused.exit_code, said in refused.stderr) == (2, True)
