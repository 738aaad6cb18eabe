"""Taking a fight out of one store, and putting it into another."""

import time
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from affray.events.codec import HASH, event_of
from affray.events.errors import BadInput, Refused, UnsoundLog, located
from affray.events.log import LogSource
from affray.events.stores import Entry, Store
from affray.events.stores.base import SCHEMA, check_id
from affray.hosting.answers import Tokens
from affray.hosting.creating import fresh_id
from affray.hosting.hosted import DUE_NOW, HostedFight
from affray.hosting.notes import Note, Settings
from affray.hosting.results import claim_result, identity_of, summary_of
from affray.hosting.seating import Seating
from affray.hosting.sequels import claim_survivors
from affray.hosting.stored import all_results, stored_log
from affray.replays.audit import audit
from affray.replays.fight import Fight
from affray.replays.folding import read_log, replay


class Private(Struct, frozen=True, forbid_unknown_fields=True):
    """All that a store keeps beside the log that ends in `head`."""

    schema: int
    head: str
    note: Note
    deadline: int | None


def export_fight(store: Store, fight: str) -> tuple[list[bytes], bytes]:
    """A fight's whole log, and the secrets with which another store can go on with it."""
    hosted = HostedFight(_checked(store), fight)
    hosted.refresh()
    note = Note(
        hosted.settings, hosted.seating, list(hosted.answers.values()), hosted.attended or None
    )
    private = Private(SCHEMA, hosted.head, note, hosted.deadline)
    return hosted.lines, msgspec.json.encode(private) + b"\n"


def import_fight(
    store: Store, log: LogSource, *, fight: str = "", private: bytes | None = None
) -> tuple[str, Tokens | None]:
    """Audit a log and store it. Returns its id, and new tokens unless `private` has the old."""
    store = _checked(store)
    name, entry, tokens = entry_to_import(log, fight, private)
    store_import(store, name, entry)
    return name, tokens


def store_import(store: Store, fight: str, entry: Entry) -> None:
    """Store what `entry_to_import` made, so that no result or survivor of it comes twice."""
    if not store.versions([fight]):
        state = replay(entry.lines)
        is_final = entry.summary and entry.summary.final
        if paid := _in_feed(store, state.start.fight, entry) or (is_final and fight):
            claim_result(store, identity_of(entry.lines), paid)
        if state.start.follows:
            claim_survivors(store, state.start.follows, fight, again=True)
    store.append(fight, 0, entry)


def _in_feed(store: Store, first_id: str | None, entry: Entry) -> str | None:
    """The id under which the feed has this log. Older hosts gave results without a claim."""
    is_same = bool(first_id) and _is_same_fight(store, str(first_id), entry.lines)
    head = b'"head":"%b"' % entry.lines[-1][HASH]
    with suppress(Refused):  # a plain Store has no feed
        for item in all_results(store) if is_same or entry.ended else ():
            if (is_same and item.fight == first_id) or head in item.result:
                return item.fight
    return None


def _is_same_fight(store: Store, fight: str, lines: Sequence[bytes]) -> bool:
    """Whether the stored `fight` is the one of these lines. A deleted one is taken to be."""
    stored = stored_log(store, fight)
    return identity_of(stored) == identity_of(lines) if stored else bool(store.deleted([fight]))


def entry_to_import(
    log: LogSource, fight: str, private: bytes | None
) -> tuple[str, Entry, Tokens | None]:
    """All of an import that needs no store: the fight's id, its first entry and any new tokens."""
    reader = read_log(log)
    lines = [line for _, line, _ in reader]
    with located(file=reader.name):
        if not (report := audit(lines)).sound:
            raise UnsoundLog(report.problem or "the audit failed", report.line or 1)
        if report.copy:
            raise BadInput("this is a player's copy; import the whole log, which the GM can export")
        kept = None if private is None else _read_private(private, reader.head)
        secret = kept.note.settings.secret if kept and kept.note.settings else None
        if secret or "committed" not in getattr(event_of(lines[0]), "dice", ()):
            lines = Fight.resume(lines, secret=secret).lines  # it may stop inside a command
    state = replay(lines)
    name = fight or state.start.fight or fresh_id()
    check_id(name)
    if kept:
        # Nobody could answer while it moved, so the host that finds it starts its clock afresh.
        note, deadline, tokens = kept.note, None if kept.deadline is None else DUE_NOW, None
    else:
        seating, tokens = Seating.around(state).inviting_all(name)
        note, deadline = Note(Settings(), seating), None
    settings, now = note.settings or Settings(), time.time_ns() // 1_000_000
    entry = Entry(
        lines,
        msgspec.json.encode(note),
        deadline,
        ended=bool(state.ended),
        time=now,
        created=settings.created or now,
        summary=summary_of(state, settings),  # and no result: a final fight has had its own
    )
    return name, entry, tokens


def _checked(store: object) -> Store:
    if not isinstance(store, Store):
        raise BadInput("give a Store, such as `host.store`", "store")
    return store


def _read_private(data: bytes, head: str) -> Private:
    try:
        private = msgspec.json.decode(data, type=Private)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        private = None  # its message could quote a secret
    if not (
        private and 1 <= private.schema <= SCHEMA and private.note.settings and private.note.seating
    ):
        raise BadInput("its private file is not one that this Affray's `export --private` wrote")
    if private.head != head:
        raise BadInput("its private file is of another log; export both with one command")
    return private
