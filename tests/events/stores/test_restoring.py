"""A store is whole or is refused, a result is given once, and what is deleted is gone."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from affray.cli import main
from affray.events.codec import BODY, LINE, link
from affray.events.errors import BadInput, UnsoundLog
from affray.events.stores import Entry, open_store, open_to_restore
from affray.events.stores.scratch import Scratch
from affray.hosting import GM, Host, export_fight, import_fight
from affray.hosting.backups import copy_store
from tests.hosting.tables import duel
from tests.postgres import DURABLE

UNHOSTED = Path(__file__).parents[2] / "corpus/classic-entered-1.jsonl"


def win(host, fight, *, final=True):
    host.create(duel(), fight=fight, auto_finalize=final)
    host.send(fight, GM, {"type": "concede", "side": "raiders"})


def paid(host, after=0):
    return [result.fight for result in host.results(after)]


def restore(backup, url):
    return CliRunner().invoke(main, ["restore", str(backup), "--store", url])


@pytest.fixture
def backup(tmp_path):
    """Its feed has `gone`, which is deleted, and `a`."""
    with Host("memory:", timer=False) as host:
        win(host, "gone")
        win(host, "a")
        win(host, "open", final=False)
        host.delete("gone")
        host.store.swap("uptime", b"", b"noon")
        host.backup(tmp_path / "backup.db")
    return tmp_path / "backup.db"


@pytest.mark.parametrize("url", DURABLE, indirect=True)
def test_a_restore_that_is_stopped_anywhere_is_refused_and_goes_on(url, backup, tmp_path):
    def dying(write):
        def write_and_die(*arguments):
            write(*arguments)
            raise KeyboardInterrupt

        return write_and_die

    open_to_restore(url).close()
    for _ in range(4):  # two fights and two results
        with pytest.raises(BadInput, match="restore into this store has not finished"):
            open_store(url, or_copy=True)
        with open_store(backup) as source, open_to_restore(url) as target:
            target.append = dying(target.append)
            with pytest.raises(KeyboardInterrupt):
                copy_store(source, target)
    with Host("memory:", timer=False) as other:
        other.backup(tmp_path / "other.db")
    assert "another backup" in restore(tmp_path / "other.db", url).stderr
    assert restore(backup, url).exit_code == 0
    assert "not empty" in restore(backup, url).stderr
    with Host(url, timer=False) as host, Host(backup, timer=False) as source:
        assert (host.fights(), host.results()) == (source.fights(), source.results())
        assert host.export("a", GM) == source.export("a", GM)
        assert (host.store.deleted(), host.store.kept()["uptime"]) == (["gone"], b"noon")


def test_no_cursor_is_given_out_again_after_a_restore(store, backup, tmp_path):
    with open_store(backup) as source:
        copy_store(source, store)
    with Host(store, timer=False) as host:
        for fight in "b", "c", "d":
            win(host, fight)
        for lost in 3, 4, 5:
            with pytest.raises(BadInput, match=f"no cursor {lost}.*Read on from 2"):
                host.results(lost)
        b, c, d = host.results(2)
        assert (c.cursor, d.cursor) == (b.cursor + 1, b.cursor + 2)
        assert (host.results(b.cursor, 1), host.results(d.cursor)) == ([c], [])
        host.delete("c")
        host.backup(tmp_path / "later.db")
        with Host(tmp_path / "later.db", timer=False) as later:  # a backup is itself a store
            assert later.results() == host.results()
            win(later, "e")
            assert later.results()[-1].cursor > d.cursor + 1
        assert restore(tmp_path / "later.db", f"file:{tmp_path}/again").exit_code == 0
        with Host(tmp_path / "again", timer=False) as again:
            assert again.results()[:-1] == host.results()


def test_no_backup_is_written_of_an_unsound_log(tmp_path):
    lines = UNHOSTED.read_bytes().splitlines(keepends=True)
    with Host("memory:", timer=False) as host:
        host.store.append("forked", 0, Entry(lines[:5] + lines[6:]))
        with pytest.raises(UnsoundLog, match="forked: line 6"):
            host.backup(tmp_path / "backup.db")
    assert list(tmp_path.iterdir()) == []


def test_without_its_ruleset_a_log_is_backed_up_if_its_chain_holds(tmp_path):
    lines, head = [], b""
    for line in UNHOSTED.read_bytes().splitlines(keepends=True):
        body = line[BODY].replace(b'"classic"', b'"unheard"')
        lines.append(LINE % (head := link(head, body), body))
    with Host("memory:", timer=False) as host:
        host.store.append("whole", 0, Entry(lines))
        host.backup(tmp_path / "backup.db")
        host.store.append("forked", 0, Entry(lines[:5] + lines[6:]))
        with pytest.raises(UnsoundLog, match="forked: line 6"):
            host.backup(tmp_path / "later.db")


@pytest.mark.parametrize("first", ["original", "copy"])
@pytest.mark.parametrize("hosted", [True, False])
def test_a_fight_and_its_imported_copies_give_one_result(store, first, hosted, tmp_path):
    with Host(store, timer=False) as host:
        if hosted:
            win(host, "original", final=False)
        else:
            import_fight(store, UNHOSTED, fight="original")
        log, _ = export_fight(store, "original")
        import_fight(store, log, fight="copy")
        for fight in first, "original", "copy":
            host.finalize(fight)
        host.delete_matching(final=True)
        assert paid(host) == [first]
        host.backup(tmp_path / "backup.db")
    with Host(tmp_path / "backup.db", timer=False) as host:
        import_fight(host.store, log, fight="late")
        host.finalize("late")
        assert paid(host) == [first]


@pytest.mark.parametrize("deleted", [True, False])
def test_a_result_that_an_older_host_gave_is_not_given_again(deleted):
    with Host("memory:", timer=False) as host:
        win(host, "old")
        host.store._secrets.clear()  # it made no claim
        log, _ = export_fight(host.store, "old")
        if deleted:
            host.delete("old")
        import_fight(host.store, log, fight="copy")
        host.finalize("copy")
        assert paid(host) == ["old"]


def test_another_stores_fight_of_the_same_id_gives_its_own_result():
    with Host("memory:", timer=False) as here, Host("memory:", timer=False) as there:
        win(here, "duel")
        win(there, "duel", final=False)
        import_fight(here.store, there.export("duel", GM), fight="theirs")
        here.finalize("theirs")
        assert paid(here) == ["duel", "theirs"]


@pytest.mark.parametrize("appends", [1, 400])
def test_an_sqlite_file_without_its_wal_is_refused(tmp_path, appends):
    def copy(name, *suffixes):
        for suffix in suffixes:
            shutil.copy(tmp_path / f"live.db{suffix}", tmp_path / f"{name}{suffix}")
        return tmp_path / name

    open_store(tmp_path / "live.db").close()
    with open_store(tmp_path / "live.db") as store:
        for version in range(appends):
            store.append("a", version, Entry([b"line\n"]))
        parted, whole, merged = copy("a.db", ""), copy("b.db", "", "-wal"), copy("c.db", "", "-wal")
    with closing(sqlite3.connect(merged)) as db:  # as any other program would
        db.execute("SELECT * FROM fights")
    for path in whole, merged, copy("closed.db", ""):
        with open_store(path) as store:
            assert store.versions(["a"]) == {"a": appends}
    for reading in False, True:
        with pytest.raises(BadInput, match="lacks its latest commits"):
            open_store(parted, or_copy=reading)
    Path(f"{parted}-wal").touch()
    for _ in "accepted", "whole from then on":
        open_store(parted).close()


@pytest.mark.parametrize("url", DURABLE, indirect=True)
def test_deleting_removes_the_copy_that_a_killed_backup_left(url, tmp_path, monkeypatch):
    def holding_the_label():
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        return {path for path in files if b"Ann Example" in path.read_bytes()}

    killed = (
        "import os, sys, affray.cli, affray.hosting.backups as backups\n"
        "backups.audit = lambda lines: os._exit(9)\n"
        "affray.cli.main(['backup', 'out.db', '--store', sys.argv[1]])"
    )
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with Host(url, timer=False) as host, closing(Scratch(tmp_path)) as in_use:
        host.create(duel(), fight="a", labels={"account": "Ann Example"})
        own = holding_the_label()
        done = subprocess.run([sys.executable, "-c", killed, url], cwd=tmp_path, check=False)
        assert (done.returncode, holding_the_label() > own) == (9, True)
        host.delete("a")
        assert (holding_the_label(), in_use.path.exists()) == (set(), True)
