"""A store that lasts as long as its process: for tests, and fights that nobody will miss."""

import os
from bisect import bisect_right
from collections.abc import Collection
from itertools import islice
from threading import Lock

from affray.events.stores.base import (
    DELETED,
    FEED_ERA,
    Entry,
    FeedItem,
    Forked,
    ManagedStore,
    entries_of_deleted,
    next_cursor,
)
from affray.events.stores.listings import Filter, Listing, Summary, listing_of


class _Fight:
    __slots__ = ("created", "entries", "place", "summary", "updated")

    def __init__(self, created: int | None) -> None:
        self.entries: list[Entry] = []
        self.summary = Summary()
        self.created = created
        self.updated: int | None = None
        self.place: int | None = None  # of its result, in the feed


class MemoryStore(ManagedStore):
    name = "memory:"

    def __init__(self) -> None:
        self._lock = Lock()
        self._pid = os.getpid()
        self._fights: dict[str, _Fight] = {}
        self._deleted: set[str] = set()
        self._deadlines: dict[str, int] = {}
        self._results: list[FeedItem] = []
        self._secrets: dict[str, bytes] = {}

    def _locked(self) -> Lock:
        if self._pid != os.getpid():  # each process would have fights that no other knows
            raise Forked(
                "memory: this store is in the process that this one was forked from; "
                "open it after the fork, or use a store that several processes can share"
            )
        return self._lock

    def _version(self, fight: str) -> int:
        if kept := self._fights.get(fight):
            return len(kept.entries)
        return DELETED if fight in self._deleted else 0

    def _append(self, fight: str, version: int, entry: Entry) -> bool:
        with self._locked():
            if self._version(fight) != version:
                return False
            if not version:
                self._fights[fight] = _Fight(entry.created)
            kept = self._fights[fight]
            kept.entries.append(Entry(list(entry.lines), entry.note, entry.deadline, entry.ended))
            kept.summary = entry.summary or kept.summary
            kept.updated = kept.updated if entry.time is None else entry.time
            if entry.result:
                last = self._results[-1].cursor if self._results else 0
                is_new_era = bool(self._secrets.pop(FEED_ERA, b""))
                cursor = entry.cursor or next_cursor(last, is_new_era=is_new_era)
                kept.place = len(self._results)
                self._results.append(FeedItem(cursor, fight, entry.result))
            if entry.deadline is None:
                self._deadlines.pop(fight, None)
            else:
                self._deadlines[fight] = entry.deadline
            return True

    def _read(self, fight: str, after: int) -> list[Entry]:
        with self._locked():
            if fight in self._deleted:
                return entries_of_deleted(fight, after)
            return self._fights[fight].entries[after:] if fight in self._fights else []

    def versions(self, fights: Collection[str]) -> dict[str, int]:
        with self._locked():
            return {fight: version for fight in fights if (version := self._version(fight))}

    def find(self, wanted: Filter, after: str = "", limit: int = 100) -> list[Listing]:
        with self._locked():
            later = sorted(item for item in self._fights.items() if item[0] > after)
        listings = (
            listing_of(fight, kept.entries[-1].ended, kept.created, kept.updated, kept.summary)
            for fight, kept in later
        )
        return list(islice(filter(wanted.matches, listings), limit))

    def due(self, now: int) -> list[str]:
        with self._locked():
            late = [(when, fight) for fight, when in self._deadlines.items() if when <= now]
        return [fight for _, fight in sorted(late)]

    def results(self, after: int = 0, limit: int = 100) -> list[FeedItem]:
        with self._locked():
            start = bisect_right(self._results, after, key=lambda item: item.cursor)
            return self._results[start : start + limit]

    def delete(self, fight: str, version: int) -> bool:
        with self._locked():
            if version >= DELETED or self._version(fight) != version:
                return False
            self._deleted.add(fight)
            self._deadlines.pop(fight, None)
            if (kept := self._fights.pop(fight, None)) and kept.place is not None:
                self._results[kept.place] = self._results[kept.place]._replace(result=b"")
            return True

    def deleted(self, among: Collection[str] | None = None) -> list[str]:
        with self._locked():
            return list(self._deleted if among is None else self._deleted.intersection(among))

    def keep(self, name: str, value: bytes) -> bytes:
        with self._locked():
            return self._secrets.setdefault(name, value)

    def swap(self, name: str, old: bytes, new: bytes) -> bytes:
        with self._locked():
            if self._secrets.get(name, b"") == old != new:
                self._secrets[name] = new
            return self._secrets.get(name, b"")

    def kept(self) -> dict[str, bytes]:
        with self._locked():
            return dict(self._secrets)

    def probe(self) -> None:
        self._locked()
