"""What every store does.

A stored fight is a list of entries that only grows, and its *version* is their number. An entry
lands whole or not at all, and is durable before `append` returns.
"""

import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from threading import Event
from typing import Self

from msgspec import Struct

from affray.events.errors import AffrayError, BadInput, quoted

SCHEMA = 1
POLL_SECONDS = 0.2

# An id is also a file's name, on systems that ignore case, and a part of a URL.
FIGHT_ID = re.compile("[a-z0-9][a-z0-9_-]{0,63}")


class Conflict(AffrayError):
    """The fight is not at the version that an append expected. Nothing was written."""

    code = "conflict"


class StoreUnavailable(AffrayError):
    """The disk or the database failed. An append may or may not have landed: read, and retry."""

    code = "store_unavailable"


class Entry(Struct, frozen=True):
    """A command's lines, and what the host keeps beside them.

    `note` is private to the host, and no part of the log. `deadline` (milliseconds) and `ended`
    describe the fight until its next entry.
    """

    lines: Sequence[bytes]
    note: bytes = b""
    deadline: int | None = None
    ended: bool = False

    def __repr__(self) -> str:
        return f"<Entry of {len(self.lines)} lines>"  # the note holds secrets


class Listing(Struct, frozen=True):
    fight: str
    ended: bool


class Store(ABC):
    """Safe to share among threads. `name` says which store this is, without any password."""

    name: str

    def append(self, fight: str, version: int, entry: Entry) -> None:
        """Add to a fight that has `version` entries, or raise Conflict. Version 0 creates it."""
        check_id(fight)
        if any(not line.endswith(b"\n") or line.count(b"\n") > 1 for line in entry.lines):
            raise BadInput("each line of a log has one newline, at its end")
        if not self._append(fight, version, entry):
            problem = f"is not at version {version}" if version else "is already in the store"
            raise Conflict(f"the fight {quoted(fight)} {problem}")

    def read(self, fight: str, after: int = 0) -> list[Entry]:
        """The entries that follow version `after`. A fight that is not here has none."""
        return self._read(fight, after) if FIGHT_ID.fullmatch(fight) else []

    def watch(self, wanted: Callable[[], list[str]], stop: Event) -> Iterator[tuple[str, int]]:
        """Fights and their versions until `stop` is set, soon after anyone appends to one.

        Only the fights that are `wanted` are sure to come, and a version may come again.
        """
        while not stop.wait(POLL_SECONDS):
            if fights := wanted():
                yield from self.versions(fights).items()

    @abstractmethod
    def _append(self, fight: str, version: int, entry: Entry) -> bool:
        """Whether the fight was at that version, and so the entry landed."""

    @abstractmethod
    def _read(self, fight: str, after: int) -> list[Entry]: ...

    @abstractmethod
    def versions(self, fights: Collection[str]) -> dict[str, int]:
        """The version of each of these fights that is here."""

    @abstractmethod
    def fights(self, after: str = "", limit: int = 100) -> list[Listing]:
        """A page of fights in order of id, from the first past `after`."""

    @abstractmethod
    def due(self, now: int) -> list[str]:
        """The fights whose deadline is `now` or earlier, the most overdue first."""

    @abstractmethod
    def keep(self, name: str, value: bytes) -> bytes:
        """The secret of this name, which becomes `value` if there was none. It never changes."""

    def close(self) -> None:  # noqa: B027 (not every store holds something open)
        """Let go of files and connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


def check_id(fight: str) -> None:
    if not FIGHT_ID.fullmatch(fight):
        raise BadInput(
            f"{quoted(fight)} cannot be a stored fight's id; use up to 64 of a-z, 0-9, _ and -, "
            "starting with a letter or a digit"
        )


def check_schema(found: object, name: str) -> None:
    if found != SCHEMA:
        raise BadInput(
            f"this store has schema version {quoted(found)}, and this Affray knows only {SCHEMA}; "
            "upgrade Affray",
            file=name,
        )


def no_store(name: str) -> BadInput:
    return BadInput("there is no store here; check its path or URL", file=name)


def lines_of(data: bytes) -> list[bytes]:
    return io.BytesIO(data).readlines()  # unlike splitlines, it knows only "\n"
