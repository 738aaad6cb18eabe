"""A host over a store that fails, and under writers that race or are killed."""

import msgspec
import pytest

import affray
from affray.hosting import GM, Host, StoreUnavailable
from bench import soak
from tests.hosting.tables import attack, duel, logged, play_round, refused
from tests.postgres import DURABLE, SHARED, Cluster, store_url


@pytest.mark.parametrize("kind", DURABLE)
def test_racing_and_killed_writers_lose_nothing(kind, tmp_path):
    ledger = soak.Ledger(tmp_path / "ledger")
    with store_url(kind, tmp_path) as url:
        soak.race(url, ledger, writers=20, commands=3, shared=kind in SHARED)
        assert len(ledger.having("accepted") + ledger.having("refused")) == 60
        soak.kill(url, ledger, kills=5)
        assert soak.faults(url, ledger) == []

        fight, seat, command = ledger.having("accepted")[0]
        ledger.note("accepted", fight, seat, command | {"id": "lost"})
        assert soak.faults(url, ledger) == [f"{fight}: lost was accepted, and is stored 0 times"]


@pytest.mark.parametrize("landed", [False, True])
def test_a_failed_append_fails_one_command_and_a_retry_lands_once(host, fight, monkeypatch, landed):
    host.send(fight, "party", attack("ayla"))
    append = host.store.append

    def failing(*arguments):
        if landed:
            append(*arguments)
        raise StoreUnavailable("the disk is full")

    with monkeypatch.context() as patch, refused("store_unavailable"):
        patch.setattr(host.store, "append", failing)
        host.send(fight, "raiders", attack("orc", id="1", request=1))
    assert host.subscribe(fight, "party").get().round == (2 if landed else 1)
    assert host.send(fight, "raiders", attack("orc", id="1", request=1)).round == 2
    assert len(logged(host, fight, "declare")) == 2
    assert affray.audit(host.export(fight, GM)).sound


@pytest.mark.parametrize("error", [KeyboardInterrupt, affray.BadInput("no")])
def test_a_failure_in_the_middle_of_a_command_leaves_no_trace(host, fight, monkeypatch, error):
    def failing(*arguments):
        raise error

    host.send(fight, "party", attack("ayla"))
    before = host.view(fight, GM)
    with monkeypatch.context() as patch:
        patch.setattr("affray.engine.dice.sources.face", failing)
        with pytest.raises((KeyboardInterrupt, affray.BadInput)):
            host.send(fight, "raiders", attack("orc"))
    assert host.view(fight, GM) == before
    assert host.send(fight, "raiders", attack("orc")).round == 2


def test_commands_and_subscribers_outlast_a_database_crash():
    cluster = Cluster()
    try:
        cluster.start()
        with Host(cluster.url) as host, Host(cluster.url) as other:
            fight = host.create(duel()).fight
            subscription = other.subscribe(fight, GM)
            subscription.get()
            cluster.crash()
            with refused("store_unavailable"):
                host.send(fight, "party", attack("ayla", id="1"))
            cluster.start()
            host.send(fight, "party", attack("ayla", id="1"))
            assert list(subscription.get(30).declarations) == ["ayla"]
    finally:
        cluster.remove()


def test_a_torn_write_is_set_aside_and_the_fight_goes_on(tmp_path, caplog):
    with Host(tmp_path) as host:
        play_round(host, host.create(duel(), fight="a").fight)
    with (tmp_path / "a.jsonl").open("ab") as file:
        file.write(b'{"hash":"00')
    with Host(tmp_path) as host:
        assert play_round(host, "a").round == 3
    assert "set aside" in caplog.text
    assert affray.audit(tmp_path / "a.jsonl").sound


def test_a_running_host_goes_on_from_a_log_that_lost_its_end(tmp_path):
    with Host(tmp_path) as host:
        play_round(host, host.create(duel(), fight="a").fight)
        (tmp_path / "a.jsonl").write_bytes((tmp_path / "a.jsonl").read_bytes()[:-9])
        assert host.send("a", "party", attack("ayla")).round == 1
        assert host.send("a", "raiders", attack("orc", request=1)).round == 2
    assert affray.audit(tmp_path / "a.jsonl").sound


def test_a_damaged_fight_is_refused_and_others_go_on(tmp_path, clock, caplog):
    with Host(tmp_path, clock=clock, timer=False) as host:
        for name in "ab":
            play_round(host, host.create(duel(), fight=name, time_limit=1).fight)
    damaged = (tmp_path / "a.jsonl").read_bytes().replace(b'"seat":"party"', b'"seat":"parti"')
    (tmp_path / "a.jsonl").write_bytes(damaged)
    with Host(tmp_path, clock=clock, timer=False) as host:
        for attempt in lambda: host.view("a", GM), lambda: play_round(host, "a"):
            with pytest.raises(affray.UnsoundLog) as caught:
                attempt()
            assert caught.value.line == 5  # after start, commitment, phase and request
        assert [host.tick(clock.now + late) for late in (1000, 2000)] == [["b"], ["b"]]
    assert caplog.text.count("cannot be met") == 1
    assert (tmp_path / "a.jsonl").read_bytes() == damaged


@pytest.mark.parametrize("note", [b"", b"\xff", b'{"terms":{"secret":"hunter2"}}'])
def test_damaged_secrets_are_refused_and_not_quoted(host, fight, note):
    [entry] = host.store.read(fight)
    host.store.append("copy", 0, msgspec.structs.replace(entry, note=note))
    with pytest.raises(affray.UnsoundLog, match="damaged") as caught:
        host.view("copy", GM)
    assert "hunter2" not in str(caught.value)
