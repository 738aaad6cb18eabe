"""When nobody could answer, since no host was running or could reach the store.

While any fight is timed, each host writes the time to the store once a second. A host that starts,
or reaches the store again, later than the last such time records the gap. Every host then puts off
the deadlines that were running.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
    """Writes the time for one host, and puts deadlines off by the recorded gaps."""

    def __init__(self, store: Store, clock: Callable[[], int], *, has_timer: bool) -> None:
        self._store, self._clock, self._has_timer = store, clock, has_timer
        self._started = clock()
        self._lock = Lock()
        self._gaps: tuple[Gap, ...] | None = None
        self._stored = b""
        self._written: int | None = None
        self._has_failed = False
        self._reached = math.inf  # the store, by the monotonic clock

    def extended(self, deadline: int, since: int) -> int:
        """A deadline that has run `since` some time, with the gaps in that time added."""
        if self._gaps is None or self._was_cut_off():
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
        if self._is_beat_due():
            with self.noting_outage():
                if self._store.due(FOREVER):
                    self.beat()
                else:  # no deadline has lost any time
                    self._has_failed, self._reached = False, time.monotonic()

    @contextmanager
    def noting_outage(self) -> Iterator[None]:
        try:
            yield
        except StoreUnavailable:
            self._has_failed = True
            raise

    def close(self) -> None:
        """A host that never kept time, such as one that only listed fights, writes nothing."""
        with suppress(StoreUnavailable):
            if self._written is not None or (self._has_timer and self._store.due(FOREVER)):
                self.beat(closed=True)

    def _silent_ms(self) -> float:
        """In real time, which tells a store or a process that hangs from a `clock` that jumps."""
        return (time.monotonic() - self._reached) * 1000 if self._has_timer else 0

    def _was_cut_off(self) -> bool:
        return self._has_failed or self._silent_ms() > 2 * BEAT_MS

    def _is_beat_due(self) -> bool:
        if self._written is None or self._has_failed:
            return True
        return max(abs(self._clock() - self._written), self._silent_ms()) >= BEAT_MS

    def beat(self, *, closed: bool = False) -> None:
        if not (closed or self._is_beat_due()):
            return
        with self._lock, self.noting_outage():
            now, began = self._clock(), time.monotonic()
            back = now if self._was_cut_off() else self._started if self._written is None else None
            try:
                self._write(now, closed, back)
            except Refused:  # the store keeps no record, so this host knows only of itself
                if back is not None:
                    own = _Record(self._written or 0, not self._written, self._gaps or ())
                    self._gaps = own.with_start(back)
            self._written, self._has_failed, self._reached = now, False, began

    def _write(self, now: int, closed: bool, back: int | None) -> None:
        """`back` is when this host started or reached the store again, if that is news."""
        self._stored = self._stored or self._store.swap(NAME, b"", b"")
        while True:
            old = self._stored
            record = msgspec.json.decode(old or b"{}", type=_Record)
            self._gaps = record.gaps if back is None else record.with_start(back)
            new = msgspec.json.encode(_Record(now, closed, self._gaps))
            self._stored = self._store.swap(NAME, old, new)
            if self._stored == new:
                return
