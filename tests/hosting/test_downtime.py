"""Time in which nobody could answer does not count against a deadline."""

from types import SimpleNamespace

import pytest

from affray.events.stores import Store
from affray.events.stores.memory import MemoryStore
from affray.hosting import GM, Host, StoreUnavailable, export_fight, import_fight, uptime
from tests.hosting.tables import attack, duel

HOUR = 3_600_000


class Plain(MemoryStore):
    swap = Store.swap


@pytest.fixture
def start(clock):
    store = MemoryStore()
    return lambda store=store: Host(store, clock=clock, timer=False)


def left(host, clock):
    return host.view("a", GM).deadline - clock.now


@pytest.mark.parametrize("is_killed", [False, True])
def test_each_restart_keeps_the_time_that_was_left(start, clock, is_killed):
    host = start()
    host.create(duel(), fight="a", time_limit=60)
    for seconds in 50, 40, 30:
        clock.now += 10_000
        host.tick() if is_killed else host.close()
        clock.now += HOUR
        host = start()
        assert left(host, clock) == seconds * 1000
    clock.now += 29_999
    assert host.tick() == []
    assert host.store.due(clock.now) == []
    clock.now += 1
    assert host.tick() == ["a"]
    assert left(host, clock) == 60_000


def test_two_hosts_that_start_together_count_the_gap_once(start, clock):
    with start() as host:
        host.create(duel(), fight="a", time_limit=60)
        clock.now += 10_000
    clock.now += HOUR
    one, other = start(), start()
    assert one.tick() == other.tick() == []
    one.send("a", "party", attack("ayla"))
    assert left(one, clock) == left(other, clock) == 50_000


def test_time_counts_while_any_host_runs(start, clock):
    running = start()
    with start() as host:
        host.create(duel(), fight="a", time_limit=60)
    clock.now += 45_000
    running.tick()
    clock.now += 900
    assert left(start(), clock) == 14_100


def test_a_new_host_whose_clock_jumps_before_it_is_used_fires(start, clock):
    with start() as host:
        host.create(duel(), fight="a", time_limit=60)
    clock.now += HOUR
    host = start()
    clock.now += 60_000
    assert host.tick() == ["a"]


def test_a_store_with_no_record_gives_the_whole_time_again(start, clock):
    with start(store := Plain()) as host:
        host.create(duel(), fight="a", time_limit=60)
        clock.now += 10_000
    clock.now += HOUR
    host = start(store)
    assert (host.tick(), left(host, clock)) == ([], 60_000)
    clock.now += 60_000
    assert host.tick() == ["a"]


def fail_a_tick(host, monkeypatch):
    def lost(*_):
        raise StoreUnavailable("lost")

    with monkeypatch.context() as patch:
        patch.setattr(host.store, "due", lost)
        with pytest.raises(StoreUnavailable):
            host.tick()


@pytest.mark.parametrize("kind", [MemoryStore, Plain])
@pytest.mark.parametrize("first", ["tick", "send"])
def test_an_outage_of_the_store_does_not_count(start, clock, monkeypatch, kind, first):
    host = start(kind())
    host.create(duel(), fight="a", time_limit=60)
    clock.now += 10_000
    host.tick()
    fail_a_tick(host, monkeypatch)
    clock.now += HOUR
    host.tick() if first == "tick" else host.send("a", "party", attack("ayla"))
    assert (host.tick(), left(host, clock)) == ([], 50_000)
    clock.now += 50_000
    assert host.tick() == ["a"]


@pytest.mark.parametrize(("are_both_cut_off", "seconds"), [(True, 60), (False, 30)])
def test_an_outage_counts_once_and_only_if_no_host_had_the_store(
    start, clock, monkeypatch, are_both_cut_off, seconds
):
    one, other = start(), start()
    one.create(duel(), fight="a", time_limit=60)
    other.tick()
    clock.now += 30_000
    fail_a_tick(one, monkeypatch)
    fail_a_tick(other, monkeypatch) if are_both_cut_off else other.tick()
    assert one.tick() == other.tick() == []
    assert left(one, clock) == left(other, clock) == seconds * 1000


@pytest.mark.parametrize(("real_seconds", "deadline"), [(0, 61_000), (30, 91_000)])
def test_a_hang_does_not_count_but_a_clock_that_jumps_does(monkeypatch, real_seconds, deadline):
    now = SimpleNamespace(clock=1000, real=0)
    monkeypatch.setattr(uptime, "time", SimpleNamespace(monotonic=lambda: now.real))
    record = uptime.Uptime(MemoryStore(), lambda: now.clock, has_timer=True)
    since = record.mark(1000)
    now.clock, now.real = 31_000, real_seconds
    record.beat()
    assert record.extended(61_000, since) == deadline


def test_a_fight_that_is_imported_among_running_ones_has_its_whole_time(start, clock):
    with start(MemoryStore()) as old:
        old.create(duel(), fight="a", time_limit=60)
        log, private = export_fight(old.store, "a")
    host = start()
    host.create(duel(), fight="b", time_limit=10_000)
    clock.now += HOUR
    import_fight(host.store, log, private=private)
    host.tick()
    assert (host.export("a", GM), left(host, clock)) == (log, 60_000)


def test_a_gap_is_not_added_again_after_a_restore(start, clock, tmp_path):
    with start() as host:
        host.create(duel(), fight="a", time_limit=60)
        clock.now += 10_000
    clock.now += HOUR
    with start() as host:
        host.label("a", {"account": "ann"})
        clock.now += 10_000
    clock.now += 5000
    with start() as host:
        host.label("a", {"account": "bob"})
        host.backup(tmp_path / "backup.db")
    with start(tmp_path / "backup.db") as host:
        assert left(host, clock) == 40_000
