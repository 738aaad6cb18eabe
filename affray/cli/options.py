"""Options that several commands read alike: `--rounds`, `--jobs`, and where to write."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from affray.events.errors import BadInput, quoted
from affray.events.files import using

F = TypeVar("F", bound=Callable[..., Any])

_RANGE = re.compile(r"([0-9]{1,9})?\s*(?:(-|–|\.\.|:|to)\s*([0-9]{1,9})?)?")


def read_rounds(text: str | None) -> tuple[int, int | None]:
    """The first and the last of 3, 3-5, 3- or -5. With no last, they run to the fight's end."""
    if text is None:
        return 1, None
    found = _RANGE.fullmatch(text.strip())
    if not found or not (found[1] or found[3]):
        raise BadInput(f"{quoted(text)} is not a round or a range such as 3-5", "--rounds")
    first = int(found[1] or 1)
    last = int(found[3]) if found[3] else None if found[2] else first
    if last is not None and first > last:
        raise BadInput(f"round {first} comes after round {last}; swap them", "--rounds")
    return first, last


def worker_options(command: F) -> F:
    """Adds `jobs` and `scheduler`, to be passed to `affray.analysis.workers.executor`."""
    jobs = click.option(
        "-j",
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        help="Use this many processes. By default, one for each core.",
    )
    scheduler = click.option(
        "--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler."
    )
    return jobs(scheduler(command))


def check_distinct(output: str, *sources: str | None) -> None:
    """Not even --force lets a command write over what it reads."""
    with using(output):
        files = (Path(source) for source in filter(None, sources))
        if Path(output).exists() and any(one.exists() and one.samefile(output) for one in files):
            raise BadInput("this is the file that is being read; name another")
