"""Copying a whole store while it is in use, and deleting many fights."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from affray.events.errors import BadInput, Refused, UnsoundLog, quoted
from affray.events.files import StrPath, sync_folder, using, write_whole
from affray.events.stores import Entry, Filter, Listing, Store
from affray.events.stores.base import file_stem
from affray.events.stores.holding import beside
from affray.events.stores.listings import Summary
from affray.events.stores.sqlite import SQLiteStore
from affray.hosting.moving import export_fight
from affray.hosting.notes import decode_note, merged

HOST_KEY = "host key"
PAGE = 1000


def all_listings(store: Store, wanted: Filter) -> Iterator[Listing]:
    after = ""
    while page := store.find(wanted, after, PAGE):
        yield from page
        after = page[-1].fight


def delete_matching(store: Store, wanted: Filter, folder: StrPath | None) -> Iterator[str]:
    """Each fight as it is deleted. One that changes meanwhile is looked at again."""
    if wanted == Filter():
        raise BadInput("say which fights to delete, as by a label or an age")
    for listing in all_listings(store, wanted):
        if delete_fight(store, listing.fight, folder, wanted):
            yield listing.fight


def delete_fight(
    store: Store, fight: str, folder: StrPath | None = None, wanted: Filter | None = None
) -> bool:
    """Whether it was there. With a `folder`, all that is deleted has been written there first."""
    written = False
    while True:
        version = store.versions([fight]).get(fight)
        if not ((listing := _listing(store, fight)) and (not wanted or wanted.matches(listing))):
            return False
        if folder is not None:
            _archive(store, fight, Path(folder), overwrite=written)
            written = True
        if store.delete(fight, version or 0):
            return True


def _listing(store: Store, fight: str) -> Listing | None:
    # Nothing sorts between this and the id, since "~" follows every character that an id has.
    page = store.find(Filter(), f"{fight[:-1]}{chr(ord(fight[-1]) - 1)}~", 1)
    return page[0] if page and page[0].fight == fight else None


def _archive(store: Store, fight: str, folder: Path, *, overwrite: bool) -> None:
    lines, private = export_fight(store, fight)
    stem = file_stem(fight)
    store.check_outside(folder / f"{stem}.jsonl")  # or deleting would take the export too
    with using(folder):
        folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / f"{stem}.private", [private], overwrite=overwrite, mode=0o600)
    write_whole(folder / f"{stem}.jsonl", lines, overwrite=overwrite, mode=0o600)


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
        with TemporaryDirectory(prefix=".affray-", dir=target.parent) as folder:
            with SQLiteStore(Path(folder, "backup.db")) as copy:
                copy_store(store, copy)
            Path(folder, "backup.db").replace(target)
        sync_folder(target.parent)


def copy_store(source: Store, target: Store) -> None:
    """Each fight is copied as it stood at some moment, and each final one with its result.

    The feed is copied after the fights, and brings each of its own fights up to date.
    """
    key = source.keep(HOST_KEY, os.urandom(32))
    if target.fights(limit=1) or target.deleted():
        raise BadInput("this store is not empty; name a new one", file=target.name)
    if target.keep(HOST_KEY, key) != key:  # its fights would get no more receipts
        raise BadInput("this store has a signing key of its own; name a new one", file=target.name)
    copied: dict[str, int] = {}  # how many of the source's entries

    def copy(fight: str, result: bytes = b"") -> None:
        entries: list[Entry] = []
        listing, before = _listing(source, fight) or Listing(fight, True), None
        while (summary := msgspec.convert(listing, Summary, from_attributes=True)) != before:
            with suppress(Refused):  # deleted meanwhile
                entries += source.read(fight, copied.get(fight, 0) + len(entries))
            # If the summary has changed, the entries that were read may not be the ones it is of.
            listing, before = _listing(source, fight) or listing, summary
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
        )
        target.append(fight, target.versions([fight]).get(fight, 0), entry)

    for listing in all_listings(source, Filter()):
        copy(listing.fight)
    after = 0
    while page := source.results(after, PAGE):
        for after, fight, result in page:  # noqa: B007 (the loop above reads it)
            copy(fight, result or b"{}")  # a tombstone is made as the first was, by deleting
    for fight in source.deleted():
        target.delete(fight, target.versions([fight]).get(fight, 0))


def _one_note(fight: str, entries: list[Entry]) -> bytes:
    try:
        return msgspec.json.encode(merged(decode_note(entry.note or b"{}") for entry in entries))
    except (msgspec.DecodeError, UnicodeError):
        problem = f"what the host keeps beside {quoted(fight)} is damaged; restore or delete it"
        raise UnsoundLog(problem, 1) from None
