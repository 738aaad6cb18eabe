"""Where two logs part, and how two events differ."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

from affray.events.codec import encode
from affray.events.commands import Event
from affray.events.consequences import PhaseChanged
from affray.events.errors import UnsoundLog
from affray.events.log import LogSource
from affray.replays.folding import read_log

_BRIEF = 120


class Field(Struct, frozen=True):
    """A value that differs. `path` is dotted, and counts a list's entries from 1."""

    path: str
    a: Any
    b: Any


class Fork(Struct, frozen=True):
    """One log where the two part. With no `event` it has ended there, or it is `damaged`."""

    file: str
    line: int
    event: Event | None = None
    damaged: str = ""


class Diff(Struct, frozen=True):
    """The logs agree on their first `shared` events, and `round` is the one they had reached.

    `relation` is `prefix` where one is only the other cut short, or saved earlier.
    """

    relation: Literal["same", "prefix", "parted"]
    shared: int
    round: int
    a: Fork
    b: Fork
    fields: tuple[Field, ...] = ()


def diff(a: LogSource, b: LogSource) -> Diff:
    """Compare two logs event by event. How a file is formatted makes no difference."""
    shared = round_ = 0
    for one, other in zip(_forks(a), _forks(b), strict=True):
        if one.event is None or other.event is None or encode(one.event) != encode(other.event):
            break
        shared += 1
        if isinstance(one.event, PhaseChanged):
            round_ = one.event.round
    if one.event and other.event:
        return Diff("parted", shared, round_, one, other, fields_apart(one.event, other.event))
    if one.damaged or other.damaged:
        return Diff("parted", shared, round_, one, other)
    return Diff("prefix" if one.event or other.event else "same", shared, round_, one, other)


def _forks(source: LogSource) -> Iterator[Fork]:
    """Each event, and then the end or the damage."""
    reader, number = read_log(source), 0
    try:
        for number, _, event in reader:
            yield Fork(reader.name, number, event)
    except UnsoundLog as error:
        yield Fork(reader.name, error.line, damaged=error.problem)
    else:
        yield Fork(reader.name, number + 1)


def fields_apart(a: Event, b: Event) -> tuple[Field, ...]:
    """The values in which two events differ. Those of different types have none in common."""
    return tuple(_apart(a, b, ())) if type(a) is type(b) else ()


def _apart(a: Any, b: Any, path: tuple[str, ...]) -> Iterator[Field]:
    if encode(a) == encode(b):  # unlike `==`, this tells true from 1
        return
    if isinstance(a, Struct) and isinstance(b, Struct):
        a, b = asdict(a), asdict(b)
    if isinstance(a, dict) and isinstance(b, dict):
        for key in a | b:
            yield from _apart(a.get(key), b.get(key), (*path, key))
    elif isinstance(a, tuple) and isinstance(b, tuple) and a and isinstance(a[0], Struct):
        for number, (one, other) in enumerate(zip_longest(a, b), 1):
            yield from _apart(one, other, (*path, str(number)))
    else:
        yield Field(".".join(path), a, b)


def brief(value: object, limit: int = _BRIEF) -> str:
    """A value as a log spells it, cut to fit a message."""
    return clipped(encode(value).decode(), limit)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
