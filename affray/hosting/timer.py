"""Firing the deadlines that are due. No fight's trouble stops another's clock."""

import logging
import threading
import time
from collections.abc import Callable

from affray.events.stores import Store, StoreUnavailable

logger = logging.getLogger("affray")

TICK_SECONDS = 0.25
STUCK_SECONDS = 60  # before a deadline that could not be met is tried again


class Timer:
    """`hurry` meets a fight's deadline as of a time, and says whether it was due."""

    def __init__(
        self, store: Store, hurry: Callable[[str, int], bool], stop: threading.Event
    ) -> None:
        self._store = store
        self._hurry = hurry
        self._stop = stop
        self._stuck: dict[str, float] = {}
        self._thread: threading.Thread | None = None

    def tick(self, now: int) -> list[str]:
        moved, outage = [], None
        for fight in self._store.due(now):
            if self._stop.is_set() or self._stuck.get(fight, 0) > time.monotonic():
                continue
            self._stuck.pop(fight, None)
            try:
                if self._hurry(fight, now):
                    moved.append(fight)
            except StoreUnavailable as error:
                outage = error
                self._store.versions([])  # raises if it is the whole store that is lost
            except Exception:
                logger.exception("the deadline of the fight %s cannot be met", fight)
                self._stuck[fight] = time.monotonic() + STUCK_SECONDS
        if outage:
            raise outage
        return moved

    def start(self, clock: Callable[[], int]) -> None:
        self._thread = threading.Thread(None, self._run, "affray-timer", [clock], daemon=True)
        self._thread.start()

    def join(self) -> None:
        if self._thread:
            self._thread.join()

    def _run(self, clock: Callable[[], int]) -> None:
        failing = False
        while not self._stop.wait(TICK_SECONDS):
            try:
                self.tick(clock())
                failing = False
            except Exception as error:
                if not failing:
                    logger.warning("deadlines are held up: %s", error)
                failing = True
