"""A package that pip has installed is upgraded to a second revision, while a fight is open."""

import json
import os
import shutil
import subprocess
import sysconfig
import venv

import pytest

from tests.plugins.packages import OFFLINE, Site

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "jabs"
version = "%d"

[project.entry-points."affray.rulesets"]
jabs = "jabs:%s"
"""
FIRST = """
import affray

class Jabs(affray.Ruleset, frozen=True):
    name, revision = "jabs", 1

    def play_round(self, table):
        for who, _ in table.declared():
            yield from table.take_turn(who, self.jab)

    def jab(self, table, who, target):
        yield from table.wound(target, self.force(), who, "X1")

    def force(self):
        return 1
"""
SECOND = f"""{FIRST}
class _Harder(Jabs, frozen=True):
    def force(self):
        return 10

class Jabs2(_Harder, frozen=True):
    revision = 2
"""
ROUND = """
import json, sys, affray
from affray.hosting import GM, Host

cast = [{"id": "ali", "side": "red", "hp": 30}, {"id": "joe", "side": "blue", "hp": 30}]
with Host("sqlite:fights.db", timer=False) as host:
    new = host.create({"ruleset": "jabs", "combatants": cast}).fight
    found = {}
    for fight in *sys.argv[1:], new:
        for side, actor, target in ("red", "ali", "joe"), ("blue", "joe", "ali"):
            declaration = {"targets": [target]}
            host.send(fight, side, {"type": "declare", "actor": actor, "declaration": declaration})
        report = affray.audit(host.export(fight, GM))
        found[fight] = [report.sound, report.revision, host.view(fight, GM).combatants["joe"].hp]
print(json.dumps(found))
"""


def install(home, version, latest, source):
    (package := home / "jabs").mkdir(exist_ok=True)
    (package / "pyproject.toml").write_text(PROJECT % (version, latest))
    (package / "jabs.py").write_text(source)
    # In an environment of its own, as pip uninstalls from no other place. It borrows our tools.
    venv.create(home / "env")
    scripts, site = (
        sysconfig.get_path(name, "venv", {"base": home / "env"}) for name in ("scripts", "purelib")
    )
    pip = [shutil.which("python", path=scripts), "-m", "pip", "install", *OFFLINE, package]
    tools = {"PYTHONPATH": sysconfig.get_path("purelib")}
    subprocess.run(pip, check=True, capture_output=True, env=os.environ | tools)
    return site


def test_new_fights_take_the_new_revision_and_open_ones_keep_theirs(tmp_path):
    site = Site(tmp_path, install(tmp_path, 1, "Jabs", FIRST))
    [(old, before)] = json.loads(site.python("-c", ROUND)).items()
    install(tmp_path, 2, "Jabs2", SECOND)
    kept, new = json.loads(site.python("-c", ROUND, old)).values()
    assert (before, kept, new) == ([True, 1, 29], [True, 1, 28], [True, 2, 20])


@pytest.mark.parametrize(("named", "other"), [("Jabs", "Jabs2"), ("Jabs2", "Jabs")])
def test_a_revision_under_a_second_key_is_not_passed_over(tmp_path, named, other):
    site = Site(tmp_path)
    keys = {"jabs": named, "jabs_too": other, "broken": "Absent"}
    site.add("plugin_jabs", SECOND, *(("affray.rulesets", *key) for key in keys.items()))
    assert list(json.loads(site.python("-c", ROUND)).values()) == [[True, 2, 20]]
