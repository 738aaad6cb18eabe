"""An honest host is never accused, whatever its GM does, and whoever sleeps or restarts."""

import os
import random
from contextlib import suppress

import pytest

import affray
from affray.hosting import GM
from affray.scenarios.samples import SAMPLES
from tests.fair.tables import duel

SCENARIOS = [
    *SAMPLES,
    duel("steps", ("bo", "party"), ("rat", "monsters"), rules={"reactions": {"riposte": 1}}),
    duel("classic", ("bo", "party"), hp="4d8", rules={"turns": "own"}),
]


def act(rng, view):
    who = rng.choice(list(view.combatants))
    imp = {"id": f"imp{view.request}", "side": view.combatants[who].side, "hp": "1d4"}
    return rng.choice(
        [
            {"target": who, "damage": rng.choice([1, 50, "1d4"])},
            {"target": who, "heal": "1d6"},
            {"target": who, "set": {"max_hp": 60, "hp": rng.randint(1, 60)}},
            {"target": who, "give": "rope"},
            {"roll": "1d20", "private": rng.random() < 0.5},
            {"note": "hush", "private": rng.random() < 0.5},
            {"add": imp | {"count": rng.randint(1, 3)}},
            {"rewind": rng.randint(1, view.round)},
        ]
    )


def answer(rng, client):
    view = client.view()
    if not (asked := [one for one in view.yours if one.kind != "open"]):
        return
    actor, options = asked[0].actor, asked[0].options
    if asked[0].kind == "choose":
        client.choose(actor, rng.choice(options))
        return
    side = view.combatants[actor].side
    enemies = [one.id for one in view.combatants.values() if one.side != side]
    try:
        client.declare(actor, targets=[rng.choice(enemies)])
    except affray.Refused:
        client.declare(actor)


@pytest.mark.parametrize("number", range(int(os.environ.get("AFFRAY_TEST_DUELS", 12))))
def test_an_honest_host_is_never_accused(table, number):
    rng = random.Random(number)
    scenario = SCENARIOS[number % len(SCENARIOS)]
    sides = list(table(scenario).tokens.seats)
    hidden = [side for side in sides if rng.random() < 0.5]
    bots = {sides[-1]: "random"} if rng.random() < 0.4 else {}
    table = table(scenario, hidden=hidden, bots=bots, sealed=rng.random() < 0.3, time_limit=30)
    clients = {side: table.client(side) for side in sides if side not in bots}
    is_disturbed = False
    for _ in range(60):
        side, luck = rng.choice(list(clients)), rng.random()
        if luck < 0.15:
            with suppress(affray.Refused):
                table.gm(**(given := act(rng, table.seen())))
                is_disturbed |= "rewind" in given
        elif luck < 0.2:
            table.host._cache.drop(table.fight)
        elif luck < 0.26 and number % 2:
            is_disturbed = True
            if luck < 0.23:
                table.pass_time(30)
            else:
                clients[side].close()
                clients[side] = table.client(side)
        else:
            answer(rng, clients[side])
    for _ in range(10):
        for client in clients.values():
            client.view()
    with suppress(affray.Refused):
        table.gm(end=True)
    whole = affray.audit(table.host.export(table.fight, GM))
    assert whole.sound, whole.verdict
    for side, client in clients.items():
        assert affray.audit(client.proof()).seats[side].fair == whole.seats[side].fair
        assert is_disturbed or whole.unproved_rounds[side] == [], whole.doubts
    table.host.reveal(table.fight)
    for client in clients.values():
        assert client.wait().revealed
        assert client.notices[-1].startswith("The whole log matches")
