"""Copying a whole store while it is in use, and restoring it."""

import os
from contextlib import closing, suppress
from functools import partial
from hashlib import sha256
from pathlib import Path

import msgspec

from affray.events.errors import BadInput, Refused, UnsoundLog, located, quoted
from affray.events.files import StrPath, using, write_whole
from affray.events.stores import Entry, Filter, Listing, Store
from affray.events.stores.base import FEED_ERA, NEW, PROBE, RESTORED, RESTORING
from affray.events.stores.holding import beside
from affray.events.stores.listings import Summary
from affray.events.stores.scratch import Scratch
from affray.events.stores.sqlite import SQLiteStore
from affray.hosting.notes import decode_note, merged
from affray.hosting.stored import all_listings, all_results, listing_of, stored_log
from affray.replays.audit import audit
from affray.replays.folding import replay

HOST_KEY = "host key"


def back_up(store: Store, path: StrPath, *, overwrite: bool = False) -> None:
    """Write a store as a new SQLite file, whole or not at all."""
    store.check_outside(path)
    with using(path):
        target = Path(path)
        if target.is_dir():
            raise IsADirectoryError
        if target.exists() and not overwrite:
            raise BadInput(
                "this file exists; name another, or replace it with --force "
                "(overwrite=True in Python)"
            )
        if any(beside(target, suffix).exists() for suffix in ("lock", "wal", "journal")):
            raise BadInput("this file is in use as a store; name another")
        target.parent.stat()  # a missing folder is reported before the work
        with closing(Scratch(store._home)) as folder:
            with SQLiteStore(folder.path / "backup.db") as copy:
                copy_store(store, copy)
                for listing in all_listings(copy, Filter()):
                    _check_sound(copy, listing.fight)
            with (folder.path / "backup.db").open("rb") as file:
                chunks = iter(partial(file.read, 1 << 20), b"")
                write_whole(path, chunks, overwrite=overwrite, mode=0o600)


def _check_sound(store: Store, fight: str) -> None:
    lines = stored_log(store, fight)
    with located(file=fight):
        try:
            report = audit(lines)
        except BadInput:  # its rules are not installed here, so only its chain can be checked
            replay(lines)
        else:
            if not report.sound:
                problem = f"{report.problem}. No backup is written until it is mended or deleted"
                raise UnsoundLog(problem, report.line or 1)


def copy_store(source: Store, target: Store) -> None:
    """Fill an empty store, or go on filling one from the same source."""
    values = _values_of(source)
    fights = source.versions([listing.fight for listing in all_listings(source, Filter())])
    mark = sha256(msgspec.json.encode([fights, values], order="sorted")).digest()
    if (found := target.swap(RESTORING, b"", b"")) != mark:
        if found not in (b"", NEW):
            problem = "the restore that was begun here was of another backup; name a new store"
            raise BadInput(problem, file=target.name)
        if target.fights(limit=1) or target.deleted():
            raise BadInput("this store is not empty; name a new one", file=target.name)
        if target.swap(HOST_KEY, b"", b"") not in (b"", values[HOST_KEY]):  # no more receipts
            problem = "this store has a signing key of its own; name a new one"
            raise BadInput(problem, file=target.name)
        target.swap(RESTORING, found, mark)
    _copy_fights(source, target, {fight: fights.get(fight, 0) for fight in target.versions(fights)})
    for name, value in _values_of(source).items():  # again, for those of the latest results
        target.keep(name, value)
    target.swap(FEED_ERA, target.swap(FEED_ERA, b"", b""), RESTORED)
    target.swap(RESTORING, mark, b"")


def _values_of(store: Store) -> dict[str, bytes]:
    kept = store.kept()
    values = {name: kept[name] for name in kept.keys() - {FEED_ERA, PROBE, RESTORING}}
    return values | {HOST_KEY: kept.get(HOST_KEY) or store.keep(HOST_KEY, os.urandom(32))}


def _copy_fights(source: Store, target: Store, copied: dict[str, int]) -> None:
    """Each fight is copied as it stood at some moment, and each final one with its result.

    The feed is copied after the fights, and brings each of its own fights up to date. `copied` is
    how many of the source's entries the target has of each.
    """

    def copy(fight: str, result: bytes = b"", cursor: int = 0) -> None:
        entries: list[Entry] = []
        listing, before = listing_of(source, fight) or Listing(fight, True), None
        while (summary := msgspec.convert(listing, Summary, from_attributes=True)) != before:
            with suppress(Refused):  # deleted meanwhile
                entries += source.read(fight, copied.get(fight, 0) + len(entries))
            # If the summary has changed, the entries that were read may not be the ones it is of.
            listing, before = listing_of(source, fight) or listing, summary
        if not (entries or result):
            return
        copied[fight] = copied.get(fight, 0) + len(entries)
        last = entries[-1] if entries else Entry([], ended=True)
        entry = Entry(
            [line for entry in entries for line in entry.lines],
            _one_note(fight, entries),
            last.deadline,
            last.ended,
            time=listing.updated,
            created=listing.created,
            summary=summary,
            result=result,
            cursor=cursor,
        )
        target.append(fight, target.versions([fight]).get(fight, 0), entry)

    for listing in all_listings(source, Filter()):
        copy(listing.fight)
    done = max((item.cursor for item in all_results(target)), default=0)
    for cursor, fight, result in all_results(source, done):
        copy(fight, result or b"{}", cursor)  # a tombstone is made as the first was, by deleting
    for fight in source.deleted():
        target.delete(fight, target.versions([fight]).get(fight, 0))
    if source.deleted(copied):
        target.purge()


def _one_note(fight: str, entries: list[Entry]) -> bytes:
    try:
        return msgspec.json.encode(merged(decode_note(entry.note or b"{}") for entry in entries))
    except (msgspec.DecodeError, UnicodeError):
        problem = f"what the host keeps beside {quoted(fight)} is damaged; restore or delete it"
        raise UnsoundLog(problem, 1) from None
