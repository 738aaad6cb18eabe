"""Reading a log: its events one at a time, with the hash chain checked on the way."""

import codecs
import json
import os
import re
from binascii import hexlify
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn, TypeVar, get_args

import msgspec

from affray.events.codec import BODY, HASH, LINE, AnyEvent, decode, encode, link
from affray.events.commands import FORMAT, Event
from affray.events.errors import BadInput, UnsoundLog, located, quoted
from affray.events.files import OPENING_BYTES, StrPath, chunks_as_utf8, using
from affray.events.limits import MAX_COMBATANTS, MAX_LINE_BYTES, MAX_LOG_BYTES
from affray.events.nesting import check_nesting, too_deep

LogSource = StrPath | Iterable[bytes]

_CHUNK = 1 << 18
_OPENING = re.compile(rb'\s*\{\s*"(?:hash|event)"\s*:')
# Some JSON writers spell 1 as 1.0. Strings are matched first, so that they are left alone.
_TRAILING_ZEROS = re.compile(rb'("(?:[^"\\]|\\.)*+"?)|([0-9])\.0++(?![0-9eE])')
_ARRAY = re.compile(rb'\[\s*(?:$|\{\s*"(?:hash|event)"\s*:)')
_RECEIPT = re.compile(rb'\s*\{\s*"receipt"\s*:')
_NO_SOURCE = (
    "give a log as a path, or as its lines in bytes, such as `fight.lines`, a file opened with "
    '"rb", or `data.splitlines()`'
)
_UNREADABLE = (msgspec.DecodeError, ValueError, RecursionError)


class _Envelope(msgspec.Struct, forbid_unknown_fields=True):
    hash: str
    event: msgspec.Raw


class _Typed(msgspec.Struct):
    type: str


_open_envelope = msgspec.json.Decoder(_Envelope).decode


T = TypeVar("T")


class LogReader:
    """Yields (line number, the line as it was hashed, its event) from a path or raw lines.

    Damage raises UnsoundLog after the good lines before it. What is no log, too large or of a newer
    format raises BadInput. `vet` sees the first event as a plain dict, before it is typed.

    Line numbers are an editor's. `length` counts events, so blank lines make the two differ. A
    proof is a log with one more line, which is kept as `receipt`.
    """

    def __init__(
        self, source: LogSource, vet: Callable[[dict[str, Any]], object] | None = None
    ) -> None:
        self.name = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
        self.length = 0
        self.reformatted = False
        self.receipt = b""
        self._head = b""
        self._source = source
        self._vet = vet

    @property
    def head(self) -> str:
        """The hash of the last line yielded."""
        return self._head.decode()

    def __iter__(self) -> Iterator[tuple[int, bytes, Event]]:
        return self.entries(decode)

    def event(self, body: bytes, number: int) -> Event:
        """Decode a body that `entries` yielded undecoded, with the errors that iterating gives."""
        try:
            return decode(body)
        except _UNREADABLE as error:
            with located(file=self.name):
                raise _invalid_event(error, body, number) from error

    def entries(self, decode: Callable[[bytes], T]) -> Iterator[tuple[int, bytes, T]]:
        """Each line's number, the line, and what `decode` makes of its body."""
        self.length, self.reformatted, self._head = 0, False, b""
        head = b""
        with located(file=self.name):
            lines = enumerate(self.raw_lines(), 1)
            for number, line in lines:
                body = line[BODY]
                digest = hexlify(sha256(head + body).digest())  # `link`, without the call
                if not head or line != LINE % (digest, body):
                    if not (line := self._restore(line, number, lines)):
                        continue
                    digest, body = line[HASH], line[BODY]
                try:
                    event = decode(body)
                except _UNREADABLE as error:
                    raise _invalid_event(error, body, number) from error
                self._head = head = digest
                self.length += 1
                yield number, line, event
            if not head:
                raise BadInput("this is empty; give a log, such as `affray run -o` writes")

    def raw_lines(self) -> Iterator[bytes]:
        """Its lines as they are, unchecked but for their size."""
        if isinstance(self._source, str | os.PathLike):
            return chain.from_iterable(_batches(self._chunks(self._source)))
        if not isinstance(self._source, Iterable):
            raise BadInput(_NO_SOURCE)
        return _bounded(self._source)

    def _chunks(self, path: StrPath) -> Iterator[bytes]:
        """The file as UTF-8."""
        with using(path), Path(path).open("rb") as file:
            _check_sizes(log=os.fstat(file.fileno()).st_size)
            start, rest = file.read(OPENING_BYTES), iter(partial(file.read, _CHUNK), b"")
            chunks, self.reformatted = chunks_as_utf8(start, rest)
            yield from chunks

    def _restore(self, line: bytes, number: int, rest: Iterator[tuple[int, bytes]]) -> bytes:
        """The line as it was hashed, or nothing for a blank one."""
        text = line.removeprefix(codecs.BOM_UTF8).strip()
        if text == b"{":
            text = _join_pretty_printed(rest)
        if self._head and is_receipt(text):
            if stray := next((later for later, more in rest if more.strip()), None):
                raise UnsoundLog("a proof ends with its receipt, and this comes after it", stray)
            self.receipt = text
            return b""
        if b".0" in text:
            text = _TRAILING_ZEROS.sub(lambda found: found[1] or found[2], text)
        if text and not self._head:
            self._check_start(text, number)
        restored = text and _as_hashed(text, self._head, number)
        self.reformatted |= restored != line
        return restored

    def _check_start(self, text: bytes, number: int) -> None:
        if _ARRAY.match(text):
            raise BadInput(
                "this is a JSON array, and a log has an object a line. If a log was reformatted "
                "so, `jq -c '.[]'` undoes it"
            )
        if text.lower().startswith(b"<!doctype html"):
            raise BadInput("this is a web page, not a log. To audit a replay page, use verify.html")
        if not looks_like_log(text):
            raise BadInput(
                'this is not a log, whose lines begin {"hash":. '
                "If it is a scenario, `affray run` plays it and -o writes its log"
            )
        try:
            start = msgspec.json.decode(text).get("event")
        except RecursionError as error:
            raise too_deep(f"line {number}") from error
        except _UNREADABLE as error:
            raise _damaged(error, number) from error
        with located(f"line {number}"):
            _check_format(start)
            check_nesting(start)
            if isinstance(start.get("roster"), list) and len(start["roster"]) > MAX_COMBATANTS:
                raise BadInput(f"the roster is beyond the limit of {MAX_COMBATANTS:,} combatants")
            check_line(text, number)
            if type(start.get("format")) is not int or start["format"] < 1:
                raise UnsoundLog("the first event names no known format", number)
            if self._vet:
                self._vet(start)


def split_torn(source: LogSource) -> tuple[list[bytes], bytes]:
    """A log's lines, unchecked, and apart from them a last line that a crash cut short, or b"".

    Such a line has no line ending and is not whole JSON. Other damage is left for a reader to find.
    """
    reader = LogReader(source)
    with located(file=reader.name):
        lines = list(reader.raw_lines())
    # A lone brace closes a pretty-printed event.
    if len(lines) > 1 and lines[-1].strip() not in (b"", b"}") and lines[-1][-1] not in b"\r\n":
        try:
            msgspec.json.decode(lines[-1])
        except _UNREADABLE:
            return lines[:-1], lines[-1]
    return lines, b""


def looks_like_log(start: bytes) -> bool:
    return bool(_OPENING.match(start))


def is_receipt(line: bytes) -> bool:
    return bool(_RECEIPT.match(line))


def check_line(line: bytes, number: int) -> None:
    """Refuse JSON that two programs could read differently: repeated keys, floats, huge numbers."""

    def table(pairs: list[tuple[str, object]]) -> None:
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise UnsoundLog(f"the key {quoted(key)} is given twice", number)
            seen.add(key)

    def refuse(text: str) -> NoReturn:
        raise UnsoundLog(f"{quoted(text)} is not a whole number below 2^53", number)

    def whole(text: str) -> None:
        if len(text) > 17 or abs(int(text)) >= 2**53:
            refuse(text)

    try:
        json.loads(
            line.decode(),
            object_pairs_hook=table,
            parse_int=whole,
            parse_float=refuse,
            parse_constant=refuse,
        )
    except _UNREADABLE as error:
        raise _damaged(error, number) from error


def _check_format(start: object) -> None:
    version = start.get("format") if isinstance(start, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise BadInput(
            f"this log has format {quoted(version)}, and this Affray reads up to {FORMAT}; "
            "upgrade Affray"
        )
    if not isinstance(start, dict) or start.get("type") != "start":
        raise BadInput("a log begins with a `start` event, and this does not; give the whole log")


def _as_hashed(text: bytes, head: bytes, number: int) -> bytes:
    """The line that `text` was before an editor or another JSON writer saved it."""
    line = text + b"\n"
    if line == LINE % (link(head, line[BODY]), line[BODY]):
        return line
    check_line(text, number)
    try:
        envelope = _open_envelope(text)
    except _UNREADABLE as error:
        raise _damaged(error, number) from error
    body = bytes(envelope.event)
    if link(head, body).decode() != envelope.hash:
        with suppress(*_UNREADABLE):
            body = encode(decode(body))
    if (digest := link(head, body)).decode() != envelope.hash:
        raise UnsoundLog(
            "the hash chain breaks here: this line was changed, or lines were dropped, added or "
            "moved just before it",
            number,
        )
    return LINE % (digest, body)


def _join_pretty_printed(rest: Iterator[tuple[int, bytes]]) -> bytes:
    """A pretty-printed object, whose opening brace has been read, on one line."""
    text = bytearray(b"{")
    for _, line in rest:
        text += line.rstrip(b"\r\n") + b" "
        _check_sizes(line=len(text))
        if line.startswith(b"}"):
            break
    return bytes(text)


def _batches(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Lines, a chunk's worth at a time, so that the limits cost nothing per line."""
    size, unfinished = 0, b""
    for chunk in filter(None, chunks):
        size += len(chunk)
        # Unlike text, bytes split at CR and LF only, and JSON strings hold neither.
        lines = (unfinished + chunk).splitlines(keepends=True)
        _check_sizes(log=size, line=len(lines[0]))
        unfinished = b"" if chunk.endswith(b"\n") else lines.pop()
        yield lines
    if unfinished:
        yield [unfinished]


def _bounded(lines: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for line in lines:
        if not isinstance(line, bytes):
            raise BadInput(_NO_SOURCE)
        size += len(line)
        _check_sizes(size, len(line))
        yield line


def _check_sizes(log: int = 0, line: int = 0) -> None:
    if log > MAX_LOG_BYTES:
        raise BadInput(f"this is larger than a log's limit of {MAX_LOG_BYTES >> 30} GiB")
    if line > MAX_LINE_BYTES:
        raise BadInput(f"a line is longer than a log's limit of {MAX_LINE_BYTES >> 20} MiB")


def _damaged(error: Exception, number: int) -> UnsoundLog:
    return UnsoundLog(f"this line is damaged or cut short ({_cause(error)})", number)


def _invalid_event(error: Exception, body: bytes, number: int) -> UnsoundLog:
    problem = f"this line holds no valid event ({_cause(error)})"
    # An unknown type stays unsound, or a forger could use one to escape that verdict.
    if isinstance(error, msgspec.ValidationError) and _is_unknown_type(body):
        problem += "; it may be from a newer release of Affray"
    return UnsoundLog(problem, number)


def _is_unknown_type(body: bytes) -> bool:
    try:
        kind = msgspec.json.decode(body, type=_Typed).type
    except _UNREADABLE:
        return False
    return all(kind != known.__struct_config__.tag for known in get_args(AnyEvent))


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"no valid JSON at column {error.colno}"
    return "it nests too deep" if isinstance(error, RecursionError) else str(error)[:200]
