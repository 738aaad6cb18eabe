"""Fights in PostgreSQL, for many processes and machines."""

import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event, Lock, Thread
from typing import Any, Self

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from affray.events.errors import BadInput
from affray.events.stores.base import (
    DELETED,
    FEED_ERA,
    NEW,
    POLL_SECONDS,
    RESTORING,
    SCHEMA,
    StoreUnavailable,
    Write,
    check_schema,
    no_store,
    older_host_runs,
)
from affray.events.stores.database import PUT, DatabaseStore, Run, row_of
from affray.events.stores.forking import follow_forks
from affray.events.stores.grouping import GroupCommit
from affray.events.stores.sqlite import SQLiteStore, write_schema_1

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
ANSWER_SECONDS = 30.0  # for a server or a pooler that stays connected but does not answer
OLDER_HOST_SECONDS = 2.0  # for a connection that is closing
LOCKS = int.from_bytes(b"Afry")

SCHEMA_1 = """
CREATE TABLE affray_schema (version integer NOT NULL);
INSERT INTO affray_schema VALUES (1);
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
# `deleted` has no default, so a host of schema 1 that is still running can write no more.
SCHEMA_2 = """
ALTER TABLE affray_fights ADD created bigint, ADD updated bigint,
    ADD deleted boolean NOT NULL DEFAULT false;
ALTER TABLE affray_fights ALTER deleted DROP DEFAULT;
CREATE INDEX affray_ongoing ON affray_fights (id) WHERE NOT ended;
CREATE TABLE affray_summaries (fight text COLLATE "C" PRIMARY KEY, summary bytea NOT NULL);
CREATE TABLE affray_terms (term bytea, fight text COLLATE "C", PRIMARY KEY (term, fight));
CREATE INDEX affray_terms_of_fights ON affray_terms (fight);
CREATE TABLE affray_results (
    cursor bigint PRIMARY KEY, fight text COLLATE "C" NOT NULL UNIQUE, result bytea NOT NULL
);
UPDATE affray_schema SET version = 2;
"""

# One round trip for a whole group. Rows are locked in order of id, so servers cannot deadlock.
APPEND = """
WITH given (fight, version, log, note, deadline, ended, updated, created, follows) AS (
    SELECT * FROM unnest(
        %b::text[], %b::bigint[], %b::bytea[], %b::bytea[], %b::bigint[], %b::boolean[],
        %b::bigint[], %b::bigint[], %b::bytea[]
    )
), moved AS (
    INSERT INTO affray_fights AS fights
    SELECT fight, version, deadline, ended, created, updated, false FROM given
    WHERE version = 1 OR (
        SELECT given.follows = '' OR given.follows = sha256(last.log || last.note)
        FROM affray_entries AS last
        WHERE last.fight = given.fight AND last.version = given.version - 1
    )
    ORDER BY fight
    ON CONFLICT (id) DO UPDATE
    SET version = excluded.version, deadline = excluded.deadline, ended = excluded.ended,
        updated = coalesce(excluded.updated, fights.updated)
    WHERE fights.version + 1 = excluded.version
    RETURNING id
)
INSERT INTO affray_entries
SELECT fight, version, log, note, deadline, ended FROM given JOIN moved ON id = fight
RETURNING fight, pg_notify(%s, fight || ' ' || version)
"""
# Each of our connections holds a shared advisory lock, and no older host's does.
OLDER_HOSTS = f"""
SELECT pid FROM pg_stat_activity
WHERE (datname, application_name) = (current_database(), current_setting('application_name'))
AND pid NOT IN (
    SELECT pid FROM pg_locks
    WHERE pid IS NOT NULL AND (locktype, classid, objid, objsubid) = ('advisory', {LOCKS}, 0, 2)
)
"""
# A promotion starts a new timeline, and a dump that is loaded makes new tables.
ERA = """
SELECT concat_ws(
    ' ', system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8),
    'affray_schema'::regclass::oid
) FROM pg_control_system()
"""

_inherited: list[object] = []  # a parent process's connections, which a child must not close


def _run(db: Connection, statement: str, *values: object) -> list[Any]:
    text = statement.replace("@", "affray_").replace("?", "%s")
    cursor = db.execute(text, values, prepare=True, binary=True)
    return cursor.fetchall() if cursor.rownumber is not None else []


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

    def run(self, statement: str, *values: object) -> list[Any]:
        self._due = time.monotonic() + ANSWER_SECONDS
        try:
            return _run(self.db, statement, *values)
        finally:
            self._due = None

    def close(self) -> None:
        self._done.set()
        self.db.close()


class PostgresStore(DatabaseStore):
    """The tables go in the first schema of the search path. A lost connection is made again.

    It can be used once it has been opened.
    """

    _AMONG = "= ANY(?)"
    _BEGIN = "BEGIN"
    _INSERTS_ALL_AT_ONCE = True

    def __init__(self, url: str) -> None:
        try:
            self._settings: dict[str, Any] = DEFAULTS | conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            # The driver's own message would quote the password.
            raise BadInput(
                "this PostgreSQL URL cannot be read; write postgresql://USER:PASSWORD@HOST/DATABASE"
                ", with any special character percent-encoded"
            ) from None
        # Whatever the database's own encoding is. Under SQL_ASCII, text would come back as bytes.
        self._settings["client_encoding"] = "UTF8"
        host, database = (str(self._settings.get(key, "")) for key in ("host", "dbname"))
        self.name = f"postgresql://{host.rpartition('@')[2]}/{database.rpartition('@')[2]}"
        if "," in host:  # after a failover, the first that answers may be a standby
            self._settings.setdefault("target_session_attrs", "read-write")
        self._lock = Lock()
        self._session: _Session | None = None
        self._timed_out = 0.0
        self._closed = False
        self._group = GroupCommit(self._commit)
        follow_forks(self)

    def open(self, create: bool, restoring: bool) -> Self:
        """Make or migrate the tables, as needed."""
        with self._failing(), self._connect() as db, db.transaction():
            run = partial(_run, db)
            run("SELECT pg_advisory_xact_lock(?)", LOCKS)
            if (schema := self._schema(run, create)) == 1:
                self._wait_for_older_hosts(run)
            if schema < SCHEMA:
                db.execute(SCHEMA_2 if schema else SCHEMA_1 + SCHEMA_2)
                self._migrate_from_1(run)
                if restoring and not schema:
                    run(PUT, RESTORING, NEW)
            has_era = run("SELECT 1 FROM @secrets WHERE name = ?", FEED_ERA)
            if not has_era and run("SHOW transaction_read_only") == [("off",)]:
                run(PUT, FEED_ERA, self._era(run))
            self._read_identity(run)
        return self

    def open_to_read(self) -> Self | SQLiteStore:
        """Change nothing. Tables of schema 1 are read through a temporary copy."""

        def rows_of(table: str) -> Iterator[tuple[Any, ...]]:
            return db.cursor().stream(f"TABLE affray_{table}", binary=True)

        with self._failing(), self._connect() as db, db.transaction():
            db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            run = partial(_run, db)
            if self._schema(run, create=False) == 1:
                db.execute("SET idle_in_transaction_session_timeout = 0")
                write = partial(write_schema_1, rows_of=rows_of)
                return SQLiteStore.copy_of(self.name, None, write)
            self._read_identity(run)
        return self

    def _schema(self, run: Run, create: bool) -> int:
        """Its version, or 0 if the tables are yet to be made."""
        made = "SELECT 1 FROM pg_tables WHERE (schemaname, tablename) = (current_schema, '@schema')"
        if not run(made):
            if not create:
                raise no_store(self.name)
            return 0
        [(schema,)] = run("SELECT max(version) FROM @schema")
        check_schema(schema, self.name)
        return int(schema)

    def _wait_for_older_hosts(self, run: Run) -> None:
        patience = time.monotonic() + OLDER_HOST_SECONDS
        while run(OLDER_HOSTS):
            if time.monotonic() > patience:
                raise older_host_runs(self.name)
            time.sleep(POLL_SECONDS)
            run("SELECT pg_stat_clear_snapshot()")

    def _read_identity(self, run: Run) -> None:
        [(table,)] = run("SELECT '@schema'::regclass::oid")
        # Stores in other schemas have locks and channels of their own.
        self._feed_lock, self._channel = LOCKS << 32 | table, f"affray_{table}"
        marked = "SELECT 1 FROM @secrets WHERE name = ? AND value <> ''"
        self._was_half_restored = bool(run(marked, RESTORING))

    def _is_half_restored(self) -> bool:
        return self._was_half_restored  # so that opening takes one connection

    def _after_fork_in_child(self) -> None:
        _inherited.append(self._session)
        self._lock, self._session, self._group = Lock(), None, GroupCommit(self._commit)

    def _connect(self) -> Connection:
        db = psycopg.connect(**self._settings, autocommit=True)
        db.execute(
            "SET default_transaction_isolation = 'read committed';"
            "SET idle_in_transaction_session_timeout = '30s';"  # frees a lost host's locks
            "SET enable_seqscan = off;"  # or a plan made while the tables were small would stay
            "SET jit = off;"  # a scan that cannot be avoided now looks costly enough to compile
            f"SELECT pg_advisory_lock_shared({LOCKS}, 0);"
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

    @contextmanager
    def _connection(self) -> Iterator[Run]:
        asked = time.monotonic()
        with self._lock, self._failing():
            if self._closed:
                raise StoreUnavailable(f"{self.name}: the store is closed")
            if asked < self._timed_out:  # or each in the queue would wait its own full time
                raise StoreUnavailable(f"{self.name}: connection timeout expired")
            if self._session is None or self._session.db.closed:
                self._session = self._reconnect()
            try:
                yield self._session.run
            except BaseException:
                # This also ends any transaction. After a failover, the connection may be alive and
                # read-only for good, while a new one would reach the new primary.
                self._session.close()
                raise

    def _reconnect(self) -> _Session:
        if self._session:
            self._session.close()
        try:
            return _Session(self._connect())
        except psycopg.errors.ConnectionTimeout:
            self._timed_out = time.monotonic()
            raise

    def _insert(self, run: Run, writes: Sequence[Write]) -> set[str]:
        columns = map(list, zip(*map(row_of, writes), strict=True))
        return {fight for fight, _ in run(APPEND, *columns, self._channel)}

    def _lock_feed(self, run: Run) -> None:
        # Held until the commit, so cursors are in commit order, as a sequence's would not be.
        run("SELECT pg_advisory_xact_lock(?)", self._feed_lock)

    def _era(self, run: Run) -> bytes:
        return str(run(ERA)[0][0]).encode()

    def _on_delete(self, run: Run, fight: str) -> None:
        run("SELECT pg_notify(?, ?)", self._channel, f"{fight} {DELETED}")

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
