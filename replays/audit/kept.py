"""A head or a receipt that someone kept, checked against a log as it goes by."""

import os
from collections.abc import Iterator

from affray.events.codec import HASH
from affray.events.commands import Event, Start
from affray.events.errors import BadInput, quoted
from affray.events.files import StrPath
from affray.events.lenient import convert
from affray.events.receipts import Receipt
from affray.replays.audit.report import Audit
from affray.replays.rerun import Rerun
from affray.replays.rerun.revealed import is_digest


class Unvouched(Exception):
    """The log is not the one that was vouched for. With no `line`, the receipt is at fault."""

    def __init__(self, problem: str, line: int | None) -> None:
        self.problem = problem
        self.line = line


class Kept:
    """A log may have grown since either was taken: each vouches for the lines up to its own."""

    def __init__(self, head: str | None, receipt: Receipt | StrPath | None) -> None:
        self.head = None if head is None else convert(head, str, "head").strip().lower()
        if self.head is not None and not is_digest(self.head):
            raise BadInput(f"{quoted(head)} is no hash; give all 64 hex digits", "head")
        if isinstance(receipt, str | os.PathLike):
            receipt = Receipt.load(receipt)
        self.receipt = None if receipt is None else convert(receipt, Receipt, "receipt")
        if self.receipt and not self.receipt.length:
            raise BadInput("a receipt for no events vouches for nothing", "receipt")

    def __bool__(self) -> bool:
        return bool(self.head or self.receipt)

    def watch(self, rerun: Rerun, report: Audit) -> Iterator[tuple[int, bytes, Event]]:
        receipt, length, number = self.receipt, 0, 0
        head = (self.head or "").encode()
        signed = receipt if receipt and receipt.verify() else None
        for length, (number, line, event) in enumerate(rerun, 1):
            if signed and length == 1:
                _check_signer(signed, rerun.state.start, number)
            if signed and length == signed.length:
                if line[HASH].decode() != signed.head:
                    raise Unvouched(
                        "this line's hash is not the head that the host signed: the log was "
                        "changed here or earlier, and hashed again",
                        number,
                    )
                report.receipt_line, report.signer, report.vouched = number, signed.host_key, length
            if line[HASH] == head:
                report.head_line, report.vouched = number, length
            yield number, line, event
        if rerun.difference:
            return
        if signed and length < signed.length:
            raise Unvouched(
                f"the log was cut short or replaced: it has {length:,} events, and the host "
                f"signed for {signed.length:,}",
                number + 1,
            )
        if head and not report.head_line:
            raise Unvouched(
                "the log ends without reaching the head that was kept: it was cut short or "
                "replaced",
                number + 1,
            )
        if receipt and not signed:
            raise Unvouched(
                "the receipt's signature is false, so it vouches for nothing. "
                "No fault was found in the log itself",
                None,
            )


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
