"""Group commit: appends that arrive while the disk is busy share its next sync."""

from collections.abc import Callable, Collection
from threading import Lock

from affray.events.stores.base import Entry, StoreUnavailable, Write

MAX_GROUP_BYTES = 8 << 20


class _Queued:
    __slots__ = ("outcome", "wake", "write")

    def __init__(self, write: Write) -> None:
        self.write = write
        self.outcome: bool | BaseException | None = None
        self.wake = Lock()  # released when it has an outcome, or when it is its turn to lead
        self.wake.acquire()


class GroupCommit:
    """The writer at the head of the queue commits for those behind it, so none waits idle.

    `commit` writes entries of different fights in one transaction, and names those that landed.
    """

    def __init__(self, commit: Callable[[list[Write]], Collection[str]]) -> None:
        self._commit = commit
        self._lock = Lock()
        self._queue: list[_Queued] = []

    def append(self, fight: str, version: int, entry: Entry) -> bool:
        queued = _Queued((fight, version, entry))
        try:
            with self._lock:
                self._queue.append(queued)
                first = len(self._queue) == 1
            if not first:
                queued.wake.acquire()
            if queued.outcome is None:
                self._lead()
        finally:
            if queued.outcome is None:  # interrupted, as by Ctrl-C: leave nobody waiting behind it
                self._settle({queued: False})
        if isinstance(queued.outcome, BaseException):
            raise queued.outcome
        return bool(queued.outcome)

    def _lead(self) -> None:
        group: dict[str, _Queued] = {}
        size = 0
        with self._lock:
            for queued in self._queue:
                group.setdefault(queued.write[0], queued)
                size += sum(map(len, queued.write[2].lines))
                if size > MAX_GROUP_BYTES:
                    break
        try:
            landed = self._commit([queued.write for queued in group.values()])
        except BaseException as error:
            problem = str(error) if isinstance(error, StoreUnavailable) else "a write was cut short"
            self._settle({queued: StoreUnavailable(problem) for queued in group.values()})
            raise
        self._settle({queued: fight in landed for fight, queued in group.items()})

    def _settle(self, outcomes: dict[_Queued, bool | BaseException]) -> None:
        with self._lock:
            led = bool(self._queue) and self._queue[0] in outcomes
            self._queue = [queued for queued in self._queue if queued not in outcomes]
            if led and self._queue:
                self._queue[0].wake.release()
            for queued, outcome in outcomes.items():
                queued.outcome = outcome
                if queued.wake.locked():
                    queued.wake.release()
