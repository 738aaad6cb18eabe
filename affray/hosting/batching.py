"""Commands from asyncio, decided one after another on one thread and stored together.

A thread for each command spends more on handing over the GIL than the rules do. So this takes the
usual case: a fight, in memory, that nobody else is using. It declines all else, and any command
that does not simply succeed, and `Host.send` then does that from the start.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Lock
from typing import NamedTuple
from weakref import WeakSet

from affray.events.stores import Store
from affray.hosting.answers import Accepted
from affray.hosting.cache import FightCache
from affray.hosting.hosted import HostedFight, Staged
from affray.hosting.threads import PATIENCE_SECONDS, THREADS

MAX_BATCH = 64

Work = Callable[[HostedFight], Accepted | None]
Answer = Accepted | Exception | None


class _Waiting(NamedTuple):
    fight: str
    work: Work
    answer: asyncio.Future[Answer]


class _Decided(NamedTuple):
    """Its fight stays locked until the store has answered."""

    waiting: _Waiting
    hosted: HostedFight
    staged: Staged
    accepted: Accepted


class Batches:
    """`wrote` is told each fight's new version."""

    def __init__(self, store: Store, cache: FightCache, wrote: Callable[[str, int], None]) -> None:
        self._store = store
        self._cache = cache
        self._wrote = wrote
        self._threads = ThreadPoolExecutor(THREADS, "affray-batches")
        self._watching: WeakSet[asyncio.AbstractEventLoop] = WeakSet()
        self._lock = Lock()
        self._waiting: deque[_Waiting] = deque()
        self._decided: list[_Decided] = []
        self._leader: object = None  # stands for the thread that takes what is waiting
        self._deciding_since: float | None = None

    def submit(self, fight: str, work: Work) -> asyncio.Future[Answer]:
        """The answer is the store's error if it fails, and None for work that is declined."""
        loop = asyncio.get_running_loop()
        self._waiting.append(waiting := _Waiting(fight, work, loop.create_future()))
        loop.call_soon(self._schedule, loop)  # by then the loop has taken in all that came
        return waiting.answer

    def close(self) -> None:
        self._threads.shutdown()

    def _schedule(self, loop: asyncio.AbstractEventLoop) -> None:
        """Start a leader if there is none, or if it is held up, and look again while it works."""
        with self._lock:
            if not (self._waiting or self._decided):
                return
            since = self._deciding_since
            if not self._leader or (since and time.monotonic() - since > PATIENCE_SECONDS):
                leader = object()
                try:
                    self._threads.submit(self._lead, leader)
                    self._leader, self._deciding_since = leader, None
                except RuntimeError:  # the host is closed
                    _answer([(self._waiting.popleft(), None) for _ in range(len(self._waiting))])
        if loop not in self._watching:
            self._watching.add(loop)
            loop.call_later(PATIENCE_SECONDS, self._look_again, loop)

    def _look_again(self, loop: asyncio.AbstractEventLoop) -> None:
        self._watching.discard(loop)
        self._schedule(loop)

    def _lead(self, leader: object) -> None:
        while True:
            with self._lock:
                waiting, batch = None, []
                if self._waiting and len(self._decided) < MAX_BATCH:
                    waiting, self._deciding_since = self._waiting.popleft(), time.monotonic()
                elif self._decided:
                    batch, self._decided = self._decided, []
                else:
                    self._leader = None
                    return None
            if not waiting:
                self._store_all(batch)
                continue
            decided = self._decide(waiting)
            with self._lock:
                if self._leader is leader:
                    self._decided += decided
                    self._deciding_since = None
                    continue
            return self._store_all(decided)  # another thread has taken over

    def _decide(self, waiting: _Waiting) -> list[_Decided]:
        if not waiting.answer.done() and (hosted := self._cache.take_if_free(waiting.fight)):
            with suppress(Exception):  # `Host.send` will meet it again, and report it
                if made := hosted.stage(waiting.work):
                    return [_Decided(waiting, hosted, *made)]
            hosted.lock.release()
        _answer([(waiting, None)])
        return []

    def _store_all(self, batch: list[_Decided]) -> None:
        writes = [(one.hosted.name, one.hosted.version, one.staged.entry) for one in batch]
        landed: Collection[str] = ()
        failure = None
        try:
            landed = set(self._store.append_all(writes)) if writes else ()
        except Exception as error:
            failure = error
        answers: list[tuple[_Waiting, Answer]] = []
        for waiting, hosted, staged, accepted in batch:
            has_landed = hosted.name in landed
            with suppress(Exception):  # the fight is then read from the store again
                hosted.settle(staged if has_landed else None)
            hosted.lock.release()
            answers.append((waiting, accepted if has_landed else failure))
        for fight, version, _ in writes:
            if fight in landed:
                self._wrote(fight, version + 1)
        _answer(answers)


def _answer(answers: list[tuple[_Waiting, Answer]]) -> None:
    for loop in {waiting.answer.get_loop() for waiting, _ in answers}:
        own = [pair for pair in answers if pair[0].answer.get_loop() is loop]
        with suppress(RuntimeError):  # it has closed
            loop.call_soon_threadsafe(_deliver, own)


def _deliver(answers: list[tuple[_Waiting, Answer]]) -> None:
    for waiting, answer in answers:
        if not waiting.answer.done():
            waiting.answer.set_result(answer)
