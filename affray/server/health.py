"""Whether the store answers."""

import asyncio
from concurrent.futures import Future
from threading import Thread

from affray.events.stores import Store, StoreUnavailable

PATIENCE_SECONDS = 3.0


class Health:
    """Checks that overlap share one probe, so a store that hangs holds only one thread."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._probe: Future[None] | None = None

    async def check(self) -> None:
        if self._probe is None or self._probe.done():
            self._probe = Future()
            self._probe.set_running_or_notify_cancel()  # one who gives up does not cancel it
            Thread(target=self._ask, args=[self._probe], name="affray-health", daemon=True).start()
        try:
            await asyncio.wait_for(asyncio.wrap_future(self._probe), PATIENCE_SECONDS)
        except TimeoutError:
            problem = f"{self._store.name}: no answer in {PATIENCE_SECONDS:g} s"
            raise StoreUnavailable(problem) from None

    def _ask(self, probe: Future[None]) -> None:
        try:
            self._store.fights(limit=1)
        except Exception as error:
            probe.set_exception(error)
        else:
            probe.set_result(None)
