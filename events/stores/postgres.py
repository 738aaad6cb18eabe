"""Fights in PostgreSQL, for many processes and machines."""

import socket
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from affray.events.errors import BadInput
from affray.events.stores.base import (
    POLL_SECONDS,
    SCHEMA,
    Entry,
    Listing,
    Store,
    StoreUnavailable,
    check_schema,
    lines_of,
    no_store,
)
from affray.events.stores.grouping import GroupCommit, Row

Connection = psycopg.Connection[tuple[Any, ...]]

# A server that vanishes is noticed in seconds, unless the URL says otherwise.
DEFAULTS = {
    "application_name": "affray",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
RECHECK_SECONDS = 5  # for a notification that a connection pooler has swallowed
ANSWER_SECONDS = 30.0  # for a server or a pooler that is there, and says nothing

TABLES = f"""
CREATE TABLE affray_schema (version integer NOT NULL);
INSERT INTO affray_schema VALUES ({SCHEMA});
CREATE TABLE affray_fights (
    id text COLLATE "C" PRIMARY KEY, version bigint NOT NULL, deadline bigint,
    ended boolean NOT NULL
) WITH (fillfactor = 50);
CREATE INDEX affray_deadlines ON affray_fights (deadline) WHERE deadline IS NOT NULL;
CREATE TABLE affray_entries (
    fight text COLLATE "C", version bigint, log bytea NOT NULL, note bytea NOT NULL,
    deadline bigint, ended boolean NOT NULL, PRIMARY KEY (fight, version)
);
CREATE TABLE affray_secrets (name text PRIMARY KEY, value bytea NOT NULL);
"""

# One round trip for a whole group. Rows are locked in order of id, so servers cannot deadlock.
APPEND = """
WITH given (fight, version, log, note, deadline, ended) AS (
    SELECT * FROM unnest(
        %b::text[], %b::bigint[], %b::bytea[], %b::bytea[], %b::bigint[], %b::boolean[]
    )
), moved AS (
    INSERT INTO affray_fights AS fights
    SELECT fight, version, deadline, ended FROM given
    WHERE version = 1 OR (SELECT true FROM affray_fights WHERE id = fight)
    ORDER BY fight
    ON CONFLICT (id) DO UPDATE
    SET version = excluded.version, deadline = excluded.deadline, ended = excluded.ended
    WHERE fights.version + 1 = excluded.version
    RETURNING id
)
INSERT INTO affray_entries SELECT given.* FROM given JOIN moved ON id = fight
RETURNING fight, pg_notify(%s, fight || ' ' || version)
"""


class _Session:
    """A connection that is cut when an answer is overdue, since the driver would wait for ever."""

    def __init__(self, db: Connection) -> None:
        self.db = db
        self._due: float | None = None
        self._done = Event()
        line = socket.fromfd(db.fileno(), socket.AF_INET, socket.SOCK_STREAM)
        Thread(target=self._guard, args=[line], name="affray-postgres", daemon=True).start()

    def _guard(self, line: socket.socket) -> None:
        with line, suppress(OSError):
            while not self._done.wait(ANSWER_SECONDS / 10):
                if (due := self._due) and due < time.monotonic():
                    line.shutdown(socket.SHUT_RDWR)

    def query(self, statement: str, values: tuple[object, ...]) -> list[Any]:
        self._due = time.monotonic() + ANSWER_SECONDS
        try:
            return self.db.execute(statement, values, prepare=True, binary=True).fetchall()
        finally:
            self._due = None

    def close(self) -> None:
        self._done.set()
        self.db.close()


class PostgresStore(Store):
    """The tables go in the first schema of the search path. A lost connection is made again."""

    def __init__(self, url: str, *, create: bool = True) -> None:
        try:
            self._settings: dict[str, Any] = DEFAULTS | conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            # The driver's own message would quote the password.
            raise BadInput(
                "this PostgreSQL URL cannot be read; write postgresql://USER:PASSWORD@HOST/DATABASE"
                ", with any special character percent-encoded"
            ) from None
        host, database = (str(self._settings.get(key, "")) for key in ("host", "dbname"))
        self.name = f"postgresql://{host.rpartition('@')[2]}/{database.rpartition('@')[2]}"
        self._lock = Lock()
        self._session: _Session | None = None
        self._timed_out = 0.0
        self._closed = False
        self._group = GroupCommit(self._commit)
        with self._failing(), self._connect() as db, db.transaction():
            db.execute("SELECT pg_advisory_xact_lock(%s)", [int.from_bytes(b"Afry")])
            made = "SELECT FROM pg_tables WHERE (schemaname, tablename) = (current_schema, %s)"
            if not db.execute(made, ["affray_schema"]).rowcount:
                if not create:
                    raise no_store(self.name)
                db.execute(TABLES)
            [(schema, table)] = db.execute(
                "SELECT max(version), 'affray_schema'::regclass::oid FROM affray_schema"
            )
            check_schema(schema, self.name)
        self._channel = f"affray_{table}"  # stores in other schemas have channels of their own

    def _connect(self) -> Connection:
        db = psycopg.connect(**self._settings, autocommit=True)
        db.execute(
            "SET default_transaction_isolation = 'read committed';"
            "SET enable_seqscan = off;"  # or a plan made while the tables were small would stay
            "SELECT set_config('synchronous_commit', 'on', false)"
            " WHERE current_setting('synchronous_commit') = 'off'"
        )
        return db

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            # Only the first line, and no cause: the details can quote a row, with its secrets.
            problem = str(error).partition("\n")[0]
            raise StoreUnavailable(f"{self.name}: {problem}") from None

    def _query(self, statement: str, *values: object) -> list[Any]:
        asked = time.monotonic()
        with self._lock, self._failing():
            if self._closed:
                raise StoreUnavailable(f"{self.name}: the store is closed")
            if asked < self._timed_out:  # or each in the queue would wait its own full time
                raise StoreUnavailable(f"{self.name}: connection timeout expired")
            if self._session is None or self._session.db.closed:
                self._session = self._reconnect()
            return self._session.query(statement, values)

    def _reconnect(self) -> _Session:
        if self._session:
            self._session.close()
        try:
            return _Session(self._connect())
        except psycopg.errors.ConnectionTimeout:
            self._timed_out = time.monotonic()
            raise

    def _commit(self, rows: list[Row]) -> set[str]:
        columns = map(list, zip(*rows, strict=True))
        return {fight for fight, _ in self._query(APPEND, *columns, self._channel)}

    def _append(self, fight: str, version: int, entry: Entry) -> bool:
        return self._group.append(fight, version, entry)

    def _read(self, fight: str, after: int) -> list[Entry]:
        rows = self._query(
            "SELECT log, note, deadline, ended FROM affray_entries"
            " WHERE fight = %s AND version > %s ORDER BY version",
            fight,
            after,
        )
        return [Entry(lines_of(log), *rest) for log, *rest in rows]

    def versions(self, fights: Collection[str]) -> dict[str, int]:
        select = "SELECT id, version FROM affray_fights WHERE id = ANY(%s)"
        return dict(self._query(select, list(fights)))

    def fights(self, after: str = "", limit: int = 100) -> list[Listing]:
        select = "SELECT id, ended FROM affray_fights WHERE id > %s ORDER BY id LIMIT %s"
        return [Listing(*row) for row in self._query(select, after, limit)]

    def due(self, now: int) -> list[str]:
        select = "SELECT id FROM affray_fights WHERE deadline <= %s ORDER BY deadline, id"
        return [fight for (fight,) in self._query(select, now)]

    def keep(self, name: str, value: bytes) -> bytes:
        [(kept,)] = self._query(
            "INSERT INTO affray_secrets VALUES (%s, %s)"
            " ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING value",
            name,
            value,
        )
        return bytes(kept)

    def watch(self, wanted: Callable[[], list[str]], stop: Event) -> Iterator[tuple[str, int]]:
        with self._failing(), self._connect() as db:
            db.execute(sql.SQL("LISTEN {}").format(sql.Identifier(self._channel)))
            while not stop.is_set():
                yield from self.versions(wanted()).items()  # what changed before we listened
                recheck = time.monotonic() + RECHECK_SECONDS
                while not stop.is_set() and time.monotonic() < recheck:
                    for notice in db.notifies(timeout=POLL_SECONDS):
                        fight, _, version = notice.payload.partition(" ")
                        if version.isdecimal():
                            yield fight, int(version)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._session:
                self._session.close()
