"""What stores do at a fork, with only the abstract methods, and when a step of their own fails."""

import math
import os
import sqlite3
from contextlib import closing
from weakref import WeakValueDictionary

import pytest

from affray.events.errors import BadInput, Refused
from affray.events.stores import Entry, Filter, Listing, Store, StoreUnavailable, open_store, sqlite
from affray.events.stores import folder as folders
from affray.events.stores.base import Forked
from affray.events.stores.folder import FolderStore
from affray.events.stores.forking import _after, _before
from affray.events.stores.grouping import GroupCommit
from affray.events.stores.holding import copy_held
from affray.events.stores.memory import MemoryStore

FIRST = Entry([b"one\n"], b"note")


def only(*kinds):
    return pytest.mark.parametrize("url", kinds, indirect=True)


def fail(*_, **__):
    raise OSError("the disk is full")


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("swap", ["name", b"", b""]),
        ("find", [Filter()]),
        ("results", []),
        ("delete", ["a", 1]),
        ("check_labels", []),
    ],
)
def test_a_plain_store_refuses_what_it_cannot_do(method, arguments):
    with pytest.raises(Refused, match="needs a ManagedStore"):
        getattr(Store, method)(MemoryStore(), *arguments)


def test_a_plain_store_knows_of_nothing_beside_its_fights():
    (store := MemoryStore()).keep("name", b"value")
    assert (Store.kept(store), Store.deleted(store)) == ({}, [])
    assert math.isnan(Store.count_ongoing(store))


def test_a_probe_is_no_fight_and_only_ongoing_fights_are_counted(store):
    store.append("a", 0, FIRST)
    store.append("b", 0, Entry([], ended=True))
    store.probe()
    store.check_labels()
    assert store.count_ongoing() == 1
    assert store.name in repr(store)


def test_fights_are_found_by_their_times(store):
    for fight, time in ("a", 10), ("b", 20), ("c", 30):
        store.append(fight, 0, Entry([], time=time, created=time))
    wanted = Filter(created_after=10, updated_before=30)
    assert [one.fight for one in store.find(wanted)] == ["b"]
    assert not wanted.matches(Listing("undated", False))


def test_nothing_follows_an_entry_of_a_deleted_fight(store):
    store.append("a", 0, FIRST)
    store.delete("a", 1)
    assert not store.append_all([("a", 1, Entry([], follows=FIRST.digest()))])


def fork(monkeypatch, *, is_child):
    """Only its hooks are run, so that both sides can be looked at in this process."""
    _before()
    if is_child:
        child = os.getpid() + 1
        monkeypatch.setattr(os, "getpid", lambda: child)
    _after(is_child)


@pytest.fixture
def followers(monkeypatch):
    monkeypatch.setattr("affray.events.stores.forking._followers", WeakValueDictionary())


def test_after_a_fork_the_parent_goes_on(followers, store, monkeypatch):
    store.append("a", 0, FIRST)
    fork(monkeypatch, is_child=False)
    store.append("a", 1, FIRST)
    assert store.versions(["a"]) == {"a": 2}


@only("folder", "sqlite-shared")
def test_a_child_goes_on_with_a_shared_store(followers, store, monkeypatch):
    store.append("a", 0, FIRST)
    store.purge()
    fork(monkeypatch, is_child=True)
    assert store.delete("a", 1)
    store.purge()
    store.close()


@only("memory", "sqlite")
def test_a_child_is_refused_any_other(followers, store, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        fork(patch, is_child=True)
        fork(patch, is_child=True)
        with pytest.raises(Forked):
            store.append("a", 0, FIRST)
        files = set(tmp_path.iterdir())
        store.close()
        assert set(tmp_path.iterdir()) == files


@only("sqlite", "folder")
def test_no_file_is_written_into_a_store(store, tmp_path):
    store.append("a", 0, FIRST)
    store.check_outside(tmp_path / "elsewhere.db")
    inside = "fights/a.jsonl" if isinstance(store, FolderStore) else "fights.db-wal"
    with pytest.raises(BadInput, match="part of the store"):
        store.check_outside(tmp_path / inside)


@pytest.mark.parametrize(
    ("name", "problem"), [("file:notes", "this is a file"), ("file:new?shared=true", "always")]
)
def test_what_cannot_be_a_folder_is_refused(tmp_path, monkeypatch, name, problem):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").touch()
    with pytest.raises(BadInput, match=problem):
        open_store(name)


def test_a_failed_copy_of_an_old_folder_leaves_nothing(tmp_path, monkeypatch):
    open_store(tmp_path).close()
    (tmp_path / ".private/schema").write_text("1\n")
    monkeypatch.setattr(folders.shutil, "copytree", fail)
    with pytest.raises(BadInput):
        FolderStore.copy_to_read(tmp_path)
    assert not [path for path in tmp_path.rglob(".affray-*") if path.is_dir()]


def test_a_stray_file_among_a_folders_deadlines_is_no_fight(tmp_path):
    with open_store(tmp_path) as store:
        assert not store._is_due("a", "soon")


@only("sqlite-shared")
def test_a_shared_file_that_stays_locked_fails_the_command(store, url, monkeypatch):
    with open_store(url) as other, other._connection():
        monkeypatch.setattr(sqlite, "WAIT_SECONDS", 0)
        with pytest.raises(StoreUnavailable, match="kept it locked"):
            store.versions(["a"])


@only("sqlite")
def test_a_failed_statement_lands_nothing_and_the_next_does(store):
    store._query("PRAGMA max_page_count = 1")
    with pytest.raises(StoreUnavailable, match="full"):
        store.append("a", 0, Entry([], bytes(100_000)))
    store.append("a", 0, FIRST)
    assert store.read("a") == [FIRST]


def test_a_file_that_another_program_has_locked_is_refused(tmp_path, monkeypatch):
    open_store(path := tmp_path / "fights.db").close()
    monkeypatch.setattr(sqlite, "OPEN_SECONDS", 0)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        with pytest.raises(StoreUnavailable, match="another process holds"):
            open_store(path)


def test_a_damaged_shared_file_cannot_be_copied(tmp_path):
    (tmp_path / "fights.db").write_bytes(b"not a database" * 100)
    with pytest.raises(BadInput, match="SQLite cannot use"):
        sqlite._copy_shared(tmp_path / "fights.db", tmp_path / "copy.db")


def test_a_file_that_changes_under_every_copy_is_not_copied(tmp_path, monkeypatch):
    (wal := tmp_path / "fights.db-wal").touch()
    (tmp_path / "fights.db").touch()
    monkeypatch.setattr("shutil.copyfile", lambda *_: wal.write_bytes(os.urandom(32)))
    with pytest.raises(StoreUnavailable, match="changed each time"):
        copy_held(tmp_path / "fights.db", tmp_path / "copy.db")


def test_an_interrupted_writer_leaves_nobody_waiting(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    group = GroupCommit(lambda writes: [fight for fight, _, _ in writes])
    with monkeypatch.context() as patch:
        patch.setattr(group, "_lead", interrupt)
        with pytest.raises(KeyboardInterrupt):
            group.append("a", 0, FIRST)
    assert group.append("b", 0, FIRST)
