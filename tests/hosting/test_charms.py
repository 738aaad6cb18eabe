"""Who plays the charmed and the summoned on a host, and what that lets them see."""

import msgspec

from affray.hosting import GM, SPECTATOR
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


def test_a_charmed_hidden_monsters_sheet_is_only_for_the_side_that_plays_it(host):
    hag = {"id": "hag", "side": "foes", "hp": 77, "abilities": "call"}
    combatants = [
        {"id": "ayla", "side": "party", "hp": 9, "abilities": "lure"},
        {"id": "bo", "side": "rivals", "hp": 9},
        hag,
    ]
    fight = host.create(FIGHT | {"combatants": combatants, "seats": {}}).fight
    host.send(fight, "party", declare("ayla", ability="lure", targets=["hag"]))
    host.send(fight, "rivals", declare("bo"))
    host.send(fight, "foes", declare("hag"))
    for who in "party", "foes":
        assert host.view(fight, who).combatants["hag"].hp == 77
    assert "call" in host.menu(fight, "party", "hag").abilities
    for who in "rivals", SPECTATOR:
        view = host.view(fight, who)
        seen = view.combatants["hag"]
        assert (seen.side, seen.hp, seen.abilities, view.hidden) == ("party", None, {}, ("foes",))
        assert b"imp" not in msgspec.json.encode(view) + b"".join(host.export(fight, who))
