"""A small fight to host, and short ways to speak to it."""

from contextlib import contextmanager

import pytest

import affray
from affray.events.codec import event_of
from affray.hosting import GM

SALT = "a salt of more than sixteen characters"


def duel(**extra):
    """Nobody falls for many rounds, and no choice comes up."""
    weapons = [{"name": "sword", "damage": 6}]
    return {
        "ruleset": "greatswords",
        "combatants": [
            {"id": name, "side": side, "hp": 500, "ac": 10, "weapons": weapons}
            for name, side in [("ayla", "party"), ("orc", "raiders")]
        ],
        **extra,
    }


def attack(actor, **fields):
    target = "orc" if actor != "orc" else "ayla"
    return {"type": "declare", "actor": actor, "declaration": {"targets": [target]}, **fields}


def play_round(host, fight):
    host.send(fight, "party", attack("ayla"))
    return host.send(fight, "raiders", attack("orc"))


def logged(host, fight, kind):
    events = map(event_of, host.export(fight, GM))
    return [event for event in events if event.type == kind]


def kinds(told):
    return [each.event.type for each in told]


@contextmanager
def refused(code):
    with pytest.raises(affray.AffrayError) as caught:
        yield
    assert caught.value.code == code, caught.value


class Clock:
    now = 1_000_000

    def __call__(self):
        return self.now
