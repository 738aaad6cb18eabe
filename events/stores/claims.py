"""Claims that only one fight may hold, such as on another's survivors, across processes."""

import time
from contextlib import suppress

from affray.events.errors import Refused, quoted
from affray.events.stores.base import DELETED, POLL_SECONDS, Conflict, Store

CREATE_SECONDS = 2.0  # between a claim and its fight's first entry


def claim(store: Store, name: str, fight: str, *, is_stored: bool = False) -> str:
    """Claim `name` for a fight that is about to be created, unless it `is_stored` already.

    Returns the fight that holds it. The first claim holds until its fight is deleted.
    """
    if not is_stored and store.versions([fight]):
        raise Conflict(f"the fight {quoted(fight)} is already in the store, or was deleted from it")
    turn = 0
    while True:
        holder = store.keep(f"{name} {turn}", fight.encode()).decode()
        if holder == fight or not _is_gone(store, holder):
            return holder
        turn += 1


def _is_gone(store: Store, fight: str) -> bool:
    patience = time.monotonic() + CREATE_SECONDS
    while not store.versions([fight]) and time.monotonic() < patience:
        time.sleep(POLL_SECONDS / 10)
    # Its creator has probably died. Delete the id, so that a slow creator cannot still use it.
    with suppress(Refused):  # a plain Store cannot
        store.delete(fight, 0)
    return store.versions([fight]).get(fight) == DELETED
