"""What verify.html does with the files that it is given. It runs this under Pyodide."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import msgspec
from msgspec.structs import replace

from affray.events.errors import AffrayError, BadInput, located
from affray.replays.page.comparing import Compared
from affray.replays.page.content import content_of, name_for
from affray.replays.page.given import GivenLog, Role, classified, role_of, to_audit
from affray.replays.page.lines import Lines
from affray.replays.page.verdict import Verdict, verdict_of

File = tuple[str, bytes]  # its name, and what it holds

_NEXT = "Making the replay"
_TAKEN_FOR: dict[Role, str] = {
    "receipt": "a receipt",
    "copy": "your saved copy",
    "parent": "this what-if's parent",
    "earlier": "the fight that this one follows",
}


def examine(sent: Sequence[File], kept: Sequence[File] = (), head: str = "") -> Iterator[str]:
    """Reports in JSON: the `audit` as soon as it is known, and then the replay's `content`.

    Either may give way to a `refusal`.
    """
    try:
        yield from _reports(sent, kept, head)
    except AffrayError as error:
        yield _json(refusal=str(error))


def _reports(sent: Sequence[File], kept: Sequence[File], head: str) -> Iterator[str]:
    given = [classified(name, bytes(data)) for name, data in (*sent, *kept)]
    log = to_audit(given[: len(sent)], given[len(sent) :])
    beside, notes = defaultdict[Role, list[Any]](list), []
    for file in given:
        if file is not log:
            role = role_of(file, log)
            if role in ("parent", "earlier") and beside[role]:
                raise BadInput(f"another file is {_TAKEN_FOR[role]} too; give one", file=file.name)
            beside[role].append(file.lines if isinstance(file, GivenLog) else file.receipt)
            notes.append(f"{file.name} was taken for {_TAKEN_FOR[role]}.")
    parent = next(iter(beside["parent"]), None)
    with located(file=log.name):
        verdict = _held_to(log, beside, head)
    notes += _innocent_causes(verdict, log, beside["copy"])
    said, page = verdict.verdict, ""
    if log.page:
        verdict, said, page = _with_page(verdict, log.page.compare(parent))
    yield _json(name=log.name, said=said, page=page, beside=notes, audit=verdict, doing=_NEXT)
    content = content_of([log.data], parent, verdict)
    content.name = name_for(log.name)
    yield b"".join([b'{"content":', *content.as_json(), b"}"]).decode()


def _held_to(log: GivenLog, beside: dict[Role, list[Any]], head: str) -> Verdict:
    """The first unsound verdict, or else the one for which most was vouched."""
    earlier = next(iter(beside["earlier"]), None)
    receipts = sorted(beside["receipt"], key=lambda receipt: -receipt.length) or [None]
    copies = sorted(beside["copy"], key=lambda lines: -sum(1 for _ in lines))
    verdicts = [
        verdict_of(log.lines, head=head or None, receipt=receipt, copy=copy, earlier=earlier)
        for receipt, copy in zip_longest(receipts, copies)
    ]
    return min(verdicts, key=lambda verdict: verdict.sound)


def _innocent_causes(verdict: Verdict, log: GivenLog, copies: list[Lines]) -> Iterator[str]:
    """Slips of the reader's that look just like a log that was changed."""
    if not any(one.standing == "failed" and one.topic in _TAKEN_FOR for one in verdict.findings):
        return
    if any(map(log.is_start_of, copies)):
        yield "If the longer file is the one that you were sent, the two boxes are swapped."
    elif log.start and not log.start.fight:
        yield "This fight has no id, so make sure that what you kept is not of a different fight."


def _with_page(verdict: Verdict, compared: Compared) -> tuple[Verdict, str, str]:
    """The verdict on a page, its heading, and what there is to say of the page itself."""
    if compared.page == "same":
        return verdict, verdict.verdict, "The page is exactly what its log gives."
    advice = "Go by the replay below, which was made here from that log."
    if compared.page == "differs":
        return (
            replace(verdict, tone="bad", badge="the page is not what its log gives"),
            "this page is not what its log gives",
            f"{compared.why} The log inside it is {verdict.verdict}. {advice}",
        )
    tone = "doubt" if verdict.sound else "bad"
    return (
        replace(verdict, tone=tone, badge=f"{verdict.badge} (the log alone)"),
        f"this page is not cleared; the log inside it is {verdict.verdict}",
        f"The page could not be compared with its log, since {compared.why}. "
        f"So the verdict is about its log alone. {advice}",
    )


def _json(**report: object) -> str:
    return msgspec.json.encode(report).decode()
