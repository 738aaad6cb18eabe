"""The threads on which a host works for asyncio."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakValueDictionary

from affray.events.stores import StoreUnavailable

T = TypeVar("T")

THREADS = 64
THREADS_EACH = 4
# Nothing tells beforehand how long a fight's rules will take. So where fights queue for one
# thread, a fight that has had it this long is left with it, and the others go on in a new one.
PATIENCE_SECONDS = 0.005


def switch_threads_often() -> None:
    """At Python's default, a command waits 5 ms behind a slow fight each time it needs the GIL."""
    if sys.getswitchinterval() == 0.005:  # otherwise the application has chosen its own
        sys.setswitchinterval(0.0005)


class Threads:
    """A pool of which one fight can take only a few threads, where they would wait for its lock."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(THREADS, "affray")
        self._gates: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()

    async def run(self, fight: object, work: Callable[[], T]) -> T:
        loop, gate = asyncio.get_running_loop(), asyncio.Semaphore(THREADS_EACH)
        async with self._gates.setdefault((loop, fight), gate) if isinstance(fight, str) else gate:
            try:
                result = loop.run_in_executor(self._pool, work)
            except RuntimeError as error:
                raise StoreUnavailable(f"the host is closed: {error}") from None
            return await result

    def close(self) -> None:
        self._pool.shutdown()
