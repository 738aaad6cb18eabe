"""A store that lasts as long as its process: for tests, and fights that nobody will miss."""

import heapq
from collections.abc import Collection
from threading import Lock

from msgspec.structs import replace

from affray.events.stores.base import Entry, Listing, Store


class MemoryStore(Store):
    name = "memory:"

    def __init__(self) -> None:
        self._lock = Lock()
        self._entries: dict[str, list[Entry]] = {}
        self._deadlines: dict[str, int] = {}
        self._secrets: dict[str, bytes] = {}

    def _append(self, fight: str, version: int, entry: Entry) -> bool:
        with self._lock:
            if len(self._entries.get(fight, ())) != version:
                return False
            self._entries.setdefault(fight, []).append(replace(entry, lines=list(entry.lines)))
            if entry.deadline is None:
                self._deadlines.pop(fight, None)
            else:
                self._deadlines[fight] = entry.deadline
            return True

    def _read(self, fight: str, after: int) -> list[Entry]:
        with self._lock:
            return self._entries.get(fight, [])[after:]

    def versions(self, fights: Collection[str]) -> dict[str, int]:
        with self._lock:
            return {fight: len(self._entries[fight]) for fight in fights if fight in self._entries}

    def fights(self, after: str = "", limit: int = 100) -> list[Listing]:
        with self._lock:
            page = heapq.nsmallest(limit, (fight for fight in self._entries if fight > after))
            return [Listing(fight, self._entries[fight][-1].ended) for fight in page]

    def due(self, now: int) -> list[str]:
        with self._lock:
            late = [(when, fight) for fight, when in self._deadlines.items() if when <= now]
        return [fight for _, fight in sorted(late)]

    def keep(self, name: str, value: bytes) -> bytes:
        return self._secrets.setdefault(name, value)
