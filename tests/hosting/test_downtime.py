"""Time in which no host ran does not count against a deadline."""

import pytest

from affray.events.stores import Store
from affray.events.stores.memory import MemoryStore
from affray.hosting import GM, Host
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
