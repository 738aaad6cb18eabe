"""Runs the driver under release 1.0.0 and under today's code, and says where they differ."""

import io
import json
import math
import os
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

RELEASE = "1b647d4"
ROOT = Path(__file__).parents[2]


def unpack_release(folder):
    """False where git or the commit is missing."""
    if not shutil.which("git"):
        return False
    command = ["git", "archive", RELEASE, "affray", "engine", "events", "replays"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        return False
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    return True


@contextmanager
def _cases(source, *words):
    """Today's code has a process of its own too, so that the driver's rulesets stay in it."""
    command = [sys.executable, "-m", "tests.differential.driver", *map(str, words)]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, cwd=source, env=env, stdout=subprocess.PIPE) as driver:
        try:
            cases = map(json.loads, driver.stdout)
            assert Path(next(cases)).samefile(source / "affray/__init__.py")
            yield cases
        finally:
            driver.kill()


def compared(release, kind, first, last):
    """Yields the release's side of each case, and what differs today or else None."""
    with (
        _cases(release, kind, first, last) as olds,
        _cases(ROOT, kind, first, last, "--interrupt") as news,
    ):
        for number, old, new in zip(range(first, last), olds, news, strict=True):
            found = difference(old, new)
            yield old, found and f"{kind} {number} ({old['ruleset']}): {found}"


def difference(old, new):
    for side, case in (("1.0.0", old), ("today", new)):
        if "fault" in case:
            return f"{side}, after {len(case['lines'])} lines: {case['fault']}"
    found = []
    for part, name in (("notes", "step"), ("lines", "line")):
        for number, (was, now) in enumerate(zip_longest(old[part], new[part]), 1):
            if not agree(was, now):
                found.append(f"{name} {number}\n  1.0.0: {was}".rstrip() + f"\n  today: {now}")
                break
    return "\n".join(found).rstrip() or None


def agree(was, now):
    """Equal, but for rounding and for fields that a result has gained."""
    if isinstance(was, dict) and isinstance(now, dict):
        gained = now.keys() - was.keys()
        entries = any(not key.isidentifier() for key in gained)  # as in a distribution
        return not entries and all(key in now and agree(was[key], now[key]) for key in was)
    if isinstance(was, list) and isinstance(now, list):
        return len(was) == len(now) and all(map(agree, was, now))
    if isinstance(was, float) and isinstance(now, int | float):
        return math.isclose(was, now, abs_tol=1e-9)
    return was == now
