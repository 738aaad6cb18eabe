import shutil
import subprocess
import sys

import pytest

from tests.plugins.packages import EXAMPLE, OFFLINE, Site

BOUT = """
ruleset = "slugfest"
seed = 1
combatants = [{ id = "ali", side = "red", hp = 12 }, { id = "joe", side = "blue", hp = 12 }]
"""


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder into which pip has installed the example, with a bout and its log beside it."""
    home = tmp_path_factory.mktemp("installed")
    source = shutil.copytree(EXAMPLE, home / "source", ignore=shutil.ignore_patterns("__pycache__"))
    pip = [sys.executable, "-m", "pip", "install", *OFFLINE, "--target", home / "site", source]
    done = subprocess.run(pip, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    (home / "bout.toml").write_text(BOUT)
    site = Site(home, home / "site")
    site.affray("run bout.toml -o bout.jsonl")
    (home / "story.txt").write_text(site.affray("replay bout.jsonl"), "utf-8")
    return home


@pytest.fixture
def home(installed, tmp_path):
    for name in "bout.toml", "bout.jsonl":
        shutil.copy(installed / name, tmp_path)
    return tmp_path


@pytest.fixture
def site(installed, home):
    """With slugfest, and a plug-in that nothing asks for."""
    made = Site(home, installed / "site")
    idle = [("affray.rulesets", "idle", "Idle"), ("affray.bots", "idler", "idler")]
    made.add("plugin_idle", "", *idle)
    return made


@pytest.fixture
def bare(home):
    """Without slugfest."""
    return Site(home)
