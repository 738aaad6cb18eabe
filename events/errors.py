"""The errors that Affray raises on purpose. Each has a `code` that programs can rely on."""

import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType

from affray.events.text import inert


class AffrayError(Exception):
    """The base of every documented error."""

    code = "error"


class BadInput(AffrayError, ValueError):
    """A file, value or argument that cannot be used."""

    code = "bad_input"

    def __init__(self, problem: str, place: str = "", file: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.place = place
        self.file = file

    def __str__(self) -> str:
        return _message(self.file, self.place, self.problem)


class UnsoundLog(AffrayError):
    """A log that is damaged or forged, from `line` (counted from 1)."""

    code = "unsound_log"

    def __init__(self, problem: str, line: int, file: str = "") -> None:
        super().__init__(problem, line)
        self.problem = problem
        self.line = line
        self.file = file

    def __str__(self) -> str:
        return _message(self.file, f"line {self.line}", self.problem)


class Refused(AffrayError):
    """A command that the fight does not accept. Nothing has changed."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return _message(self.message)


class MissingExtra(AffrayError, ImportError):
    """An optional dependency is not installed. The message has the install line."""

    code = "missing_extra"


def _message(*parts: str) -> str:
    return inert(": ".join(part for part in parts if part))


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtra(
            f"this needs {module.partition('.')[0]}, which is not installed. "
            f'In a clone of Affray, run: pip install ".[{extra}]"'
        ) from error


@contextmanager
def located(place: str = "", file: str = "") -> Iterator[None]:
    """Add where we are to an error raised by code that cannot know."""
    try:
        yield
    except BadInput as error:
        if not error.file:
            error.place = ".".join(part for part in (place, error.place) if part)
            error.file = file
        raise
    except UnsoundLog as error:
        error.file = error.file or file
        raise


def quoted(value: object) -> str:
    """A user's value, short and inert enough for a message."""
    try:
        text = repr(value[:100] if isinstance(value, str) else value)
    except (ValueError, RecursionError):  # thousands of digits, or of brackets
        return "a value too large to show"
    return text if len(text) <= 60 else text[:59] + "…"


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or what is on offer."""
    import difflib  # only errors need it, and it is slow to load

    names = {name.casefold(): name for name in sorted(known)}
    if close := difflib.get_close_matches(word[:200].casefold(), names, n=1):
        return f"; did you mean {quoted(names[close[0]])}?"
    if not names:
        return "; there is none to choose from"
    shown = ", ".join(quoted(name) for name in list(names.values())[:20])
    return f"; choose from {shown}{', …' if len(names) > 20 else ''}"
