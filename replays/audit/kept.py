"""A head, a receipt or a copy that someone kept, checked against a log as it goes by."""

import os
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import cast

from affray.engine.hiding.copying import Copier, Lines, sides_of_copy
from affray.engine.hiding.meta import RevealedLog
from affray.events.codec import HASH, encode, event_of
from affray.events.commands import Act, Command, Event, Start
from affray.events.copies import Partial
from affray.events.errors import BadInput, UnsoundLog, quoted
from affray.events.files import StrPath
from affray.events.lenient import convert
from affray.events.log import LogReader, LogSource
from affray.events.receipts import Receipt, Trailer, trailer_of
from affray.replays.audit.report import Audit, Check
from affray.replays.diff import brief, fields_apart
from affray.replays.rerun.rereading import rereadable
from affray.replays.rerun.revealed import is_digest

Entries = Iterable[tuple[int, bytes, Event]]

_MOST_SIDES_TRIED = 4  # up to so many hidden sides, a head is tried against each combination


class Unvouched(Exception):
    """The log is not the one that was vouched for. With no `line`, the receipt is at fault."""

    def __init__(
        self,
        problem: str,
        line: int | None,
        check: Check = "receipt",
        recorded: Event | None = None,
    ) -> None:
        self.problem, self.line, self.check, self.recorded = problem, line, check, recorded


class Kept:
    """All that was kept. Each vouches for the log as it then was, and later lines may follow."""

    def __init__(
        self, head: str | None, receipt: Receipt | StrPath | None, copy: LogSource | None = None
    ) -> None:
        self.head = None if head is None else convert(head, str, "head").strip().lower()
        if self.head is not None and not is_digest(self.head):
            raise BadInput(f"{quoted(head)} is no hash; give all 64 hex digits", "head")
        if isinstance(receipt, str | os.PathLike):
            receipt = Receipt.load(receipt)
        self.receipt = None if receipt is None else convert(receipt, Receipt, "receipt")
        self._receipts: list[Receipt] = []
        self.seat, self.keys = "", tuple[str, ...]()  # of the player whose proof is given
        self.add(Trailer(self.receipt) if self.receipt else None)
        self.copy: list[bytes] | None = None  # with its receipt, to pass on to other audits
        self._saved: list[bytes] = []
        if copy is not None:
            self._saved, signed = _read_saved(copy)
            self.copy = [*self._saved, encode(signed) + b"\n"] if signed else self._saved
            self.add(signed)
        self._watchers: list[_CopyWatcher | _ReceiptWatcher] = []
        self._end = 0  # the line after the last

    def add(self, trailer: Trailer | None) -> None:
        """Take in a receipt, with the seat and keys that a proof gives beside it."""
        if not trailer:
            return
        if not trailer.receipt.length:
            raise BadInput("a receipt for no events vouches for nothing", "receipt")
        self._receipts.append(trailer.receipt)
        if not self.keys:
            self.seat, self.keys = trailer.seat, trailer.seat_keys

    def __bool__(self) -> bool:
        return bool(self.head or self._receipts or self._saved)

    def watch(
        self, log: Entries, start: Start, report: Audit
    ) -> Iterator[tuple[int, bytes, Event]]:
        """Pass each entry on, or raise Unvouched at one that contradicts what was kept."""
        head, revealed = (self.head or "").encode(), RevealedLog()
        self._watchers = [_CopyWatcher(self._saved, start)] if self._saved else []
        self._watchers += [_ReceiptWatcher(receipt, start) for receipt in self._receipts]
        for length, (number, line, event) in enumerate(log, 1):
            for watcher in self._watchers:
                if not watcher.is_done and watcher.take(number, line, event, report):
                    report.vouched = length
            if head and head in (line[HASH], revealed.take(line, event)[HASH]):
                report.head_line, report.vouched = number, length
            self._end = number + 1
            yield number, line, event

    def finish(self, log: LogSource, report: Audit) -> None:
        """Raise Unvouched if a sound log has ended without reaching all that was kept."""
        for watcher in self._watchers:
            watcher.finish(self._end)
        if self.head and not (report.head_line or _is_of_a_copy(self.head, log, report)):
            raise Unvouched(
                "the log ends without reaching the head that was kept: it was cut short or "
                "replaced",
                self._end,
            )
        if any(
            isinstance(watcher, _ReceiptWatcher) and watcher.is_false for watcher in self._watchers
        ):
            raise Unvouched(
                "the receipt's signature is false, so it vouches for nothing. "
                "No fault was found in the log itself",
                None,
            )


class _Shown:
    """A log's lines as shown to one who knows these hidden `sides`. With None, the whole log."""

    def __init__(
        self, start: Start, sides: tuple[str, ...] | None, what: str, *, seedless: bool = False
    ) -> None:
        if start.binds and sides != (start.copy.sides if start.copy else ()):
            whose = "the whole log" if sides is None else "another player's copy"
            raise BadInput(f"this is a player's copy, and the {what} is of {whose}")
        self._copier = None
        if sides is not None and not start.binds:
            self._copier = Copier(start, sides, seedless=seedless)
        self._revealed = RevealedLog()
        self.revealed = b""  # with None, the last line as players get it after the reveal

    def by(self, line: bytes, event: Event) -> Lines:
        if self._copier:
            return self._copier.take(line, event)
        self.revealed = self._revealed.take(line, event)
        return [(line, event)]


class _ReceiptWatcher:
    """Checks that the log reaches the head that the host signed, at the length that it signed."""

    def __init__(self, receipt: Receipt, start: Start) -> None:
        self.is_done = self.is_false = not receipt.verify()
        self._receipt, self._start, self._length = receipt, start, 0

    def take(self, number: int, line: bytes, event: Event, report: Audit) -> bool:
        """Whether it vouches for the log up to here."""
        receipt = self._receipt
        if not self._length:
            _check_signer(receipt, self._start, number)
            self._shown = _Shown(self._start, receipt.sides, "receipt")
        for shown, _ in self._shown.by(line, event):
            self._length += 1
            if self._length != receipt.length:
                continue
            if receipt.head.encode() not in (shown[HASH], self._shown.revealed[HASH]):
                whose = "this line's hash" if shown is line else "the player's head at this line"
                raise Unvouched(
                    f"{whose} is not the head that the host signed: the log was changed here or "
                    "earlier, and hashed again",
                    number,
                )
            self.is_done, report.signer = True, receipt.host_key
            report.receipt_line = number
        return self.is_done

    def finish(self, end: int) -> None:
        if not self.is_done:
            has = "has" if self._receipt.sides is None else "shows the player"
            raise Unvouched(
                f"the log was cut short or replaced: it {has} {self._length:,} events, and the "
                f"host signed for {self._receipt.length:,}",
                end,
            )


class _CopyWatcher:
    """Checks that the log gives, line by line, the copy that a player saved."""

    def __init__(self, lines: list[bytes], start: Start) -> None:
        if (saved := cast("Start", event_of(lines[0]))).fight != start.fight:
            problem = f"the saved copy is of the fight {quoted(saved.fight)}, and the log is of "
            raise Unvouched(problem + quoted(start.fight), 1, "copy")
        sides, seedless = sides_of_copy(lines), saved.seed is None
        self._shown = _Shown(start, sides, "one that was saved", seedless=seedless)
        self._lines, self._length = lines, 0
        self._unseen: tuple[int, Event] | None = None  # the first secret since the last binding
        self._command: tuple[int, Event] = 1, start
        self.is_done = False

    def take(self, number: int, line: bytes, event: Event, report: Audit) -> bool:
        shown = self._shown.by(line, event)[: len(self._lines) - self._length]
        if isinstance(event, Command):
            self._command = number, event
        if not shown and isinstance(event, Command):
            self._unseen = self._unseen or (number, event)
        if isinstance(event, Act) and not any(isinstance(seen, Act) for _, seen in shown):
            report.unseen_acts.append(number)
        for copied, seen in shown:
            if (saved := self._lines[self._length]) not in (copied, self._shown.revealed):
                raise self._mismatch(number, event, seen, event_of(saved))
            self._length += 1
            if isinstance(seen, Command) or (isinstance(seen, Partial) and seen.of == "gm"):
                self._unseen = None
            report.copy_line = number
        self.is_done = self._length == len(self._lines)
        return self.is_done

    def _mismatch(self, number: int, event: Event, seen: Event, saved: Event) -> Unvouched:
        there = f"line {self._length + 1} of the saved copy"
        apart = [one for one in fields_apart(saved, seen) if not one.path.endswith("binds")]
        if isinstance(seen, Partial) and seen.of == "gm":  # which comes with its consequence
            number, event = self._command
        if _kind(seen) != _kind(saved) or type(seen) is not type(saved):
            problem = f"this shows the player `{_kind(seen)}`, where {there} has `{_kind(saved)}`"
        elif apart:
            path, was, now = apart[0].path.removeprefix("shown."), apart[0].a, apart[0].b
            problem = f"this shows the player `{path}` {brief(now)}, where {there} has {brief(was)}"
        else:
            first, event = self._unseen or (number, event)
            place = "here" if first == number else f"from here to line {number}"
            problem = (
                f"this is not the log that the host was bound to at {there}: something that was "
                f"hidden from the player has been changed, added or dropped {place}"
            )
            number = first
        return Unvouched(problem, number, "copy", event)

    def finish(self, end: int) -> None:
        if not self.is_done:
            problem = f"the log was cut short: the saved copy goes on past its line {self._length}"
            raise Unvouched(problem, end, "copy")


def _kind(event: Event) -> str:
    return event.of if isinstance(event, Partial) else event.type


def _read_saved(copy: LogSource) -> tuple[list[bytes], Trailer | None]:
    with rereadable(copy) as source:
        try:
            return [line for _, line, _ in LogReader(source)], trailer_of(source)
        except UnsoundLog as error:
            problem = f"the saved copy is itself damaged, so it proves nothing: {error.problem}"
            raise BadInput(problem, f"line {error.line}", error.file) from None


def _is_of_a_copy(head: str, log: LogSource, report: Audit) -> bool:
    """Whether a head is that of some player's copy. It does not say whose, so each is tried."""
    if report.copy:
        return False
    hidden = report.hidden
    counts = range(len(hidden) + 1) if len(hidden) <= _MOST_SIDES_TRIED else (0, 1, len(hidden))
    viewers = [(sides, True) for count in counts for sides in combinations(hidden, count)]
    for sides, seedless in [*viewers, ((), False)]:
        copier = None
        for length, (number, line, event) in enumerate(LogReader(log), 1):
            copier = copier or Copier(cast("Start", event), sides, seedless=seedless)
            if any(shown[HASH].decode() == head for shown, _ in copier.take(line, event)):
                report.head_line, report.vouched = number, max(report.vouched, length)
                return True
    return False


def _check_signer(receipt: Receipt, start: Start, number: int) -> None:
    if start.host_key not in (None, receipt.host_key):
        raise Unvouched(
            f"the receipt is signed by another key, {receipt.host_key}, than the host's that "
            f"the log names, {start.host_key}",
            number,
        )
    if receipt.fight != start.fight:
        raise Unvouched(
            f"the receipt is for the fight {quoted(receipt.fight)}, and the log is of "
            f"{quoted(start.fight)}",
            number,
        )
