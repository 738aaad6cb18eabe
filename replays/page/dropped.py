"""What verify.html does with the files that it is given. It runs this under Pyodide."""

from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

from affray.events.commands import Start
from affray.events.errors import AffrayError, BadInput, UnsoundLog, located
from affray.events.files import as_utf8, decode_text
from affray.events.log import looks_like_log
from affray.events.receipts import Receipt
from affray.replays.folding import read_log
from affray.replays.page.content import content_of
from affray.replays.page.lines import Lines
from affray.replays.page.verdict import verdict_of

File = tuple[str, bytes]  # its name, and what it holds

_TAKEN_FOR = {
    "receipt": "a receipt",
    "copy": "your saved copy",
    "parent": "this what-if's parent",
    "earlier": "the fight that this one follows",
}
_PEEK = 4096


class _Log(NamedTuple):
    name: str
    data: bytes
    is_from_page: bool = False

    @property
    def lines(self) -> Lines:
        return Lines(as_utf8(self.data))

    @property
    def start(self) -> Start | None:
        """Its first event, unless that is damaged, which the audit will say."""
        with located(file=self.name):
            try:
                _, _, event = next(iter(read_log(self.lines)))
            except UnsoundLog:
                return None
        return event if isinstance(event, Start) else None


def examine(sent: Sequence[File], kept: Sequence[File] = (), head: str = "") -> Iterator[str]:
    """Reports in JSON: the `audit` as soon as it is known, and then the replay's `content`.

    Either may give way to a `refusal`.
    """
    try:
        yield from _reports(sent, kept, head)
    except AffrayError as error:
        yield _json(refusal=str(error))


def _reports(sent: Sequence[File], kept: Sequence[File], head: str) -> Iterator[str]:
    given = [(name, _classified(name, bytes(data))) for name, data in (*sent, *kept)]
    log = _to_audit([file for _, file in given[: len(sent)]])
    notes = ["Only the log was taken from this page."] if log.is_from_page else []
    beside: dict[str, Any] = {}
    for name, file in given:
        if file is not log:
            role = "receipt" if isinstance(file, Receipt) else _role(file, log)
            if role in beside:
                raise BadInput(f"another file is {_TAKEN_FOR[role]} too; give one", file=name)
            beside[role] = file if isinstance(file, Receipt) else file.lines
            notes.append(f"{name} was taken for {_TAKEN_FOR[role]}.")
    parent = beside.pop("parent", None)
    with located(file=log.name):
        verdict = verdict_of(log.lines, head=head or None, **beside)
    yield _json(name=log.name, beside=notes, audit=verdict, doing="Making the replay")
    content = content_of([log.data], parent, verdict)
    content.name = f"{PurePath(log.name).stem}.jsonl" if log.is_from_page else log.name
    yield b"".join([b'{"content":', *content.as_json(), b"}"]).decode()


def _json(**report: object) -> str:
    return msgspec.json.encode(report).decode()


def _classified(name: str, data: bytes) -> _Log | Receipt:
    """By what a file holds, since chats rename files. The audit refuses what is no log."""
    opening = as_utf8(data[:_PEEK]).removeprefix(b"\xef\xbb\xbf").lstrip()
    with located(file=name):
        if opening.startswith(b"<"):
            return _Log(name, _log_in_page(decode_text(data)), is_from_page=True)
        if b'"signature"' in opening and not looks_like_log(opening):
            return _receipt(data)
    return _Log(name, data)


def _receipt(data: bytes) -> Receipt:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "receipt.json")).write_bytes(data)
        try:
            return Receipt.load(file)
        except BadInput as error:
            raise BadInput(error.problem, error.place) from error


def _to_audit(sent: list[_Log | Receipt]) -> _Log:
    logs = [file for file in sent if isinstance(file, _Log)]
    if not logs:
        raise BadInput("a receipt needs the log that it is for; give it as what you kept")
    if len(logs) > 1:
        logs = [log for log in logs if not _is_copy(log.start)]
    if len(logs) != 1:
        raise BadInput("give one log as what you were sent, and any other as what you kept")
    return logs[0]


def _is_copy(start: Start | None) -> bool:
    return bool(start and start.copy)


def _role(other: _Log, log: _Log) -> str:
    """The argument that a second log is. One that was saved of the same fight starts alike."""
    start, its = log.start, other.start
    if not its:
        raise BadInput("its first line is damaged, so nothing can be held to it", file=other.name)
    if start and not _is_copy(its):
        if start.follows and start.follows != its.follows:
            return "earlier"
        if start.parent and start.parent != its.parent:
            return "parent"
    return "copy"


class _PageData(msgspec.Struct):
    log: bytes


class _DataScripts(HTMLParser):
    """Gathers the text of each script with the id `data`."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []
        self._is_inside = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_inside = tag == "script" and ("id", "data") in attrs
        self.found += [""] * self._is_inside

    def handle_endtag(self, tag: str) -> None:
        self._is_inside = False

    def handle_data(self, data: str) -> None:
        if self._is_inside:
            self.found[-1] += data


def _log_in_page(html: str) -> bytes:
    page = _DataScripts()
    page.feed(html)
    try:
        [data] = page.found
        return msgspec.json.decode(data, type=_PageData).log
    except (ValueError, RecursionError) as error:
        raise BadInput(
            "this is not a replay page with one log in it; ask for the log itself"
        ) from error
