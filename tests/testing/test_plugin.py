"""The plugin as a separate project meets it: installed, and with no set-up but an ini file."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import affray
from affray.testing import FightRegression
from tests.rules.table import attack, ayla, greatswords, orc, turn

RULES = """
    import affray
    from affray.engine.rulesets.greatswords import Greatswords

    SWEEP = -2

    @affray.register
    class House(Greatswords, frozen=True):
        name = "house"

        def combat_terms(self, state, actor, declaration, target):
            terms = super().combat_terms(state, actor, declaration, target)
            sweep = ("sweep", SWEEP * (len(declaration.targets) - 1), "G8")
            return [sweep if term[0] == "sweep" else term for term in terms]
"""
TESTS = """
    import affray

    def fight(*targets):
        roster = [
            {"id": "ayla", "side": "party", "hp": 9, "weapons": [{"name": "axe", "damage": 8}]},
            {"id": "rat", "count": 2, "side": "vermin", "hp": 9},
        ]
        fight = affray.Fight.start({"ruleset": "house", "combatants": roster}, dice="entered")
        fight.declare("ayla", targets=targets)
        fight.declare("rat-1")
        fight.declare("rat-2")
        for _ in targets:
            fight.roll("ayla", [15])
        return fight

    def test_one_target(fight_regression):
        fight_regression.check(fight("rat-1"))

    def test_sweep(fight_regression):
        fight_regression.check(fight("rat-1", "rat-2"))
"""
SCENARIO = """
    ruleset = "house"
    combatants = [
        {{ id = "ayla", side = "party", hp = 9, weapons = [{{ name = "axe", damage = 8 }}] }},
        {{ id = "rat", count = 2, side = "vermin", hp = 9 }},
    ]
    rounds = [{{ declare.ayla.targets = {targets}, dice.ayla = {faces} }}]
    expect.combatants.rat-1.hp = {hp}
"""


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(dedent(text), encoding="utf-8")

    def pytest(self, *words):
        """The exit status, each test's outcome by its id, and all that was printed."""
        environment = {key: value for key, value in os.environ.items() if "PYTEST" not in key}
        others = [f"-pno:{name}" for name in ("benchmark", "hypothesispytest", "xdist", "anyio")]
        run = subprocess.run(
            [sys.executable, "-m", "pytest", "-rA", *others, *words],
            cwd=self.root,
            env=environment | {"PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        lines = [line.split() for line in run.stdout.splitlines()]
        outcomes = {line[1]: line[0] for line in lines if line[:1] in (["PASSED"], ["FAILED"])}
        return run.returncode, outcomes, run.stdout + run.stderr


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    made.write("pytest.ini", "[pytest]\ntestpaths = tests\naffray_paths = fights\n")
    made.write("conftest.py", RULES)
    made.write("tests/test_fights.py", TESTS)
    made.write("fights/one.toml", SCENARIO.format(targets=["rat-1"], faces=[15], hp=4))
    sweep = SCENARIO.format(targets=["rat-1", "rat-2"], faces=[15, 15], hp=6)
    made.write("fights/deep/sweep.toml", sweep)
    return made


def failed(outcomes):
    return {test for test, outcome in outcomes.items() if outcome == "FAILED"}


def test_a_changed_rule_fails_the_tests_that_rest_on_it_and_no_others(project):
    fixtures = {"tests/test_fights.py::test_one_target", "tests/test_fights.py::test_sweep"}
    status, outcomes, shown = project.pytest()
    assert (status, failed(outcomes)) == (1, fixtures)
    assert "there is no recording" in shown
    assert not (project.root / "tests/recordings").exists()

    assert project.pytest("--affray-update")[0] == 0
    for recording in project.root.glob("tests/recordings/test_fights/*.jsonl"):
        (project.root / "fights" / recording.name).write_bytes(recording.read_bytes())
    status, outcomes, _ = project.pytest()
    assert (status, len(outcomes)) == (0, 6)

    project.write("conftest.py", RULES.replace("SWEEP = -2", "SWEEP = -1  # kinder"))
    status, outcomes, shown = project.pytest()
    by_sweep = {"fights/deep/sweep.toml::expect", "fights/test_sweep.jsonl::log"}
    assert (status, failed(outcomes)) == (1, {*by_sweep, "tests/test_fights.py::test_sweep"})
    assert "round 1 (G8)" in shown
    assert "total 13 → 14" in shown
    assert "expected 6, but the rules give 5" in shown

    # Recording again accepts the change for the fixture, and touches only what is collected.
    project.pytest("--affray-update", "tests")
    assert failed(project.pytest()[1]) == by_sweep
    status, _, shown = project.pytest("--affray-update", "fights")
    assert status == 0
    assert "updated fights/deep/sweep.toml::expect: rewrote" in shown
    assert "hp = 5" in (project.root / "fights/deep/sweep.toml").read_text()


def test_it_collects_only_tests_and_only_from_the_named_folders(project):
    project.write(
        "fights/encounter.toml",
        dedent(SCENARIO.format(targets=[], faces=[], hp=0)).rpartition("expect")[0],
    )
    project.write("fights/package.json", '{"name": "a game"}')
    project.write("fights/broken.toml", 'ruleset = "house\n')
    project.write("elsewhere/broken.toml", 'ruleset = "house\n')
    _, outcomes, shown = project.pytest(".", "-m", "affray")
    assert outcomes == {
        "fights/broken.toml::expect": "FAILED",
        "fights/deep/sweep.toml::expect": "PASSED",
        "fights/one.toml::expect": "PASSED",
    }
    assert "this is not valid TOML" in shown


def test_a_later_revision_is_previewed_on_pinned_fights(project):
    second = """
    @affray.register
    class Second(House, frozen=True):
        revision = 2

        def most_targets(self, weapon):
            return 1
    """
    project.write("conftest.py", RULES + second)
    for scenario in project.root.rglob("*.toml"):
        scenario.write_text("revision = 1" + scenario.read_text())
    project.write("tests/test_fights.py", TESTS.replace('"house",', '"house", "revision": 1,'))
    assert project.pytest("--affray-update")[0] == 0
    assert project.pytest()[0] == 0
    _, outcomes, _ = project.pytest("--affray-revision", "latest")
    assert failed(outcomes) == {
        "fights/deep/sweep.toml::expect",
        "tests/test_fights.py::test_sweep",
    }


@pytest.mark.parametrize(
    ("word", "said"),
    [("-oaffray_paths=fihgts", "there is no folder"), ("--affray-revision=x", "number or latest")],
)
def test_a_misspelling_is_an_error(project, word, said):
    status, _, shown = project.pytest(word)
    assert status == pytest.ExitCode.USAGE_ERROR
    assert said in shown


def test_a_project_that_does_not_use_it_does_not_load_the_engine(tmp_path):
    project = Project(tmp_path)
    project.write(
        "test_nothing.py",
        """
        import sys

        def test_light():
            assert "affray.testing.plugin" in sys.modules
            assert not {"affray.engine", "msgspec", "click", "rich"} & sys.modules.keys()
        """,
    )
    assert project.pytest()[:2] == (0, {"test_nothing.py::test_light": "PASSED"})


def duel(face):
    return greatswords([ayla(), orc()], turn(ayla=attack("orc", dice=[face]))).fight


def test_each_of_a_tests_fights_has_a_recording(tmp_path):
    recording = FightRegression(tmp_path, "test_duel", update=True)
    recording.check(duel(12))
    recording.check(duel(13).lines, "again")
    with pytest.raises(pytest.fail.Exception, match="give each a `name`"):
        recording.check(duel(14))
    assert affray.replay(tmp_path / "test_duel.jsonl").combatants["orc"].hp == 18
    assert affray.replay(tmp_path / "test_duel-again.jsonl").combatants["orc"].hp == 17


def test_what_run_returns_is_checked_as_its_fight(tmp_path):
    FightRegression(tmp_path, "test_run", update=True).check(affray.Run(duel(12)))
    FightRegression(tmp_path, "test_run").check(duel(12))
    with pytest.raises(pytest.fail.Exception, match="departs from its recording"):
        FightRegression(tmp_path, "test_run").check(affray.Run(duel(13)))


def test_tests_of_any_name_get_files_of_their_own(tmp_path):
    tests = ["t[a/b]", "t[a:b]", "t[A/b]", "t[../../x]", "t[鬼]", "t[魔]", "t" * 400, "t" * 401]
    for test in tests:
        FightRegression(tmp_path, test, update=True).check(duel(12))
    assert len({path.name.lower() for path in tmp_path.iterdir()}) == len(tests)


def test_a_damaged_recording_fails_in_words(tmp_path):
    Path(tmp_path, "t.jsonl").write_bytes(b"".join(duel(12).lines).replace(b"[12]", b"[13]"))
    with pytest.raises(pytest.fail.Exception, match=r"cannot be used: .*hash chain breaks"):
        FightRegression(tmp_path, "t").check(duel(13))


def test_a_fight_without_a_fixed_seed_is_told_so(tmp_path):
    def played(seed):
        fight = affray.Fight.start(greatswords.load([ayla(), orc()]), seed=seed)
        affray.play_out(fight)
        return fight

    FightRegression(tmp_path, "t", update=True).check(played(1))
    with pytest.raises(pytest.fail.Exception, match="give the fight a fixed one"):
        FightRegression(tmp_path, "t").check(played(2))


def test_an_old_pytest_runs_other_tests_and_says_why_not_ours(tmp_path):
    project = Project(tmp_path)
    old = """
        import pytest

        pytest.version_tuple = (6, 2, 5)
        del pytest.StashKey, pytest.Parser, pytest.Config, pytest.FixtureRequest
    """
    project.write("old.py", old)
    project.write("test_other.py", "def test_sum():\n    assert 1 + 1 == 2\n")
    project.write("test_ours.py", "def test_fight(fight_regression):\n    pass\n")
    assert project.pytest("-pold", "test_other.py")[:2] == (
        0,
        {"test_other.py::test_sum": "PASSED"},
    )
    for words in ["test_ours.py"], ["test_other.py", "-o", "affray_paths=."]:
        status, _, printed = project.pytest("-pold", *words)
        assert status
        assert "needs pytest 7.2 or later" in printed
