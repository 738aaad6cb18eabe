"""A fight in a folder: its plain log, and a private journal with a line for each entry.

An entry's lines are synced to the log before its line goes in the journal, and that line commits
it. Whatever follows the last commit, in either file, was never acknowledged.
"""

import logging
import os
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

import msgspec
from msgspec.structs import replace

from affray.events.codec import BODY, HASH, LINE, link
from affray.events.errors import UnsoundLog, located
from affray.events.files import sync_file, sync_folder
from affray.events.stores.base import Entry, lines_of
from affray.events.stores.listings import Summary, survey

logger = logging.getLogger("affray")


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    """An entry, whose lines are the log's bytes from `start` to `end`.

    `summary_at` is where in the journal the latest mark with a summary begins. `cursor` is the
    fight's place in the feed of results.
    """

    version: int
    start: int
    end: int
    note: bytes
    deadline: int | None
    ended: bool
    created: int | None = None
    updated: int | None = None
    summary: Summary | None = None
    summary_at: int = 0
    cursor: int = 0

    @property
    def is_of_schema_1(self) -> bool:
        """Whether a host of schema 1 wrote it: it has a host's JSON note, but no time."""
        return self.updated is None and self.note.startswith(b"{")

    def line(self) -> bytes:
        body = msgspec.json.encode(self)
        return b"%08x %b\n" % (crc32(body), body)


class Journal:
    """One fight's log and journal. The caller must hold the fight's lock."""

    def __init__(self, log: Path, journal: Path) -> None:
        self.log = log
        self.journal = journal

    def read(self, after: int) -> list[Entry]:
        self.recover()
        marks = [mark for mark in self._tail(after)[0] if mark.version > after]
        if not marks:
            return []
        with self.journal.open("r+b") as journal, self.log.open("rb") as log:
            sync_file(journal.fileno())  # its writer may have died between writing and syncing
            log.seek(marks[0].start)
            return [
                Entry(
                    lines_of(log.read(mark.end - mark.start)), mark.note, mark.deadline, mark.ended
                )
                for mark in marks
            ]

    def append(self, last: Mark | None, entry: Entry, cursor: int = 0) -> bool:
        """Add an entry after `last`, which `recover` gave. False if another log is in the way."""
        data = b"".join(entry.lines)
        before = last or Mark(0, 0, 0, b"", None, False, entry.created)
        start = before.end
        mark = Mark(
            version=before.version + 1,
            start=start,
            end=start + len(data),
            note=entry.note,
            deadline=entry.deadline,
            ended=entry.ended,
            created=before.created,
            updated=before.updated if entry.time is None else entry.time,
            summary=entry.summary,
            summary_at=self.journal.stat().st_size if last and entry.summary else before.summary_at,
            cursor=cursor or before.cursor,
        )
        if last is None:
            return self._create(data, mark)
        _extend(self.log, data)
        try:
            _extend(self.journal, mark.line())
        except OSError:
            os.truncate(self.log, start)
            raise
        return True

    def _create(self, data: bytes, mark: Mark) -> bool:
        draft = self.journal.with_suffix(".draft")
        if self.log.exists() and self.log.read_bytes() != data:
            return False  # a file that the store did not write is never replaced
        put(self.log, data, draft)
        put(self.journal, mark.line(), draft)
        return True

    def last(self) -> Mark:
        """The last mark that is whole. This alone needs no lock."""
        return self._tail()[0][-1]

    def summary(self, last: Mark) -> Summary:
        if last.summary:
            return last.summary
        with self.journal.open("rb") as file:
            file.seek(last.summary_at)
            return self._mark(file.readline()[:-1]).summary or Summary()

    def migrate(self, now: int) -> Mark | None:
        """As `recover`, and give a last mark of schema 1 what a listing needs."""
        last = self.recover()
        if last and last.is_of_schema_1:
            summary, created, updated = survey(lines_of(self.log.read_bytes()), last.ended)
            rest = self.journal.read_bytes()[: -len(last.line())]
            if later := [mark for mark in self._tail(0)[0] if not mark.is_of_schema_1]:
                known = self.summary(later[-1])  # hosts of both schemas have written
                summary = replace(summary, final=known.final, labels=known.labels)
                last = replace(last, cursor=later[-1].cursor)
            last = replace(last, created=created, updated=updated or now)
            last = replace(last, summary=summary, summary_at=len(rest))
            put(self.journal, rest + last.line(), self.journal.with_suffix(".draft"))
        return last

    def recover(self) -> Mark | None:
        """The last entry's mark, once any torn write is set aside."""
        if not self.journal.exists():
            return None
        marks, torn = self._tail()
        size = self.log.stat().st_size if self.log.exists() else 0
        if size == marks[-1].end and not torn:
            return marks[-1]
        if size < marks[-1].end and len(marks) > 1:
            torn += len(marks.pop().line())
        # Damage further up also changes the size, and must not pass for a torn write.
        self._check(marks[-1].end)
        if torn:
            self._set_aside(self.journal, self.journal.stat().st_size - torn)
        if size > marks[-1].end:
            self._set_aside(self.log, marks[-1].end)
        return marks[-1]

    def _tail(self, after: int | None = None) -> tuple[list[Mark], int]:
        """The last two marks, or back to version `after`; and the length of a torn line."""
        with self.journal.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            span = 1024 if after != 0 else size
            while True:
                start = file.seek(max(0, size - span))
                *lines, torn = file.read().split(b"\n")
                whole = lines[bool(start) :]
                marks = [self._mark(line) for line in (whole[-2:] if after is None else whole)]
                if len(marks) > 1 and (after is None or marks[0].version <= after + 1):
                    break
                if not start:
                    break
                span *= 4
        versions = [mark.version for mark in marks]
        first = versions[0] if versions and (start or after is None) else 1
        if not marks or versions != list(range(first, first + len(marks))):
            raise self._damaged()
        return marks, len(torn)

    def _mark(self, line: bytes) -> Mark:
        if line[:9] != b"%08x " % crc32(line[9:]):
            raise self._damaged()
        return msgspec.json.decode(line[9:], type=Mark)

    def _damaged(self) -> UnsoundLog:
        return UnsoundLog(
            f"its journal, {self.journal.name}, is damaged; restore both from a backup",
            1,
            str(self.log),
        )

    def _check(self, end: int) -> None:
        lines = lines_of(self.log.read_bytes()[:end]) if self.log.exists() else []
        head = b""
        with located(file=str(self.log)):
            for number, line in enumerate(lines, 1):
                if line != LINE % (link(head, line[BODY]), line[BODY]):
                    raise UnsoundLog("this line is damaged; restore the log from a backup", number)
                head = line[HASH]
            if sum(map(len, lines)) < end:
                raise UnsoundLog("the log is cut short; restore it from a backup", len(lines) + 1)

    def _set_aside(self, path: Path, start: int) -> None:
        aside = self.journal.with_name(f"{path.name}.{os.urandom(4).hex()}.torn")
        with path.open("r+b") as file:
            file.seek(start)
            write_new(aside, file.read())
            sync_folder(aside.parent)
            file.truncate(start)
            sync_file(file.fileno())
        logger.warning("%s: a write that was never finished is set aside in %s", path, aside)


def write_new(path: Path, data: bytes) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        sync_file(file.fileno())


def put(path: Path, data: bytes, draft: Path) -> None:
    """Make or replace a file durably, and whole."""
    write_new(draft, data)
    move(draft, path)


def move(path: Path, target: Path) -> None:
    path.replace(target)
    sync_folder(target.parent)


def _extend(path: Path, data: bytes) -> None:
    """Add to a file durably, or leave it as it was."""
    with path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            _write_all(file, data)
            sync_file(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def _write_all(file: BinaryIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]
