"""Deleting fights, after an export if one is asked for."""

import logging
from pathlib import Path

from msgspec.structs import replace

from affray.events.errors import BadInput
from affray.events.files import StrPath, using, write_whole
from affray.events.stores import Filter, Store
from affray.events.stores.base import FIGHT_ID, file_stem
from affray.hosting.moving import export_fight
from affray.hosting.results import unread_results
from affray.hosting.stored import all_listings, listing_of

logger = logging.getLogger("affray")


def to_delete(store: Store, wanted: Filter) -> tuple[list[str], Filter]:
    """The fights that a filter deletes, and the filter that each must still match.

    By times alone only final fights are taken: an old fight may be paused, and still go on. A fight
    whose result the feed's reader has yet to take is left, unless labels ask for its erasure.
    """
    if wanted == Filter():
        raise BadInput("say which fights to delete, as by a label or an age")
    wanted = wanted if wanted.terms() else replace(wanted, final=True)
    fights = [listing.fight for listing in all_listings(store, wanted)]
    unread = set() if wanted.labels else unread_results(store).intersection(fights)
    if unread:
        logger.warning("Fights that are kept until their results are read: %d", len(unread))
    return [fight for fight in fights if fight not in unread], wanted


def delete_fight(
    store: Store, fight: str, folder: StrPath | None = None, wanted: Filter | None = None
) -> bool:
    """Returns whether it was there, and `wanted`. The caller then has the store `purge`.

    With a `folder`, it is written there first, and again if it changes meanwhile.
    """
    if not (isinstance(fight, str) and FIGHT_ID.fullmatch(fight)):
        return False
    written = False
    while True:
        version = store.versions([fight]).get(fight)
        listing = listing_of(store, fight)
        if not listing or (wanted and not wanted.matches(listing)):
            return False
        if folder is not None:
            _export(store, fight, Path(folder), overwrite=written)
            written = True
        if store.delete(fight, version or 0):
            return True


def _export(store: Store, fight: str, folder: Path, *, overwrite: bool) -> None:
    lines, private = export_fight(store, fight)
    stem = file_stem(fight)
    store.check_outside(folder / f"{stem}.jsonl")  # or deleting would take the export too
    with using(folder):
        folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / f"{stem}.private", [private], overwrite=overwrite, mode=0o600)
    write_whole(folder / f"{stem}.jsonl", lines, overwrite=overwrite, mode=0o600)
