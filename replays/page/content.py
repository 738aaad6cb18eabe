"""What a replay page is told: the log's bytes, and all that only Python can say about them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from affray.events.codec import encode
from affray.events.errors import BadInput, UnsoundLog, located
from affray.events.files import encoding_of, using
from affray.events.log import LogSource
from affray.replays.audit import Audit, Finding, audit
from affray.replays.explain import Reason, explanations
from affray.replays.folding import read_log, states
from affray.replays.luck import Luck, luck

MAX_PAGE_LOG_BYTES = 32 << 20


class Verdict(Struct):
    sound: bool
    complete: bool
    verdict: str
    line: int | None
    problem: str | None
    expected: str | None
    findings: list[Finding]


class Told(Struct, array_like=True):
    """Neighbouring lines share most of their `reasons` and `rules`, so those are indexes."""

    line: int
    sentence: str
    reasons: list[int]
    rules: list[int]
    undone_by: int | None


class Content(Struct):
    """`restored` is the log with its lines as they were hashed, if an editor has changed that."""

    name: str
    log: bytes
    restored: bytes | None
    audit: Verdict
    luck: Luck | None
    lines: list[Told]
    reasons: list[Reason]
    rules: list[str]


def content_of(source: LogSource) -> Content:
    file = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    with located(file=file):
        exact = _bytes_of(source)
        lines = _lines_of(exact)
        report = audit(lines)
    hashed = _as_hashed(lines)
    usable = _usable(hashed)
    reasons: dict[Reason, int] = {}
    rules: dict[str, int] = {}
    told = [
        Told(
            each.line,
            each.sentence,
            [reasons.setdefault(reason, len(reasons)) for reason in each.reasons],
            [rules.setdefault(rule, len(rules)) for rule in each.rules],
            each.undone_by,
        )
        for each in (explanations(hashed[:usable]) if usable else ())
    ]
    restored = b"".join(hashed)
    return Content(
        name=Path(file).name.encode(errors="replace").decode() or "fight.jsonl",
        log=exact,
        restored=None if restored == exact else restored,
        audit=_verdict(report),
        luck=luck(hashed) if report.sound else None,
        lines=told,
        reasons=list(reasons),
        rules=list(rules),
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
    joined = bytearray()
    for line in lines:
        if not isinstance(line, bytes):
            raise BadInput("give a log as a path, or as its lines in bytes")
        if joined and not joined.endswith((b"\n", b"\r")):
            joined += b"\n"
        joined += line
        if len(joined) > MAX_PAGE_LOG_BYTES:
            break
    return bytes(joined)


def _lines_of(exact: bytes) -> list[bytes]:
    if (encoding := encoding_of(exact)) != "utf-8-sig":
        exact = exact.decode(encoding, errors="replace").encode()
    return exact.splitlines(keepends=True)


def _as_hashed(lines: list[bytes]) -> list[bytes]:
    """Each line as it was hashed and under its own number, and from any bad line on as it is."""
    hashed: list[bytes] = []

    def pad_to(number: int) -> None:
        hashed.extend([b"\n"] * (number - 1 - len(hashed)))

    try:
        for number, line, _ in read_log(lines):
            pad_to(number)
            hashed.append(line)
    except UnsoundLog as error:
        pad_to(error.line)
        hashed += lines[error.line - 1 :]
    return hashed


def _usable(lines: list[bytes]) -> int:
    """How many lines can be folded. A forgery that keeps the chain is shown to its end."""
    usable = 0
    with suppress(UnsoundLog):
        for number, _, _ in states(lines):
            usable = number
    return usable


def _verdict(report: Audit) -> Verdict:
    return Verdict(
        sound=report.sound,
        complete=report.complete,
        verdict=report.verdict,
        line=report.line,
        problem=report.problem,
        expected=encode(report.expected).decode() if report.expected else None,
        findings=report.findings(),
    )
