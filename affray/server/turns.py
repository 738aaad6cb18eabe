"""A bounded queue in which fights take turns."""

import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from typing import Any, TypeVar

from affray.events.errors import Refused
from affray.server.worker import Worker

T = TypeVar("T")

MAX_WAITING_EACH = 64
MAX_WAITING = 1024
IDLE_SECONDS = 60.0

_Job = tuple[Callable[[Worker], Any], Future[Any]]


class Turns:
    """Runs jobs on at most `size` threads, each with a `Worker`, and stops those that are idle.

    A fight has one job running at most, and then goes to the back of the queue. So however much it
    asks for, it holds one worker, and another fight waits for one of its jobs.
    """

    def __init__(self, size: int, make_worker: Callable[[], Worker]) -> None:
        self._size = size
        self._make_worker = make_worker
        self._reset()

    def _reset(self) -> None:
        self._process = os.getpid()
        self._changed = threading.Condition()
        self._jobs: dict[str, deque[_Job]] = {}  # of each fight that is queued or running
        self._queue: deque[str] = deque()
        self._waiting = self._threads = 0

    def submit(self, fight: str, job: Callable[[Worker], T]) -> Future[T]:
        if self._process != os.getpid():  # a fork has none of the threads
            self._reset()
        future: Future[T] = Future()
        with self._changed:
            if len(self._jobs.get(fight, ())) >= MAX_WAITING_EACH:
                raise Refused("busy", "this fight has all the reads waiting that it may; try again")
            if self._waiting >= MAX_WAITING:
                raise Refused("busy", "the server has all the reads waiting that it may; try again")
            if fight not in self._jobs:
                self._queue.append(fight)
            self._jobs.setdefault(fight, deque()).append((job, future))
            self._waiting += 1
            if self._threads < min(self._size, len(self._jobs)):
                threading.Thread(target=self._work, name="affray-reads", daemon=True).start()
                self._threads += 1
            self._changed.notify()
        return future

    def refuse_waiting(self) -> None:
        """For a server that is stopping."""
        with self._changed:
            for jobs in self._jobs.values():
                for index, (_, future) in enumerate(list(jobs)):
                    jobs[index] = _stopping, future

    def _work(self) -> None:
        with closing(self._make_worker()) as worker:
            while self._take_turn(worker):
                pass

    def _take_turn(self, worker: Worker) -> bool:
        with self._changed:
            if not self._changed.wait_for(lambda: self._queue, IDLE_SECONDS):
                self._threads -= 1
                return False
            fight = self._queue.popleft()
            job, future = self._jobs[fight].popleft()
            self._waiting -= 1
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job(worker))
            except Exception as error:
                future.set_exception(error)
        with self._changed:
            if self._jobs[fight]:
                self._queue.append(fight)
            else:
                del self._jobs[fight]
        return True


def _stopping(worker: Worker) -> None:
    raise Refused("busy", "the server is stopping; try again")
