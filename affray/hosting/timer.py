"""Firing the deadlines that are due, and then the bots. No fight's trouble stops another's."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from functools import partial

from affray.events.stores import Store, StoreUnavailable
from affray.events.stores.base import Forked
from affray.hosting.hosted import DUE_NOW
from affray.hosting.threads import PATIENCE_SECONDS, THREADS
from affray.hosting.uptime import Uptime

logger = logging.getLogger("affray")

TICK_SECONDS = 0.25
SLICE_SECONDS = 0.02  # of the processor, for one fight's bots
STUCK_SECONDS = 60  # before a fight that could not be moved on is tried again

# Moves a fight on as of a time, with some seconds for its bots, and says whether it was due.
Advance = Callable[[str, int, float], bool]


class _Move(threading.Thread):
    """One fight is moved on, on a thread of its own, so that the next need not wait for it."""

    def __init__(self, fight: str, advance: Callable[[], bool]) -> None:
        super().__init__(name="affray-move", daemon=True)
        self.fight, self._advance = fight, advance
        self.moved = False
        self.outage: StoreUnavailable | None = None
        self.stuck_until = 0.0

    def run(self) -> None:
        try:
            self.moved = self._advance()
        except StoreUnavailable as error:
            self.outage = error
        except Exception:
            logger.exception("the deadline of the fight %s cannot be met", self.fight)
            self.stuck_until = time.monotonic() + STUCK_SECONDS


class Timer:
    """Deadlines and bots have a thread each, so that no bot can delay a deadline."""

    def __init__(
        self, store: Store, uptime: Uptime, advance: Advance, stop: threading.Event
    ) -> None:
        self._store, self._uptime = store, uptime
        self._advance = advance
        self._stop = stop
        self._lock = threading.Lock()
        self._moves: dict[str, _Move] = {}  # under way, or stuck
        self._threads: list[threading.Thread] = []

    def tick(self, now: int) -> list[str]:
        """Meet every deadline, and then give each fight that waits for its bots one slice."""
        self._join_moves()
        self._uptime.tick()
        late, waiting = self._due(now)
        moves = self._advance_all(late + waiting, lambda: now, SLICE_SECONDS)
        self._join_moves()
        return _moved(moves)

    def _due(self, now: int) -> tuple[list[str], list[str]]:
        with self._uptime.noting_outage():
            due = self._store.due(now)
        waiting = dict.fromkeys(self._store.due(DUE_NOW) if due else ())
        return [fight for fight in due if fight not in waiting], list(waiting)

    def _advance_all(
        self, fights: Iterable[str], clock: Callable[[], int], seconds: float
    ) -> list[_Move]:
        """A move that takes longer than it should is left under way."""
        moves = []
        for fight in fights:
            if move := self._begin(fight, partial(self._advance, fight, clock(), seconds)):
                moves.append(move)
                has_room = sum(one.is_alive() for one in list(self._moves.values())) < THREADS
                move.join(seconds + PATIENCE_SECONDS if has_room else None)
                if move.outage:
                    self._store.versions([])  # raises if it is the whole store that is lost
        return moves

    def _begin(self, fight: str, advance: Callable[[], bool]) -> _Move | None:
        with self._lock:
            self._moves = {
                name: move
                for name, move in self._moves.items()
                if move.is_alive() or move.stuck_until > time.monotonic()
            }
            if self._stop.is_set() or fight in self._moves:
                return None
            move = self._moves[fight] = _Move(fight, advance)
            move.start()
            return move

    def _join_moves(self) -> None:
        with self._lock:
            moves = list(self._moves.values())
        for move in moves:
            move.join()

    def start(self, clock: Callable[[], int], chore: Callable[[], None]) -> None:
        """`chore` is done at each tick, after the deadlines."""

        def deadlines() -> bool:
            now = clock()  # first, so that an answer that waited for the store is not late
            self._uptime.tick()
            _moved(self._advance_all(self._due(now)[0], clock, 0))
            chore()
            return False

        def rested(fights: list[str]) -> Iterable[str]:
            for fight in fights:
                began = time.monotonic()
                yield fight
                self._stop.wait(time.monotonic() - began)  # bots get half a core at most

        def bots() -> bool:
            moves = self._advance_all(rested(self._store.due(DUE_NOW)), clock, SLICE_SECONDS)
            return bool(_moved(moves))

        for work in deadlines, bots:
            thread = threading.Thread(None, self._run, f"affray-{work.__name__}", [work])
            thread.daemon = True
            thread.start()
            self._threads.append(thread)

    def join(self) -> None:
        for thread in self._threads:
            thread.join()
        self._join_moves()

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


def _moved(moves: list[_Move]) -> list[str]:
    for move in moves:
        if move.outage:
            raise move.outage
    return [move.fight for move in moves if move.moved]
