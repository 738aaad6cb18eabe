"""Group commit: appends that arrive while the disk is busy share its next sync."""

from collections.abc import Callable, Collection
from threading import Lock

from affray.events.stores.base import Entry, StoreUnavailable, Write

MAX_GROUP_BYTES = 8 << 20


class _Queued:
    __slots__ = ("outcome", "row", "wake")

    def __init__(self, row: Write) -> None:
        self.row = row
        self.outcome: bool | BaseException | None = None
        self.wake = Lock()  # released when it has an outcome, or when it is its turn to lead
        self.wake.acquire()


class GroupCommit:
    """The writer at the head of the queue commits for those behind it, so none waits idle.

    `commit` writes rows of different fights in one transaction, and names those that landed.
    """

    def __init__(self, commit: Callable[[list[Write]], Collection[str]]) -> None:
        self._commit = commit
        self._lock = Lock()
        self._queue: list[_Queued] = []

    def append(self, fight: str, version: int, entry: Entry) -> bool:
        write = _Queued((fight, version, entry))
        try:
            with self._lock:
                self._queue.append(write)
                first = len(self._queue) == 1
            if not first:
                write.wake.acquire()
            if write.outcome is None:
                self._lead()
        finally:
            if write.outcome is None:  # interrupted, as by Ctrl-C: leave nobody waiting behind it
                self._settle({write: False})
        if isinstance(write.outcome, BaseException):
            raise write.outcome
        return bool(write.outcome)

    def _lead(self) -> None:
        group: dict[str, _Queued] = {}
        size = 0
        with self._lock:
            for write in self._queue:
                group.setdefault(write.row[0], write)
                size += sum(map(len, write.row[2].lines))
                if size > MAX_GROUP_BYTES:
                    break
        try:
            landed = self._commit([write.row for write in group.values()])
        except BaseException as error:
            problem = str(error) if isinstance(error, StoreUnavailable) else "a write was cut short"
            self._settle({write: StoreUnavailable(problem) for write in group.values()})
            raise
        self._settle({write: fight in landed for fight, write in group.items()})

    def _settle(self, outcomes: dict[_Queued, bool | BaseException]) -> None:
        with self._lock:
            led = bool(self._queue) and self._queue[0] in outcomes
            self._queue = [write for write in self._queue if write not in outcomes]
            if led and self._queue:
                self._queue[0].wake.release()
            for write, outcome in outcomes.items():
                write.outcome = outcome
                if write.wake.locked():
                    write.wake.release()
