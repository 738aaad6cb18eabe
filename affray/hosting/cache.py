"""The fights that a host has in memory: those used last, up to a number."""

import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from affray.events.errors import Refused, quoted
from affray.events.stores import Store
from affray.hosting.hosted import HostedFight
from affray.hosting.seating import Who
from affray.hosting.uptime import Uptime

# How long a token that another process has replaced may still be taken here.
TRUST_SECONDS = 5


class FightCache:
    """A fight may be dropped while it is in use: two copies race as two processes would."""

    def __init__(self, store: Store, size: int, uptime: Uptime) -> None:
        self._store, self._uptime = store, uptime
        self._size = size
        self._lock = Lock()
        self._fights: OrderedDict[str, HostedFight] = OrderedDict()

    @contextmanager
    def holding(self, fight: str) -> Iterator[HostedFight]:
        """The fight, locked. It is empty until it is refreshed."""
        if not isinstance(fight, str):
            raise Refused("unknown_fight", f"a fight's id is text, and this is {quoted(fight)}")
        with self._lock:
            hosted = self._fights.get(fight) or HostedFight(self._store, fight, self._uptime)
            self._fights[fight] = hosted
            self._fights.move_to_end(fight)
        try:
            with hosted.lock:
                yield hosted
        finally:
            if not hosted.version or len(self._fights) > self._size:
                self._evict(hosted)

    def take_if_free(self, fight: str) -> HostedFight | None:
        """The fight, if it is in memory and free. The caller releases its `lock`."""
        with self._lock:
            hosted = self._fights.get(fight)
            if not (hosted and hosted.lock.acquire(blocking=False)):
                return None
            self._fights.move_to_end(fight)
        if hosted.version:
            return hosted
        hosted.lock.release()
        return None

    def add(self, hosted: HostedFight) -> None:
        with self._lock:
            self._fights[hosted.name] = hosted
        self._evict(hosted)

    def names(self) -> list[str]:
        with self._lock:
            return list(self._fights)

    def drop(self, fight: str) -> None:
        with self._lock:
            self._fights.pop(fight, None)

    def _evict(self, used: HostedFight) -> None:
        with self._lock:
            if not used.version:  # asking for what is not there pushes nothing out
                self._fights.pop(used.name, None)
            while len(self._fights) > self._size:
                self._fights.popitem(last=False)

    def bearer(self, fight: str, token: str, *, however_old: bool = False) -> Who | None:
        """Whose token this is, if that is known without waiting for a lock or the store."""
        hosted = self._fights.get(fight) if isinstance(fight, str) else None
        if not (hosted and hosted.confirmed):
            return None
        is_trusted = however_old or time.monotonic() - hosted.confirmed < TRUST_SECONDS
        return hosted.seating.bearer(token) if is_trusted else None
