"""Who plays the charmed and the summoned on a host, and what that lets them see."""

from affray.hosting import GM
from tests.hosting.tables import refused

ABILITIES = {
    "lure": {"does": {"effect": "lured", "rounds": 9}},
    "call": {"whom": "self", "does": {"summon": {"name": "imp", "hp": 3}}},
}
FIGHT = {
    "ruleset": "classic",
    "hidden": ["foes"],
    "abilities": ABILITIES,
    "effects": {"lured": {"joins": True}},
    "seats": {"ann": "ayla", "ben": "bo", "cy": "foes"},
    "combatants": [
        {"id": "ayla", "side": "party", "hp": 9, "abilities": "call"},
        {"id": "bo", "side": "party", "hp": 9},
        {"id": "hag", "side": "foes", "hp": 77, "abilities": "lure"},
    ],
}


def declare(actor, **declaration):
    return {"type": "declare", "actor": actor, "declaration": declaration}


def test_the_charmer_plays_the_charmed_whose_player_learns_no_secret(host):
    fight = host.create(FIGHT, dice="seed", seed="1").fight
    host.send(fight, "ann", declare("ayla", ability="call"))
    host.send(fight, "ben", declare("bo"))
    host.send(fight, "cy", declare("hag", ability="lure", targets=["bo"]))
    asked = {seat: [one.actor for one in host.view(fight, seat).yours] for seat in FIGHT["seats"]}
    assert asked == {"ann": ["ayla", "imp-1"], "ben": [], "cy": ["bo", "hag"]}
    assert host.view(fight, GM).combatants["hag"].hp == 77
    assert host.view(fight, "ben").combatants["hag"].hp is None
    with refused("not_yours"):
        host.send(fight, "ben", declare("bo"))
