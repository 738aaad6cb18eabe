"""Fights in one SQLite file: the embedded default.

Several connections to one write-ahead log can lose commits before SQLite 3.51.3. So a file is
either held by one connection, with that log, or shared among processes, with a rollback journal.
The file itself remembers which.

A held file is complete only with its write-ahead log. To detect one that was copied without it,
each checkpoint puts the row `NEEDS_WAL` into the file, and then deletes that row in the log. Any
program that merges the two removes the row, so a file that still has it has lost its log.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

from affray.events.errors import BadInput
from affray.events.files import using
from affray.events.stores.base import (
    NEEDS_VACUUM,
    NEW,
    RESTORING,
    SCHEMA,
    Forked,
    StoreUnavailable,
    Write,
    check_schema,
    no_store,
    older_host_runs,
    temporary_copy,
)
from affray.events.stores.database import PUT, DatabaseStore, Run, row_of
from affray.events.stores.forking import follow_forks
from affray.events.stores.grouping import GroupCommit
from affray.events.stores.holding import (
    Flock,
    beside,
    checkpoints_held,
    copy_held,
    has_wal,
    is_held,
    is_open_elsewhere,
)

APPLICATION = int.from_bytes(b"Afry")
OPEN_SECONDS = 3
WAIT_SECONDS = 30
CHECKPOINT_CHANGES = 500  # rows, which come to about SQLite's own 1,000 pages
SLOWEST_VACUUM = 5 << 20  # bytes a second, on a slow disk
NEEDS_WAL = "needs wal"

SCHEMA_1 = (
    "CREATE TABLE fights (id TEXT PRIMARY KEY, version INTEGER NOT NULL, deadline INTEGER,"
    " ended INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE INDEX deadlines ON fights (deadline) WHERE deadline IS NOT NULL",
    "CREATE TABLE entries (fight TEXT NOT NULL, version INTEGER NOT NULL, log BLOB NOT NULL,"
    " note BLOB NOT NULL, deadline INTEGER, ended INTEGER NOT NULL, UNIQUE (fight, version))",
    "CREATE TABLE secrets (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
    f"PRAGMA application_id = {APPLICATION}",
)
# With more columns in `entries`, a host of schema 1 that is still running can write no more.
SCHEMA_2 = (
    "ALTER TABLE entries ADD updated INTEGER",
    "ALTER TABLE entries ADD created INTEGER",
    "ALTER TABLE fights ADD created INTEGER",
    "ALTER TABLE fights ADD updated INTEGER",
    "ALTER TABLE fights ADD deleted INTEGER NOT NULL DEFAULT 0",
    "CREATE TABLE summaries (fight TEXT PRIMARY KEY, summary BLOB NOT NULL)",
    "CREATE TABLE terms (term BLOB, fight TEXT, PRIMARY KEY (term, fight)) WITHOUT ROWID",
    "CREATE INDEX terms_of_fights ON terms (fight)",
    "CREATE TABLE results (cursor INTEGER PRIMARY KEY, fight TEXT NOT NULL UNIQUE,"
    " result BLOB NOT NULL)",
    # With this an append is a single statement.
    "DROP TRIGGER IF EXISTS appended",
    "CREATE TRIGGER appended AFTER INSERT ON entries BEGIN"
    " INSERT INTO fights VALUES"
    " (new.fight, new.version, new.deadline, new.ended, new.created, new.updated, 0)"
    " ON CONFLICT (id) DO UPDATE SET version = new.version, deadline = new.deadline,"
    " ended = new.ended, updated = coalesce(new.updated, updated); END",
    "PRAGMA user_version = 2",
)
DELETE_VALUE = "DELETE FROM secrets WHERE name = ?"
APPEND = (
    "INSERT INTO entries SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8"
    " WHERE ?2 - 1 = coalesce((SELECT version FROM fights WHERE id = ?1), 0)"
    " AND (?9 = x'' OR ?9 = (SELECT sha256(CAST(log AS BLOB), CAST(note AS BLOB)) FROM entries"
    " WHERE fight = ?1 AND version = ?2 - 1))"
)


class SQLiteStore(DatabaseStore):
    """A held file keeps its `Flock` until it is closed, and a shared one takes it for each use."""

    _AMONG = "IN (SELECT value FROM json_each(?))"
    _BEGIN = "BEGIN IMMEDIATE"
    _INSERTS_ALL_AT_ONCE = False

    def __init__(
        self, path: Path, *, shared: bool = False, create: bool = True, restoring: bool = False
    ) -> None:
        self.name = str(path)
        self._path, self._shared, self._restoring = path, shared, restoring
        self._lock = Lock()
        self._group = GroupCommit(self._commit)
        self._pid = os.getpid()
        self._db: sqlite3.Connection | None = None
        self._closed = False
        self._next_checkpoint = 1  # in rows changed through this connection
        with using(path), self._lock:
            self._home = path.resolve().parent
            self._flock = Flock(beside(path, "lock"))
            follow_forks(self)
            if path.is_dir():
                raise IsADirectoryError
            if create:
                with suppress(FileExistsError):
                    path.touch(0o600, exist_ok=False)  # it will hold secrets
            elif not path.exists():
                raise no_store(self.name)
            try:
                if not self._flock.acquire(self._seconds_to_wait() if shared else OPEN_SECONDS):
                    raise self._held_elsewhere()
                self._open(create)
            except BaseException:
                self._flock.remove()
                raise
            if self._shared:
                self._flock.release()

    @classmethod
    def copy_to_read(cls, path: Path) -> "SQLiteStore | None":
        """A copy that lasts until it is closed, if the file is held, read-only or not migrated."""
        with using(path):
            if not path.is_file():
                return None
            if os.access(path.resolve().parent, os.W_OK) and not (is_held(path) or _is_old(path)):
                return None
            copy = copy_held if has_wal(path) else _copy_shared
            return cls.copy_of(str(path), path.resolve().parent, lambda target: copy(path, target))

    @classmethod
    def copy_of(cls, name: str, home: Path | None, write: Callable[[Path], None]) -> "SQLiteStore":
        """A temporary store, whose file `write` makes, that stands in for the store `name`."""

        def make(folder: Path) -> "SQLiteStore":
            write(folder / "copy.db")
            return cls(folder / "copy.db", create=False)

        return temporary_copy(name, home, make)

    def _owns(self, path: Path) -> bool:
        file = Path(self.name)  # of a copy, the original
        sides = [beside(file, suffix) for suffix in ("lock", "wal", "journal")]
        return path in sides or (path.exists() and path.samefile(file))

    def _seconds_to_wait(self) -> float:
        """For another process that shares the file, and may be rewriting all of it."""
        return WAIT_SECONDS + self._path.stat().st_size / SLOWEST_VACUUM

    def _held_elsewhere(self) -> StoreUnavailable:
        return StoreUnavailable(
            f"{self.name}: another process holds this store; stop it, or have "
            "every process open the store with ?shared=true"
        )

    def _open(self, create: bool) -> None:
        began = time.monotonic()
        while _is_old(self._path) and not has_wal(self._path) and is_open_elsewhere(self._path):
            if time.monotonic() > began + OPEN_SECONDS:
                raise older_host_runs(self.name)
            time.sleep(0.05)
        # Where two openers would deadlock, SQLite fails one at once: it starts again.
        patience = began + (self._seconds_to_wait() if self._shared else OPEN_SECONDS)
        while True:
            try:
                return self._connect(create)
            except sqlite3.Error as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise BadInput(f"SQLite cannot use this as a store: {error}") from error
                if time.monotonic() > patience:
                    raise self._held_elsewhere() from error
                time.sleep(0.01)

    def _connect(self, create: bool) -> None:
        uri = f"{self._path.absolute().as_uri()}?mode=rw"
        self._db = sqlite3.connect(
            uri, uri=True, timeout=0.1, isolation_level=None, check_same_thread=False
        )
        self._db.create_function("sha256", 2, lambda log, note: sha256(log + note).digest())
        self._next_checkpoint = 1
        try:
            self._prepare(create)
        except BaseException:
            self._disconnect()
            raise

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _prepare(self, create: bool) -> None:
        run, has_wal_file = self._run, beside(self._path, "wal").exists()
        run("PRAGMA synchronous = FULL")
        run("PRAGMA fullfsync = ON")  # macOS does not reach the disk without it
        run("PRAGMA secure_delete = ON")
        if self._schema():
            self._shared = self._shared or run("PRAGMA journal_mode") != [("wal",)]
            if run("SELECT 1 FROM secrets WHERE name = ?", NEEDS_WAL):
                if not has_wal_file:
                    raise BadInput(
                        "this file lacks its latest commits, which are in its -wal file; put that "
                        "beside it, or an empty file of that name to go on without them"
                    )
                run(DELETE_VALUE, NEEDS_WAL)  # its holder died inside a checkpoint
        elif not create:
            raise no_store(self.name)
        if not self._shared:
            run("PRAGMA locking_mode = EXCLUSIVE")
        run(f"PRAGMA journal_mode = {'PERSIST' if self._shared else 'WAL'}")
        run("PRAGMA wal_autocheckpoint = 0")  # ours are put off while the file is copied
        if self._schema() == 1:
            run("VACUUM")  # it was written without `secure_delete`
        if not self._shared or self._schema() < SCHEMA:
            run("BEGIN EXCLUSIVE")
            if (schema := self._schema()) < SCHEMA:
                for statement in SCHEMA_2 if schema else SCHEMA_1 + SCHEMA_2:
                    run(statement)
                self._migrate_from_1(run)
                if self._restoring and not schema:
                    run(PUT, RESTORING, NEW)
            run("COMMIT")
        run(f"PRAGMA busy_timeout = {self._seconds_to_wait() * 1000:.0f}")

    def _schema(self) -> int:
        """Its version, or 0 for an empty file."""
        [(application, schema, tables)] = self._run(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if application == APPLICATION:
            check_schema(schema, self.name)
        elif application or tables:
            raise BadInput("this database is another program's; give Affray a file of its own")
        return int(schema) if tables else 0

    def _before_fork(self) -> None:
        # A connection must not cross a fork: even closing it in the child can ruin the file.
        self._lock.acquire()
        if self._pid == os.getpid():
            self._disconnect()

    def _after_fork_in_parent(self) -> None:
        self._lock.release()

    def _after_fork_in_child(self) -> None:
        self._lock, self._group = Lock(), GroupCommit(self._commit)
        self._flock.close()
        if self._shared and not self._db:
            self._pid = os.getpid()

    def _run(self, statement: str, *values: object) -> list[Any]:
        assert self._db
        return self._db.execute(statement.replace("@", ""), values).fetchall()

    @contextmanager
    def _connection(self) -> Iterator[Run]:
        if self._pid != os.getpid():
            raise Forked(
                f"{self.name}: this store is held by the process that this one was forked from; "
                "open it after the fork, or add ?shared=true for several processes"
            )
        with self._lock:
            if self._closed:
                raise StoreUnavailable(f"{self.name}: the store is closed")
            try:
                if self._shared and not self._flock.acquire(self._seconds_to_wait()):
                    raise StoreUnavailable(f"{self.name}: another process has kept it locked")
                if not self._db:
                    self._connect(create=False)
                yield self._run
                self._checkpoint_if_due()
            except (sqlite3.Error, OSError) as error:
                self._next_checkpoint = 0  # a checkpoint frees room on a full disk
                raise StoreUnavailable(f"{self.name}: {error}") from error
            finally:
                if self._db and self._db.in_transaction:
                    with suppress(sqlite3.Error):
                        self._db.rollback()
                if self._shared:
                    self._flock.release()

    def _checkpoint_if_due(self) -> None:
        assert self._db
        if not self._shared and self._db.total_changes >= self._next_checkpoint:
            with suppress(sqlite3.Error, OSError), checkpoints_held(self._path, 0) as held:
                if held:
                    self._checkpoint("PASSIVE")

    def _checkpoint(self, mode: str) -> None:
        assert self._db
        self._next_checkpoint = 0  # until one has gone through
        try:
            self._run(PUT, NEEDS_WAL, b"")
        finally:
            self._run(f"PRAGMA wal_checkpoint({mode})")
            self._run(DELETE_VALUE, NEEDS_WAL)
        self._next_checkpoint = self._db.total_changes + CHECKPOINT_CHANGES

    def _insert(self, run: Run, writes: Sequence[Write]) -> list[str]:
        assert self._db
        execute = self._db.execute
        return [write[0] for write in writes if execute(APPEND, row_of(write)).rowcount]

    def _listed(self, fights: Collection[str]) -> str:
        return json.dumps(list(fights))

    def _on_delete(self, run: Run, fight: str) -> None:
        run(PUT, NEEDS_VACUUM, b"")

    def purge(self) -> None:
        """Rewrite the file, if anything was deleted since it was last rewritten. All else waits.

        `secure_delete` is not enough: a row that has moved between pages leaves a copy behind.
        """
        super().purge()
        with self._connection() as run:
            if not run("SELECT 1 FROM secrets WHERE name = ?", NEEDS_VACUUM):
                return
            try:
                run("VACUUM")
            except sqlite3.Error as error:
                raise StoreUnavailable(
                    f"{self.name}: what was deleted may have left traces, since the file could "
                    f"not be rewritten ({error}); the next deletion will try again"
                ) from error
            finally:
                self._empty_journal()
            run(DELETE_VALUE, NEEDS_VACUUM)

    def _empty_journal(self) -> None:
        """A write-ahead log and a rollback journal both hold old pages."""
        if self._shared:
            self._run("PRAGMA journal_mode = DELETE")
            self._run("PRAGMA journal_mode = PERSIST")
        else:
            self._checkpoint("TRUNCATE")

    def close(self) -> None:
        if self._pid != os.getpid():
            return
        with self._lock:
            self._closed = True
            self._disconnect()
            self._flock.remove()
        super().close()


def _is_old(path: Path) -> bool:
    """Whether its header has an older schema. A stale header costs only a needless copy."""
    with path.open("rb") as file:
        header = file.read(72)
    schema, application = int.from_bytes(header[60:64]), int.from_bytes(header[68:72])
    return schema < SCHEMA and (application == APPLICATION or has_wal(path))


def write_schema_1(path: Path, rows_of: Callable[[str], Iterable[Sequence[object]]]) -> None:
    """Make a file of schema 1, given the rows of each of its tables."""
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(";".join([*SCHEMA_1, "PRAGMA user_version = 1"]))
        for table, columns in ("fights", 4), ("entries", 6), ("secrets", 2):
            insert = f"INSERT INTO {table} VALUES ({', '.join('?' * columns)})"
            db.executemany(insert, rows_of(table))


def _copy_shared(path: Path, target: Path) -> None:
    uri = f"{path.absolute().as_uri()}?mode=rw"
    try:
        with (
            closing(sqlite3.connect(uri, uri=True, timeout=WAIT_SECONDS)) as source,
            closing(sqlite3.connect(target)) as copy,
        ):
            source.backup(copy)
    except sqlite3.Error as error:
        raise BadInput(f"SQLite cannot use this as a store: {error}") from error
