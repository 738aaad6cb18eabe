"""Temporary copies of a store. Those that a killed process leaves are found and removed."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir

PREFIX = ".affray-copy-"


class Scratch:
    """A private folder, in `home` if that can be written, and otherwise in the temporary folder.

    It is locked for as long as it is in use, which is how `sweep` tells.
    """

    def __init__(self, home: Path | None) -> None:
        from filelock import FileLock  # slow to import, and seldom needed

        sweep(home)
        parent = home if home and os.access(home, os.W_OK) else Path(gettempdir())
        self.path = parent / f"{PREFIX}{os.urandom(8).hex()}"
        self._lock = FileLock(f"{self.path}.lock", mode=0o600, thread_local=False)
        self._lock.acquire()
        self.path.mkdir(0o700)

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self._lock.release()
        Path(self._lock.lock_file).unlink(missing_ok=True)


def sweep(home: Path | None) -> None:
    """Remove the copies that no process is using."""
    from filelock import FileLock

    for parent in filter(None, [home, Path(gettempdir())]):
        for folder in parent.glob(f"{PREFIX}{'?' * 16}"):
            lock = Path(f"{folder}.lock")
            with suppress(OSError):  # in use, or another user's
                with FileLock(lock, timeout=0, mode=0o600):
                    shutil.rmtree(folder)
                lock.unlink()
