"""Telling a project's scenarios and logs from its other files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from affray.events.errors import BadInput
from affray.events.files import encoding_of, using
from affray.events.limits import MAX_SCENARIO_BYTES
from affray.events.log import looks_like_log
from affray.replays.scenario.documents import SUFFIXES

_LOG_SUFFIXES = (".jsonl", ".ndjson")
_NOT_A_PROJECTS_OWN = ("node_modules", "__pycache__", "site-packages")
# Not parsed, so that a scenario with a syntax error is reported, and not passed over.
_SCENARIO_KEY = re.compile(
    r"""(?:^|[{,\r])[\s\[]{0,80}["']?[ \t]*(?:ruleset|combatants)[ \t]*["']?[ \t]*[=:\]]""",
    re.IGNORECASE | re.MULTILINE,
)


def search(folder: str) -> Iterator[str]:
    """The logs and scenarios in and below a folder, in order. Hidden ones are passed over."""

    def refuse(error: OSError) -> None:
        with using(error.filename):
            raise error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and name not in _NOT_A_PROJECTS_OWN
        )
        paths = (Path(parent, name) for name in sorted(names))
        yield from (str(path) for path in paths if is_candidate(path))


def is_candidate(path: Path) -> bool:
    """Whether a file that was come across is meant as a log or a scenario."""
    suffix = path.suffix.lower()
    if path.name.startswith(".") or suffix not in (*_LOG_SUFFIXES, *SUFFIXES) or path.is_fifo():
        return False
    try:
        return is_log(str(path)) or bool(_SCENARIO_KEY.search(_text(path, MAX_SCENARIO_BYTES)))
    except BadInput:
        return True  # checking it will say why it cannot be read


def is_log(file: str) -> bool:
    path = Path(file)
    if path.suffix.lower() in _LOG_SUFFIXES:
        return True
    # A pipe can be read only once, and is not looked into.
    return os.path.isfile(file) and looks_like_log(_text(path, 256).encode())  # noqa: PTH113


def _text(path: Path, size: int) -> str:
    with using(path), path.open("rb") as file:
        start = file.read(size)
    return start.decode(encoding_of(start), errors="replace")
