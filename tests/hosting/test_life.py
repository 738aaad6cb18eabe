"""Finality, the feed of results, labels, deletion and backups, on every store."""

import asyncio
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

import affray
from affray.events.stores import open_store
from affray.hosting import GM, Entry, Host, Listing, Store, Tombstone, export_fight, import_fight
from affray.hosting.backups import copy_store
from tests.hosting.tables import attack, duel, play_round, refused
from tests.postgres import KINDS, SHARED, store_url

CONCEDE = {"type": "concede", "side": "raiders"}


@pytest.fixture(params=KINDS)
def host(request, tmp_path, clock):
    with store_url(request.param, tmp_path) as url, Host(url, clock=clock, timer=False) as host:
        yield host


def won(host, fight="", **options):
    fight = host.create(duel(), fight=fight, **options).fight
    host.send(fight, "raiders", CONCEDE | {"id": "bye"})
    return fight


def ids(found):
    return [one.fight for one in found]


def test_a_final_fight_takes_no_command_and_has_one_result(host, other):
    host.create(duel(), fight="a", labels={"account": "ann"})
    with refused("not_ended"):
        host.finalize("a")
    answer = other.send("a", "raiders", CONCEDE | {"id": "bye"})
    assert host.results() == []
    with refused("bad_token"):
        host.finalize("a", token="a guess")
    final = host.finalize("a")
    with refused("final"):
        other.send("a", GM, {"type": "gm", "rewind": 1})
    assert other.finalize("a") == host.finalize("a") == final
    assert other.send("a", "raiders", CONCEDE | {"id": "bye"}) == answer
    [result] = other.results()
    assert (result.cursor, result.fight, result.labels) == (1, "a", {"account": "ann"})
    assert (result.winner, result.rounds, result.head) == ("party", 0, host.view("a", GM).head)
    ends = {who: (end.side, end.hp, end.status) for who, end in result.combatants.items()}
    assert ends == {"ayla": ("party", 500, "standing"), "orc": ("raiders", 500, "fled")}
    assert host.view("a", "party").final
    assert host.results(after=1) == []


def test_a_cursor_past_the_end_of_a_restored_feed_is_refused(host, tmp_path):
    won(host, "a", auto_finalize=True)
    host.backup(tmp_path / "monday.db")
    won(host, "b", auto_finalize=True)
    host.delete("b")
    assert host.results(after=2) == host.results(after=1, limit=0) == []
    with Host(tmp_path / "monday.db") as restored:
        assert restored.results(after=1) == []
        with pytest.raises(affray.BadInput, match="after: the feed has no cursor 2"):
            restored.results(after=2)


def test_fights_are_found_by_what_is_listed(host, clock):
    odd = "é\0'\"%" * 500
    host.create(duel(meta={"title": "Bridge"}), fight="a", labels={"account": "ann", "x": odd})
    clock.now += 10
    won(host, "b", labels={"account": "ann"}, auto_finalize=True)
    won(host, "c", labels={"account": "max"})
    clock.now += 10
    play_round(host, "a")
    labels = {"account": "ann", "x": odd}
    assert host.fights(limit=1) == [
        Listing("a", False, 1_000_000, 1_000_020, "Bridge", "greatswords", "ongoing", labels=labels)
    ]
    for filters, found in [
        ({"labels": {"account": "ann"}}, "ab"),
        ({"labels": labels}, "a"),
        ({"labels": {"account": "ann"}, "after": "a"}, "b"),
        ({"title": "Bridge"}, "a"),
        ({"ruleset": "steps"}, ""),
        ({"outcome": "won", "final": False}, "c"),
        ({"winner": "party"}, "bc"),
        ({"updated_before": 1_000_020}, "bc"),
        ({"created_after": 1_000_000, "limit": 1}, "b"),
    ]:
        assert ids(host.fights(**filters)) == list(found), filters
    host.send("c", GM, {"type": "gm", "rewind": 1})
    assert host.label("c", {"account": None, "guild": "owls"}) == {"guild": "owls"}
    assert ids(host.fights(outcome="ongoing", labels={"guild": "owls"})) == ["c"]
    assert host.fights(labels={"account": "max"}) == []
    assert b"owls" not in msgspec.json.encode([host.view("c", GM)]) + b"".join(host.export("c", GM))


def test_a_deleted_fight_is_gone_from_every_host_and_file(host, other, tmp_path):
    scenario = duel(meta={"title": "Ann Example"})
    host.create(scenario, fight="a", labels={"account": "Ann Example"}, auto_finalize=True)
    other.send("a", "raiders", CONCEDE | {"id": "bye"})
    won(host, "b", auto_finalize=True)
    streams = [each.subscribe("a", GM) for each in (host, other)]
    assert all(stream.get() for stream in streams)
    with Host(host.store, timer=False) as third:
        third.view("a", GM)
        host.delete("a")
        with refused("unknown_fight"):
            third.send("a", "raiders", CONCEDE | {"id": "bye"})
    for stream in streams:
        with refused("unknown_fight"):
            stream.get(30)
        assert stream.closed
    for attempt in lambda: other.view("a", GM), lambda: host.delete("a"):
        with refused("unknown_fight"):
            attempt()
    with refused("conflict"):
        other.create(duel(), fight="a")
    assert (host.results()[0], ids(host.results())) == (Tombstone(1, "a"), ["a", "b"])
    assert ids(host.fights()) == ["b"]
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"Ann Example" in path.read_bytes()] == []


def test_a_sweep_leaves_the_results_that_their_reader_has_yet_to_pass(host, other, caplog):
    for fight in "abcd":
        won(host, fight, auto_finalize=True, labels={"account": fight})
    assert ids(other.results(after=1)) == ["b", "c", "d"]
    assert host.delete_matching(final=True) == ["a"]
    assert "until their results are read: 3" in caplog.text
    assert host.delete_matching(labels={"account": "d"}) == ["d"]
    assert [one.winner for one in other.results(after=1, limit=2)] == ["party", "party"]
    other.results(after=3)
    other.results(after=1)  # a second reader, who has fallen behind
    assert host.delete_matching(final=True) == ["b", "c"]


def test_deleting_by_label_or_age_exports_first(host, clock, tmp_path):
    host.create(duel(), fight="con", labels={"account": "ann"}, time_limit=1)
    won(host, "old", auto_finalize=True)
    host.create(duel(), fight="paused", time_limit=1, paused=True)
    clock.now += 10
    won(host, "young", auto_finalize=True)
    log, archive = host.export("con", GM), tmp_path / "archive"
    with refused("bad_input"):
        host.delete_matching()
    archive.write_text("a file is in the way")
    with refused("bad_input"):
        host.delete_matching(labels={"account": "ann"}, export=archive)
    archive.unlink()
    assert host.delete_matching(labels={"account": "ann"}, export=archive) == ["con"]
    assert (archive / "_con.jsonl").read_bytes() == b"".join(log)
    assert host.delete_matching(updated_before=clock.now) == ["old"]
    assert (ids(host.fights()), host.store.due(2**50)) == (["paused", "young"], [])


def test_finality_labels_and_the_clock_travel_and_add_no_result(host):
    won(host, "a", labels={"account": "ann"}, auto_finalize=True, time_limit=9, paused=True)
    lines, private = export_fight(host.store, "a")
    import_fight(host.store, lines, fight="b", private=private)
    host.finalize("b")
    view = host.view("b", GM)
    assert (view.final, view.paused, view.time_limit) == (True, True, 9)
    assert ids(host.fights(labels={"account": "ann"}, final=True)) == ["a", "b"]
    assert ids(host.results()) == ["a"]


def test_a_backup_has_all_even_of_what_changes_meanwhile(host, clock, tmp_path, monkeypatch):
    tokens = host.create(duel(), fight="a", time_limit=5, labels={"account": "ann"})
    host.send("a", "party", attack("ayla", id="1"))
    for name in "zyx":
        won(host, name, auto_finalize=True)
    won(host, "late")
    host.delete("y")
    host.delete(won(host, "unfinished"))
    results = host.store.results

    def racing(*page):
        monkeypatch.undo()
        host.finalize("late")
        return results(*page)

    monkeypatch.setattr(host.store, "results", racing)
    host.backup(tmp_path / "backup.db")
    with refused("bad_input"):
        host.backup(tmp_path / "backup.db")
    with (
        open_store(tmp_path / "backup.db") as backup,
        Host(tmp_path / "new", clock=clock, timer=False) as new,
    ):
        copy_store(backup, new.store)
        assert (new.fights(), new.results()) == (host.fights(), host.results())
        assert ids(new.results()) == ["z", "y", "x", "late"]
        assert new.view("a", new.identify("a", tokens.gm)) == host.view("a", GM)
        assert new.receipt("a", GM) == host.receipt("a", GM)
        for name, code in ("unfinished", "conflict"), ("y", "conflict"):
            with refused(code):
                new.create(duel(), fight=name)
        with refused("id_reused"):
            new.send("a", "party", attack("ayla", id="1", salt="other"))
        with refused("bad_input"):
            copy_store(backup, new.store)


@pytest.mark.parametrize("kind", SHARED)
def test_a_reader_misses_nothing_while_several_servers_finalize(kind, tmp_path):
    def serve(_):
        with Host(url, timer=False) as host:
            return [won(host, auto_finalize=True) for _ in range(8)]

    with store_url(kind, tmp_path) as url, Host(url) as reader, ThreadPoolExecutor(4) as pool:
        servers, read = [pool.submit(serve, n) for n in range(4)], []
        while not all(server.done() for server in servers):
            read += reader.results(read[-1].cursor if read else 0)
        read += reader.results(read[-1].cursor if read else 0)
    assert [result.cursor for result in read] == list(range(1, 33))
    assert sorted(ids(read)) == sorted(fight for one in servers for fight in one.result())


def test_a_store_with_another_signing_key_is_not_restored_into():
    with Host("memory:", timer=False) as source, open_store("memory:") as target:
        won(source)
        target.keep("host key", bytes(32))
        with pytest.raises(affray.BadInput, match="signing key"):
            copy_store(source.store, target)
        assert target.fights() == []


def test_rewards_are_paid_once_however_often_the_payer_is_killed(tmp_path):
    url = f"sqlite:{tmp_path}/fights.db"
    with Host(url, timer=False) as host:
        fights = [
            won(host, labels={"account": "ab"[n % 2]}, auto_finalize=True) for n in range(150)
        ]
        host.delete(fights[0])
        won(host, auto_finalize=True)  # with no account to pay
    payer = [sys.executable, Path(__file__).parents[2] / "examples/rewards.py", url]
    for lines in 1, 7, 3:
        with subprocess.Popen(payer, cwd=tmp_path, stdout=subprocess.PIPE) as process:
            for _ in range(lines):
                process.stdout.readline()
            process.kill()
    subprocess.run(payer, cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)
    with closing(sqlite3.connect(tmp_path / "game.db")) as game:
        assert dict(game.execute("SELECT * FROM purses")) == {"a": 7400, "b": 7500}


def test_a_folder_is_not_its_own_archive(tmp_path):
    with Host(tmp_path / "fights", timer=False) as host:
        won(host, "a")
        with pytest.raises(affray.BadInput, match="part of the store"):
            host.delete("a", export=tmp_path / "fights")
        assert ids(host.fights()) == ["a"]


class FirstReleaseStore(Store):
    name = "mine"

    def __init__(self):
        self.entries = {}

    def _append(self, fight, version, entry):
        if landed := len(self._read(fight, 0)) == version:
            self.entries.setdefault(fight, []).append(entry)
        return landed

    def _read(self, fight, after):
        return self.entries.get(fight, [])[after:]

    def versions(self, fights):
        return {fight: len(self.entries[fight]) for fight in fights if fight in self.entries}

    def fights(self, after="", limit=100):
        return [Listing(fight, kept[-1].ended) for fight, kept in self.entries.items()]

    def due(self, now):
        return []

    def keep(self, name, value):
        return value


def test_a_store_of_the_first_release_works_and_says_what_it_lacks():
    with Host(FirstReleaseStore()) as host:
        host.finalize(won(host, "a"))
        host.health()
        assert (host.fights(), host.view("a", GM).final) == ([Listing("a", True)], True)
        assert affray.audit(host.export("a", GM)).sound
        for lacking in (
            host.results,
            lambda: host.fights(final=True),
            lambda: host.delete("a"),
            lambda: host.backup("backup.db"),
            lambda: host.create(duel(), labels={"account": "ann"}),
        ):
            with refused("unsupported"):
                lacking()


def test_a_store_of_the_first_release_takes_a_batch_one_by_one():
    store, entry = FirstReleaseStore(), Entry([b"line\n"])
    assert list(store.append_all([("a", 0, entry), ("b", 1, entry), ("c", 0, entry)])) == ["a", "c"]
    assert store.versions("abc") == {"a": 1, "c": 1}


def test_a_host_is_closed_by_async_with():
    async def run():
        async with Host("memory:") as host:
            await host.aio.finalize(won(host, "a"))
            assert ids(await host.aio.results()) == ["a"]
        with refused("store_unavailable"):
            await host.aio.results()

    asyncio.run(run())
