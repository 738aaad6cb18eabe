"""The clock, concession, bots of one's own, fairness among fights, and what an operator watches."""

import threading
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

import affray
from affray.events.commands import Act
from affray.hosting import GM, SPECTATOR, GMCommand, Host, StoreUnavailable
from tests.hosting.tables import attack, duel, logged, play_round, refused

PAUSE, RESUME = {"type": "clock", "paused": True}, {"type": "clock", "paused": False}
ALL_BOTS = {"party": "sensible", "raiders": "sensible"}


def test_a_paused_clock_keeps_the_time_that_was_left(host, other, clock):
    fight = host.create(duel(), time_limit=30, paused=True).fight
    clock.now += 99_000
    assert (host.tick(), host.view(fight, "party").deadline) == ([], None)
    with refused("gm_only"):
        host.send(fight, "party", RESUME)
    host.send(fight, GM, RESUME)
    clock.now += 10_000
    for _ in range(2):
        host.send(fight, GM, PAUSE)
        clock.now += 99_000
    host.send(fight, "party", attack("ayla"))
    assert other.tick() == []
    other.send(fight, GM, RESUME)
    assert host.view(fight, "party").deadline == clock.now + 20_000
    host.send(fight, GM, PAUSE)
    host.send(fight, "raiders", attack("orc"))  # a new request has all its time
    host.send(fight, GM, RESUME)
    assert host.view(fight, "party").deadline == clock.now + 30_000


def test_the_limit_can_be_set_and_lifted(host, fight, clock):
    host.send(fight, GM, {"type": "clock", "time_limit": 5})
    assert host.view(fight, "party").deadline == clock.now + 5000
    host.send(fight, GM, {"type": "clock", "time_limit": 0})
    assert host.tick(clock.now + 5000) == []
    with refused("malformed"):
        host.send(fight, GM, {"type": "clock"})


@pytest.mark.parametrize("bots", [{}, {"raiders": "sensible"}])
def test_a_fight_that_everyone_has_left_ends(host, other, clock, bots):
    fight = host.create(duel(), time_limit=1, abandon_after=2, bots=bots).fight
    clock.now += 1000
    host.tick()
    host.send(fight, "party", attack("ayla"))  # in round 2, so rounds 3 and 4 are the empty ones
    for _ in range(9):
        clock.now += 1000
        other.tick()
    state = affray.replay(host.export(fight, GM))
    assert (state.outcome, state.rounds) == ("draw", 4)
    assert affray.audit(host.export(fight, GM)).sound


def test_only_a_seat_with_the_whole_side_concedes_it(host):
    scenario = duel()
    scenario["combatants"].append({"id": "bea", "side": "party", "hp": 5, "ac": 10})
    seats = {
        "ann": {"combatants": ["ayla"]},
        "bo": {"sides": ["party"]},
        "max": {"sides": "raiders"},
    }
    fight = host.create(scenario, seats=seats).fight
    for who in "ann", "bo", "max", SPECTATOR:
        with refused("not_yours"):
            host.send(fight, who, {"type": "concede", "side": "party"})
    host.send(fight, GM, {"type": "concede", "side": "party"})
    assert host.view(fight, GM).winner == "raiders"


def test_a_retry_is_compared_by_value(host, fight):
    bare = {"type": "declare", "actor": "ayla", "id": "1"}
    assert host.send(fight, "party", bare) == host.send(fight, "party", bare | {"declaration": {}})
    note = {"type": "gm", "note": "rain", "id": "2"}
    assert host.send(fight, GM, note | {"author": "GM"}) == host.send(fight, GM, note)
    with refused("id_reused"):
        host.send(fight, GM, note | {"author": "Ann"})
    assert (len(logged(host, fight, "declare")), len(logged(host, fight, "gm"))) == (1, 1)


def test_a_command_has_the_logs_fields_but_for_the_hosts_own(host, fight):
    sent, kept = (set(kind.__struct_fields__) for kind in (GMCommand, Act))
    assert (sent - kept, kept - sent) == ({"request"}, {"by", "seat", "time", "blind", "binds"})
    with refused("malformed"):
        host.send(fight, "party", attack("ayla", by="gm"))


def test_long_notes_cannot_swell_a_log(host, other, fight):
    long = attack("ayla") | {"declaration": {"note": "\1" * 4000}}  # 24,000 bytes as JSON
    for each in host, other:
        with refused("too_many_declarations"):
            for _ in range(30):
                each.send(fight, "party", long)
        play = each.send(fight, "raiders", attack("orc"))
    assert play.round == 3  # its first declaration of each round still stands
    assert sum(map(len, host.export(fight, GM))) < 700_000


def test_bots_of_ones_own(host, caplog):
    def broken(view, request):
        raise ZeroDivisionError

    own = {"talker": lambda view, request: affray.Declaration(note="boo"), "broken": broken}
    with Host(host.store, bots=own, timer=False) as mine:
        fight = mine.create(duel(), bots={"orc": "talker"}).fight
        host.send(fight, "party", attack("ayla"))  # this host lacks the bot, and leaves it
        assert (host.tick(), mine.tick()) == ([], [fight])
        mine.send(fight, GM, {"type": "bot", "target": "orc", "bot": "broken"})
        mine.send(fight, "party", attack("ayla"))
    by_orc = [
        (d.by, d.declaration.note) for d in logged(host, fight, "declare") if d.actor == "orc"
    ]
    assert by_orc == [("bot", "boo"), ("bot", "boo"), ("bot", "")]
    assert "has no bot 'talker'" in caplog.text
    assert "ZeroDivisionError" in caplog.text
    with refused("bad_input"):
        host.create(duel(), bots={"orc": "talker"})


def test_deadlines_come_before_bots(host, clock, monkeypatch):
    monkeypatch.setattr("affray.hosting.bots.BOT_COMMANDS", 2)
    for name in "ab":
        host.create(duel(), fight=name, bots=ALL_BOTS)
    host.create(duel(), fight="z", time_limit=1)
    assert host.tick(clock.now + 1000) == ["z", "a", "b"]


def test_a_bot_that_hangs_delays_no_deadline(clock, monkeypatch):
    monkeypatch.setattr("affray.hosting.bots.BOT_COMMANDS", 1)
    asked, freed = threading.Event(), threading.Event()

    def slow(view, request):
        asked.set()
        freed.wait(60)
        return affray.Declaration()

    with Host("memory:", clock=clock, bots={"slow": slow}) as host:
        host.create(duel(), bots={"ayla": "sensible", "orc": "slow"})
        stream = host.subscribe(host.create(duel(), time_limit=1).fight, GM)
        assert stream.get().round == asked.wait(30)
        clock.now += 1000
        view = stream.get(30)
        freed.set()
    assert view.round == 2


def test_a_deletion_reaches_a_host_that_is_not_asked(host, fight, monkeypatch):
    monkeypatch.setattr("affray.hosting.core.SWEEP_SECONDS", 0)
    with Host(host.store) as other:
        other.view(fight, GM)
        host.delete(fight)
        patience = time.monotonic() + 30
        while other.registry.get_sample_value("affray_cached_fights"):
            assert time.monotonic() < patience
            time.sleep(0.05)


def test_metrics_and_health(host, other, clock, monkeypatch):
    def full(*_):
        raise StoreUnavailable("the disk is full")

    fight = host.create(duel(), time_limit=1).fight
    play_round(host, fight)
    with refused("not_yours"):
        host.send(fight, "party", attack("orc"))
    host.tick(clock.now + 2001)
    host.health()
    with monkeypatch.context() as patch:
        patch.setattr(host.store, "append", full)
        for failing in lambda: play_round(host, fight), host.health:
            with refused("store_unavailable"):
                failing()
    host.send(fight, "party", attack("ayla"))
    host.health()
    with host.subscribe(fight, GM):
        families = list(text_string_to_metric_families(host.metrics()))
    values = {(one.name, *one.labels.values()): one.value for f in families for one in f.samples}
    assert all(family.name.startswith("affray_") for family in families)
    assert (
        values.items()
        >= {
            ("affray_commands_total", "accepted"): 3,
            ("affray_commands_total", "not_yours"): 1,
            ("affray_commands_total", "store_unavailable"): 1,
            ("affray_command_seconds_count",): 5,
            ("affray_open_fights",): 1,
            ("affray_streams",): 1,
            ("affray_late_deadlines_total",): 1,
            ("affray_store_errors_total",): 1,
        }.items()
    )
    assert other.registry.get_sample_value("affray_command_seconds_count") == 0
