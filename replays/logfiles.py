"""Telling a log from other files, by its name or by how it begins, and keeping its secrets."""

import codecs
import os
from contextlib import suppress
from pathlib import Path

from affray.engine.hiding.blinds import starts_with_secrets
from affray.engine.hiding.meta import as_revealed
from affray.events.commands import Act, Start
from affray.events.errors import UnsoundLog
from affray.events.files import StrPath, as_utf8, using
from affray.events.log import LogReader, LogSource, looks_like_log

LOG_SUFFIXES = (".jsonl", ".ndjson")

_PEEK = 1024


def is_log(path: StrPath) -> bool:
    """Whether a file is meant as a log, even if it is damaged."""
    return Path(path).suffix.lower() in LOG_SUFFIXES or begins_as_log(path)


def begins_as_log(path: StrPath) -> bool:
    """A pipe can be read only once, and is not looked into."""
    if not os.path.isfile(path):  # noqa: PTH113  (it never raises)
        return False
    with using(path), Path(path).open("rb") as file:
        start = file.read(_PEEK)
    return looks_like_log(as_utf8(start).removeprefix(codecs.BOM_UTF8))


def has_secrets(log: LogSource) -> bool:
    """Whether it holds a hidden side's figures, a reserve, a private act or the GM's `meta`."""
    with suppress(UnsoundLog):  # a page is made of a damaged log too
        for _, _, event in LogReader(log):
            if isinstance(event, Start) and (
                starts_with_secrets(event) or (event.copy and event.copy.sides)
            ):
                return True
            if as_revealed(event) is not event or (isinstance(event, Act) and event.private):
                return True
    return False


def mode_for(log: LogSource) -> int:
    """The mode for a file that is made from this log. Only its owner may read one with secrets."""
    return 0o600 if has_secrets(log) else 0o666
