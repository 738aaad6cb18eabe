"""What happens without a player: deadlines and bots."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import affray
from affray.hosting import GM, SPECTATOR, Host, StoreUnavailable
from tests.hosting.tables import SALT, attack, duel, logged, refused


def test_a_late_seat_takes_the_default(host, clock):
    fight = host.create(duel(), time_limit=30).fight
    due = clock.now + 30_000
    clock.now += 10_000
    host.send(fight, "party", attack("ayla"))
    assert host.view(fight, "raiders").deadline == due
    assert (host.tick(due - 1), host.tick(due), host.tick(due)) == ([], [fight], [])
    late = logged(host, fight, "declare")[-1]
    assert (late.actor, late.by, late.time) == ("orc", "default", due)
    told = [affray.sentence(one) for one in logged(host, fight, "declare")]
    assert told == ["ayla attacks orc.", "orc holds, as time ran out."]
    assert host.view(fight, "raiders").deadline == due + 30_000
    with refused("stale"):
        host.send(fight, "raiders", attack("orc", request=1))


def test_a_deadline_fires_once_among_several_hosts(host, other, clock):
    fights = [host.create(duel(), time_limit=1).fight for _ in range(20)]
    for fight in fights:
        other.view(fight, GM)
    clock.now += 1000
    with ThreadPoolExecutor(4) as pool:
        fired = [fight for some in pool.map(Host.tick, [host, other] * 2) for fight in some]
    assert sorted(fired) == sorted(fights)
    assert {host.view(fight, GM).round for fight in fights} == {2}


def test_a_host_that_is_behind_still_meets_a_deadline(host, other, clock):
    fight = host.create(duel(), time_limit=30).fight
    other.view(fight, GM)
    clock.now -= 20_000  # this server's clock is slow, so the new deadline is the earlier one
    host.send(fight, GM, {"type": "gm", "damage": 1, "target": "orc"})
    assert other.tick(clock.now + 30_000) == [fight]


def test_the_timer_fires_deadlines(clock):
    with Host("memory:", clock=clock) as host:
        subscription = host.subscribe(host.create(duel(), time_limit=5).fight, SPECTATOR)
        subscription.get()
        clock.now += 5000
        assert subscription.get(30).round == 2


def test_a_seal_that_is_not_opened_in_time_is_forfeit(host, clock):
    fight = host.create(duel(), sealed=True, time_limit=1, bots={"orc": "sensible"}).fight
    seal = host.check(fight, "party", attack("ayla", salt=SALT)).seal
    host.send(fight, "party", {"type": "seal", "actor": "ayla", "seal": seal})
    host.tick(clock.now + 1000)
    assert [event.who for event in logged(host, fight, "unopened")] == ["ayla"]


def test_there_is_no_deadline_without_a_default(host):
    ended = host.create(duel(), time_limit=1).fight
    host.send(ended, GM, {"type": "gm", "end": True})
    rolling = host.create(duel(), dice="entered", time_limit=1, bots={"orc": "sensible"}).fight
    host.send(rolling, "party", attack("ayla"))
    host.send(rolling, "party", {"type": "roll", "actor": "ayla", "faces": [7]})
    assert [(r.kind, r.actor) for r in host.view(rolling, GM).pending] == [("roll", "orc")]
    assert host.store.due(2**53) == []


def test_a_side_is_given_to_a_bot_and_taken_back(host, fight):
    host.send(fight, "party", attack("ayla"))
    assert host.send(fight, GM, {"type": "bot", "target": "raiders", "bot": "sensible"}).round == 2
    assert host.view(fight, "party").combatants["orc"].bot == "sensible"
    host.send(fight, GM, {"type": "bot", "target": "orc"})
    host.send(fight, "party", attack("ayla"))
    assert [d.by for d in logged(host, fight, "declare")] == ["seat", "bot", "bot", "seat"]
    assert [request.actor for request in host.view(fight, GM).pending] == ["ayla", "orc"]


@pytest.mark.parametrize("sealed", [False, True])
def test_bots_alone_play_a_slice_at_a_time(host, other, monkeypatch, sealed):
    monkeypatch.setattr("affray.hosting.bots.BOT_COMMANDS", 3)
    sides = {who.side for who in host.view(host.create("brawl").fight, GM).combatants.values()}
    fight = host.create("brawl", sealed=sealed, bots=dict.fromkeys(sides, "sensible")).fight
    assert host.view(fight, GM).outcome == "ongoing"
    while other.tick():
        pass
    report = affray.audit(host.export(fight, SPECTATOR))
    assert (report.sound, report.complete) == (True, True)
    assert {event.by for event in logged(host, fight, "declare")} == {"bot"}


def test_a_bot_seals_again_when_the_gm_removes_its_target(host):
    scenario = duel()
    scenario["combatants"].append({"id": "bea", "side": "party", "hp": 500, "ac": 10})
    for gone, left in ("ayla", "bea"), ("bea", "ayla"):
        fight = host.create(scenario, sealed=True, bots={"orc": "sensible"}).fight
        host.send(fight, GM, {"type": "gm", "remove": True, "target": gone})
        host.send(fight, "party", {"type": "forfeit", "actor": left})
        assert [d.declaration.targets for d in logged(host, fight, "declare")] == [(left,)]


def test_a_bot_that_takes_over_a_sealed_combatant_seals_for_itself(host):
    fight = host.create(duel(), sealed=True).fight
    host.send(fight, "raiders", {"type": "seal", "actor": "orc", "seal": "0" * 64})
    host.send(fight, GM, {"type": "bot", "target": "orc", "bot": "sensible"})
    host.send(fight, "party", {"type": "forfeit", "actor": "ayla"})
    assert [opened.actor for opened in logged(host, fight, "declare")] == ["orc"]


def test_a_fight_that_cannot_be_stored_holds_up_no_other_deadline(host, clock, monkeypatch):
    for name in "a", "b":
        host.create(duel(), fight=name, time_limit=1)
    append = host.store.append

    def failing(fight, *rest):
        if fight == "a":
            raise StoreUnavailable("its file cannot be written")
        append(fight, *rest)

    monkeypatch.setattr(host.store, "append", failing)
    with refused("store_unavailable"):
        host.tick(clock.now + 1000)
    assert [host.view(name, GM).round for name in "ab"] == [1, 2]
    monkeypatch.undo()
    assert host.tick(clock.now + 1000) == ["a"]


@pytest.mark.parametrize("mishap", ["race", "outage"])
def test_a_host_that_is_behind_takes_back_defaults_that_did_not_land(
    host, other, clock, monkeypatch, mishap
):
    fight = host.create(duel(), time_limit=1).fight
    other.view(fight, GM)
    host.send(fight, "party", attack("ayla"))

    def append(*arguments):
        monkeypatch.undo()
        if mishap == "outage":
            raise StoreUnavailable("the disk is full")
        host.send(fight, GM, {"type": "gm", "note": "just in time"})
        host.store.append(*arguments)

    monkeypatch.setattr(host.store, "append", append)
    with suppress(StoreUnavailable):
        other.tick(clock.now + 1000)
    assert other.view(fight, GM).round == (2 if mishap == "race" else 1)
    other.send(fight, GM, {"type": "gm", "end": True})
    assert other.export(fight, GM) == host.export(fight, GM)
    assert affray.audit(host.export(fight, GM)).sound
