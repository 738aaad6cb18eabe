"""Telling a project's scenarios and logs from its other files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from affray.events.documents import SUFFIXES
from affray.events.errors import BadInput
from affray.events.files import encoding_of, using
from affray.events.limits import MAX_SCENARIO_BYTES
from affray.replays.logfiles import LOG_SUFFIXES, is_log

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
    if path.name.startswith(".") or suffix not in (*LOG_SUFFIXES, *SUFFIXES) or path.is_fifo():
        return False
    try:
        return is_log(path) or bool(_SCENARIO_KEY.search(_text(path)))
    except BadInput:
        return True  # checking it will say why it cannot be read


def _text(path: Path) -> str:
    with using(path), path.open("rb") as file:
        start = file.read(MAX_SCENARIO_BYTES)
    return start.decode(encoding_of(start), errors="replace")
