"""The example plug-in, a folder of installed packages, and Affray's commands run with it."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from runpy import run_path

from affray.engine.kit.registry import RULESETS

EXAMPLE = Path(__file__).parents[2] / "examples" / "slugfest"
# With these, pip builds and installs from a folder with no network.
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]

# Every process that starts with the folder notes each search for a plug-in's module.
SPY = """
import os, sys

class Spy:
    def find_spec(self, name, *_):
        if name == "slugfest" or name.startswith("plugin_"):
            with open(os.environ["IMPORTS"], "a") as notes:
                print(name, os.getpid(), file=notes)

sys.meta_path.insert(0, Spy())
"""


Slugfest = run_path(str(EXAMPLE / "slugfest.py"))["Slugfest"]
Skirmish = run_path(str(EXAMPLE.with_name("skirmish") / "skirmish.py"))["Skirmish"]


@contextmanager
def own_rulesets():
    """What is registered within it is forgotten afterwards."""
    known = {name: dict(revisions) for name, revisions in RULESETS.items()}
    try:
        yield
    finally:
        RULESETS.clear()
        RULESETS.update(known)


class Site:
    """`folders` are on Python's path, after one of its own. Commands run in `home`."""

    def __init__(self, home, *folders):
        self.home, self._own, self._notes = home, home / ".site", home / ".imports"
        self._own.mkdir()
        (self._own / "sitecustomize.py").write_text(SPY)
        self._notes.touch()
        path = [self._own, *folders, *filter(None, [os.environ.get("PYTHONPATH")])]
        self.variables = {
            "PYTHONPATH": os.pathsep.join(map(str, path)),
            "PYTHONUTF8": "1",
            "IMPORTS": str(self._notes),
        }

    def add(self, module, source, *entry_points):
        """Install a package of one module. An entry point is (group, name, attribute)."""
        (self._own / f"{module}.py").write_text(source)
        about = self._own / f"{module}-1.dist-info"
        about.mkdir()
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1\n")
        groups = {group: [] for group, _, _ in entry_points}
        for group, name, attribute in entry_points:
            groups[group].append(f"{name} = {module}:{attribute}\n")
        sections = (f"[{group}]\n{''.join(lines)}" for group, lines in groups.items())
        (about / "entry_points.txt").write_text("".join(sections))

    def imports(self):
        """For each plug-in's module, the processes that have imported it."""
        found = {}
        for name, process in map(str.split, self._notes.read_text().splitlines()):
            found.setdefault(name, set()).add(int(process))
        return found

    def python(self, *words, status=0, typed=""):
        """All that it printed."""
        plain = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
        done = subprocess.run(
            [sys.executable, *map(str, words)],
            cwd=self.home,
            env=plain | self.variables,
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stdout
        assert "Traceback" not in done.stdout, done.stdout
        return done.stdout

    def affray(self, line, **how):
        return self.python("-m", "affray", *line.split(), **how)
