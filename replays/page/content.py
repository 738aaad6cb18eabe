"""What a replay page is told: the log's bytes, and all that only Python can say about them."""

import os
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from pathlib import PurePath

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from affray.events.errors import BadInput, located
from affray.events.files import as_utf8
from affray.events.log import LogSource
from affray.replays.explain import Reason
from affray.replays.explain.rewinds import Rewinds
from affray.replays.explain.tracing import by_round
from affray.replays.luck import luck
from affray.replays.page.fortunes import Fortunes, fortunes_of
from affray.replays.page.lines import Lines, as_hashed, bytes_of, folded_length
from affray.replays.page.verdict import Verdict, verdict_of
from affray.replays.whatif import compare

_BASE64_AT_ONCE = 3 << 16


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


class WhatIf(Struct):
    """A branch beside its parent. `parting` and `new_rolls` are lines of the branch."""

    sentences: list[str]
    fates: tuple[tuple[str, str, str], ...]  # who ends otherwise, how it was, and how it is
    misfits: tuple[str, ...]
    parting: int | None
    new_rolls: tuple[int, ...]
    improvised_from: int | None


class Content(Struct):
    """`restored` is the log with its lines as they were hashed, if an editor has changed that."""

    name: str
    log: bytes
    restored: bytes | None
    audit: Verdict
    luck: Fortunes | None
    whatif: WhatIf | None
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


def content_of(
    source: LogSource, parent: LogSource | None = None, verdict: Verdict | None = None
) -> Content:
    """It audits the log, unless it is given the `verdict`."""
    file = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    with located(file=file):
        exact = bytes_of(source)
        text = as_utf8(exact)
        verdict = verdict or verdict_of(Lines(text))
    hashed = as_hashed(text)
    usable, damage = folded_length(Lines(hashed))
    is_playable = verdict.sound and verdict.audited and not verdict.copy
    return Content(
        name=name_for(file),
        log=exact,
        restored=None if hashed == exact else hashed,
        audit=verdict,
        luck=fortunes_of(luck([Lines(hashed)])) if is_playable else None,
        whatif=None if damage else _whatif(Lines(hashed), parent if is_playable else None),
        explained=Explained(Lines(hashed, usable) if usable else None),
    )


def name_for(file: str) -> str:
    """What the log is called when it is downloaded. A page's maker chooses no more than this."""
    stem = PurePath(file).stem.encode(errors="replace").decode()
    return f"{stem or 'fight'}.jsonl"


def _whatif(branch: Lines, parent: LogSource | None) -> WhatIf | None:
    if found := compare(branch, parent):
        parting = found.parting.branch_line if found.parting else None
        sentences = replace(found, fates=(), misfits=()).lines()
        return WhatIf(
            sentences, found.fates, found.misfits, parting, found.new_rolls, found.improvised_from
        )
    if parent is not None:
        raise BadInput("this is no what-if, so it has no parent")
    return None
