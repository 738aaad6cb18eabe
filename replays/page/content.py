"""What a replay page is told: the log's bytes, and all that only Python can say about them."""

import os
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct

from affray.engine.rulesets import MissingRuleset
from affray.events.codec import encode
from affray.events.errors import BadInput, UnsoundLog, located
from affray.events.files import encoding_of, using
from affray.events.log import LogSource
from affray.replays.audit import Finding, audit
from affray.replays.explain import Reason
from affray.replays.explain.branches import beside_parent
from affray.replays.explain.rewinds import Rewinds
from affray.replays.explain.tracing import by_round
from affray.replays.folding import read_log, states
from affray.replays.luck import Luck, luck

MAX_PAGE_LOG_BYTES = 32 << 20
_BASE64_AT_ONCE = 3 << 16


class Verdict(Struct):
    """A log is not `audited` without its ruleset. It is then `sound` if its chain holds."""

    sound: bool
    complete: bool
    verdict: str
    line: int | None = None
    problem: str | None = None
    expected: str | None = None
    findings: list[Finding] = []
    audited: bool = True


class Told(Struct, array_like=True):
    """Neighbouring lines share most of their `reasons` and `rules`, so those are indexes."""

    line: int
    sentence: str
    reasons: list[int]
    rules: list[int]
    undone_by: int | None = None


class Explained:
    """Every line's explanation. Each round's are kept packed, as they far outweigh the log."""

    def __init__(self, log: LogSource | None) -> None:
        self.rules: dict[str, int] = {}
        self._rewinds = Rewinds()
        self._lines: list[bytes] = []
        self._reasons: list[bytes] = []
        count = 0
        for explanations in by_round(log, self._rewinds) if log else ():
            reasons: dict[Reason, int] = {}
            told = [
                Told(
                    each.line,
                    each.sentence,
                    [reasons.setdefault(reason, count + len(reasons)) for reason in each.reasons],
                    [self.rules.setdefault(rule, len(self.rules)) for rule in each.rules],
                )
                for each in explanations
            ]
            count += len(reasons)
            self._lines.append(zlib.compress(msgspec.json.encode(told), 1))
            self._reasons.append(zlib.compress(msgspec.json.encode(list(reasons)), 1))

    def lines(self) -> Iterator[bytes]:
        """A JSON array for each round, as are the `reasons`."""
        for packed in self._lines:
            told = msgspec.json.decode(zlib.decompress(packed), type=list[Told])
            for one in told:
                one.undone_by = self._rewinds.undone_by.get(one.line)
            yield msgspec.json.encode(told)

    def reasons(self) -> Iterator[bytes]:
        return map(zlib.decompress, self._reasons)


class Content(Struct):
    """`restored` is the log with its lines as they were hashed, if an editor has changed that.

    `whatif` sets a branch beside its parent, in sentences.
    """

    name: str
    log: bytes
    restored: bytes | None
    audit: Verdict
    luck: Luck | None
    whatif: list[str]
    explained: Explained

    def as_json(self) -> Iterator[bytes]:
        """One object, in pieces, so that no large part is ever held twice."""
        small = {name: getattr(self, name) for name in ("name", "audit", "luck", "whatif")}
        yield msgspec.json.encode(small | {"rules": list(self.explained.rules)})[:-1]
        yield from _as_base64(b"log", self.log)
        yield from _as_base64(b"restored", self.restored)
        yield from _as_one_array(b"lines", self.explained.lines())
        yield from _as_one_array(b"reasons", self.explained.reasons())
        yield b"}"


def _as_base64(key: bytes, data: bytes | None) -> Iterator[bytes]:
    if data is None:
        yield b',"%b":null' % key
        return
    yield b',"%b":"' % key
    for start in range(0, len(data), _BASE64_AT_ONCE):
        yield b64encode(data[start : start + _BASE64_AT_ONCE])
    yield b'"'


def _as_one_array(key: bytes, arrays: Iterable[bytes]) -> Iterator[bytes]:
    yield b',"%b":[' % key
    for index, array in enumerate(arrays):
        yield b"," * bool(index) + array[1:-1]
    yield b"]"


class _Lines:
    """The first so many lines of some bytes, to be read again and again with no list of them."""

    def __init__(self, data: bytes, most: int | None = None) -> None:
        self._data, self._most = data, most

    def __iter__(self) -> Iterator[bytes]:
        lines = (line for run in BytesIO(self._data) for line in run.splitlines(keepends=True))
        return islice(lines, self._most)


def content_of(source: LogSource, parent: LogSource | None = None) -> Content:
    file = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    with located(file=file):
        exact = _bytes_of(source)
        text = _as_utf8(exact)
        verdict = _audited(_Lines(text))
    hashed = _as_hashed(text)
    usable, damage = _usable(_Lines(hashed))
    if damage and not verdict.audited:
        verdict = _unsound(damage, verdict)
    is_weighed = verdict.sound and verdict.audited
    return Content(
        name=Path(file).name.encode(errors="replace").decode() or "fight.jsonl",
        log=exact,
        restored=None if hashed == exact else hashed,
        audit=verdict,
        luck=luck([_Lines(hashed)]) if is_weighed else None,
        whatif=beside_parent(_Lines(hashed), parent),
        explained=Explained(_Lines(hashed, usable) if usable else None),
    )


def _bytes_of(source: LogSource) -> bytes:
    if isinstance(source, str | os.PathLike):
        with using(source), Path(source).open("rb") as file:
            exact = file.read(MAX_PAGE_LOG_BYTES + 1)
    else:
        exact = _joined(source if isinstance(source, Iterable) else [source])
    if len(exact) > MAX_PAGE_LOG_BYTES:
        raise BadInput(
            f"a page holds a log of up to {MAX_PAGE_LOG_BYTES >> 20} MiB, and this is larger; "
            "`affray replay` and `affray explain` read it in the terminal"
        )
    return exact


def _joined(lines: Iterable[object]) -> bytes:
    joined = BytesIO()
    is_open = False  # the last line has no ending
    for line in lines:
        if not isinstance(line, bytes):
            raise BadInput("give a log as a path, or as its lines in bytes")
        joined.write(b"\n" * is_open + line)
        is_open = bool(line) and not line.endswith((b"\n", b"\r"))
        if joined.tell() > MAX_PAGE_LOG_BYTES:
            break
    return joined.getvalue()


def _as_utf8(exact: bytes) -> bytes:
    if (encoding := encoding_of(exact)) == "utf-8-sig":
        return exact
    return exact.decode(encoding, errors="replace").encode()


def _as_hashed(text: bytes) -> bytes:
    """Each line as it was hashed and under its own number, and from any bad line on as it is."""
    hashed, count = BytesIO(), 0
    try:
        for number, line, _ in read_log(_Lines(text)):
            hashed.write(b"\n" * (number - 1 - count) + line)
            count = number
    except UnsoundLog as error:
        hashed.write(b"\n" * (error.line - 1 - count))
        hashed.writelines(islice(_Lines(text), error.line - 1, None))
    return text if (restored := hashed.getvalue()) == text else restored


def _usable(lines: _Lines) -> tuple[int, UnsoundLog | None]:
    """How many lines can be folded, and why no more. A forgery may be shown to its end."""
    usable = 0
    try:
        for number, _, _ in states(lines):
            usable = number
    except UnsoundLog as error:
        return usable, error
    return usable, None


def _audited(lines: _Lines) -> Verdict:
    try:
        report = audit(lines)
    except MissingRuleset as missing:
        problem = missing.problem.partition(";")[0]  # the advice after it is for the page's maker
        verdict, text = f"not audited: {problem}", f"No rule or die was checked, since {problem}."
        findings = [Finding("rules", "unshown", text)]
        return Verdict(True, False, verdict, findings=findings, audited=False)
    return Verdict(
        sound=report.sound,
        complete=report.complete,
        verdict=report.verdict,
        line=report.line,
        problem=report.problem,
        expected=encode(report.expected).decode() if report.expected else None,
        findings=report.findings(),
    )


def _unsound(damage: UnsoundLog, unaudited: Verdict) -> Verdict:
    """What shows without the ruleset."""
    line, problem = damage.line, damage.problem
    findings = [Finding("chain", "failed", f"Line {line}: {problem}.", line), *unaudited.findings]
    verdict = f"unsound at line {line}: {problem}"
    return Verdict(False, False, verdict, line, problem, findings=findings, audited=False)
