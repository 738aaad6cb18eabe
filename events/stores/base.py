"""What every store does.

A stored fight is a list of entries that only grows, and its *version* is their number. An entry
lands whole or not at all, and is durable before `append` returns.
"""

import io
import math
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Event
from typing import NamedTuple, Self, TypeVar

from msgspec import Struct

from affray.events.errors import AffrayError, BadInput, Refused, quoted
from affray.events.files import StrPath, using
from affray.events.stores.listings import Filter, Listing, Summary
from affray.events.stores.scratch import Scratch, sweep

SCHEMA = 2
DELETED = 2**53  # the version of a deleted fight, which no other reaches
PROBE_BYTES = 16 << 10
POLL_SECONDS = 0.2

# Values that a store keeps about itself, which no backup copies.
PROBE = "probe"
NEEDS_VACUUM = "needs vacuum"  # from a deletion in SQLite until the file has been rewritten
RESTORING = "restoring"  # not empty from when a restore makes the store until it has filled it
NEW = b"new"  # the first value of RESTORING
FEED_ERA = "feed era"  # shows a restore or a failover since the last cursor was given out
RESTORED = b"restored"  # the value of FEED_ERA after a restore

# An id is also a file's name, on systems that ignore case, and a part of a URL.
FIGHT_ID = re.compile("[a-z0-9][a-z0-9_-]{0,63}")
_DEVICE = re.compile("con|prn|aux|nul|(com|lpt)[0-9]")  # on Windows, whatever follows a dot


class Conflict(AffrayError):
    """The fight's history is not the one that the caller remembers. Nothing was written."""

    code = "conflict"


class StoreUnavailable(AffrayError):
    """The disk or the database failed. An append may or may not have landed: read, and retry."""

    code = "store_unavailable"


class Forked(StoreUnavailable):
    """The store belongs to the process that this one was forked from."""


class Entry(Struct, frozen=True):
    """A command's lines, and what the host keeps beside them.

    `note` is private to the host, and no part of the log. `deadline` (milliseconds) and `ended`
    describe the fight until its next entry.

    The rest is not read back with the entry. `time` is when the fight changed, and `created` when
    it began. A `summary` replaces the last, and a `result` joins the feed, at `cursor` if a backup
    gives one. With `follows`, the entry lands only after the entry that has that `digest`.
    """

    lines: Sequence[bytes]
    note: bytes = b""
    deadline: int | None = None
    ended: bool = False
    time: int | None = None
    created: int | None = None
    summary: Summary | None = None
    result: bytes = b""
    follows: bytes = b""
    cursor: int = 0

    def digest(self) -> bytes:
        """Identifies the history up to here, since a host makes every note unique."""
        return sha256(b"".join([*self.lines, self.note])).digest()

    def __repr__(self) -> str:
        return f"<Entry of {len(self.lines)} lines>"  # the note holds secrets


# A fight, the version that it is expected to have, and what to add.
Write = tuple[str, int, Entry]


class FeedItem(NamedTuple):
    """`result` is empty once the fight is deleted."""

    cursor: int
    fight: str
    result: bytes


class Store(ABC):
    """Safe to share among threads. `name` says which store this is, without any password.

    What only a `ManagedStore` can do is refused here with `unsupported`.
    """

    name: str
    _home: Path | None = None  # where its temporary copies go
    _temporary: Scratch | None = None  # the folder that it is in, if it is such a copy

    def append(self, fight: str, version: int, entry: Entry) -> None:
        """Add to a fight that has `version` entries, or raise Conflict. Version 0 creates it."""
        check_entry(fight, entry)
        if version >= DELETED or not self._append_if_it_follows(fight, version, entry):
            taken = "is already in the store, or was deleted from it"
            problem = f"is not at version {version}" if version else taken
            raise Conflict(f"the fight {quoted(fight)} {problem}")

    def _append_if_it_follows(self, fight: str, version: int, entry: Entry) -> bool:
        try:
            if entry.follows:
                self.read_on(fight, version, entry.follows)
        except Refused:  # it has been deleted
            return False
        return self._append(fight, version, entry)

    def append_all(self, writes: Sequence[Write]) -> Collection[str]:
        """Add to different fights, in one sync if the store can. Returns those that landed."""
        landed = []
        for write in writes:
            with suppress(Conflict):
                self.append(*write)
                landed.append(write[0])
        return landed

    def read(self, fight: str, after: int = 0) -> list[Entry]:
        """The entries that follow version `after`. A fight that is not here has none."""
        return self._read(fight, after) if FIGHT_ID.fullmatch(fight) else []

    def read_on(self, fight: str, version: int, digest: bytes) -> list[Entry]:
        """As `read`, but raises Conflict unless the entry at `version` still has this digest.

        After a failover a store can have fewer entries than it had, or as many but others.
        """
        if not version:
            return self.read(fight)
        entries = self.read(fight, version - 1)
        if not entries or entries[0].digest() != digest:
            if self.deleted([fight]):
                raise unknown_fight(fight)
            raise Conflict(f"the store no longer has version {version} of {quoted(fight)}")
        return entries[1:]

    def watch(self, wanted: Callable[[], list[str]], stop: Event) -> Iterator[tuple[str, int]]:
        """Fights and their versions until `stop` is set, soon after anyone appends to one.

        Only the fights that are `wanted` are sure to come, and a version may come again.
        """
        while not stop.wait(POLL_SECONDS):
            if fights := wanted():
                yield from self.versions(fights).items()

    @abstractmethod
    def _append(self, fight: str, version: int, entry: Entry) -> bool:
        """Add the entry if the fight is at that version, and return whether it was."""

    @abstractmethod
    def _read(self, fight: str, after: int) -> list[Entry]: ...

    @abstractmethod
    def versions(self, fights: Collection[str]) -> dict[str, int]:
        """The version of each of these fights that is here."""

    @abstractmethod
    def fights(self, after: str = "", limit: int = 100) -> list[Listing]:
        """A page of fights in order of id, from the first past `after`."""

    @abstractmethod
    def due(self, now: int) -> list[str]:
        """The fights whose deadline is `now` or earlier, the most overdue first."""

    @abstractmethod
    def keep(self, name: str, value: bytes) -> bytes:
        """Store `value` under `name` unless one is there already, and return the stored one."""

    def swap(self, name: str, old: bytes, new: bytes) -> bytes:
        """Replace a small value if it is still `old`, and return what it is then.

        A value is empty at first. If `old` and `new` are the same, nothing is written.
        """
        raise self._unsupported("sharing a value among hosts")

    def kept(self) -> dict[str, bytes]:
        """All that `keep` and `swap` hold. Without it, a backup has only the signing key."""
        return {}

    def find(self, wanted: Filter, after: str = "", limit: int = 100) -> list[Listing]:
        """A page of the fights that match, in order of id, from the first past `after`."""
        raise self._unsupported("finding fights")

    def results(self, after: int = 0, limit: int = 100) -> list[FeedItem]:
        """The feed past a cursor. Cursors rise from 1, and none is seen before those below it."""
        raise self._unsupported("the feed of results")

    def delete(self, fight: str, version: int) -> bool:
        """Erase a fight, and keep its id from use. Returns whether it was at that version."""
        raise self._unsupported("deleting")

    def purge(self) -> None:
        """After deleting, remove what is left of those fights in free space and in copies."""
        sweep(self._home)

    def deleted(self, among: Collection[str] | None = None) -> list[str]:
        """The ids of the deleted fights, or of those `among` some."""
        return []

    def probe(self) -> None:  # noqa: B027 (a plain store is only read)
        """Write something durably that is never read, or raise StoreUnavailable."""

    def count_ongoing(self) -> float:
        """How many fights have not ended, for metrics: NaN if the store cannot say."""
        return math.nan

    def check_labels(self) -> None:
        """Refuse labels, since only a ManagedStore can find fights by them."""
        raise self._unsupported("labelling")

    def _unsupported(self, feature: str) -> Refused:
        problem = f"{feature} needs a ManagedStore, and {type(self).__name__} is only a Store"
        return Refused("unsupported", problem)

    def check_outside(self, path: StrPath) -> None:
        """Refuse a file that is about to be written, if it is part of this store."""
        with using(path):
            if self._owns(Path(os.path.realpath(path))):
                raise BadInput("this file is part of the store; write somewhere else")

    def _owns(self, path: Path) -> bool:
        return False

    def close(self) -> None:
        """Let go of files and connections."""
        if self._temporary:
            self._temporary.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


class ManagedStore(Store):
    """A store that also finds fights, keeps a feed of results, and deletes.

    A deleted fight has the version `DELETED` and no entries. Reading it from a later version than 0
    is refused with `unknown_fight`.
    """

    def fights(self, after: str = "", limit: int = 100) -> list[Listing]:
        return self.find(Filter(), after, limit)

    def count_ongoing(self) -> float:
        return sum(not listing.ended for listing in self.fights(limit=DELETED))

    def check_labels(self) -> None:
        pass

    def _is_half_restored(self) -> bool:
        return bool(self.swap(RESTORING, b"", b""))


S = TypeVar("S", bound=Store)


def temporary_copy(name: str, home: Path | None, make: Callable[[Path], S]) -> S:
    """A stand-in for the store `name`, which `make` builds in a folder that goes when it closes."""
    folder = Scratch(home)
    try:
        copy = make(folder.path)
    except BaseException as error:
        folder.close()
        if isinstance(error, BadInput):
            error.file = name
        raise
    copy.name, copy._home, copy._temporary = name, home, folder
    return copy


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def next_cursor(last: int, *, is_new_era: bool) -> int:
    """After a restore or a failover, readers may hold cursors of results that the store has lost.

    The time in milliseconds is beyond them all, so none is given out again.
    """
    return max(last + 1, now_ms() if is_new_era else 0)


def unknown_fight(fight: str) -> Refused:
    return Refused("unknown_fight", f"there is no fight {quoted(fight)}")


def entries_of_deleted(fight: str, after: int) -> list[Entry]:
    """A new reader finds no entries. One that has read some is told that the fight is gone."""
    if after:
        raise unknown_fight(fight)
    return []


def check_entry(fight: str, entry: Entry) -> None:
    check_id(fight)
    for line in entry.lines:
        if line.count(b"\n") != 1 or not line.endswith(b"\n"):
            raise BadInput("each line of a log has one newline, at its end")


def file_stem(fight: str) -> str:
    """A fight's name in a folder. No id begins with an underscore."""
    return f"_{fight}" if _DEVICE.fullmatch(fight) else fight


def check_id(fight: str) -> None:
    if not FIGHT_ID.fullmatch(fight):
        raise BadInput(
            f"{quoted(fight)} cannot be a stored fight's id; use up to 64 of a-z, 0-9, _ and -, "
            "starting with a letter or a digit"
        )


def check_schema(found: object, name: str) -> None:
    if found not in range(1, SCHEMA + 1):
        raise BadInput(
            f"this store has schema version {quoted(found)}, and this Affray knows up to {SCHEMA}; "
            "upgrade Affray",
            file=name,
        )


def older_host_runs(name: str) -> StoreUnavailable:
    return StoreUnavailable(
        f"{name}: this store has schema 1, and an older host seems to have it open, which could "
        "write no more once it is migrated; stop that host first"
    )


def no_store(name: str) -> BadInput:
    return BadInput("there is no store here; check its path or URL", file=name)


def lines_of(data: bytes) -> list[bytes]:
    return io.BytesIO(data).readlines()  # unlike splitlines, it knows only "\n"
