"""A fight that uses none of the newer words of abilities, beside the commit before they came."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BEFORE = "dc5406b"
OLD_WORDS = ["lingering_poison", "blade_resistance", "regeneration"]
DUEL = """
import sys, time, affray

ruleset, *abilities = sys.argv[1:]
sheet = {"hp": 10**6, "weapons": {"name": "sword", "damage": "1d8"}, "abilities": abilities}
roster = [sheet | {"id": side, "side": side} for side in "ab"]
scenario = {"ruleset": ruleset, "rules": {"max_rounds": 0}, "combatants": roster}

def seconds():
    fight, began = affray.Fight.start(scenario, seed=1), time.process_time()
    for _ in range(200):
        fight.declare("a", targets=["b"])
        fight.declare("b", targets=["a"])
    return time.process_time() - began

print(min(seconds() for _ in range(5)))
"""


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    folder = tmp_path_factory.mktemp("before")
    archive = subprocess.run(["git", "archive", BEFORE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout lacks that commit")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


def _seconds(tree, *arguments):
    command, path = [sys.executable, "-c", DUEL, *arguments], {"PYTHONPATH": str(tree)}
    return float(subprocess.check_output(command, cwd=tree, env=os.environ | path))


@pytest.mark.parametrize("abilities", [[], OLD_WORDS])
@pytest.mark.parametrize("ruleset", ["classic", "greatswords"])
def test_the_newer_words_cost_nothing_unless_they_are_used(before, figure, ruleset, abilities):
    runs = [[_seconds(tree, ruleset, *abilities) for tree in (ROOT, before)] for _ in range(3)]
    now, then = map(min, zip(*runs, strict=True))
    title = f"{ruleset}: time {'with older abilities' if abilities else 'of a duel'}, beside before"
    figure(title, f"{now / then:32.2f}  <= 1.05")
