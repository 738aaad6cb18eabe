"""Fights in one SQLite file: the embedded default.

Several connections to one write-ahead log can lose commits before SQLite 3.51.3. So a file is
either held by one connection, with that log, or shared among processes, with a rollback journal.
The file itself remembers which.
"""

import json
import sqlite3
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from affray.events.errors import BadInput
from affray.events.files import using
from affray.events.stores.base import (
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

APPLICATION = int.from_bytes(b"Afry")
OPEN_SECONDS = 3
WAIT_SECONDS = 30

TABLES = (
    "CREATE TABLE fights (id TEXT PRIMARY KEY, version INTEGER NOT NULL, deadline INTEGER,"
    " ended INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE INDEX deadlines ON fights (deadline) WHERE deadline IS NOT NULL",
    "CREATE TABLE entries (fight TEXT NOT NULL, version INTEGER NOT NULL, log BLOB NOT NULL,"
    " note BLOB NOT NULL, deadline INTEGER, ended INTEGER NOT NULL, UNIQUE (fight, version))",
    "CREATE TABLE secrets (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
    # With this an append is a single statement.
    "CREATE TRIGGER appended AFTER INSERT ON entries BEGIN"
    " REPLACE INTO fights VALUES (new.fight, new.version, new.deadline, new.ended); END",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {SCHEMA}",
)
APPEND = (
    "INSERT INTO entries SELECT ?, ?, ?, ?, ?, ?"
    " WHERE ? = 1 + coalesce((SELECT version FROM fights WHERE id = ?), 0)"
)


class SQLiteStore(Store):
    def __init__(self, path: Path, *, shared: bool = False, create: bool = True) -> None:
        self.name = str(path)
        self._lock = Lock()
        self._group = GroupCommit(self._commit)
        with using(path):
            if path.is_dir():
                raise IsADirectoryError
            if create:
                with suppress(FileExistsError):
                    path.touch(0o600, exist_ok=False)  # it will hold secrets
            elif not path.exists():
                raise no_store(self.name)
            self._connect(shared, create)

    def _connect(self, shared: bool, create: bool) -> None:
        # Where two openers would deadlock, SQLite fails one at once: it starts again.
        patience = time.monotonic() + (WAIT_SECONDS if shared else OPEN_SECONDS)
        while True:
            try:
                self._db = sqlite3.connect(
                    self.name, timeout=0.1, isolation_level=None, check_same_thread=False
                )
                try:
                    return self._prepare(shared, create)
                except BaseException:
                    self._db.close()
                    raise
            except sqlite3.Error as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise BadInput(f"SQLite cannot use this as a store: {error}") from error
                if time.monotonic() > patience:
                    raise StoreUnavailable(
                        f"{self.name}: another process holds this store; stop it, or have "
                        "every process open the store with ?shared=true"
                    ) from error
                time.sleep(0.01)

    def _prepare(self, shared: bool, create: bool) -> None:
        run = self._db.execute
        run("PRAGMA synchronous = FULL")
        run("PRAGMA fullfsync = ON")  # macOS does not reach the disk without it
        if self._is_made():
            shared = shared or run("PRAGMA journal_mode").fetchone() != ("wal",)
        elif not create:
            raise no_store(self.name)
        if not shared:
            run("PRAGMA locking_mode = EXCLUSIVE")
        run(f"PRAGMA journal_mode = {'PERSIST' if shared else 'WAL'}")
        if not (shared and self._is_made()):
            with self._db:
                run("BEGIN EXCLUSIVE")
                for statement in () if self._is_made() else TABLES:
                    run(statement)
        run(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")

    def _is_made(self) -> bool:
        application, schema, tables = self._db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application == APPLICATION:
            check_schema(schema, self.name)
        elif application or tables:
            raise BadInput("this database is another program's; give Affray a file of its own")
        return bool(tables)

    def _query(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise StoreUnavailable(f"{self.name}: {error}") from error

    def _commit(self, rows: list[Row]) -> list[str]:
        run = self._db.execute
        with self._lock:
            try:
                with self._db:
                    if len(rows) > 1:  # a lone INSERT takes the write lock just as early
                        run("BEGIN IMMEDIATE")
                    return [row[0] for row in rows if run(APPEND, (*row, row[1], row[0])).rowcount]
            except sqlite3.Error as error:
                raise StoreUnavailable(f"{self.name}: {error}") from error

    def _append(self, fight: str, version: int, entry: Entry) -> bool:
        return self._group.append(fight, version, entry)

    def _read(self, fight: str, after: int) -> list[Entry]:
        rows = self._query(
            "SELECT CAST(log AS BLOB), CAST(note AS BLOB), deadline, ended FROM entries"
            " WHERE fight = ? AND version > ? ORDER BY version",
            fight,
            after,
        )
        return [Entry(lines_of(log), note, due, bool(ended)) for log, note, due, ended in rows]

    def versions(self, fights: Collection[str]) -> dict[str, int]:
        select = "SELECT id, version FROM fights WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._query(select, json.dumps(list(fights))))

    def fights(self, after: str = "", limit: int = 100) -> list[Listing]:
        select = "SELECT id, ended FROM fights WHERE id > ? ORDER BY id LIMIT ?"
        return [Listing(fight, bool(ended)) for fight, ended in self._query(select, after, limit)]

    def due(self, now: int) -> list[str]:
        select = "SELECT id FROM fights WHERE deadline <= ? ORDER BY deadline, id"
        return [fight for (fight,) in self._query(select, now)]

    def keep(self, name: str, value: bytes) -> bytes:
        self._query("INSERT OR IGNORE INTO secrets VALUES (?, ?)", name, value)
        return bytes(self._query("SELECT value FROM secrets WHERE name = ?", name)[0][0])

    def close(self) -> None:
        with self._lock:
            self._db.close()
