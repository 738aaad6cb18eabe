"""A process that reads logs, so that the server's own does not wait for the GIL while it does.

It is a fresh interpreter. A fork would copy the store's locks and connections, and a spawn
would import the application's main module, which may open that store again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, cast

import msgspec

from affray.engine.kit.registry import find_ruleset
from affray.events.codec import event_of
from affray.events.commands import Start
from affray.events.errors import AffrayError, BadInput
from affray.replays.explain import explain
from affray.replays.page import page_chunks

Task = Callable[..., bytes]

NICENESS = 5
_LINES_AT_ONCE = 500  # few enough that pickling them holds the GIL for well under a millisecond
# Ctrl-C reaches the whole group, and is the server's to answer.
_PROGRAM = f"import signal; signal.signal(2, signal.SIG_IGN); import {__name__} as it; it.serve()"


def explanation(lines: list[bytes], line: int) -> bytes:
    return msgspec.json.encode(explain(lines, line))


def page(lines: list[bytes]) -> bytes:
    return b"".join(page_chunks(lines))


class Worker:
    """Runs each task on the thread that calls it."""

    def run(self, task: Task, lines: list[bytes], *arguments: object) -> bytes:
        return task(lines, *arguments)

    def close(self) -> None:
        pass


class ProcessWorker(Worker):
    """The process keeps the last log that it read, and is sent only the lines that it lacks."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._held = 0, b""  # how many lines, and the last, whose hash stands for them all

    def run(self, task: Task, lines: list[bytes], *arguments: object) -> bytes:
        try:
            answer = self._ask(task, lines, arguments)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.close()
            raise RuntimeError("a worker failed, perhaps for lack of memory") from error
        if isinstance(answer, AffrayError):
            raise answer
        return super().run(task, lines, *arguments) if answer is None else answer

    def _ask(
        self, task: Task, lines: list[bytes], arguments: tuple[object, ...]
    ) -> bytes | AffrayError | None:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            )
        asked, answers = cast("IO[bytes]", self._process.stdin), self._process.stdout
        length, last = self._held
        kept = length if lines[length - 1 : length] == [last] else 0
        pickle.dump((task, arguments, kept, len(lines)), asked)
        for start in range(kept, len(lines), _LINES_AT_ONCE):
            pickle.dump(lines[start : start + _LINES_AT_ONCE], asked)
        asked.flush()
        self._held = len(lines), lines[-1]
        return cast("bytes | AffrayError | None", pickle.load(cast("IO[bytes]", answers)))

    def close(self) -> None:
        process, self._process, self._held = self._process, None, (0, b"")
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()


def serve() -> None:
    """The process itself. It ends when the server does, since its input then closes."""
    asked, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that what a plug-in prints does not mix with the answers
    if sys.platform != "win32":
        os.nice(NICENESS)
    lines: list[bytes] = []
    try:
        while True:
            task, arguments, kept, length = pickle.load(asked)
            del lines[kept:]
            while len(lines) < length:
                lines += pickle.load(asked)
            pickle.dump(_answer(task, lines, arguments), answers)
            answers.flush()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)  # an ordinary exit would try to send the rest of the answer


def _answer(task: Task, lines: list[bytes], arguments: Any) -> bytes | AffrayError | None:
    """None is for a ruleset that only the server's own process has registered."""
    start = cast("Start", event_of(lines[0]))
    try:
        find_ruleset(start.ruleset, start.revision)
    except BadInput:
        return None
    try:
        return task(lines, *arguments)
    except AffrayError as error:
        return error
