"""What each file that verify.html is given is, and how it stands to the log that was sent."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from affray.events.commands import Start
from affray.events.errors import BadInput, UnsoundLog, located, quoted
from affray.events.files import as_utf8, decode_text
from affray.events.log import is_receipt, looks_like_log
from affray.events.receipts import Receipt
from affray.replays.folding import read_log
from affray.replays.page.comparing import SentPage
from affray.replays.page.lines import Lines, as_hashed

Role = Literal["receipt", "copy", "parent", "earlier"]

_PEEK = 4096


class GivenLog(NamedTuple):
    """`start` is None if the first line is damaged, which the audit will say."""

    name: str
    data: bytes
    start: Start | None
    page: SentPage | None

    @property
    def lines(self) -> Lines:
        return Lines(as_utf8(self.data))

    @property
    def is_copy(self) -> bool:
        return bool(self.start and (self.start.copy or self.start.binds))

    def has(self, head: str | None) -> bool:
        return head is not None and any(head.encode() in line for line in self.lines)

    def is_start_of(self, longer: Lines) -> bool:
        own, other = (as_hashed(b"".join(lines)).splitlines() for lines in (self.lines, longer))
        own = [line for line in own if not is_receipt(line)]
        return own == other[: len(own)]


class GivenReceipt(NamedTuple):
    name: str
    receipt: Receipt


Given = GivenLog | GivenReceipt


def classified(name: str, data: bytes) -> Given:
    """By what a file holds, since chats rename files."""
    opening = as_utf8(data[:_PEEK]).removeprefix(b"\xef\xbb\xbf").lstrip()
    with located(file=name):
        if b'"signature"' in opening and not (opening[:1] == b"<" or looks_like_log(opening)):
            return GivenReceipt(name, _receipt(data))
        page = SentPage(decode_text(data)) if opening[:1] == b"<" else None
        data = page.log if page else data
        return GivenLog(name, data, _start(data), page)


def _start(data: bytes) -> Start | None:
    try:
        _, _, event = next(iter(read_log(Lines(as_utf8(data)))))
    except UnsoundLog:
        return None
    return event if isinstance(event, Start) else None


def _receipt(data: bytes) -> Receipt:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "receipt.json")).write_bytes(data)
        try:
            return Receipt.load(file)
        except BadInput as error:
            raise BadInput(error.problem, error.place) from error


def to_audit(sent: list[Given], kept: list[Given]) -> GivenLog:
    logs = [file for file in sent if isinstance(file, GivenLog)]
    if not logs and any(isinstance(file, GivenLog) for file in kept):
        raise _swapped(f"{sent[0].name} is a receipt, which is something that you kept")
    if not logs:
        raise BadInput("a receipt needs the log that it is for; give it as what you kept")
    if len(logs) > 1:
        logs = [log for log in logs if not log.is_copy]
    if len(logs) != 1:
        raise BadInput("give one log as what you were sent, and any other as what you kept")
    return logs[0]


def role_of(other: Given, log: GivenLog) -> Role:
    """The argument of the audit that a kept file is. One that cannot be any is refused."""
    if isinstance(other, GivenReceipt):
        if log.start and other.receipt.fight != log.start.fight:
            raise _different(other, log, _by_id(other.receipt.fight, log.start.fight))
        return "receipt"
    if not other.start:
        raise BadInput("its first line is damaged, so nothing can be held to it", file=other.name)
    if not log.start:
        return "copy"
    if role := _built_on(log, other):
        return role
    if _built_on(other, log):
        raise _swapped(f"{other.name} builds on {log.name}")
    if how := _as_another_fight(other.start, log.start):
        raise _different(other, log, how)
    if log.is_copy and not other.is_copy:
        raise _swapped(f"{log.name} is a player's copy, and {other.name} is the whole log")
    return "copy"


def _built_on(later: GivenLog, earlier: GivenLog) -> Role | None:
    assert later.start
    assert earlier.start
    follows, parent = later.start.follows, later.start.parent
    if parent and parent != earlier.start.parent and earlier.has(parent.head):
        return "parent"
    if not follows or follows == earlier.start.follows:
        return None
    if follows.fight and follows.fight == earlier.start.fight != later.start.fight:
        return "earlier"
    return "earlier" if earlier.has(follows.head) or earlier.has(follows.revealed) else None


def _as_another_fight(one: Start, other: Start) -> str:
    """How two first lines show that they are not of one fight, if they do."""
    if one.parent != other.parent:
        return "a what-if is a fight of its own"
    if one.fight or other.fight:
        return _by_id(one.fight, other.fight) if one.fight != other.fight else ""
    if one.ruleset != other.ruleset or _cast(one) != _cast(other):
        return "they have other rulesets or combatants"
    if None not in (one.seed, other.seed) and one.seed != other.seed:
        return "they have other seeds"
    return ""


def _cast(start: Start) -> set[str]:
    """Those whom every player sees at the start."""
    outlines = start.copy.outlines if start.copy else ()
    return {one.id for one in start.roster if not one.reserve} | {one.id for one in outlines}


def _by_id(one: str, other: str) -> str:
    return "their ids are " + " and ".join(quoted(id) if id else "none" for id in (one, other))


def _different(other: Given, log: GivenLog, how: str) -> BadInput:
    return BadInput(
        f"{other.name} and {log.name} are of different fights: {how}. Remove {other.name}, "
        f"unless it is of the fight that {log.name} was said to be"
    )


def _swapped(why: str) -> BadInput:
    return BadInput(f"the two boxes are swapped: {why}")
