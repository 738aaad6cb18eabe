"""Hosted fights, honest and otherwise, and ways to tamper with their logs."""

import json

import affray
from tests.fights import SECRET
from tests.logs import rehash

DUEL = {
    "ruleset": "greatswords",
    "combatants": [
        {"id": who, "side": side, "hp": 60, "ac": 11, "weapons": [{"name": "axe", "damage": 8}]}
        for who, side in (("ayla", "party"), ("orc", "raiders"))
    ],
}
FOES = {"ayla": "orc", "orc": "ayla"}


def hosted(rounds=3, scenario=DUEL, **options):
    options = {"dice": "committed", "secret": SECRET, "fight_id": "f1"} | options
    return fought(affray.Fight.start(scenario, **options), rounds)


def fought(fight, rounds):
    """The two attack each other, and any roll that is asked for shows 13."""
    for _ in range(rounds):
        moves = [fight.seal, fight.declare] if fight.state.start.sealed else [fight.declare]
        number = fight.state.round
        for move in moves:
            for who, foe in FOES.items():
                move(who, targets=[foe], salt=f"{who} {number}", by="seat")
        while not fight.over and fight.pending[0].kind == "roll":
            fight.roll(fight.pending[0].actor, [13])
    return fight


def plain(lines):
    return [json.loads(line)["event"] for line in lines]


def hashed(events):
    """A log of these events with a faultless chain."""
    return rehash(json.dumps(e, separators=(",", ":"), ensure_ascii=False).encode() for e in events)


def line_of(lines, kind, nth=1):
    return [number for number, e in enumerate(plain(lines), 1) if e["type"] == kind][nth - 1]


def forged(lines, number, **changes):
    events = plain(lines)
    events[number - 1] |= changes
    return hashed(events)
