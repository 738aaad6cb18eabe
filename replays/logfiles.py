"""Telling a log from other files, by its name or by how it begins."""

import os
from pathlib import Path

from affray.events.files import StrPath, encoding_of, using
from affray.events.log import looks_like_log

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
    return looks_like_log(start.decode(encoding_of(start), errors="replace").encode())
