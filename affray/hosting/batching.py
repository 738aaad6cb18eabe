"""Small commands from asyncio, decided one after another on one thread and stored together.

A thread for each command spends more on handing over the GIL than the rules do. So this takes the
usual case: a small fight, in memory, that nobody else is using. It declines all else, and any
command that does not simply succeed, and `Host.send` then does that from the start.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from affray.events.stores import Store
from affray.hosting.answers import Accepted
from affray.hosting.cache import FightCache
from affray.hosting.hosted import HostedFight, Staged

MAX_BATCH = 64

Work = Callable[[HostedFight], Accepted | None]
Answer = Accepted | Exception | None


class _Waiting(NamedTuple):
    fight: str
    work: Work
    answer: asyncio.Future[Answer]


class Batches:
    """`wrote` is told each fight's new version."""

    def __init__(self, store: Store, cache: FightCache, wrote: Callable[[str, int], None]) -> None:
        self._store = store
        self._cache = cache
        self._wrote = wrote
        self._waiting: deque[_Waiting] = deque()
        self._is_scheduled = False
        self._thread = ThreadPoolExecutor(1, "affray-batches")

    def submit(self, fight: str, work: Work) -> asyncio.Future[Answer]:
        """The answer is the store's error if it fails, and None for work that is declined."""
        loop = asyncio.get_running_loop()
        self._waiting.append(waiting := _Waiting(fight, work, loop.create_future()))
        loop.call_soon(self._schedule, waiting)  # by then the loop has taken in all that came
        return waiting.answer

    def close(self) -> None:
        self._thread.shutdown()

    def _schedule(self, waiting: _Waiting) -> None:
        if not self._is_scheduled:
            self._is_scheduled = True
            try:
                self._thread.submit(self._run)
            except RuntimeError:  # the host is closed
                self._is_scheduled = False
                _deliver([(waiting, None)])

    def _run(self) -> None:
        self._is_scheduled = False
        while count := min(len(self._waiting), MAX_BATCH):
            batch = [self._waiting.popleft() for _ in range(count)]
            answers: list[Answer] = [None] * count
            try:
                self._play(batch, answers)
            finally:
                told = list(zip(batch, answers, strict=True))
                for loop in {each.answer.get_loop() for each in batch}:
                    own = [pair for pair in told if pair[0].answer.get_loop() is loop]
                    with suppress(RuntimeError):  # it has closed
                        loop.call_soon_threadsafe(_deliver, own)

    def _play(self, batch: list[_Waiting], answers: list[Answer]) -> None:
        held: list[HostedFight] = []
        staged: dict[int, tuple[HostedFight, Staged, Accepted]] = {}
        landed: Collection[str] = ()
        try:
            for index, (fight, work, answer) in enumerate(batch):
                if not answer.done() and (hosted := self._cache.take_if_small(fight)):
                    held.append(hosted)
                    if made := hosted.stage(work):
                        staged[index] = hosted, *made
            writes = [(one.name, one.version, entry.entry) for one, entry, _ in staged.values()]
            failure = None
            try:
                landed = set(self._store.append_all(writes))
            except Exception as error:
                failure = error
            for index, (hosted, entry, accepted) in staged.items():
                answers[index] = accepted if hosted.name in landed else failure
                hosted.settle(entry if hosted.name in landed else None)
            versions = [(one.name, one.version) for one in held if one.name in landed]
        finally:
            for hosted in held:
                hosted.lock.release()
        for fight, version in versions:
            self._wrote(fight, version)


def _deliver(answers: list[tuple[_Waiting, Answer]]) -> None:
    for waiting, answer in answers:
        if not waiting.answer.done():
            waiting.answer.set_result(answer)
