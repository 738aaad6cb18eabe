"""Telling a project's scenarios and logs from its other files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from affray.events.documents import SUFFIXES
from affray.events.errors import BadInput
from affray.events.files import as_utf8, using
from affray.events.limits import MAX_SCENARIO_BYTES
from affray.replays.logfiles import LOG_SUFFIXES, is_log

_NOT_A_PROJECTS_OWN = ("node_modules", "__pycache__", "site-packages")
# In TOML, JSON or YAML.
_KEY = r"""(?:^|[{,\r])[\s\[]{0,80}["']?[ \t]*(?:%s)[ \t]*["']?[ \t]*[=:\]]"""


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
        return is_log(path) or has_key(path, "ruleset", "combatants")
    except BadInput:
        return True  # checking it will say why it cannot be read


def has_key(path: Path, *keys: str) -> bool:
    """Not parsed, so that a scenario with a syntax error is reported, and not passed over."""
    with using(path), path.open("rb") as file:
        start = file.read(MAX_SCENARIO_BYTES)
    text = as_utf8(start).decode("utf-8-sig", errors="replace")
    pattern = _KEY % "|".join(keys)
    return bool(re.search(pattern, text, re.IGNORECASE | re.MULTILINE))
