"""What a client keeps between runs: its key, its salt, its seals and its proof."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from threading import RLock

import click
import msgspec
from filelock import FileLock
from msgspec import Struct, field

from affray.events.codec import ILL_FORMED, AnyEvent
from affray.events.commands import AnyCommand, Declaration
from affray.events.errors import BadInput
from affray.events.files import using, write_whole
from affray.events.receipts import Receipt

PRIVATE = 0o600


def fresh() -> str:
    return secrets.token_hex(32)


class Sent(Struct):
    """A command that is not yet in a line that its seat may read."""

    command: AnyCommand
    is_accepted: bool = False


class Opening(Struct):
    actor: str
    declaration: Declaration
    salt: str


class Kept(Struct):
    """`length` counts the lines in the file beside it. `first` tells their fight from others."""

    secret: str = field(default_factory=fresh)  # the private key
    salt: str = field(default_factory=fresh)
    number: int = 0
    has_gap: bool = False  # since a secret was refused, which the next command shows in the log
    seat: str = ""
    first: str = ""
    length: int = 0
    receipt: Receipt | None = None
    holds: tuple[str, ...] | None = None  # once it has attended
    endorsed: list[str] = []
    sent: list[Sent] = []
    meanwhile: list[AnyEvent] = []  # what it was shown ahead of its lines
    openings: dict[str, Opening] = {}  # by their seal


def default_path(fight: str, token: str) -> Path:
    names = (sha256(text.encode()).hexdigest()[:16] for text in (fight, token))
    return Path(click.get_app_dir("affray"), "seats", "-".join(names) + ".json")


class Device:
    """Use `kept` and `lines` only while `holding` it, since threads and processes may share it."""

    def __init__(self, path: Path) -> None:
        self.path, self.lines_path = path, path.with_name(f"{path.name}.jsonl")
        self.kept = Kept()
        self.lines: list[bytes] = []
        self._saved, self._stored, self._lock = b"", list[bytes](), RLock()
        with using(path):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file_lock = FileLock(f"{path}.lock", mode=PRIVATE)

    def adopt(self, seat: str, first: str) -> None:
        """Take over the file of an earlier link to the same seat, and so its key."""
        for other in self.path.parent.glob(f"{self.path.name.partition('-')[0]}-*.json"):
            with suppress(OSError, *ILL_FORMED):
                kept = msgspec.json.decode(other.read_bytes(), type=Kept)
                if first and (kept.seat, kept.first) == (seat, first):
                    Path(f"{other}.jsonl").replace(self.lines_path)
                    other.replace(self.path)
                    return

    @contextmanager
    def holding(self) -> Iterator[None]:
        with self._lock, self._file_lock:
            if self._file_lock.lock_counter == 1:
                self._load()
            try:
                yield
            finally:
                self.save()

    def _load(self) -> None:
        with using(self.path):
            if not self.path.exists() or (data := self.path.read_bytes()) == self._saved:
                return
            try:
                self.kept = msgspec.json.decode(data, type=Kept)
            except ILL_FORMED:  # its message could quote the key
                raise BadInput("this is not a seat's file, or it is damaged") from None
            stored = self.lines_path.read_bytes() if self.lines_path.exists() else b""
        self._saved, self._stored = data, stored.splitlines(keepends=True)
        self.lines = self._stored[: self.kept.length]

    def save(self) -> None:
        """The lines go first, so that a crash leaves at worst some that are not counted."""
        lines, stored = self.lines, self._stored
        if lines[len(stored) - 1 : len(stored)] != stored[-1:]:
            write_whole(self.lines_path, lines, overwrite=True, mode=PRIVATE)
            self._stored = lines[:]
        elif new := lines[len(stored) :]:
            flags = os.O_WRONLY | os.O_CREAT | (os.O_APPEND if stored else os.O_TRUNC)
            with (
                using(self.lines_path),
                os.fdopen(os.open(self.lines_path, flags, PRIVATE), "wb") as file,
            ):
                file.writelines(new)
                file.flush()
                os.fsync(file.fileno())
            stored += new
        self.kept.length = len(lines)
        if (data := msgspec.json.encode(self.kept)) != self._saved:
            write_whole(self.path, [data], overwrite=True, mode=PRIVATE)
            self._saved = data
