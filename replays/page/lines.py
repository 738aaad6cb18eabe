"""A log's bytes as a page holds them: exactly as they came, and as they were hashed."""

import os
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path

from affray.events.errors import BadInput, UnsoundLog
from affray.events.files import using
from affray.events.log import LogSource
from affray.replays.folding import read_log, states

MAX_PAGE_LOG_BYTES = 32 << 20


class Lines:
    """The first so many lines of some bytes, to be read again and again with no list of them."""

    def __init__(self, data: bytes, most: int | None = None) -> None:
        self._data, self._most = data, most

    def __iter__(self) -> Iterator[bytes]:
        lines = (line for run in BytesIO(self._data) for line in run.splitlines(keepends=True))
        return islice(lines, self._most)


def bytes_of(source: LogSource) -> bytes:
    if isinstance(source, str | os.PathLike):
        with using(source), Path(source).open("rb") as file:
            exact = file.read(MAX_PAGE_LOG_BYTES + 1)
    else:
        exact = _joined(source if isinstance(source, Iterable) else [source])
    if len(exact) > MAX_PAGE_LOG_BYTES:
        raise BadInput(
            f"a page holds a log of up to {MAX_PAGE_LOG_BYTES >> 20} MiB, and this is larger; "
            "`affray replay` and `affray explain` read it in the terminal"
        )
    return exact


def _joined(lines: Iterable[object]) -> bytes:
    joined = BytesIO()
    is_open = False  # the last line has no ending
    for line in lines:
        if not isinstance(line, bytes):
            raise BadInput("give a log as a path, or as its lines in bytes")
        joined.write(b"\n" * is_open + line)
        is_open = bool(line) and not line.endswith((b"\n", b"\r"))
        if joined.tell() > MAX_PAGE_LOG_BYTES:
            break
    return joined.getvalue()


def as_hashed(text: bytes) -> bytes:
    """Each line as it was hashed and under its own number, and from any bad line on as it is."""
    hashed, count, reader = BytesIO(), 0, read_log(Lines(text))
    try:
        for number, line, _ in reader:
            hashed.write(b"\n" * (number - 1 - count) + line)
            count = number
        hashed.write(reader.receipt and reader.receipt + b"\n")
    except UnsoundLog as error:
        hashed.write(b"\n" * (error.line - 1 - count))
        hashed.writelines(islice(Lines(text), error.line - 1, None))
    return text if (restored := hashed.getvalue()) == text else restored


def folded_length(lines: Lines) -> tuple[int, UnsoundLog | None]:
    """How many lines can be folded, and why no more. A forgery may be shown to its end."""
    usable = 0
    try:
        for number, _, _ in states(lines):
            usable = number
    except UnsoundLog as error:
        return usable, error
    return usable, None
