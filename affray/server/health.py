"""Whether the store takes writes."""

import asyncio
import os
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread

from affray.events.stores import StoreUnavailable

PATIENCE_SECONDS = 3.0
REST_SECONDS = 0.2  # between probes, since anyone may ask and each is a durable write


class Health:
    """Checks that overlap share one probe, so a store that hangs holds only one thread."""

    def __init__(self, probe: Callable[[], object], name: str) -> None:
        self._probe = probe
        self._name = name
        self._outcome: Future[None] | None = None
        self._process = 0
        self._next_probe_at = 0.0

    async def check(self) -> None:
        if self._outcome is None or self._outcome.done() or self._process != os.getpid():
            self._outcome, self._process = Future(), os.getpid()
            self._outcome.set_running_or_notify_cancel()  # one who gives up does not cancel it
            Thread(None, self._run_probe, "affray-health", [self._outcome], daemon=True).start()
        try:
            await asyncio.wait_for(asyncio.wrap_future(self._outcome), PATIENCE_SECONDS)
        except TimeoutError:
            raise StoreUnavailable(f"{self._name}: no answer in {PATIENCE_SECONDS:g} s") from None

    def _run_probe(self, outcome: Future[None]) -> None:
        time.sleep(max(self._next_probe_at - time.monotonic(), 0))
        self._next_probe_at = time.monotonic() + REST_SECONDS
        try:
            self._probe()
        except Exception as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)
