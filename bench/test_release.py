"""Live play and the audit, beside release 1.0.0 from git, which runs in a process of its own."""

import os
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path

import pytest

import affray
from bench import work

ROOT = Path(__file__).parents[1]
RELEASE = "1b647d4"
ROUNDS = 1000
WORKER = f"""
import sys, affray, work

for line in sys.stdin:
    task, ruleset = line.split()
    if task == "audit":
        assert affray.audit(ruleset).sound
    else:
        fight = work.played(ruleset, {ROUNDS})
    if task == "save":
        fight.save(ruleset)
    print(flush=True)
"""

pytestmark = pytest.mark.parametrize("ruleset", ["greatswords", "steps"])


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Has the release do a task, and gives the folder in which it saves."""
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout lacks the release's commit")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="tar")
    path = {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT / "bench")])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", WORKER]
    with subprocess.Popen(command, cwd=folder, env=os.environ | path, **pipes) as worker:

        def do(task, ruleset):
            print(task, ruleset, file=worker.stdin, flush=True)
            assert worker.stdout.readline()
            return folder

        yield do


def test_play(beside, released, ruleset):
    beside(
        f"{ruleset}: live play, beside release 1.0.0",
        lambda: work.played(ruleset, ROUNDS),
        lambda: released("play", ruleset),
        ">= 1",
    )


def test_audit_and_size(beside, figure, released, ruleset, tmp_path):
    theirs, ours = released("save", ruleset) / ruleset, tmp_path / "duel.jsonl"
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
