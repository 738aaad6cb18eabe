"""The file of a fight in play: one terminal holds it, and it only ever grows."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from filelock import FileLock, Timeout

from affray.events.commands import Act, Start
from affray.events.errors import BadInput, UnsoundLog
from affray.events.files import sync_file, using, write_whole
from affray.events.log import split_torn
from affray.replays.audit import audit
from affray.replays.fight import Fight
from affray.replays.folding import read_log
from affray.replays.logfiles import mode_for


class LogFile:
    """`notices` gathers what the players should be told about their files."""

    def __init__(self) -> None:
        self.path = ""
        self.notices: list[str] = []
        self._lock: FileLock | None = None
        self._saved = (0, 0)  # lines and bytes
        self._identity = (0, 0)

    def create(self, fight: Fight, path: str) -> None:
        with using(path):
            if os.path.lexists(path):
                raise BadInput("this file exists; name another or, to go on from it, play it")
        self._hold(path)
        write_whole(path, fight.lines, mode=mode_for(fight.lines))
        self._adopt(path, fight)

    def create_like(self, fight: Fight, path: Path) -> None:
        """Under that name, or the first free one after it."""
        self.create(fight, _free_name(path))

    def resume(self, path: str, copy: str | None, check: Callable[[Fight], None]) -> Fight:
        """Go on in that file or in a `copy`. Nothing is written if `check` raises."""
        if copy is None:
            self._hold(path)
        with using(path):
            _check_playable(path)
            data = Path(path).read_bytes()
            lines, torn = split_torn(path)
            fight = Fight.resume(lines)
            # The rules cannot be played on from a state that they could not have reached.
            if not (report := audit(fight.lines)).sound:
                raise UnsoundLog(report.problem or "the audit failed", report.line or 1)
        check(fight)
        whole, kept = b"".join(fight.lines), data[: len(data) - len(torn)]
        if copy is not None:
            self.create(fight, copy)
        elif fight.state.start.fight or not whole.startswith(kept):
            self.create_like(fight, Path(path).with_suffix(".jsonl"))
            why = "is a host's" if fight.state.start.fight else "was saved by another program"
            self.notices.append(f"{path} {why}, so it stays as it is.")
        else:
            self._mend(path, len(kept), torn, whole[len(kept) :])
            self._adopt(path, fight)
            return fight
        if torn:
            self.notices.append(f"The last line of {path} was cut short, and is left out.")
        return fight

    def save(self, fight: Fight) -> None:
        """Add the new lines durably, or leave the file as it was."""
        lines, size = self._saved
        if not (data := b"".join(fight.lines[lines:])):
            return
        with using(self.path):
            if self._is_ours():
                if any(isinstance(event, Act) for event in fight.events[lines:]):
                    _restrict(self.path, mode_for(fight.lines))  # the act may be a secret
                try:
                    _append(self.path, data)
                    self._saved = len(fight.lines), size + len(data)
                except BaseException as error:  # Ctrl-C too
                    with suppress(OSError):
                        os.truncate(self.path, self._saved[1])
                    if isinstance(error, OSError):
                        cause = (error.strerror or str(error)).lower()
                        raise BadInput(f"{cause}, so the last command is not saved") from error
                    raise
                return
        was = self.path
        self.create_like(fight, Path(was))
        self.notices.append(f"Something else changed or moved {was}. All is saved in {self.path}.")

    def has_all_of(self, fight: Fight) -> bool:
        return self._saved[0] == len(fight.lines)

    def close(self) -> None:
        if lock := self._lock:
            self._lock = None
            with suppress(OSError):
                Path(lock.lock_file).unlink()  # before release, when another could take it
            lock.release()

    def _hold(self, path: str) -> None:
        self.close()
        with using(path):
            real = Path(os.path.realpath(path))
            real.parent.stat()  # or the lock would make a mistyped folder
            lock = FileLock(real.parent / f".{real.name}.lock")
            try:
                lock.acquire(blocking=False)
            except Timeout:
                raise BadInput("another terminal is playing this log; quit there first") from None
        self._lock = lock

    def _adopt(self, path: str, fight: Fight) -> None:
        with using(path):
            status = Path(path).stat()
        self._identity = status.st_dev, status.st_ino
        self.path, self._saved = path, (len(fight.lines), sum(map(len, fight.lines)))

    def _is_ours(self) -> bool:
        try:
            status = Path(self.path).stat()
        except FileNotFoundError:
            return False
        return (status.st_dev, status.st_ino) == self._identity and status.st_size == self._saved[1]

    def _mend(self, path: str, sound: int, torn: bytes, missing: bytes) -> None:
        """`missing` is what the rules give for the rest of a command whose write was cut."""
        with using(path):
            _append(path, b"")  # a file that cannot be written is found out before play begins
            if torn:
                aside = _free_name(Path(f"{path}.torn"))
                write_whole(aside, [torn], mode=0o600)  # it may hold a secret
                os.truncate(path, sound)
                self.notices.append(f"The last line of {path} was cut short. It is now in {aside}.")
            _append(path, missing)
        if missing.strip():
            self.notices.append("The log stopped within a command, which has now been finished.")


def _append(path: str, data: bytes) -> None:
    with Path(path).open("ab", buffering=0) as file:
        while data:
            data = data[file.write(data) :]
        sync_file(file.fileno())


def _restrict(path: str, most: int) -> None:
    file = Path(path)
    if (mode := file.stat().st_mode & 0o666) & ~most:
        file.chmod(mode & most)


def _free_name(path: Path) -> str:
    """That name if no file has it, or else the first free one of NAME-2, NAME-3 and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return str(next(name for name in chain([path], numbered) if not os.path.lexists(name)))


def _check_playable(path: str) -> None:
    _, _, start = next(iter(read_log(path, to_play=True)))
    assert isinstance(start, Start)
    if "committed" in start.dice:
        secret = "its dice are committed to its host's secret"
    elif start.sealed:
        secret = "its declarations are sealed with its players' salts"
    else:
        return
    raise BadInput(
        f"this fight can go on only where it is hosted, as {secret}; "
        "`affray replay` tells it, and `affray whatif` branches from it"
    )
