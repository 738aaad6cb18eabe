"""Nothing of a deleted fight stays in an SQLite file, and no other fight is touched."""

import random
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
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


def test_the_file_is_not_rewritten(store, tmp_path):
    delete_most(store, random.Random(2))
    store.purge()
    assert store._query("PRAGMA freelist_count") != [(0,)]
    assert marked(tmp_path) == FIGHTS[150:]


def test_a_file_whose_pages_cannot_be_told_apart_is_rewritten(store, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "MAX_PAGES", 1)
    delete_most(store, random.Random(2))
    store.purge()
    assert store._query("PRAGMA freelist_count") == [(0,)]
    assert marked(tmp_path) == FIGHTS[150:]


def test_a_disk_that_fails_is_reported(store, monkeypatch):
    def fail(*_):
        raise OSError("bad sector")

    monkeypatch.setattr(sqlite, "pages_with_remains", fail)
    with pytest.raises(StoreUnavailable, match="bad sector"):
        store.purge()
