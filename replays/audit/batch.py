"""Auditing many logs, going on past those that cannot be used."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec import Struct

from affray.events.commands import Start
from affray.events.errors import AffrayError, BadInput
from affray.events.log import LogReader
from affray.events.receipts import Receipt
from affray.replays.audit.auditor import audit
from affray.replays.audit.report import Audit
from affray.replays.logfiles import LOG_SUFFIXES

_MOST_IN_A_TASK = 32
_FEWEST_TASKS = 64


class Unusable(Struct, frozen=True):
    """A file that could not be audited, and so is neither sound nor unsound."""

    file: str
    error: str
    sound: None = None
    complete: None = None
    line: None = None


def find_logs(paths: Iterable[str]) -> list[str | Unusable]:
    """The files among `paths`, and the logs in the folders. Dot files there are skipped."""
    found: dict[str | Unusable, None] = {}
    for path in paths:
        # Unlike `Path.is_dir`, this never raises, and does not take "" for ".".
        inside = list(_search(path)) if os.path.isdir(path) else [path]  # noqa: PTH112
        empty = Unusable(path, "there is no log in this folder; a log's name ends in .jsonl")
        found |= dict.fromkeys(inside or [empty])
    return list(found)


def _search(folder: str) -> Iterator[str | Unusable]:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(LOG_SUFFIXES) and not name.startswith("."):
                path = Path(parent, name)
                # Reading a pipe that nobody writes to would wait for ever.
                yield Unusable(str(path), "this is a pipe") if path.is_fifo() else str(path)
    for error in errors:
        yield Unusable(error.filename, (error.strerror or str(error)).lower())


def audit_all(
    logs: Sequence[str | Unusable],
    pool: Executor,
    head: str | None = None,
    receipt: Receipt | None = None,
    copy: list[bytes] | None = None,
) -> Iterator[Audit | Unusable]:
    """An outcome for each of `logs`, in order. The pool's workers must see the same files."""
    size = max(1, min(_MOST_IN_A_TASK, len(logs) // _FEWEST_TASKS))
    tasks = [logs[first : first + size] for first in range(0, len(logs), size)]
    work = partial(_audit_each, Path.cwd(), head, receipt, copy, _earlier_logs(logs))
    return chain.from_iterable(pool.map(work, tasks))


def _earlier_logs(logs: Sequence[str | Unusable]) -> dict[str, str]:
    """For each log whose roster was carried over from another of `logs`, that other."""
    files = [log for log in logs if isinstance(log, str) and os.path.isfile(log)]  # noqa: PTH113
    if len(files) < 2:
        return {}
    followers = defaultdict[str, list[str]](list)
    for file in files:
        with suppress(AffrayError):  # which its own audit reports
            _, _, start = next(iter(LogReader(file)))
            if isinstance(start, Start) and start.follows:
                followers[start.follows.head].append(file)
    earlier: dict[str, str] = {}
    for file in files if followers else ():
        with suppress(AffrayError):
            for _ in (reader := LogReader(file)):
                earlier |= dict.fromkeys(followers.get(reader.head, ()), file)
    return earlier


def _audit_each(
    folder: Path,
    head: str | None,
    receipt: Receipt | None,
    copy: list[bytes] | None,
    earlier: dict[str, str],
    logs: Sequence[str | Unusable],
) -> list[Audit | Unusable]:
    outcomes: list[Audit | Unusable] = []
    for log in logs:
        if isinstance(log, Unusable):
            outcomes.append(log)
            continue
        try:
            # A cluster's worker has a working folder of its own.
            before = folder / earlier[log] if log in earlier else None
            report = audit(folder / log if log else log, head, receipt, earlier=before, copy=copy)
        except BadInput as error:
            outcomes.append(Unusable(log, ": ".join(filter(None, (error.place, error.problem)))))
        else:
            report.file = log
            outcomes.append(report)
    return outcomes
