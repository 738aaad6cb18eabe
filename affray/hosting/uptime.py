"""When no host of a store was running. That time does not count against deadlines.

While any fight is timed, each host writes the time to the store once a second. A host that starts
later than the last such time records the gap, and every host adds it to the deadlines that it cut.
"""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock

import msgspec
from msgspec import Struct

from affray.events.errors import Refused
from affray.events.stores import Store, StoreUnavailable

NAME = "uptime"
BEAT_MS = 1000
MAX_GAPS = 200
FOREVER = 2**53

Gap = tuple[int, int]  # from one time to another, in milliseconds


class _Record(Struct, frozen=True):
    """A host was running at the time `last`, and unless it `closed` then, perhaps a beat longer."""

    last: int = 0
    closed: bool = True
    gaps: tuple[Gap, ...] = ()

    def with_start(self, started: int) -> tuple[Gap, ...]:
        is_gap = started > self.last + (0 if self.closed else 2 * BEAT_MS)
        return (*self.gaps, (self.last, started))[-MAX_GAPS:] if is_gap else self.gaps


class Uptime:
    """One host's part in the record."""

    def __init__(self, store: Store, clock: Callable[[], int]) -> None:
        self._store, self._clock = store, clock
        self._started = clock()
        self._lock = Lock()
        self._gaps: tuple[Gap, ...] | None = None
        self._stored = b""
        self._written: int | None = None

    def extended(self, deadline: int, since: int) -> int:
        """A deadline that has run `since` some time, with the gaps in that time added."""
        if self._gaps is None:
            try:
                self.beat()
            except StoreUnavailable:
                if self._gaps is None:  # a full disk can still be read
                    raise
        gaps = self._gaps or ()
        return deadline + sum(end - max(start, since) for start, end in gaps if end > since)

    def mark(self, now: int) -> int:
        """The `since` of a deadline that is set `now`. It is past every gap, on whichever clock."""
        self.beat()
        return max(now, self._gaps[-1][1]) if self._gaps else now

    def tick(self) -> None:
        if self._is_beat_due() and self._store.due(FOREVER):
            self.beat()

    def close(self, *, had_timer: bool) -> None:
        """A host that never kept time, such as one that only listed fights, writes nothing."""
        with suppress(StoreUnavailable):
            if self._written is not None or (had_timer and self._store.due(FOREVER)):
                self.beat(closed=True)

    def _is_beat_due(self) -> bool:
        return self._written is None or abs(self._clock() - self._written) >= BEAT_MS

    def beat(self, *, closed: bool = False) -> None:
        if not (closed or self._is_beat_due()):
            return
        with self._lock:
            now = self._clock()
            try:
                self._write(now, closed)
            except Refused:  # the store keeps no record, so all time before this host is a gap
                self._gaps = _Record().with_start(self._started)
            self._written = now

    def _write(self, now: int, closed: bool) -> None:
        self._stored = self._stored or self._store.swap(NAME, b"", b"")
        while True:
            old = self._stored
            record = msgspec.json.decode(old or b"{}", type=_Record)
            self._gaps = record.with_start(self._started) if self._written is None else record.gaps
            new = msgspec.json.encode(_Record(now, closed, self._gaps))
            self._stored = self._store.swap(NAME, old, new)
            if self._stored == new:
                return
