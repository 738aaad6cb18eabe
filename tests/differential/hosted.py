"""Runs under a release, leaves fights in mid-round in a store, and prints what their players kept.

It uses only what each release made public. Never bring it up to date.
"""

import json
import sys
from pathlib import Path

import msgspec

import affray
from affray.hosting import GM, Host

NOW, SECONDS = 1_000_000, 60
FOES = {"ayla": "orc", "bob": "orc", "orc": "ayla"}
SEATS = {"ann": {"combatants": ["ayla"]}, "ben": {"sides": ["party"]}, "max": {"sides": ["orcs"]}}
SECRET_NOTE, SECRET_HP = "the wolf is tame", 987


def scenario(ruleset, *more):
    """Nobody falls, so it lasts four rounds whatever the dice."""
    roster = [
        {"id": "ayla", "side": "party", "hp": 500, "at": [0, 0]},
        {"id": "bob", "side": "party", "hp": 500, "at": [0, 1]},
        {"id": "orc", "side": "orcs", "hp": SECRET_HP, "at": [3, 0]},
    ]
    return {"ruleset": ruleset, "rules": {"max_rounds": 4}, "combatants": [*roster, *more]}


# Each fight's scenario, its options, and the kind of request at which it is left in round 2.
FIGHTS = {
    "declaring": (scenario("greatswords"), {}, "declare"),
    "sealing": (scenario("greatswords"), {"sealed": True}, "seal"),
    "opening": (scenario("steps"), {"sealed": True}, "open"),
    "choosing": (scenario("steps"), {"dice": "seed", "seed": 1}, "choose"),
    "rolling": (scenario("greatswords"), {"dice": "entered"}, "roll"),
    "bot": (scenario("steps"), {"bots": {"orcs": "sensible"}}, "declare"),
}
WOLF = {"id": "wolf", "side": "orcs", "hp": 500, "at": [4, 1], "reserve": 3}
SINCE_1_1 = {
    "hidden": (scenario("classic", WOLF), {"hidden": ["orcs"], "sealed": True}, "open"),
    "map": (scenario("classic") | {"ground": {"rows": ["..#..", "....."]}}, {}, "declare"),
}


def answer(host, fight):
    """Has a seat answer one request. Returns the seat, its command and the host's reply."""
    views = {seat: host.view(fight, seat) for seat in SEATS}
    seat, view = next((seat, view) for seat, view in views.items() if view.yours)
    asked = view.yours[0]
    attack = {"targets": [FOES.get(asked.actor, "bob")]}
    salt = f"the salt of {asked.actor} in round {view.round}"
    command = {"type": "declare", "declaration": attack, "salt": salt}
    if asked.kind == "seal":
        seal = host.check(fight, seat, command | {"actor": asked.actor}).seal
        command = {"type": "seal", "seal": seal}
    elif asked.kind == "choose":
        command = {"type": "choose", "answer": asked.default}
    elif asked.kind == "roll":
        command = {"type": "roll", "faces": [2] * int(asked.dice.partition("d")[0])}
    command |= {"actor": asked.actor, "request": asked.id, "id": f"{asked.actor} {asked.id}"}
    return seat, command, host.send(fight, seat, command)


def leave(host, fight, scenario, options, kind):
    tokens = host.create(scenario, fight=fight, seats=SEATS, time_limit=SECONDS, **options)
    if "hidden" in options:
        host.send(fight, GM, {"type": "gm", "note": SECRET_NOTE, "private": True})
    view = host.view(fight, GM)
    while view.round < 2 or view.pending[0].kind != kind:
        last, view = answer(host, fight), host.view(fight, GM)
    if len(view.pending) > 1:
        last = answer(host, fight)
    # Until the end, only the GM may read a log that holds a seed.
    readers = {GM: tokens.gm} | ({} if "seed" in options else tokens.seats)
    return {
        "last": last,
        "pending": [(one.kind, one.actor) for one in host.view(fight, GM).pending],
        "kept": [
            (token, b"".join(host.export(fight, who)).decode(), host.receipt(fight, who))
            for who, token in readers.items()
        ],
    }


if __name__ == "__main__":
    assert Path(affray.__file__).samefile("affray/__init__.py")
    fights = FIGHTS | (SINCE_1_1 if hasattr(Host, "reveal") else {})
    with Host(sys.argv[1], timer=False, clock=lambda: NOW) as old:
        left = {fight: leave(old, fight, *how) for fight, how in fights.items()}
    print(json.dumps(msgspec.to_builtins(left)))
