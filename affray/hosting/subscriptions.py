"""Following a fight. A subscriber pulls views, so nothing queues for one that lags."""

import asyncio
import inspect
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Self
from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

from msgspec.structs import replace

from affray.events.errors import AffrayError, BadInput, Refused
from affray.events.stores import Store, StoreUnavailable
from affray.hosting.answers import View
from affray.hosting.seating import Who
from affray.hosting.watching import Watcher

logger = logging.getLogger("affray")

RETRY_SECONDS = 1


class Notifier:
    """Notified when a fight has a new version. It lasts while any subscription holds it."""

    def __init__(self) -> None:
        self.version = 0  # the last that was heard of, which after a failover may be lower
        self.changes = 0
        self._lock = threading.Lock()
        self._listeners: set[Callable[[], object]] = set()
        self._subscriptions: WeakKeyDictionary[Subscription, Who | None] = WeakKeyDictionary()

    def add(self, subscription: "Subscription", prompted: Who | None) -> None:
        """`prompted` is its viewer, if its views have prompts."""
        with self._lock:
            self._subscriptions[subscription] = prompted

    def open(self) -> list[Who | None]:
        """What `add` was given with each subscription that is still open."""
        with self._lock:
            return [who for one, who in self._subscriptions.items() if not one.closed]

    def notify(self, version: int | None = None) -> None:
        with self._lock:
            if version is not None:
                self.version = version
                self.changes += 1
            listeners = list(self._listeners)
        for listener in listeners:
            with suppress(RuntimeError):  # its event loop has closed
                listener()

    @contextmanager
    def listening(self, listener: Callable[[], object]) -> Iterator[None]:
        with self._lock:
            self._listeners.add(listener)
        try:
            yield
        finally:
            with self._lock:
                self._listeners.discard(listener)


class Notifiers:
    """A notifier for each fight that is followed, and a thread that hears other processes."""

    def __init__(self, store: Store, stop: threading.Event) -> None:
        self._store = store
        self._stop = stop
        self._lock = threading.Lock()
        self._notifiers: WeakValueDictionary[str, Notifier] = WeakValueDictionary()
        self._watcher = threading.Thread(target=self._watch, name="affray-watch", daemon=True)

    def of(self, fight: str) -> Notifier:
        with self._lock:
            if self._watcher.ident is None:
                self._watcher.start()
            return self._notifiers.setdefault(fight, Notifier())

    def notify(self, fight: str, version: int) -> None:
        if notifier := self._notifiers.get(fight):
            notifier.notify(version)

    def count(self) -> int:
        """How many subscriptions are open."""
        return sum(len(notifier.open()) for notifier in self._followed().values())

    def streaming(self, fight: str) -> set[Who]:
        """The viewers of a fight who read prompts from an open subscription."""
        notifier = self._notifiers.get(fight)
        return set(filter(None, notifier.open())) if notifier else set()

    def _followed(self) -> dict[str, Notifier]:
        with self._lock:
            return dict(self._notifiers.items())

    def _watch(self) -> None:
        failing = False
        while not self._stop.is_set():
            heard: WeakSet[Notifier] = WeakSet()  # after a break, a version may be of other entries
            try:
                for fight, version in self._store.watch(lambda: [*self._followed()], self._stop):
                    failing = False
                    notifier = self._notifiers.get(fight)
                    if notifier and (notifier.version != version or notifier not in heard):
                        heard.add(notifier)
                        notifier.notify(version)
                    del notifier  # or its fight would stay followed
            except Exception as error:  # nothing would start this thread again
                if not failing:
                    logger.warning("subscribers cannot hear of other processes: %s", error)
                failing = True
                self._stop.wait(RETRY_SECONDS)

    def close(self) -> None:
        """Wake every subscriber, once `stop` is set."""
        for notifier in self._followed().values():
            notifier.notify()
        if self._watcher.ident is not None:
            self._watcher.join()


class Subscription:
    """Views of one fight, for one reader: the first at once, and then one after any change.

    Each has the events that follow the last. Iterate over it, with `for` or `async for`.
    """

    def __init__(
        self, watcher: Watcher, after: int | None, notifier: Notifier, stop: threading.Event
    ) -> None:
        self._watcher = watcher
        self._after, self._notifier, self._stop = after, notifier, stop
        self._closed = False
        self._changes = 0  # of the notifier's, those that have been looked at
        self._last: View | None = None

    @property
    def closed(self) -> bool:
        return self._closed or self._stop.is_set()

    def close(self) -> None:
        self._closed = True
        self._notifier.notify()

    def _ready(self) -> bool:
        last = self._last
        unread = not last or last.position < last.length
        return unread or self.closed or self._notifier.changes > self._changes

    def _take(self, view: View, changes: int) -> View | None:
        """A change that this viewer cannot see, such as a replaced declaration, is no news."""
        prompt = view.prompt and replace(view.prompt, lines=[], bound=None, time_left=None)
        last, self._last = self._last, replace(view, events=[], prompt=prompt)
        self._after, self._changes = view.position, changes
        self._watcher.delivered(view)
        return view if self._last != last else None

    def get(self, timeout: float | None = None) -> View | None:
        """The next view, or None if none comes within `timeout` seconds, or this is closed."""
        end = None if timeout is None else time.monotonic() + timeout
        while not self.closed:
            woken = threading.Event()
            with self._notifier.listening(woken.set):
                if not self._ready():
                    if woken.wait(None if end is None else end - time.monotonic()):
                        continue
                    break
            with self._unless_closed():
                changes = self._notifier.changes
                if view := self._take(self._watcher.look(self._after), changes):
                    return view
        return None

    async def aget(self, timeout: float | None = None) -> View | None:
        """As `get`. It holds no thread while it waits, and loses nothing if it is cancelled."""
        loop = asyncio.get_running_loop()
        end = None if timeout is None else loop.time() + timeout
        while not self.closed:
            woken = loop.create_future()
            with self._notifier.listening(partial(loop.call_soon_threadsafe, _wake, woken)):
                if not self._ready():
                    timer = None if end is None else loop.call_at(end, _wake, woken)
                    try:
                        await woken
                    finally:
                        if timer:
                            timer.cancel()
            if self._ready() and not self.closed:
                with self._unless_closed():
                    changes = self._notifier.changes
                    seen = await self._watcher.look_soon(self._after, self._notifier.version)
                    if view := self._take(seen, changes):
                        return view
            elif end is not None and loop.time() >= end:
                break
        return None

    @contextmanager
    def _unless_closed(self) -> Iterator[None]:
        """Ignore the errors that closing the host causes in a read that is under way."""
        try:
            yield
        except (StoreUnavailable, RuntimeError):
            if not self.closed:
                raise
        except Refused as refusal:
            if refusal.code == "unknown_fight":  # it has been deleted
                self.close()
            raise

    def __iter__(self) -> Iterator[View]:
        return iter(self.get, None)

    async def __aiter__(self) -> AsyncIterator[View]:
        while view := await self.aget():
            yield view

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        self.close()


def _wake(woken: asyncio.Future[None]) -> None:
    if not woken.done():
        woken.set_result(None)


def call_back(subscription: Subscription, callback: Callable[[View], object]) -> None:
    """Give each view to `callback` on a thread of its own, where it can hold nobody up."""
    if not callable(callback) or inspect.iscoroutinefunction(callback):
        raise BadInput("give a plain function; in asyncio, read with `async for`", "callback")

    def deliver() -> None:
        while not subscription.closed:
            try:
                view = subscription.get()
            except StoreUnavailable:
                time.sleep(RETRY_SECONDS)
                continue
            except AffrayError as error:
                logger.warning("a subscription has ended: %s", error)
                subscription.close()
                continue
            try:
                if view:
                    callback(view)
            except Exception:
                logger.exception("a subscriber's callback failed")

    threading.Thread(target=deliver, name="affray-subscriber", daemon=True).start()
