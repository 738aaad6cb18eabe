"""Where two logs part, and how two events differ."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from affray.events.causes import without_causes
from affray.events.codec import encode
from affray.events.commands import Event
from affray.events.errors import UnsoundLog
from affray.events.log import LogSource
from affray.replays.folding import read_log
from affray.replays.standing import round_opened
from affray.replays.story.words import names_in

T = TypeVar("T")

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
    names: dict[str, str] = {}  # by id


def first_difference(
    a: Iterable[T], b: Iterable[T], alike: Callable[[T, T], bool]
) -> tuple[T | None, T | None]:
    """The first pair that is not `alike`. None stands for a sequence that has run out."""
    for one, other in zip_longest(a, b):
        if one is None or other is None or not alike(one, other):
            return one, other
    return None, None


def diff(a: LogSource, b: LogSource) -> Diff:
    """Compare two logs event by event. Formatting and links to causes make no difference."""
    shared = round_ = 0
    names: dict[str, str] = {}

    def is_shared(one: Fork, other: Fork) -> bool:
        nonlocal shared, round_
        if not (one.event and other.event):
            return False
        if encode(without_causes(one.event)) != encode(without_causes(other.event)):
            return False
        shared, round_ = shared + 1, round_opened(one.event) or round_
        names.update(names_in(one.event))
        return True

    one, other = first_difference(_forks(a), _forks(b), is_shared)
    assert one and other  # noqa: PT018  (each ends with a fork that has no event)
    if one.event and other.event:
        fields = fields_apart(without_causes(one.event), without_causes(other.event))
        return Diff("parted", shared, round_, one, other, fields, names)
    if one.damaged or other.damaged:
        return Diff("parted", shared, round_, one, other, names=names)
    if one.event or other.event:
        return Diff("prefix", shared, round_, one, other, names=names)
    return Diff("same", shared, round_, one, other)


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
    return tuple(values_apart(a, b, _are_structs)) if type(a) is type(b) else ()


def _are_structs(a: Any, b: Any) -> bool:
    return isinstance(a, tuple) and isinstance(b, tuple) and bool(a) and isinstance(a[0], Struct)


def values_apart(
    a: Any, b: Any, are_rows: Callable[[Any, Any], bool], path: tuple[str, ...] = ()
) -> Iterator[Field]:
    """The values that differ, inside structs and tables too, and inside lists that `are_rows`."""
    if encode(a) == encode(b):  # unlike `==`, this tells true from 1
        return
    if isinstance(a, Struct) and isinstance(b, Struct):
        a, b = asdict(a), asdict(b)
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        for key in {**a, **b}:
            yield from values_apart(a.get(key), b.get(key), are_rows, (*path, key))
    elif are_rows(a, b):
        for number, (one, other) in enumerate(zip_longest(a, b), 1):
            yield from values_apart(one, other, are_rows, (*path, str(number)))
    else:
        yield Field(".".join(path), a, b)


def brief(value: object, limit: int = _BRIEF) -> str:
    """A value as a log spells it, cut to fit a message."""
    return clipped(encode(value).decode(), limit)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
