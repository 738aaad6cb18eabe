"""A log that can be read more than once, even if it comes from a pipe or an iterator."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from affray.events.files import using
from affray.events.limits import MAX_LINE_BYTES
from affray.events.log import LogSource

_SIZE_BYTES = 8
_IN_MEMORY = 4 << 20


@contextmanager
def rereadable(source: LogSource) -> Iterator[LogSource]:
    """`source` itself, if it is a file or a collection. Otherwise it is spooled as it is read."""
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            stack.enter_context(using(source))
            if Path(source).is_fifo():
                pipe = stack.enter_context(Path(source).open("rb"))
                source = iter(partial(pipe.readline, MAX_LINE_BYTES + 1), b"")
        if isinstance(source, Iterator):
            from tempfile import SpooledTemporaryFile  # slow to load, and seldom needed

            source = _Spool(source, stack.enter_context(SpooledTemporaryFile(_IN_MEMORY)))
        yield source


class _Spool:
    """Lines kept in a file as they are read, each after its size. Several may read at once."""

    def __init__(self, lines: Iterator[bytes], file: IO[bytes]) -> None:
        self._lines, self._file, self._end = lines, file, 0

    def __iter__(self) -> Iterator[bytes]:
        file, offset = self._file, 0
        while True:
            file.seek(offset)
            if offset < self._end:
                line = file.read(int.from_bytes(file.read(_SIZE_BYTES)))
            else:
                try:
                    line = next(self._lines)
                except StopIteration:
                    return
                if isinstance(line, bytes):  # the log's reader refuses anything else
                    self._end += file.write(len(line).to_bytes(_SIZE_BYTES) + line)
            yield line
            offset += _SIZE_BYTES + len(line)
