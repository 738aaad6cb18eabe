"""Playing through pipes, in a folder of the test's own."""

import json
import shlex
from pathlib import Path

from click.testing import CliRunner

import affray
from affray.cli import main

LOG = Path("fight.jsonl")
SWORD = {"name": "sword", "damage": "d8"}


def greatswords(**rules):
    """Ayla stands next to two goblins, with a wolf far off."""
    weapons = [SWORD, {"name": "long spear", "damage": "d6", "reach": 10}]
    ayla = {"id": "ayla", "side": "party", "hp": 40, "cr": 3, "at": [0, 0], "weapons": weapons}
    goblin = {"id": "goblin", "count": 2, "side": "raiders", "hp": 30, "at": [1, 0]}
    wolf = {"id": "w", "name": "Grey Wolf", "side": "raiders", "hp": 30, "at": [20, 0]}
    combatants = [ayla, goblin | {"items": ["gold ring"]}, wolf]
    return {"ruleset": "greatswords", "seed": 1, "rules": rules, "combatants": combatants}


def duel(ruleset="steps", **orc):
    ayla = {"id": "ayla", "side": "party", "hp": 40, "weapons": [SWORD]}
    orc = {"id": "orc", "side": "raiders", "hp": 30, "weapons": [SWORD]} | orc
    return {"ruleset": ruleset, "seed": 1, "combatants": [ayla, orc]}


def run(words, *lines):
    typed = "".join(f"{line}\n" for line in lines)
    return CliRunner().invoke(main, shlex.split(words), input=typed, catch_exceptions=False)


def play(scenario, *lines, options=""):
    """What was printed. The log must be sound."""
    Path("fight.json").write_text(json.dumps(scenario))
    result = run(f"play fight.json {options}", *lines)
    assert result.exit_code == 0, result.output
    assert affray.audit(LOG).sound
    return result.output


def logged(kind, log=LOG):
    events = (json.loads(line)["event"] for line in Path(log).read_bytes().splitlines())
    return [event for event in events if event.pop("type") == kind]


def declared(who="ayla"):
    return [one.get("declaration", {}) for one in logged("declare") if one["actor"] == who]
