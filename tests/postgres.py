"""A real PostgreSQL for tests and benchmarks.

AFFRAY_TEST_POSTGRES names a server to use. Without it, each process starts one of its own.
"""

import atexit
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from tests.needs import need


def programs():
    """The folder that holds initdb and pg_ctl, if there is one."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debian[-1] if debian else shutil.which("initdb")
    return found and Path(found).resolve().parent


class Cluster:
    """A throwaway server on loopback, which syncs as a real one does.

    With a `primary`, it is an asynchronous standby of that server.
    """

    def __init__(self, primary=None):
        self.programs = need(programs(), "PostgreSQL")
        self.folder = Path(tempfile.mkdtemp(prefix="affray-postgres-"))
        # PostgreSQL will not run as root.
        self.user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.password = password = primary.password if primary else os.urandom(12).hex()
        self.url = f"postgresql://affray:{password}@127.0.0.1:{self.port}/postgres"
        (self.folder / "password").write_text(password)
        if self.user:
            for path in self.folder, self.folder / "password":
                shutil.chown(path, self.user)
        if primary:
            self.run("pg_basebackup", "-d", primary.url, "-NR", "--checkpoint=fast")
        else:
            self.run(
                "initdb", "-NU", "affray", "-Amd5", "--pwfile=password", "-EUTF8", "--locale=C"
            )
        with (self.folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n")
            settings.write("unix_socket_directories = ''\n")

    def run(self, program, *arguments):
        subprocess.run(
            [self.programs / program, "-D", "data", *arguments],
            cwd=self.folder,
            user=self.user,
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def start(self):
        self.run("pg_ctl", "start", "-w", "-l", "server.log")

    def crash(self):
        self.run("pg_ctl", "stop", "-m", "immediate")

    def remove(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)


class Pair:
    """A primary and its standby. `url` reaches whichever takes writes."""

    def __init__(self, stack):
        need(find_spec("psycopg"), "psycopg")
        self.primary = Cluster()
        stack.callback(self.primary.remove)
        self.primary.start()
        self.standby = Cluster(self.primary)
        stack.callback(self.standby.remove)
        self.standby.start()
        self.url = self.primary.url.replace("/postgres", f",127.0.0.1:{self.standby.port}/postgres")

    def fall_behind(self):
        """The standby gets all that is committed so far, and nothing later."""
        import psycopg

        with psycopg.connect(self.primary.url) as db:
            [(position,)] = db.execute("SELECT pg_current_wal_flush_lsn()::text")
        with psycopg.connect(self.standby.url, autocommit=True) as db:
            caught_up = "SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn"
            while not db.execute(caught_up, [position]).fetchone()[0]:
                time.sleep(0.02)
        self.standby.crash()

    def fail_over(self):
        self.primary.crash()
        self.standby.start()
        self.standby.run("pg_ctl", "promote", "-w")


@cache
def server_url():
    need(find_spec("psycopg"), "psycopg")
    if url := os.environ.get("AFFRAY_TEST_POSTGRES"):
        return url
    cluster = Cluster()
    atexit.register(cluster.remove)
    cluster.start()
    return cluster.url


@contextmanager
def postgres_url():
    """The URL of an empty store, in a schema of its own that is dropped afterwards."""
    server = server_url()
    import psycopg

    schema = f"affray_test_{os.urandom(8).hex()}"
    with psycopg.connect(server, autocommit=True) as db:
        db.execute(f"CREATE SCHEMA {schema}")
    try:
        yield f"{server}{'&' if '?' in server else '?'}options={quote(f'-csearch_path={schema}')}"
    finally:
        with psycopg.connect(server, autocommit=True) as db:
            db.execute(f"DROP SCHEMA {schema} CASCADE")


@contextmanager
def store_url(kind, folder):
    """The URL of an empty store of one of the KINDS. Files go in `folder`."""
    if kind == "postgres":
        with postgres_url() as url:
            yield url
    else:
        yield {
            "memory": "memory:",
            "folder": f"file:{folder}/fights",
            "sqlite": f"sqlite:{folder}/fights.db",
            "sqlite-shared": f"sqlite:{folder}/fights.db?shared=true",
        }[kind]


SHARED = ["folder", "sqlite-shared", "postgres"]
DURABLE = ["sqlite", *SHARED]
KINDS = ["memory", *DURABLE]
