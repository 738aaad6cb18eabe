"""Who holds an SQLite file, and how another process may copy it meanwhile.

SQLite's own locks are POSIX's, which a process loses when it closes any handle on the file, as
copying it does. A `flock` belongs to one handle. On Windows every lock does, so none is added.
"""

import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from affray.events.stores.base import StoreUnavailable

COPY_TRIES = 20
_WAL_HEADER = 32  # it changes whenever the log starts again from its beginning


class Flock:
    """An exclusive lock on a file that lasts until it is released, or the process ends."""

    def __init__(self, path: Path, *, create: bool = True) -> None:
        self._path = path
        self._flags = os.O_RDWR | (os.O_CREAT if create else 0)
        self._handle: int | None = None

    def acquire(self, seconds: float) -> bool:
        if sys.platform == "win32":
            return True
        import fcntl

        patience = time.monotonic() + seconds
        while True:
            if self._handle is None:
                self._handle = os.open(self._path, self._flags, 0o600)
            try:
                fcntl.flock(self._handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() >= patience:
                    return False
                time.sleep(0.002)
            else:
                with suppress(FileNotFoundError):
                    if os.path.samestat(os.fstat(self._handle), self._path.stat()):
                        return True
                self.close()  # its last holder removed it

    def release(self) -> None:
        if sys.platform != "win32" and self._handle is not None:
            import fcntl

            fcntl.flock(self._handle, fcntl.LOCK_UN)

    def remove(self) -> None:
        """Close, and delete the lock file unless another process has it locked."""
        with suppress(OSError):
            if self.acquire(0):
                self._path.unlink()
        self.close()

    def close(self) -> None:
        """After a fork, this leaves the lock with the other process."""
        if self._handle is not None:
            os.close(self._handle)
            self._handle = None

    __del__ = close


def beside(path: Path, suffix: str) -> Path:
    """A side file such as `fights.db-wal`. As in SQLite, links are resolved first."""
    return Path(f"{path.resolve()}-{suffix}")


def has_wal(path: Path) -> bool:
    """Whether the file's header says that it uses a write-ahead log, and so is not shared."""
    with path.open("rb") as file:
        return file.read(19)[18:] == b"\2"


def is_held(path: Path) -> bool:
    """Whether another connection has the file to itself."""
    if not beside(path, "lock").exists():
        return False
    with closing(Flock(beside(path, "lock"))) as lock:
        return not lock.acquire(0) and has_wal(path)


def is_open_elsewhere(path: Path) -> bool:
    """Whether any other handle has the file open. Only Linux can tell."""
    if sys.platform == "linux":
        import fcntl

        with path.open("rb") as file, suppress(OSError):
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the default would end this process
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            except BlockingIOError:
                return True
    return False


@contextmanager
def checkpoints_held(path: Path, seconds: float) -> Iterator[bool]:
    """Take the lock that keeps checkpoints and copies apart. Yields whether it was taken."""
    lock, taken = Flock(beside(path, "wal"), create=False), False
    with closing(lock):
        with suppress(FileNotFoundError):
            taken = lock.acquire(seconds)
        try:
            yield taken
        finally:
            lock.release()


def copy_held(path: Path, target: Path) -> None:
    """Copy a file and its write-ahead log while their holder writes.

    Until the log starts again, the file takes only pages that are in the log. So a copy of the
    file, followed by one of the log, is a consistent snapshot.
    """

    def generation() -> object:
        with suppress(FileNotFoundError), beside(path, "wal").open("rb") as log:
            if header := log.read(_WAL_HEADER):
                return header
        return path.stat().st_mtime_ns

    for _ in range(COPY_TRIES):
        with checkpoints_held(path, 10):
            before = generation()
            shutil.copyfile(path, target)
            beside(target, "wal").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(beside(path, "wal"), beside(target, "wal"))
            if generation() == before:
                return
    raise StoreUnavailable(f"{path}: it changed each time that it was copied; try again")
