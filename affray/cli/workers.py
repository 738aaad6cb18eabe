"""The options of a command that shares out its work."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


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
