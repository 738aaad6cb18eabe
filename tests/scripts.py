"""Small scenarios whose arithmetic can be followed by eye."""

from pathlib import Path

import affray
from affray.regression.script import Script

CASES = sorted((Path(__file__).parent / "cases").glob("*.toml"))
BOTH = {"ayla": {"targets": ["orc"]}, "orc": {"targets": ["ayla"]}}


def duel(*rounds, ayla=(), orc=(), **more):
    """Ayla rolls at +3 against AC 14 with a cap of 8, and the orc at +1 against 15 with 6."""
    combatants = [
        {"id": "ayla", "name": "Ayla", "side": "party", "hp": 20, "ac": 15, "cr": 3}
        | {"weapons": [{"name": "sword", "damage": "1d8"}], **dict(ayla)},
        {"id": "orc", "name": "Orc", "side": "foes", "hp": 20, "ac": 14, "cr": 1}
        | {"weapons": [{"name": "axe", "damage": 6}], **dict(orc)},
    ]
    script = {"rounds": list(rounds)} if rounds else {}
    return {"ruleset": "greatswords", "combatants": combatants, **script, **more}


def exchange(ayla, orc, **more):
    """A round in which each attacks the other, and rolls this."""
    return {"declare": BOTH, "dice": {"ayla": ayla, "orc": orc}, **more}


def case(name):
    return next(path for path in CASES if path.stem == name)


def play_script(scenario, seed=None):
    """The fight after the scenario's rounds. It raises Refused if the script breaks a rule."""
    script = Script(scenario, seed)
    for _ in script:
        pass
    return script.fight


def log_of(scenario):
    return play_script(affray.load_scenario(scenario)).lines
