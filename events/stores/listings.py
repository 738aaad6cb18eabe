"""What a store knows of a fight without reading its log, and how fights are picked by it."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from affray.events.codec import BODY
from affray.events.limits import Name, Text, Whole
from affray.events.record import Record

MAX_LABELS = 100

Outcome = Literal["ongoing", "won", "draw"]
FightLabels = Annotated[dict[Name, Text], Meta(max_length=MAX_LABELS)]


class Summary(Struct, frozen=True):
    """The part of a listing that changes seldom."""

    title: str = ""
    ruleset: str = ""
    outcome: Outcome | None = None
    winner: str | None = None
    final: bool = False
    labels: dict[str, str] = {}

    def terms(self) -> set[bytes]:
        return _terms(self)


class Listing(Struct, frozen=True):
    """A stored fight. Times are in milliseconds. What a store does not know is empty or null."""

    fight: str
    ended: bool
    created: int | None = None
    updated: int | None = None
    title: str = ""
    ruleset: str = ""
    outcome: Outcome | None = None
    winner: str | None = None
    final: bool = False
    labels: dict[str, str] = {}


def listing_of(
    fight: str, ended: bool, created: int | None, updated: int | None, summary: Summary
) -> Listing:
    fields: dict[str, Any] = msgspec.structs.asdict(summary) | {"labels": dict(summary.labels)}
    return Listing(fight, bool(ended), created, updated, **fields)


class Filter(Record, frozen=True):
    """The fights that have all of what is given. Times are in milliseconds."""

    labels: FightLabels = {}
    title: Text | None = None
    ruleset: Name | None = None
    outcome: Outcome | None = None
    winner: Name | None = None
    final: bool | None = None
    created_before: Whole | None = None
    created_after: Whole | None = None
    updated_before: Whole | None = None
    updated_after: Whole | None = None

    def terms(self) -> set[bytes]:
        return _terms(self)

    def bounds(self) -> Iterator[tuple[str, str, int]]:
        """Each limit on a time, such as ("created", "<", 5000)."""
        for time in "created", "updated":
            for side, sign in ("before", "<"), ("after", ">"):
                if (bound := getattr(self, f"{time}_{side}")) is not None:
                    yield time, sign, bound

    def matches(self, listing: Listing) -> bool:
        for time, sign, bound in self.bounds():
            compare = operator.lt if sign == "<" else operator.gt
            if (when := getattr(listing, time)) is None or not compare(when, bound):
                return False
        wanted = self.terms()
        return not wanted or wanted <= _terms(listing)


def _terms(of: Summary | Listing | Filter) -> set[bytes]:
    """Keys for an index. They are hashes, so that any text of any length fits any database."""
    facts: list[tuple[object, ...]] = [("label", *label) for label in of.labels.items()]
    for name in "title", "ruleset", "outcome", "winner", "final":
        if (value := getattr(of, name)) is not None:
            facts.append((name, value))
    return {sha256(msgspec.json.encode(fact)).digest()[:16] for fact in facts}


class _ListedFields(Struct):
    """The few fields that a listing takes from any event."""

    type: str
    time: int | None = None
    ruleset: str = ""
    meta: dict[str, Any] = {}
    winner: str | None = None


_decode_listed = msgspec.json.Decoder(_ListedFields).decode


def survey(lines: Sequence[bytes], ended: bool) -> tuple[Summary, int | None, int | None]:
    """A log's summary, and the times of its first and last commands. Damage is passed over."""

    def events(some: Iterable[bytes]) -> Iterator[_ListedFields]:
        for line in some:
            with suppress(ValueError, msgspec.MsgspecError, RecursionError):
                yield _decode_listed(line[BODY])

    start = next(events(lines[:1]), _ListedFields("start"))
    ends = (event for event in events(reversed(lines)) if event.type == "ended")
    winner = next(ends, start).winner if ended else None
    outcome: Outcome = "ongoing" if not ended else "draw" if winner is None else "won"
    first, last = (
        next((event.time for event in events(some) if event.time is not None), None)
        for some in (lines, reversed(lines))
    )
    return Summary(str(start.meta.get("title", "")), start.ruleset, outcome, winner), first, last
