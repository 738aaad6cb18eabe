"""What SQLite and PostgreSQL do alike. In a statement, `@` stands for the tables' prefix."""

import os
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import msgspec

from affray.events.stores.base import (
    DELETED,
    FEED_ERA,
    NEEDS_VACUUM,
    PROBE,
    PROBE_BYTES,
    Entry,
    FeedItem,
    ManagedStore,
    Write,
    check_entry,
    entries_of_deleted,
    lines_of,
    next_cursor,
    now_ms,
)
from affray.events.stores.forking import ForkAware
from affray.events.stores.grouping import GroupCommit
from affray.events.stores.listings import Filter, Listing, Summary, listing_of, survey

Run = Callable[..., list[Any]]  # a statement and its values, to rows

READ_ROWS = 200  # of a long fight at a time, so that other fights' commands get in between

PUT = "INSERT INTO @secrets VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value"

_decode_summary = msgspec.json.Decoder(Summary).decode


def row_of(write: Write) -> tuple[object, ...]:
    fight, version, entry = write
    kept = b"".join(entry.lines), entry.note, entry.deadline, entry.ended
    return fight, version + 1, *kept, entry.time, entry.created, entry.follows


class DatabaseStore(ManagedStore, ForkAware):
    """A deleted fight keeps its row in `fights`, and one empty entry for its readers to find."""

    _AMONG: str  # tests a column against a list that `_listed` has made
    _BEGIN: str  # starts a transaction that writes
    _INSERTS_ALL_AT_ONCE: bool  # whether `_insert` is one statement, however many it adds
    _group: GroupCommit

    @abstractmethod
    def _connection(self) -> AbstractContextManager[Run]:
        """The connection, for this thread alone. An exception rolls back any transaction."""

    @abstractmethod
    def _insert(self, run: Run, writes: Sequence[Write]) -> Collection[str]:
        """Add each entry whose fight is at the expected version, and return those fights."""

    def _lock_feed(self, run: Run) -> None:
        """Where transactions overlap, wait for any other that adds a result."""

    def _era(self, run: Run) -> bytes:
        """What changes when a copy of the database takes over, as in a failover."""
        return b""

    @abstractmethod
    def _on_delete(self, run: Run, fight: str) -> None:
        """The last step of the transaction that deletes a fight."""

    def _listed(self, fights: Collection[str]) -> object:
        return list(fights)

    def _query(self, statement: str, *values: object) -> list[Any]:
        with self._connection() as run:
            return run(statement, *values)

    @contextmanager
    def _transaction(self) -> Iterator[Run]:
        with self._connection() as run:
            run(self._BEGIN)
            yield run
            run("COMMIT")

    def _append(self, fight: str, version: int, entry: Entry) -> bool:
        return self._group.append(fight, version, entry)

    def _append_if_it_follows(self, fight: str, version: int, entry: Entry) -> bool:
        return self._append(fight, version, entry)  # `_insert` checks, in the same statement

    def append_all(self, writes: Sequence[Write]) -> Collection[str]:
        for fight, _, entry in writes:
            check_entry(fight, entry)
        return self._commit(writes) if writes else ()

    def _commit(self, writes: Sequence[Write]) -> Collection[str]:
        more = [(fight, entry) for fight, _, entry in writes if entry.summary or entry.result]
        is_one_statement = not more and (self._INSERTS_ALL_AT_ONCE or len(writes) == 1)
        with self._connection() if is_one_statement else self._transaction() as run:
            landed = self._insert(run, writes)
            for fight, entry in more:
                if entry.summary and fight in landed:
                    _summarize(run, fight, entry.summary)
                if entry.result and fight in landed:
                    self._add_result(run, fight, entry)
            return landed

    def _add_result(self, run: Run, fight: str, entry: Entry) -> None:
        self._lock_feed(run)
        [(last, known)] = run(
            "SELECT (SELECT coalesce(max(cursor), 0) FROM @results),"
            " (SELECT value FROM @secrets WHERE name = ?)",
            FEED_ERA,
        )
        if is_new_era := (era := self._era(run)) != (known or b""):
            run(PUT, FEED_ERA, era)
        cursor = entry.cursor or next_cursor(last, is_new_era=is_new_era)
        run("INSERT INTO @results VALUES (?, ?, ?)", cursor, fight, entry.result)

    def _read(self, fight: str, after: int) -> list[Entry]:
        entries: list[Entry] = []
        while True:
            rows = self._query(
                "SELECT version, log, note, deadline, ended FROM @entries"
                f" WHERE fight = ? AND version > ? ORDER BY version LIMIT {READ_ROWS}",
                fight,
                after + len(entries),
            )
            if rows and rows[0][0] == DELETED:
                return entries_of_deleted(fight, after)
            entries += [
                Entry(lines_of(_as_bytes(log)), _as_bytes(note), deadline, bool(ended))
                for _, log, note, deadline, ended in rows
            ]
            if len(rows) < READ_ROWS:
                return entries

    def versions(self, fights: Collection[str]) -> dict[str, int]:
        select = f"SELECT id, version FROM @fights WHERE id {self._AMONG}"
        return dict(self._query(select, self._listed(fights)))

    def find(self, wanted: Filter, after: str = "", limit: int = 100) -> list[Listing]:
        tests: list[tuple[str, object]] = [("id > ?", after)]
        tests += [(f"{time} {sign} ?", bound) for time, sign, bound in wanted.bounds()]
        # A label picks out few fights, so its index leads. The other terms are looked up for each.
        leading = sorted(Filter(labels=wanted.labels).terms())[:1]
        tests += [("id IN (SELECT fight FROM @terms WHERE term = ?)", term) for term in leading]
        has = "EXISTS (SELECT 1 FROM @terms WHERE term = ? AND fight = id)"
        tests += [(has, term) for term in wanted.terms().difference(leading)]
        rows = self._query(
            "SELECT id, ended, created, updated, summary"
            " FROM @fights LEFT JOIN @summaries ON fight = id"
            f" WHERE NOT deleted AND {' AND '.join(test for test, _ in tests)} ORDER BY id LIMIT ?",
            *(value for _, value in tests),
            limit,
        )
        return [
            listing_of(fight, ended, created, updated, _decode_summary(summary or b"{}"))
            for fight, ended, created, updated, summary in rows
        ]

    def count_ongoing(self) -> int:
        return int(self._query("SELECT count(*) FROM @fights WHERE NOT ended")[0][0])

    def due(self, now: int) -> list[str]:
        select = "SELECT id FROM @fights WHERE deadline <= ? ORDER BY deadline, id"
        return [fight for (fight,) in self._query(select, now)]

    def results(self, after: int = 0, limit: int = 100) -> list[FeedItem]:
        select = "SELECT cursor, fight, result FROM @results WHERE cursor > ? ORDER BY cursor"
        return [FeedItem(*row) for row in self._query(f"{select} LIMIT ?", after, limit)]

    def delete(self, fight: str, version: int) -> bool:
        with self._transaction() as run:
            # An empty append locks the fight's row, and checks its version.
            if version >= DELETED or not self._insert(run, [(fight, version, Entry([]))]):
                return False
            for table in "entries", "summaries", "terms":
                run(f"DELETE FROM @{table} WHERE fight = ?", fight)
            run(
                "INSERT INTO @entries (fight, version, log, note, ended) VALUES (?, ?, ?, ?, true)",
                *(fight, DELETED, b"", b""),
            )
            run(
                "UPDATE @fights SET version = ?, deleted = true, ended = true, created = NULL,"
                " updated = NULL WHERE id = ?",
                *(DELETED, fight),
            )
            run("UPDATE @results SET result = ? WHERE fight = ?", b"", fight)
            self._on_delete(run, fight)
        return True

    def deleted(self, among: Collection[str] | None = None) -> list[str]:
        select = "SELECT id FROM @fights WHERE deleted"
        if among is None:
            return [fight for (fight,) in self._query(select)]
        rows = self._query(f"{select} AND id {self._AMONG}", self._listed(among))
        return [fight for (fight,) in rows]

    def _value(self, name: str) -> bytes | None:
        rows = self._query("SELECT value FROM @secrets WHERE name = ?", name)
        return bytes(rows[0][0]) if rows else None

    def keep(self, name: str, value: bytes) -> bytes:
        while (kept := self._value(name)) is None:
            self._query("INSERT INTO @secrets VALUES (?, ?) ON CONFLICT DO NOTHING", name, value)
        return kept

    def swap(self, name: str, old: bytes, new: bytes) -> bytes:
        if old != new:
            if not old:
                self.keep(name, new)
            self._query(
                "UPDATE @secrets SET value = ? WHERE name = ? AND value = ?", new, name, old
            )
        return self._value(name) or b""

    def kept(self) -> dict[str, bytes]:
        return dict(self._query("SELECT name, value FROM @secrets WHERE name <> ?", NEEDS_VACUUM))

    def probe(self) -> None:
        self._query(PUT, PROBE, os.urandom(PROBE_BYTES))

    def _migrate_from_1(self, run: Run) -> None:
        """Fill in what schema 2 keeps of each fight, within the transaction that adds it."""
        now = now_ms()
        for fight, ended in run("SELECT id, ended FROM @fights"):
            rows = run("SELECT log FROM @entries WHERE fight = ? ORDER BY version", fight)
            lines = lines_of(b"".join(_as_bytes(log) for (log,) in rows))
            summary, created, updated = survey(lines, ended)
            _summarize(run, fight, summary)
            dated = "UPDATE @fights SET created = ?, updated = ? WHERE id = ?"
            run(dated, created, updated or now, fight)


def _summarize(run: Run, fight: str, summary: Summary) -> None:
    run(
        "INSERT INTO @summaries VALUES (?, ?)"
        " ON CONFLICT (fight) DO UPDATE SET summary = excluded.summary",
        fight,
        msgspec.json.encode(summary),
    )
    run("DELETE FROM @terms WHERE fight = ?", fight)
    rows = [(term, fight) for term in summary.terms()]
    values = (value for row in rows for value in row)
    run(f"INSERT INTO @terms VALUES {', '.join(['(?, ?)'] * len(rows))}", *values)


def _as_bytes(value: bytes | str) -> bytes:
    return value.encode() if isinstance(value, str) else value  # SQLite's, after an edit by hand
