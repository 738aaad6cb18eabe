"""Nothing of a deleted fight stays in an SQLite file, and no other fight is touched."""

import random
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from affray.events.stores import Entry, StoreUnavailable, open_store, sqlite
from affray.events.stores.listings import Summary

pytestmark = pytest.mark.parametrize("url", ["sqlite", "sqlite-shared"], indirect=True)
FIGHTS = [f"f{number:03}" for number in range(200)]


def relabel(store, fights, chance):
    """Rows of many sizes, so that they move between pages."""
    versions, writes = store.versions(fights), []
    for fight in chance.sample(fights, len(fights)):
        label = f"MARK{fight}" * chance.choice([1, 5, 20, 60, 110, 600])
        summary = Summary("", "classic", "ongoing", None, False, {"account": label})
        writes.append((fight, versions.get(fight, 0), Entry([], label.encode(), summary=summary)))
    assert len(store.append_all(writes)) == len(fights)


def marked(folder):
    content = b"".join(path.read_bytes() for path in folder.iterdir())
    return sorted({mark.decode() for mark in re.findall(rb"MARK(f\d{3})", content)})


def delete_most(store, chance):
    for _ in range(6):
        relabel(store, FIGHTS, chance)
    for fight in chance.sample(FIGHTS[:150], 150):
        assert store.delete(fight, 6)


def test_rows_that_have_moved_are_erased_while_others_are_written(store, url, tmp_path):
    chance, kept = random.Random(1), FIGHTS[150:]
    other = open_store(url) if url.endswith("true") else store
    delete_most(store, chance)
    before = {fight: other.read(fight) for fight in kept}  # which fills its cache
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(lambda: [relabel(other, kept, chance) for _ in range(3)])
        store.purge()
        writing.result()
    assert marked(tmp_path) == kept
    relabel(other, kept, chance)
    assert {fight: store.read(fight)[:6] for fight in kept} == before
    other.close()
    store.close()
    assert marked(tmp_path) == kept
    with closing(sqlite3.connect(tmp_path / "fights.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_the_file_is_rewritten_once_and_only_after_a_deletion(store):
    statements = []
    store._db.set_trace_callback(statements.append)
    store.purge()
    delete_most(store, random.Random(2))
    assert store.kept() == {}  # so no backup copies the mark
    for _ in range(2):
        store.purge()
    assert statements.count("VACUUM") == 1


def test_a_rewrite_that_fails_is_reported_and_tried_again(store, tmp_path):
    delete_most(store, random.Random(2))
    store._db.set_progress_handler(lambda: True, 1000)  # interrupts only a long statement
    with pytest.raises(StoreUnavailable, match="may have left traces"):
        store.purge()
    store._db.set_progress_handler(None, 0)
    store.purge()
    assert marked(tmp_path) == FIGHTS[150:]


KILLED = """
import os, sys
from affray.events.stores import open_store
store = open_store(sys.argv[1])
if sys.argv[2] == "during":
    store._db.set_progress_handler(lambda: os._exit(9), 1000)
store._empty_journal = lambda: os._exit(9)
store.purge()
"""


@pytest.mark.parametrize("when", ["during", "after"])
def test_a_kill_in_a_rewrite_loses_nothing_and_the_next_one_finishes(url, tmp_path, when):
    with open_store(url) as store:
        delete_most(store, random.Random(2))
        before = {fight: store.read(fight) for fight in FIGHTS}
    assert subprocess.run([sys.executable, "-c", KILLED, url, when], check=False).returncode == 9
    with open_store(url) as store:
        assert {fight: store.read(fight) for fight in FIGHTS} == before
        store.purge()
        assert marked(tmp_path) == FIGHTS[150:]


def test_a_write_waits_for_a_rewrite_that_outlasts_the_usual_patience(store, url, monkeypatch):
    other = open_store(url) if url.endswith("true") else store
    delete_most(store, random.Random(2))
    monkeypatch.setattr(sqlite, "WAIT_SECONDS", 0)
    monkeypatch.setattr(sqlite, "SLOWEST_VACUUM", 1)
    writes, empty_journal = [], store._empty_journal

    def write_meanwhile():
        writes.append(pool.submit(other.append, "new", 0, Entry([b"line\n"])))
        assert not wait(writes, timeout=0.1).done
        empty_journal()

    monkeypatch.setattr(store, "_empty_journal", write_meanwhile)
    with ThreadPoolExecutor() as pool, other:
        store.purge()
        writes[0].result()
        assert store.versions(["new"]) == {"new": 1}
