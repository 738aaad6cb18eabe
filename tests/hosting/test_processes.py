"""Forks, second processes, odd databases, and stores that release 1.0.0 made."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

import pytest

import affray
from affray.events.stores import open_store
from affray.hosting import GM, Host
from tests.hosting.tables import attack, duel, play_round, refused
from tests.postgres import DURABLE, KINDS, SHARED, postgres_url, server_url, store_url

ROOT = Path(__file__).parents[2]
posix = pytest.mark.skipif(os.name != "posix", reason="only POSIX forks")

FORK = """
import os, sys
from affray.hosting import GM, Host, StoreUnavailable
from tests.hosting.tables import duel

host = Host(sys.argv[1])
host.create(duel(), fight="before")
go, told = os.pipe()
if not os.fork():
    try:
        with host:
            host.create(duel(), fight="child", time_limit=1)
            os.write(told, b".")
            print(next(view.round for view in host.subscribe("child", GM) if view.round > 1))
    except StoreUnavailable as error:
        os.write(told, b".")
        print(error)
    sys.exit()
os.read(go, 1)
host.create(duel(), fight="after")
host.close()  # so that it is the child's own timer that fires
os.wait()
"""


@posix
@pytest.mark.parametrize("kind", KINDS)
def test_a_forked_host_works_or_refuses(kind, tmp_path):
    with store_url(kind, tmp_path) as url:
        program = [sys.executable, "-W", "ignore", "-c", FORK, url]
        done = subprocess.run(program, cwd=ROOT, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr) == (0, "")
        assert done.stdout == "2\n" if kind in SHARED else "was forked from" in done.stdout
        if kind in DURABLE:
            with Host(url) as host:
                stored = [one.fight for one in host.fights()]
            assert stored == ["after", "before", "child"][: 2 + (kind in SHARED)]


@posix
def test_gunicorn_with_preload_loses_nothing(tmp_path):
    def enter(_):
        with urlopen(f"http://127.0.0.1:{listener.getsockname()[1]}/cave", b"", 60) as answer:
            return json.load(answer)["url"].rpartition("/")[2]

    with socket.create_server(("127.0.0.1", 0)) as listener:
        words = f"--preload -w 2 -k asgi -b fd://{listener.fileno()} examples.mounted:app".split()
        server = subprocess.Popen(
            [sys.executable, "-m", "gunicorn", *words],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT), "HOME": str(tmp_path)},
            pass_fds=[listener.fileno()],
        )
        try:
            with ThreadPoolExecutor(8) as pool:
                created = sorted(pool.map(enter, range(40)))
        finally:
            server.terminate()
            server.wait(60)
    with Host(tmp_path / "fights.db") as host:
        assert [one.fight for one in host.fights()] == created
        assert all(affray.audit(host.export(fight, GM)).sound for fight in created)


def test_copying_its_own_file_lets_no_second_process_in(tmp_path):
    program = (
        "from affray.events.stores import open_store, sqlite\n"
        "sqlite.OPEN_SECONDS = 0\nopen_store('fights.db')"
    )
    with Host(tmp_path / "fights.db") as host:
        host.create(duel())
        shutil.copy(tmp_path / "fights.db", tmp_path / "copy.db")
        second = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert b"another process holds this store" in second.stderr


def test_a_held_file_is_copied_whole_while_it_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr("affray.events.stores.sqlite.CHECKPOINT_CHANGES", 5)
    with Host(tmp_path / "fights.db") as host, ThreadPoolExecutor(1) as pool:
        host.create(duel(), fight="a")
        playing = pool.submit(lambda: [play_round(host, "a") for _ in range(60)])
        for _ in range(15):
            acknowledged = host.export("a", GM)
            with open_store(tmp_path / "fights.db", or_copy=True) as copy:
                lines = [line for entry in copy.read("a") for line in entry.lines]
            assert lines == host.export("a", GM)[: len(lines)]
            assert len(lines) >= len(acknowledged)
        playing.result()


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_of_any_encoding(encoding):
    server, name = server_url(), f"affray_test_{os.urandom(8).hex()}"
    import psycopg

    with psycopg.connect(server, autocommit=True) as db:
        db.execute(f"CREATE DATABASE {name} ENCODING {encoding} LOCALE 'C' TEMPLATE template0")
        try:
            with Host(f"{server}{'&' if '?' in server else '?'}dbname={name}") as host:
                host.create(duel(), fight="a", labels={"名": "🐉"})
                assert play_round(host, "a").round == 2
                assert [one.fight for one in host.fights(labels={"名": "🐉"})] == ["a"]
        finally:
            db.execute(f"DROP DATABASE {name} WITH (FORCE)")


def test_a_connection_that_turns_read_only_is_unhealthy_and_is_replaced():
    with postgres_url() as url, Host(url, timer=False) as host:
        for write in host.health, lambda: host.create(duel()):
            host.store._query("SET default_transaction_read_only = on")
            with refused("store_unavailable"):
                write()
            write()
        host.health()


@posix
@pytest.mark.parametrize("kind", ["folder", "sqlite", "sqlite-shared"])
def test_a_full_disk_is_unhealthy(kind, tmp_path):
    import resource

    with store_url(kind, tmp_path) as url, Host(url, timer=False) as host:
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            with refused("store_unavailable"):
                host.health()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        host.health()


@pytest.mark.parametrize("kind", DURABLE)
def test_a_store_of_schema_1_opens_whole(kind, tmp_path, clock):
    """Release 1.0.0 made each: `con` is in its second round, and `won` was ended by the GM."""
    with tarfile.open(ROOT / "tests/events/stores/schema1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    known = json.loads((tmp_path / "known.json").read_text())[kind]
    if kind == "sqlite-shared":
        (tmp_path / "shared.db").replace(tmp_path / "fights.db")
    with store_url(kind, tmp_path) as url:
        if kind == "postgres":
            import psycopg

            with psycopg.connect(url) as db:
                db.execute((tmp_path / "postgres.sql").read_text())
        open_store(url, create=False).close()
        with Host(url, clock=clock, timer=False) as host:
            assert {name: host.view(name, GM).head for name in known["heads"]} == known["heads"]
            assert [(f.fight, f.title, f.outcome, f.winner, f.updated) for f in host.fights()] == [
                ("con", "Brücke", "ongoing", None, 1_002_000),
                ("won", "", "won", "party", 1_002_000),
            ]
            assert [one.fight for one in host.fights(outcome="won")] == ["won"]
            assert (host.store.due(1_030_999), host.store.due(1_031_000)) == ([], ["con"])
            for who, command, default in [
                ("party", {"type": "declare", "actor": "ayla", "id": "spelt"}, {"declaration": {}}),
                ("party", {"type": "declare", "actor": "ayla", "id": "bare"}, {"declaration": {}}),
                (GM, {"type": "gm", "note": "rain", "id": "author"}, {"author": "GM"}),
            ]:
                assert host.send("con", who, command) == host.send("con", who, command | default)
            assert host.view("con", GM).head == known["heads"]["con"]
            assert host.send("con", host.identify("con", known["token"]), attack("orc")).round == 3
            assert host.receipt("con", GM).length == len(host.export("con", GM))
            host.finalize("won")
            assert [result.winner for result in host.results()] == ["party"]
            assert host.fights(title="Brücke")[0].fight == "con"
