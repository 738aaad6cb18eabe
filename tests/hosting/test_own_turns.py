"""Hosted fights in which each combatant declares on its own turn."""

import pytest

import affray
from affray.hosting import GM, Host, permissions
from tests.hosting.tables import SALT, attack, logged, refused

SWORD = [{"name": "sword", "damage": "1d8"}]
SEATS = {"ayla": "party", "orc": "raiders"}
DUEL = {
    "ruleset": "classic",
    "rules": {"turns": "own"},
    "combatants": [{"id": n, "side": s, "hp": 50, "weapons": SWORD} for n, s in SEATS.items()],
}


def asked(host, fight):
    (request,) = host.view(fight, GM).pending
    return request


def enter(host, fight, *faces):
    for face in faces:
        host.send(fight, GM, {"type": "roll", "actor": asked(host, fight).actor, "faces": [face]})


def take_turn(host, fight, *faces):
    actor = asked(host, fight).actor
    host.send(fight, SEATS[actor], attack(actor))
    enter(host, fight, *faces)


@pytest.fixture
def fight(host):
    """Ayla has won the initiative."""
    fight = host.create(DUEL, dice="entered", time_limit=60).fight
    enter(host, fight, 6, 1)
    return fight


def test_only_the_seat_whose_turn_it_is_declares_and_all_see_it(host, fight):
    assert [len(host.view(fight, seat).yours) for seat in ("party", "raiders")] == [1, 0]
    with refused("not_asked"):
        host.send(fight, "raiders", attack("orc"))
    with refused("not_yours"):
        host.send(fight, "raiders", attack("ayla"))
    take_turn(host, fight)
    assert host.view(fight, "raiders").declarations["ayla"].targets == ("orc",)


def test_a_retry_after_a_restart_does_not_take_the_next_turn(host, other, fight):
    answer = host.send(fight, "party", attack("ayla", id="one"))
    enter(host, fight, 2)
    take_turn(other, fight, 2)
    enter(other, fight, 6, 1)
    assert other.send(fight, "party", attack("ayla", id="one")) == answer
    assert (asked(host, fight).kind, asked(host, fight).actor) == ("declare", "ayla")


def test_each_turn_has_its_own_deadline(host, fight, clock):
    clock.now += 60_000
    assert host.tick() == [fight]
    assert [(one.actor, one.by) for one in logged(host, fight, "declare")] == [("ayla", "default")]
    assert (asked(host, fight).actor, host.view(fight, GM).deadline) == ("orc", clock.now + 60_000)


def test_a_turn_is_no_replaced_declaration(host, fight, monkeypatch):
    monkeypatch.setattr(permissions, "MAX_DECLARATIONS", 1)
    for _ in range(2):
        take_turn(host, fight, 2)
        take_turn(host, fight, 2)
        enter(host, fight, 6, 1)
    assert host.view(fight, GM).round == 3


def test_a_correction_that_changes_the_order_keeps_each_turn(host, fight):
    take_turn(host, fight, 19, 3)
    take_turn(host, fight, 19, 4)
    enter(host, fight, 2, 1)
    take_turn(host, fight, 19, 5)
    rolls = [told for told in host.view(fight, GM).events if told.event.type == "rolled"]
    orcs = next(told.line for told in reversed(rolls) if told.event.faces == (1,))
    host.send(fight, GM, {"type": "correct", "line": orcs, "faces": [6]})
    assert (asked(host, fight).kind, asked(host, fight).actor) == ("declare", "orc")
    take_turn(host, fight, 2)
    view = host.view(fight, GM)
    assert (view.round, view.combatants["ayla"].hp, view.combatants["orc"].hp) == (3, 46, 42)


@pytest.mark.parametrize("sealed", [False, True])
@pytest.mark.parametrize("hidden", [(), ("raiders",)])
def test_a_seat_plays_a_bot_across_restarts(host, caplog, sealed, hidden):
    tokens = host.create(DUEL, bots={"raiders": "sensible"}, sealed=sealed, hidden=hidden)
    for _ in range(3):
        with Host(host.store, timer=False) as restarted:
            (request,) = restarted.view(tokens.fight, "party").yours
            command = attack("ayla", request=request.id, salt=SALT)
            assert restarted.check(tokens.fight, "party", command).seal is None
            restarted.send(tokens.fight, "party", command)
    orcs = [one for one in logged(host, tokens.fight, "declare") if one.actor == "orc"]
    assert len(orcs) >= 2
    assert ({one.by for one in orcs}, caplog.text) == ({"bot"}, "")
    for who in GM, "party":
        assert affray.audit(host.export(tokens.fight, who)).sound


def test_bots_alone_play_it_out(host):
    fight = host.create(DUEL, bots=dict.fromkeys(SEATS.values(), "sensible")).fight
    assert host.view(fight, GM).outcome != "ongoing"
