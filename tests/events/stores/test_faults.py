"""Torn writes, damage, full disks, lost connections and stores that are not ours."""

import errno
import os
import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Barrier

import pytest

from affray.events.codec import chain
from affray.events.commands import Forfeit
from affray.events.errors import BadInput, UnsoundLog
from affray.events.stores import Conflict, Entry, StoreUnavailable, open_store
from tests.needs import need
from tests.postgres import Cluster, postgres_url

LINES = chain(Forfeit(actor=f"orc-{number}", by="gm") for number in range(8))
ENTRIES = [Entry(LINES[start : start + 2], b"note") for start in range(0, 8, 2)]


@pytest.fixture
def folder(tmp_path):
    """A folder whose fight `a` has the first three entries."""
    with open_store(tmp_path) as store:
        for version, entry in enumerate(ENTRIES[:3]):
            store.append("a", version, entry)
        yield store


def set_aside(tmp_path):
    return [path.read_bytes() for path in tmp_path.glob(".private/a.jsonl.*.torn")]


def test_a_folder_holds_plain_logs(folder, tmp_path):
    assert (tmp_path / "a.jsonl").read_bytes() == b"".join(LINES[:6])


@pytest.mark.parametrize("torn", [LINES[6][:30], LINES[6], LINES[6] + LINES[7], b"\0" * 99])
@pytest.mark.parametrize("torn_mark", [b"", b'0badf00d {"vers'])
def test_an_unfinished_write_is_set_aside_and_reported(folder, tmp_path, caplog, torn, torn_mark):
    for name, data in ("a.jsonl", torn), (".private/a.journal", torn_mark):
        with (tmp_path / name).open("ab") as file:
            file.write(data)
    assert folder.read("a") == ENTRIES[:3]
    assert set_aside(tmp_path) == [torn]
    assert "a.jsonl: a write that was never finished is set aside" in caplog.text
    folder.append("a", 3, ENTRIES[3])
    assert folder.read("a") == ENTRIES


def test_a_last_entry_that_lost_its_end_is_set_aside_whole(folder, tmp_path):
    (tmp_path / "a.jsonl").write_bytes(b"".join(LINES[:6])[:-9])
    assert folder.read("a") == ENTRIES[:2]
    assert set_aside(tmp_path) == [LINES[4] + LINES[5][:-9]]


@pytest.mark.parametrize(
    ("lines", "bad"),
    [
        (LINES[:1] + LINES[2:6], 2),
        (LINES[:2] + LINES[1:6], 3),
        ([LINES[0], LINES[1].replace(b"orc", b"ogre"), *LINES[2:6]], 2),
        (LINES[:3], 4),
        ([], 1),
    ],
)
def test_damage_in_the_middle_is_refused_and_left_alone(folder, tmp_path, lines, bad):
    (tmp_path / "a.jsonl").write_bytes(b"".join(lines))
    for attempt in lambda: folder.read("a"), lambda: folder.append("a", 3, ENTRIES[3]):
        with pytest.raises(UnsoundLog) as caught:
            attempt()
        assert caught.value.line == bad
    assert (tmp_path / "a.jsonl").read_bytes() == b"".join(lines)


@pytest.mark.parametrize("kept", [[0, 2], [1, 2], [0, 1, 1, 2], [0, None, 2], []])
def test_a_damaged_journal_is_refused_and_hides_no_other_fight(folder, tmp_path, kept):
    journal = tmp_path / ".private/a.journal"
    marks = journal.read_bytes().splitlines(keepends=True)
    changed = marks[1].replace(b"false", b"true")
    journal.write_bytes(b"".join(changed if index is None else marks[index] for index in kept))
    folder.append("b", 0, Entry([], deadline=1))
    with pytest.raises(UnsoundLog, match="journal"):
        folder.read("a")
    assert ([row.fight for row in folder.fights()], folder.due(1)) == (["a", "b"], ["b"])


def test_a_file_that_is_not_the_stores_is_not_overwritten(folder, tmp_path):
    (tmp_path / "mine.jsonl").write_bytes(b"precious")
    with pytest.raises(Conflict):
        folder.append("mine", 0, ENTRIES[0])
    assert (tmp_path / "mine.jsonl").read_bytes() == b"precious"


@pytest.mark.parametrize("syncs_left", [0, 1])
def test_a_full_disk_fails_one_append_to_a_folder(folder, tmp_path, monkeypatch, syncs_left):
    outcomes = iter([True] * syncs_left)

    def fsync(handle):
        if not next(outcomes, False):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(StoreUnavailable, match="No space left"):
            folder.append("a", 3, ENTRIES[3])
    folder.append("a", 3, ENTRIES[3])
    assert (folder.read("a"), set_aside(tmp_path)) == (ENTRIES, [])


@pytest.mark.parametrize("url", ["folder", "sqlite", "sqlite-shared"], indirect=True)
def test_a_write_that_runs_out_of_room_halfway_can_be_retried(store):
    resource = pytest.importorskip("resource")
    large = Entry([b"x" * 3_000_000 + b"\n"], deadline=1)
    store.append("a", 0, ENTRIES[0])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
    try:
        with pytest.raises(StoreUnavailable):
            store.append("a", 1, large)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (store.read("a"), store.due(1)) == (ENTRIES[:1], [])
    store.append("a", 1, large)
    assert store.read("a") == [ENTRIES[0], large]


def test_a_lost_database_fails_an_append_and_a_retry_succeeds():
    need(find_spec("psycopg"), "psycopg")
    cluster = Cluster()
    try:
        cluster.start()
        with open_store(cluster.url) as store:
            store.append("a", 0, ENTRIES[0])
            cluster.crash()
            for _ in range(2):
                with pytest.raises(StoreUnavailable) as caught:
                    store.append("a", 1, ENTRIES[1])
                assert cluster.url.split(":")[2].partition("@")[0] not in f"{caught.value}{store}"
            cluster.start()
            store.append("a", 1, ENTRIES[1])
            assert store.read("a") == ENTRIES[:2]
    finally:
        cluster.remove()


def test_a_newer_schema_is_refused(tmp_path):
    with postgres_url() as postgres:
        import psycopg

        urls = [tmp_path / "folder", tmp_path / "fights.db", postgres]
        for url in urls:
            open_store(url).close()
        (tmp_path / "folder/.private/schema").write_text("3\n")
        with closing(sqlite3.connect(tmp_path / "fights.db")) as db:
            db.execute("PRAGMA user_version = 3")
        with psycopg.connect(postgres) as db:
            db.execute("UPDATE affray_schema SET version = 3")
        for url in urls:
            with pytest.raises(BadInput, match=r"schema version 3.*upgrade"):
                open_store(url)


def test_another_programs_file_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        db.execute("CREATE TABLE orders (id)")
    (tmp_path / "notes.db").write_text("These are my notes, and no database at all.")
    for name, problem in ("shop.db", "another program's"), ("notes.db", "not a database"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(BadInput, match=problem):
            open_store(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_sqlite_is_held_by_one_connection_unless_shared(tmp_path, monkeypatch):
    monkeypatch.setattr("affray.events.stores.sqlite.OPEN_SECONDS", 0)
    path = tmp_path / "fights.db"
    for _ in "new", "reopened":
        with open_store(path), pytest.raises(StoreUnavailable, match=r"\?shared=true"):
            open_store(path)
    with open_store(f"{path}?shared=true") as one, open_store(path) as other:
        one.append("a", 0, ENTRIES[0])
        other.append("a", 1, ENTRIES[1])
        assert one.read("a") == ENTRIES[:2]


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
@pytest.mark.parametrize("url", ["folder", "sqlite", "sqlite-shared"], indirect=True)
def test_only_the_owner_can_read_a_store(store, tmp_path):
    store.append("a", 0, ENTRIES[0])
    paths = [*tmp_path.glob("fights.db*"), *tmp_path.glob("fights/*")]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths} == {0}


@pytest.mark.parametrize(
    ("url", "made"),
    [
        ("sqlite:a", "a"),
        ("sqlite:///a.db", "a.db"),
        ("sqlite:///{here}/a.db", "a.db"),
        ("a.SQLite3", "a.SQLite3"),
        ("logs/today", "logs/today/.private"),
        ("file:a.db", "a.db/.private"),
        ("file://{here}/my%20logs", "my logs/.private"),
    ],
)
def test_urls_name_paths(tmp_path, monkeypatch, url, made):
    monkeypatch.chdir(tmp_path)
    open_store(url.format(here=tmp_path)).close()
    assert (tmp_path / made).exists()


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("", "no path"),
        ("sqlite://", "no path"),
        (None, "a URL or a path"),
        ("host=127.0.0.1 password=hunter2", "by a URL"),
        ("sqlit:a.db", "did you mean 'sqlite'"),
        ("mysql://me:hunter2@db/x", "unknown kind of store 'mysql'"),
        ("sqlite:a.db?mode=ro", "only \\?shared=true"),
        ("sqlite:nowhere/a.db", "no such file or folder"),
        ("sqlite:.", "this is a folder"),
        ("a\0b", "NUL"),
        ("postgresql://me:hunter2%zz@127.0.0.1/x", "cannot be read"),
    ],
)
def test_a_bad_url_says_why(tmp_path, monkeypatch, url, problem):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match=problem) as caught:
        open_store(url)
    assert "hunter2" not in str(caught.value)
    assert list(tmp_path.iterdir()) == []


def test_a_database_that_does_not_answer_fails_the_command(monkeypatch):
    with postgres_url() as url, open_store(url) as store:
        import psycopg

        with psycopg.connect(url) as blocker, monkeypatch.context() as patch:
            blocker.execute("LOCK TABLE affray_entries")
            patch.setattr("affray.events.stores.postgres.ANSWER_SECONDS", 0.2)
            with pytest.raises(StoreUnavailable):
                store.append("a", 0, ENTRIES[0])
        with suppress(Conflict):  # the first try may land unheard
            store.append("a", 0, ENTRIES[0])
        assert store.read("a") == ENTRIES[:1]


def test_those_who_queue_for_a_lost_database_share_one_timeout(monkeypatch):
    with postgres_url() as url, open_store(url) as store, ThreadPoolExecutor(8) as pool:
        import psycopg

        tries, together = [], Barrier(8)

        def silent(**settings):
            tries.append(settings)
            time.sleep(0.5)
            raise psycopg.errors.ConnectionTimeout

        def read(_):
            together.wait()
            with pytest.raises(StoreUnavailable):
                store.read("a")

        with monkeypatch.context() as patch:
            patch.setattr(psycopg, "connect", silent)
            list(pool.map(read, range(8)))
        assert len(tries) < 4
        assert store.read("a") == []


@pytest.mark.parametrize("syncs", range(12))
def test_a_result_and_a_deletion_land_whole_wherever_a_folder_dies(folder, monkeypatch, syncs):
    outcomes = iter([True] * syncs)

    def fsync(handle):
        if not next(outcomes, False):
            raise SystemExit  # which no store tidies up after

    with monkeypatch.context() as patch, suppress(SystemExit):
        patch.setattr(os, "fsync", fsync)
        folder.append("a", 3, Entry([], result=b"won"))
        folder.delete("a", 4)
    with open_store(folder.name) as store:
        found = len(store.read("a")), store.results(), store.deleted()
        assert found in [(3, [], []), (4, [(1, "a", b"won")], []), (0, [(1, "a", b"")], ["a"])]
        assert Path(folder.name, "a.jsonl").exists() == bool(found[0])


def test_a_folder_reads_no_fight_that_is_not_due(folder, monkeypatch):
    folder.append("a", 3, Entry([], deadline=400))
    folder.append("a", 4, Entry([], deadline=500))
    monkeypatch.setattr("affray.events.stores.journal.Journal.last", None)
    assert folder.due(499) == []


def test_no_file_of_a_folder_has_the_name_of_a_device(tmp_path):
    devices = ["aux", "com1", "con", "lpt9", "nul", "prn"]
    with open_store(tmp_path) as store:
        for fight in devices:
            store.append(fight, 0, Entry(LINES[:1], deadline=1))
        assert store.due(1) == [listing.fight for listing in store.fights()] == devices
        assert store.delete("nul", 1)
        assert store.deleted() == ["nul"]
    assert {path.name.partition(".")[0] for path in tmp_path.rglob("*")}.isdisjoint(devices)


def test_on_macos_a_sync_reaches_the_drive(folder, monkeypatch):
    fcntl, calls = pytest.importorskip("fcntl"), []
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        patch.setattr(fcntl, "fcntl", lambda handle, call: calls.append(call))
        folder.append("a", 3, ENTRIES[3])
    assert calls == [51, 51]  # the log, and the journal


def test_a_file_url_is_read_as_the_platform_does(tmp_path, monkeypatch):
    """On Windows that makes a drive of /C:."""
    asked = []
    monkeypatch.setattr(
        "urllib.request.url2pathname", lambda url: asked.append(url) or tmp_path.name
    )
    monkeypatch.chdir(tmp_path.parent)
    with open_store("file:///C:/fights") as store:
        assert (asked, store.name) == (["/C:/fights"], str(tmp_path))


@pytest.mark.parametrize("url", ["sqlite", "sqlite-shared", "postgres"], indirect=True)
def test_a_closed_database_takes_nothing(store):
    store.close()
    with pytest.raises(StoreUnavailable, match="the store is closed"):
        store.append("a", 0, ENTRIES[0])


def test_reading_an_empty_file_makes_no_store_of_it(tmp_path):
    (tmp_path / "fights.db").touch()
    with pytest.raises(BadInput, match="there is no store here"):
        open_store(tmp_path / "fights.db", create=False)
    assert (tmp_path / "fights.db").read_bytes() == b""


def test_a_damaged_file_that_is_read_through_a_copy_is_named_itself(tmp_path):
    path = tmp_path / "fights.db"
    open_store(path).close()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 1")  # so that a reader takes a copy
    path.write_bytes(path.read_bytes()[:100] + b"\xff" * 8192)
    with pytest.raises(BadInput, match="SQLite cannot use this") as refusal:
        open_store(path, or_copy=True)
    assert refusal.value.file == str(path)
