"""Fights as a folder of plain log files, which any number of processes may share."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from filelock import FileLock

from affray.events.errors import BadInput, UnsoundLog
from affray.events.files import sync_folder, using
from affray.events.stores.base import (
    DELETED,
    FEED_ERA,
    FIGHT_ID,
    NEW,
    PROBE_BYTES,
    RESTORING,
    SCHEMA,
    Entry,
    FeedItem,
    ManagedStore,
    StoreUnavailable,
    check_schema,
    entries_of_deleted,
    file_stem,
    next_cursor,
    no_store,
    now_ms,
    temporary_copy,
)
from affray.events.stores.feed import Feed
from affray.events.stores.journal import Journal, Mark, move, put, write_new
from affray.events.stores.listings import Filter, Listing, listing_of

WAIT_SECONDS = 30


class FolderStore(ManagedStore):
    """`ID.jsonl` is a fight's log. All else is in `.private`, which only its owner can read.

    Whoever needs the feed's lock and a fight's takes them in that order.
    """

    def __init__(self, folder: Path, *, create: bool = True, restoring: bool = False) -> None:
        self.name = str(folder)
        self._folder = folder
        self._home = self._private = folder / ".private"
        self._timed = self._private / "timed"  # an empty file for each deadline, named by it
        self._deleting = self._private / "deleting"  # journals whose other files are yet to go
        self._deleted = self._private / "deleted"  # an empty file for each id
        self._feed = Feed(self._private / "results")
        with using(folder):
            if folder.is_file():
                raise BadInput("this is a file; name a folder, or write sqlite: before a database")
            if not self._timed.exists():
                if not create:
                    raise no_store(self.name)
                self._private.mkdir(0o700, parents=True, exist_ok=True)
                if restoring:
                    self.swap(RESTORING, b"", NEW)
                self._timed.mkdir(exist_ok=True)
                sync_folder(folder)
                sync_folder(folder.parent)
            with self._locked(".results"):
                schema = self._write_once("schema", b"1\n").decode(errors="replace").strip()
                check_schema(int(schema) if schema.isdecimal() else schema, self.name)
                if int(schema) == 1:
                    self._migrate_from_1()
                self._finish_pending()

    @classmethod
    def copy_to_read(cls, folder: Path) -> "FolderStore | None":
        """A copy that lasts until it is closed, if the folder is not migrated."""

        def make(copy: Path) -> "FolderStore":
            # Journals first: a log may be ahead of its journal, but never behind it.
            drafts = shutil.ignore_patterns("*.lock", "*.draft", ".affray-*")
            shutil.copytree(folder / ".private", copy / ".private", ignore=drafts)
            for log in folder.glob("*.jsonl"):
                shutil.copy(log, copy)
            return cls(copy, create=False)

        with using(folder):
            schema = folder / ".private/schema"
            if not (schema.is_file() and schema.read_bytes().strip() == b"1"):
                return None
            return temporary_copy(str(folder), schema.parent, make)

    def _migrate_from_1(self) -> None:
        """Each step may be done again, so a migration that is cut short goes on when reopened."""
        for name in "results", "deleting", "deleted":
            (self._private / name).mkdir(exist_ok=True)
        for fight in self._ids():
            new = self._journal(fight)
            with self._locked(fight):
                for path in new.log, new.journal:  # schema 1 gave devices' names as they were
                    old = path.with_stem(fight)
                    if old != path and old.is_file() and not path.exists():
                        move(old, path)
            self._migrate_fight(fight)
        put(self._private / "schema", b"%d\n" % SCHEMA, self._private / ".schema.draft")

    def _migrate_fight(self, fight: str) -> None:
        """Update its journal and deadline file, again after each write by a host of schema 1."""
        with self._locked(fight), suppress(UnsoundLog):
            last = self._journal(fight).migrate(now_ms())
            if not last or last.deadline is None:  # until then, that host finds it by this file
                (self._timed / fight).unlink(missing_ok=True)
            elif not (timer := self._timer(fight, last.deadline)).exists():
                timer.touch()
                sync_folder(self._timed)

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreUnavailable(f"{self.name}: {error.strerror or error}") from error

    @contextmanager
    def _locked(self, name: str) -> Iterator[None]:
        lock = FileLock(self._private / f"{file_stem(name)}.lock")
        with self._failing(), lock.acquire(WAIT_SECONDS, poll_interval=0.002):
            yield

    @contextmanager
    def _feed_locked(self) -> Iterator[None]:
        with self._locked(".results"):
            self._finish_pending()
            yield

    def _finish_pending(self) -> None:
        """Finish any publishing of a result or deleting of a fight, which a kill may have cut."""
        self._feed.settle(self._committed_cursor)
        for path in list(self._deleting.iterdir()):
            fight, cursor = path.name.lstrip("_"), None
            log = self._journal(fight).log
            with suppress(UnsoundLog):
                cursor = Journal(log, path).last().cursor
            self._feed.erase(fight, cursor)
            for own in log, *self._private.glob(f"{path.name}.*"):
                if own.suffix in (".jsonl", ".torn", ".draft"):
                    own.unlink(missing_ok=True)
            (self._deleted / path.name).touch()
            for folder in self._folder, self._private, self._deleted:
                sync_folder(folder)
            path.unlink()

    def _committed_cursor(self, fight: str) -> int | None:
        with self._locked(fight), suppress(UnsoundLog):
            if last := (journal := self._journal(fight)).recover():
                journal.read(last.version - 1)  # which syncs it
                return last.cursor
        return None

    def _journal(self, fight: str) -> Journal:
        stem = file_stem(fight)
        return Journal(self._folder / f"{stem}.jsonl", self._private / f"{stem}.journal")

    def _owns(self, path: Path) -> bool:
        folder = Path(self.name).resolve()
        is_log = path.suffix == ".jsonl" and self._holds(path.stem.lstrip("_"))
        beside_logs = path.parent.exists() and path.parent.samefile(folder)
        return (is_log and beside_logs) or path.is_relative_to(folder / ".private")

    def _timer(self, fight: str, deadline: int) -> Path:
        return self._timed / f"{deadline:020}.{fight}"

    def _ids(self) -> list[str]:
        names = (path.name for path in self._private.iterdir())
        return sorted(n.removesuffix(".journal").lstrip("_") for n in names if n[-8:] == ".journal")

    def _holds(self, fight: str) -> bool:
        with self._failing():
            self._timed.stat()  # a folder that has gone is not a folder without fights
            return bool(FIGHT_ID.fullmatch(fight)) and self._journal(fight).journal.exists()

    def _is_deleted(self, fight: str) -> bool:
        stem, places = file_stem(fight), (self._deleting, self._deleted)
        with self._failing():
            return bool(FIGHT_ID.fullmatch(fight)) and any((at / stem).exists() for at in places)

    def _append(self, fight: str, version: int, entry: Entry) -> bool:
        if not entry.result:
            return self._extend(fight, version, entry)
        with self._feed_locked():
            era = self.swap(FEED_ERA, b"", b"")
            last = self._feed.next_cursor() - 1
            self._feed.skip_to(entry.cursor or next_cursor(last, is_new_era=bool(era)))
            self.swap(FEED_ERA, era, b"")
            landed = self._extend(fight, version, entry, self._feed.propose(fight, entry.result))
            self._finish_pending()
            return landed

    def _extend(self, fight: str, version: int, entry: Entry, cursor: int = 0) -> bool:
        journal = self._journal(fight)
        with self._locked(fight):
            last = journal.migrate(now_ms())
            if version != (last.version if last else 0) or (not last and self._is_deleted(fight)):
                return False
            before = last.deadline if last else None
            if entry.deadline is not None and entry.deadline != before:
                self._timer(fight, entry.deadline).touch()
                sync_folder(self._timed)
            landed = journal.append(last, entry, cursor)
            if before is not None and before != entry.deadline:
                self._timer(fight, before).unlink(missing_ok=True)
            return landed

    def _read(self, fight: str, after: int) -> list[Entry]:
        if self._holds(fight):
            with self._locked(fight):
                if self._holds(fight):
                    return self._journal(fight).read(after)
        return entries_of_deleted(fight, after) if self._is_deleted(fight) else []

    def _last(self, fight: str) -> Mark | None:
        """Its last mark, or None if it is absent or damaged, so that listings do not fail."""
        if self._holds(fight):
            with self._failing(), suppress(UnsoundLog, FileNotFoundError):
                return self._journal(fight).last()
        return None

    def versions(self, fights: Collection[str]) -> dict[str, int]:
        here = {fight: mark.version for fight in fights if (mark := self._last(fight))}
        return here | dict.fromkeys(self.deleted(set(fights) - here.keys()), DELETED)

    def _listing(self, fight: str) -> Listing:
        if (last := self._last(fight)) and last.is_of_schema_1:
            self._migrate_fight(fight)
            last = self._last(fight)
        if last:
            with suppress(UnsoundLog, FileNotFoundError):
                summary = self._journal(fight).summary(last)
                return listing_of(fight, last.ended, last.created, last.updated, summary)
        return Listing(fight, False)

    def find(self, wanted: Filter, after: str = "", limit: int = 100) -> list[Listing]:
        with self._failing():
            listings = (self._listing(fight) for fight in self._ids() if fight > after)
            return list(islice(filter(wanted.matches, listings), limit))

    def due(self, now: int) -> list[str]:
        with self._failing():
            for fight in filter(FIGHT_ID.fullmatch, os.listdir(self._timed)):  # noqa: PTH208
                self._migrate_fight(fight)  # only schema 1 names a deadline by its fight alone
            later = self._timer("", now + 1).name
            names = [name for name in os.listdir(self._timed) if name < later]  # noqa: PTH208
        timers = (name.partition(".") for name in sorted(names))
        return [fight for when, _, fight in timers if fight and self._is_due(fight, when)]

    def _is_due(self, fight: str, when: str) -> bool:
        """Whether `when` is still its deadline. A stale file, as a crash leaves, is removed."""

        def is_current() -> bool:
            return bool((last := self._last(fight)) and last.deadline == int(when))

        if not (when.isdecimal() and FIGHT_ID.fullmatch(fight)):
            return False
        if is_current():
            return True
        with self._locked(fight):
            is_damaged = self._holds(fight) and not self._last(fight)  # it may yet be restored
            if not (is_damaged or is_current()):
                self._timer(fight, int(when)).unlink(missing_ok=True)
        return False

    def results(self, after: int = 0, limit: int = 100) -> list[FeedItem]:
        with self._feed_locked():
            return self._feed.read(after, limit)

    def delete(self, fight: str, version: int) -> bool:
        with self._feed_locked():
            with self._locked(fight):
                if version >= DELETED or self.versions([fight]).get(fight, 0) != version:
                    return False
                if self._holds(fight):
                    move(self._journal(fight).journal, self._deleting / file_stem(fight))
                else:
                    (self._deleted / file_stem(fight)).touch()
                    sync_folder(self._deleted)
            self._finish_pending()
        return True

    def deleted(self, among: Collection[str] | None = None) -> list[str]:
        if among is not None:
            return list(filter(self._is_deleted, among))
        with self._feed_locked():
            return [path.name.lstrip("_") for path in self._deleted.iterdir()]

    def keep(self, name: str, value: bytes) -> bytes:
        return self._write_once(_value_file(name), value)

    def swap(self, name: str, old: bytes, new: bytes) -> bytes:
        path = self._private / _value_file(name)
        with self._locked(".once"):
            value = path.read_bytes() if path.exists() else b""
            if value == old != new:
                put(path, value := new, self._private / ".once.draft")
            return value

    def kept(self) -> dict[str, bytes]:
        with self._locked(".once"):
            files = self._private.glob("*.secret")
            return {bytes.fromhex(path.stem).decode(): path.read_bytes() for path in files}

    def probe(self) -> None:
        with self._locked(".probe"):
            write_new(self._private / ".probe", os.urandom(PROBE_BYTES))

    def _write_once(self, name: str, value: bytes) -> bytes:
        path = self._private / name
        with self._locked(".once"):
            if not path.exists():
                put(path, value, self._private / ".once.draft")
            return path.read_bytes()


def _value_file(name: str) -> str:
    return f"{name.encode().hex()}.secret"
