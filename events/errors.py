"""The errors that Affray raises on purpose. Each has a `code` that programs can rely on."""

import importlib
from collections.abc import Collection, Iterable
from types import ModuleType

from affray.events.synonyms import our_words_for
from affray.events.text import inert

_MOST_OFFERED = 25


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


class UnknownKey(BadInput):
    """A table has a `key` that it does not take."""

    key = ""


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


class located:  # noqa: N801  (as `contextlib.suppress` is)
    """Add a place and a file name to any BadInput or UnsoundLog that has no file yet.

    Readers enter one for each value, and a `contextmanager` would take four times as long.
    """

    def __init__(self, place: str = "", file: str = "") -> None:
        self._place, self._file = place, file

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error and isinstance(error, BadInput | UnsoundLog) and not error.file:
            error.file = self._file
            if isinstance(error, BadInput):
                error.place = ".".join(part for part in (self._place, error.place) if part)


def quoted(value: object) -> str:
    """A user's value, short and inert enough for a message."""
    try:
        text = repr(value[:100] if isinstance(value, str) else value)
    except (ValueError, RecursionError):  # thousands of digits, or of brackets
        return "a value too large to show"
    return text if len(text) <= 60 else text[:59] + "…"


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known ones, or what is on offer."""
    names = sorted(set(known))
    if close := nearest(word, names):
        return f"; did you mean {' or '.join(map(quoted, close))}?"
    if not names:
        return "; there is none to choose from"
    shown = ", ".join(map(quoted, names[:_MOST_OFFERED]))
    return f"; choose from {shown}{', …' if len(names) > _MOST_OFFERED else ''}"


def nearest(word: str, known: Collection[str]) -> list[str]:
    """The known words most like `word`: one, a few that tie, or none that is near."""
    from difflib import SequenceMatcher  # only errors need it, and it is slow to load

    word = word[:200].casefold()
    if meant := [own for own in our_words_for(word) if own in known]:
        return meant
    matcher, best = SequenceMatcher(b=word), 0.6
    found: list[str] = []
    for name in sorted(known):
        matcher.set_seq1(name.casefold())
        if matcher.quick_ratio() >= best and (ratio := matcher.ratio()) >= best:
            if ratio > best:
                best, found = ratio, []
            found.append(name)
    # Two letters swapped are too much of a short word for the ratio, as in "ph".
    return (found or [name for name in sorted(known) if name.casefold() == word[::-1]])[:3]
