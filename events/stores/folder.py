"""Fights as a folder of plain log files, which any number of processes may share."""

import heapq
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from affray.events.errors import BadInput, UnsoundLog
from affray.events.files import sync_folder, using
from affray.events.stores.base import (
    FIGHT_ID,
    SCHEMA,
    Entry,
    Listing,
    Store,
    StoreUnavailable,
    check_schema,
    no_store,
)
from affray.events.stores.journal import Journal, Mark, write_new

WAIT_SECONDS = 30


class FolderStore(Store):
    """`ID.jsonl` is a fight's log. All else is in `.private`, which only its owner can read."""

    def __init__(self, folder: Path, *, create: bool = True) -> None:
        self.name = str(folder)
        self._folder = folder
        self._private = folder / ".private"
        self._timed = self._private / "timed"  # names the fights that may have a deadline
        with using(folder):
            if folder.is_file():
                raise BadInput("this is a file; name a folder, or write sqlite: before a database")
            if not self._timed.exists():
                if not create:
                    raise no_store(self.name)
                self._private.mkdir(0o700, parents=True, exist_ok=True)
                self._timed.mkdir(exist_ok=True)
                sync_folder(folder)
                sync_folder(folder.parent)
            schema = self._once("schema", b"%d\n" % SCHEMA).decode(errors="replace").strip()
            check_schema(int(schema) if schema.isdecimal() else schema, self.name)

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreUnavailable(f"{self.name}: {error.strerror or error}") from error

    @contextmanager
    def _locked(self, name: str) -> Iterator[None]:
        lock = FileLock(self._private / f"{name}.lock")
        with self._failing(), lock.acquire(WAIT_SECONDS, poll_interval=0.002):
            yield

    def _journal(self, fight: str) -> Journal:
        return Journal(self._folder / f"{fight}.jsonl", self._private / f"{fight}.journal")

    def _holds(self, fight: str) -> bool:
        with self._failing():
            self._timed.stat()  # a folder that has gone is not a folder without fights
            return bool(FIGHT_ID.fullmatch(fight)) and self._journal(fight).journal.exists()

    def _append(self, fight: str, version: int, entry: Entry) -> bool:
        timed = self._timed / fight
        with self._locked(fight):
            if entry.deadline is not None and not timed.exists():
                timed.touch()
                sync_folder(self._timed)
            landed = self._journal(fight).append(version, entry)
            if landed and entry.deadline is None:
                timed.unlink(missing_ok=True)
            return landed

    def _read(self, fight: str, after: int) -> list[Entry]:
        if not self._holds(fight):
            return []
        with self._locked(fight):
            return self._journal(fight).read(after)

    def _last(self, fight: str) -> Mark | None:
        """A damaged fight is refused when it is read, and does not hide the others."""
        if self._holds(fight):
            with self._failing(), suppress(UnsoundLog):
                return self._journal(fight).last()
        return None

    def versions(self, fights: Collection[str]) -> dict[str, int]:
        return {fight: mark.version for fight in fights if (mark := self._last(fight))}

    def fights(self, after: str = "", limit: int = 100) -> list[Listing]:
        with self._failing():
            ids = [path.stem for path in self._private.iterdir() if path.suffix == ".journal"]
        page = heapq.nsmallest(limit, (fight for fight in ids if fight > after))
        return [Listing(fight, bool((mark := self._last(fight)) and mark.ended)) for fight in page]

    def due(self, now: int) -> list[str]:
        with self._failing():
            marks = {path.name: self._last(path.name) for path in self._timed.iterdir()}
        late = [
            (mark.deadline, fight)
            for fight, mark in marks.items()
            if mark and mark.deadline is not None and mark.deadline <= now
        ]
        return [fight for _, fight in sorted(late)]

    def keep(self, name: str, value: bytes) -> bytes:
        return self._once(f"{name.encode().hex()}.secret", value)

    def _once(self, name: str, value: bytes) -> bytes:
        path = self._private / name
        with self._locked(".once"):
            if not path.exists():
                draft = self._private / ".once.draft"
                write_new(draft, value)
                draft.replace(path)
                sync_folder(self._private)
            return path.read_bytes()
