"""The base class of `Host`: its store, its cache, its threads and its timer."""

import asyncio
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Self, TypeVar

from affray.engine.bots import Bot, bot_names
from affray.events.errors import BadInput, MissingExtra, Refused
from affray.events.files import StrPath
from affray.events.lenient import convert
from affray.events.limits import Name, Whole
from affray.events.receipts import HostKey
from affray.events.stores import DEFAULT_STORE, Store, StoreUnavailable, open_store
from affray.events.stores.base import DELETED
from affray.events.stores.forking import ForkAware, follow_forks
from affray.hosting import backups, play
from affray.hosting.batching import Batches
from affray.hosting.bots import Context
from affray.hosting.cache import FightCache
from affray.hosting.hosted import HostedFight
from affray.hosting.metrics import Metrics
from affray.hosting.seating import Who
from affray.hosting.subscriptions import Notifiers
from affray.hosting.thinking import Thinker
from affray.hosting.threads import Threads, switch_threads_often
from affray.hosting.timer import Timer
from affray.hosting.uptime import Uptime

T = TypeVar("T")

SWEEP_SECONDS = 2  # between looks for cached fights that have been deleted


def system_clock() -> int:
    return time.time_ns() // 1_000_000


class HostCore(ForkAware):
    """`Host` describes its arguments."""

    def __init__(
        self,
        store: Store | StrPath = DEFAULT_STORE,
        *,
        key: HostKey | None = None,
        clock: Callable[[], int] | None = None,
        timer: bool = True,
        cache: int = 2000,
        bots: Mapping[str, Bot] | None = None,
    ) -> None:
        cache = convert(cache, Whole, "cache")
        if not isinstance(key, HostKey | None):
            raise BadInput("give a HostKey, such as `HostKey.load(path)`", "key")
        if not (clock is None or callable(clock)):
            raise BadInput("give a function that returns milliseconds", "clock")
        self._own_bots = _checked_bots(bots)
        self.store = store if isinstance(store, Store) else open_store(store)
        self._owns_store = self.store is not store
        self._given_key = key
        self._clock = clock or system_clock
        self._cache_size, self._is_timed = cache, timer
        self._forked = False
        switch_threads_often()
        self._start()
        follow_forks(self)

    def _start(self) -> None:
        """Make all that has a thread or a lock. It runs again in the child of a fork."""
        self._uptime = Uptime(self.store, self._now, has_timer=self._is_timed)
        self._cache = FightCache(self.store, self._cache_size, self._uptime)
        self._stop = threading.Event()
        self._notifiers = Notifiers(self.store, self._stop)
        self._failed_write: tuple[float, str] | None = None
        self._is_down = False
        self._swept = time.monotonic()
        self._metrics = Metrics(
            {
                "affray_open_fights": (
                    "Stored fights that have not ended.",
                    self.store.count_ongoing,
                ),
                "affray_cached_fights": ("Fights in memory.", lambda: len(self._cache.names())),
                "affray_streams": ("Open subscriptions.", self._notifiers.count),
            }
        )
        self._threads = Threads()
        self._thinker = Thinker()
        self._batches = Batches(self.store, self._cache, self._wrote)
        self._timer = Timer(self.store, self._uptime, self._advance, self._stop)
        if self._is_timed:
            self._timer.start(self._now, self._drop_deleted)

    def _after_fork_in_child(self) -> None:
        if not self._stop.is_set():
            self._forked = True
            self._start()

    def __repr__(self) -> str:
        return f"<Host of {self.store.name}>"

    def __enter__(self) -> Self:
        if self._forked:
            self.store.versions([])  # a store that cannot cross a fork stops a worker as it starts
        return self

    async def __aenter__(self) -> Self:
        self._thinker.loop = asyncio.get_running_loop()
        return self.__enter__()

    async def __aexit__(self, *error: object) -> None:
        await asyncio.to_thread(self.close)

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End subscriptions, finish the commands in hand, and close a store opened by URL."""
        was_open = not self._stop.is_set()
        self._stop.set()
        self._notifiers.close()
        self._timer.join()
        self._batches.close()
        self._threads.close()
        if was_open:
            self._uptime.close()
        if self._owns_store:
            self.store.close()

    @cached_property
    def _key(self) -> HostKey | None:
        with suppress(MissingExtra):
            return self._given_key or HostKey.derive(
                self.store.keep(backups.HOST_KEY, os.urandom(32))
            )
        return None

    def _now(self) -> int:
        return int(self._clock())

    def bot_names(self) -> list[str]:
        """The bots that its fights may ask for."""
        return list(dict.fromkeys([*bot_names(), *self._own_bots]))

    def _context(self, now: int | None = None, seconds: float = math.inf) -> Context:
        now = self._now() if now is None else now
        return Context(now, self._own_bots, self._thinker, self._notifiers.streaming, seconds)

    @contextmanager
    def _using_store(self, *, writing: bool = False) -> Iterator[None]:
        try:
            yield
        except StoreUnavailable as error:
            self._metrics.store_error()
            if writing:
                self._failed_write = time.monotonic(), str(error)
            raise

    @contextmanager
    def _reading(self, fight: str) -> Iterator[HostedFight]:
        with self._using_store(), self._cache.holding(fight) as hosted:
            hosted.refresh()
            yield hosted

    def _change(self, fight: str, work: Callable[[HostedFight], T], *, fresh: bool = False) -> T:
        with self._using_store(writing=True), self._cache.holding(fight) as hosted:
            before = hosted.version
            result = hosted.change(lambda: work(hosted), fresh=fresh)
            version = hosted.version
        if version != before:
            self._wrote(fight, version)
        return result

    def _wrote(self, fight: str, version: int) -> None:
        self._failed_write = None
        self._notifiers.notify(fight, version)

    def _forget(self, fight: str) -> None:
        self._cache.drop(fight)
        self._notifiers.notify(fight, DELETED)

    def _drop_deleted(self) -> None:
        """Drop from memory the fights that another process has deleted."""
        if time.monotonic() > self._swept + SWEEP_SECONDS:
            self._swept = time.monotonic()
            for fight in self.store.deleted(self._cache.names()):
                self._forget(fight)

    def tick(self, now: int | None = None) -> list[str]:
        """Have every late seat take its default, as of `now`. Returns the fights moved on."""
        when = self._now() if now is None else convert(now, Whole, "now")
        return self._timer.tick(when)

    def _advance(self, fight: str, now: int, seconds: float) -> bool:
        def work(hosted: HostedFight) -> bool:
            deadline = hosted.deadline
            moved = play.advance(hosted, self._context(now, seconds))
            if moved and deadline:
                self._metrics.deadline(now - deadline)
            return moved

        try:
            # Fresh, since another process may have set its deadline.
            return self._change(fight, work, fresh=True)
        except Refused as refusal:
            if refusal.code != "unknown_fight":  # deleted since it was found due
                raise
            return False


def _checked_bots(bots: Mapping[str, Bot] | None) -> dict[str, Bot]:
    named = convert(bots or {}, dict[Name, Any], "bots")
    if not all(map(callable, named.values())):
        raise BadInput('give each bot a name, as in {"coward": coward}', "bots")
    return named


def require_token(hosted: HostedFight, who: Who, token: str | None) -> None:
    if token is not None and not hosted.seating.is_token_of(who, token):
        raise bad_token()


def bad_token() -> Refused:
    return Refused("bad_token", "this is not a token of this fight")
