"""Showing on stderr that long work goes on, and how far it has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from threading import Event, Thread
from time import monotonic

from affray.cli.output import console
from affray.events.text import inert

Advance = Callable[[int], None]
Status = Callable[[], str]

_FIRST_LINE = 5.0  # seconds
_LONGEST_GAP = 60.0


def progress(
    doing: str, total: int | None = None, status: Status = str
) -> AbstractContextManager[Advance]:
    """A bar on a terminal. Elsewhere a line now and then, once the work has taken a while.

    Call what it yields with each amount done. Work that has no `total` may have a `status`, which
    is read from another thread.
    """
    return (_bar if sys.stderr.isatty() else _lines)(inert(doing), total, status)


@contextmanager
def _lines(doing: str, total: int | None, status: Status) -> Iterator[Advance]:
    done, finished, began = 0, Event(), monotonic()

    def advance(amount: int) -> None:
        nonlocal done
        done += amount

    def report() -> None:
        gap = _FIRST_LINE
        with suppress(OSError):  # the work matters more than a closed stderr
            while not finished.wait(gap):
                far = status() if total is None else f"{done:,} of {total:,}"
                line = f"{doing}{far and ': '}{far} ({monotonic() - began:,.0f} s)\n"
                print(line, end="", file=sys.stderr, flush=True)
                gap = min(gap * 1.25, _LONGEST_GAP)

    reporter = Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield advance
    finally:
        finished.set()
        reporter.join()


@contextmanager
def _bar(doing: str, total: int | None, status: Status) -> Iterator[Advance]:
    from rich import progress as bars
    from rich.text import Text

    class StatusColumn(bars.ProgressColumn):
        def render(self, task: bars.Task) -> Text:
            return Text(status())

    counting = (bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        *((StatusColumn(), bars.TimeElapsedColumn()) if total is None else counting),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # above the bar, but never out of a pipe
    ) as bar:
        task = bar.add_task(doing, total=total)
        yield lambda done: bar.advance(task, done)
