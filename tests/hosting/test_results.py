"""What the feed says of a final fight."""

from affray.events.stores.base import FeedItem
from affray.hosting import GM
from affray.hosting.results import decode_result

MEND = {"does": [{"heal": 1}], "uses": 3}
BOUT = {
    "ruleset": "classic",
    "rules": {"abilities": {"mend": MEND, "salve": MEND, "rest": {"does": [{"heal": 1}]}}},
    "combatants": [
        {"id": "mira", "side": "party", "hp": 9, "abilities": ["mend", "salve", "rest"]},
        {"id": "orc", "side": "foes", "hp": 9},
    ],
}
STORED_BY_1_1 = (
    b'{"outcome":"won","winner":"party","rounds":1,"combatants":{"mira":{"hp":9,"status":'
    b'"standing","at":[0,0],"weapon":"staff","conditions":[],"items":[],"uses":{"mend":2},'
    b'"side":"party"}},"labels":{},"head":"ab"}'
)


def result_of(host, *commands):
    fight = host.create(BOUT).fight
    for seat, command in commands:
        host.send(fight, seat, command)
    host.finalize(fight)
    return host.results()[-1]


def test_a_result_has_stats_and_uses_as_the_fight_left_them(host):
    result = result_of(
        host,
        (
            "party",
            {
                "type": "declare",
                "actor": "mira",
                "declaration": {"ability": "mend", "targets": ["orc"]},
            },
        ),
        ("foes", {"type": "declare", "actor": "orc"}),
        (GM, {"type": "gm", "target": "orc", "set": {"ac": 17}}),
        (GM, {"type": "gm", "end": True}),
    )
    assert (result.why, result.conceded) == ("gm", [])
    assert result.combatants["mira"].uses == {"mend": 2, "salve": 3}
    assert (result.combatants["orc"].stats["ac"], result.combatants["orc"].uses) == (17, {})


def test_a_result_says_who_conceded(host):
    result = result_of(host, ("foes", {"type": "concede", "side": "foes"}))
    assert (result.winner, result.why, result.conceded) == ("party", "last_standing", ["foes"])


def test_a_result_that_release_1_1_stored_is_read():
    result = decode_result(FeedItem(1, "a", STORED_BY_1_1))
    assert (result.winner, result.why) == ("party", None)
    assert (result.combatants["mira"].stats, result.combatants["mira"].uses) == ({}, {"mend": 2})
