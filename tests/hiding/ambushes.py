"""Fights with secrets, and ways to compare what their players are given."""

import re

import msgspec

from affray.engine.hiding.copying import copy_of
from affray.events.codec import event_of

_OPAQUE = re.compile(rb'"(binds|hash|head|signature)":"[0-9a-f]+"')


def cave(ruleset="greatswords", ogre=(), *others, **extra):
    """Nobody falls for many rounds."""
    return {
        "ruleset": ruleset,
        "hidden": ["monsters"],
        "combatants": [
            {"id": "ayla", "side": "party", "hp": 900, "ac": 12, "cr": 3, "attack": 3}
            | {"weapons": [{"name": "sword", "damage": "1d8"}]},
            {"id": "ogre", "side": "monsters", "hp": 731, "ac": 11, "cr": 4, "attack": 4}
            | {"weapons": [{"name": "club", "damage": "1d10"}], **dict(ogre)},
            *others,
        ],
        **extra,
    }


def clash(fight, rounds=1):
    for _ in range(rounds):
        for who, foe in ("ayla", "ogre"), ("ogre", "ayla"):
            fight.declare(who, targets=[foe], salt=f"{who} {fight.state.round}", by="seat")
        while fight.pending[0].kind != "declare":
            fight.default(fight.pending[0])
    return fight


def copy_for(lines, *sides):
    return list(copy_of(((line, event_of(line)) for line in lines), sides))


def but_for_commitments(given):
    """As JSON, with every hash, commitment and signature blanked."""
    is_log = isinstance(given, list) and given and isinstance(given[0], bytes)
    text = b"".join(given) if is_log else msgspec.json.encode(given)
    return _OPAQUE.sub(rb'"\1":""', text).decode()
