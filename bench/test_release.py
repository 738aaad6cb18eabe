"""Live play, the audit and simulation, beside releases from git, each in a process of its own."""

import os
import subprocess
import sys
import tarfile
import tomllib
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import pytest

import affray
from bench import work

ROOT = Path(__file__).parents[1]
ROUNDS, TRIALS = 1000, 256
WORKER = f"""
import sys, affray, work

for line in sys.stdin:
    task, name = line.split()
    answer = ""
    if task == "audit":
        assert affray.audit(name).sound
    elif task == "simulate":
        answer = affray.simulate(name, {TRIALS}, seed=1).rounds.mean.value
    else:
        fight = work.played(name, {ROUNDS})
    if task == "save":
        fight.save(name)
    print(answer, flush=True)
"""

each_ruleset = pytest.mark.parametrize("ruleset", ["greatswords", "steps"])


@contextmanager
def release(commit, folder):
    """Gives a function that has it do a task, and returns its answer. It saves in `folder`."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout lacks the release's commit")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="tar")
    _list_rulesets(folder)
    path = {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT / "bench")])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", WORKER]
    with subprocess.Popen(command, cwd=folder, env=os.environ | path, **pipes) as worker:

        def do(task, name):
            print(task, name, file=worker.stdin, flush=True)
            answer = worker.stdout.readline()
            assert answer
            return answer

        yield do


def _list_rulesets(folder):
    """As installing it would, or it would look for `classic` where today's Affray has it."""
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    rulesets = project.get("entry-points", {}).get("affray.rulesets", {})
    (info := folder / "affray-0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: affray\nVersion: 0\n")
    lines = ["[affray.rulesets]", *(f"{name} = {where}" for name, where in rulesets.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("release")


@pytest.fixture(scope="module")
def released(folder):
    with release("1b647d4", folder) as do:
        yield do


@each_ruleset
def test_play(beside, released, ruleset):
    beside(
        f"{ruleset}: live play, beside release 1.0.0",
        lambda: work.played(ruleset, ROUNDS),
        lambda: released("play", ruleset),
        ">= 1",
    )


@each_ruleset
def test_audit_and_size(beside, figure, released, folder, ruleset, tmp_path):
    released("save", ruleset)
    theirs, ours = folder / ruleset, tmp_path / "duel.jsonl"
    work.played(ruleset, ROUNDS).save(ours)
    report, _ = beside(
        f"{ruleset}: audit, beside release 1.0.0",
        lambda: affray.audit(ours),
        lambda: released("audit", ruleset),
        ">= 1",
    )
    assert report.sound
    growth = ours.stat().st_size / theirs.stat().st_size
    figure(f"{ruleset}: a log's size, beside release 1.0.0", f"{growth:32.2f}  <= 1.15")


def test_simulate(beside, figure, tmp_path):
    """The two have different bots, and so their fights differ in length."""
    with release("d11a4d2", tmp_path) as do:
        ours, theirs = beside(
            "simulate crypt, beside release 1.1.0",
            lambda: affray.simulate("crypt", TRIALS, seed=1).rounds.mean.value,
            lambda: float(do("simulate", "crypt")),
            ">= 2",
            rounds=5,
            count=TRIALS,
        )
    figure("rounds in each of those trials", f"{ours:12.1f}{theirs:12.1f}")
