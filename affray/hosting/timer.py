"""Firing the deadlines that are due, and then the bots. No fight's trouble stops another's."""

import logging
import threading
import time
from collections.abc import Callable, Iterable

from affray.events.stores import Store, StoreUnavailable
from affray.events.stores.base import Forked
from affray.hosting.play import DUE_NOW

logger = logging.getLogger("affray")

TICK_SECONDS = 0.25
SLICE_SECONDS = 0.02  # of the processor, for one fight's bots
STUCK_SECONDS = 60  # before a fight that could not be moved on is tried again

# Moves a fight on as of a time, with some seconds for its bots, and says whether it was due.
Advance = Callable[[str, int, float], bool]


class Timer:
    """Deadlines and bots have a thread each, so that no bot can delay a deadline."""

    def __init__(self, store: Store, advance: Advance, stop: threading.Event) -> None:
        self._store = store
        self._advance = advance
        self._stop = stop
        self._stuck: dict[str, float] = {}
        self._threads: list[threading.Thread] = []

    def tick(self, now: int) -> list[str]:
        """Meet every deadline, and then give each fight that waits for its bots one slice."""
        late, waiting = self._due(now)
        return self._advance_all(late + waiting, lambda: now, SLICE_SECONDS)

    def _due(self, now: int) -> tuple[list[str], list[str]]:
        due = self._store.due(now)
        waiting = dict.fromkeys(self._store.due(DUE_NOW) if due else ())
        return [fight for fight in due if fight not in waiting], list(waiting)

    def _advance_all(
        self, fights: Iterable[str], clock: Callable[[], int], seconds: float
    ) -> list[str]:
        moved, outage = [], None
        for fight in fights:
            if self._stop.is_set() or self._stuck.get(fight, 0) > time.monotonic():
                continue
            self._stuck.pop(fight, None)
            try:
                if self._advance(fight, clock(), seconds):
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

    def start(self, clock: Callable[[], int], chore: Callable[[], None]) -> None:
        """`chore` is done at each tick, after the deadlines."""

        def deadlines() -> bool:
            self._advance_all(self._due(clock())[0], clock, 0)
            chore()
            return False

        def rested(fights: list[str]) -> Iterable[str]:
            for fight in fights:
                began = time.thread_time()
                yield fight
                self._stop.wait(time.thread_time() - began)  # bots get half a core at most

        def bots() -> bool:
            return bool(self._advance_all(rested(self._store.due(DUE_NOW)), clock, SLICE_SECONDS))

        for work in deadlines, bots:
            thread = threading.Thread(None, self._run, f"affray-{work.__name__}", [work])
            thread.daemon = True
            thread.start()
            self._threads.append(thread)

    def join(self) -> None:
        for thread in self._threads:
            thread.join()

    def _run(self, work: Callable[[], bool]) -> None:
        failing = more = False
        while not self._stop.wait(0 if more else TICK_SECONDS):
            try:
                more, failing = work(), False
            except Forked:
                return  # the parent process has the store, and its own timer
            except Exception as error:
                if not failing:
                    logger.warning("%s are held up: %s", work.__name__, error)
                more, failing = False, True
