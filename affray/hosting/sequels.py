"""A survivor is carried over once in each store, however the sequel came to be there."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import product

from affray.events.codec import event_of
from affray.events.commands import Earlier, Start
from affray.events.errors import Refused, UnsoundLog, quoted
from affray.events.stores import Store
from affray.events.stores.claims import claim
from affray.hosting.results import identity_of
from affray.hosting.stored import stored_log

COUNTED = "old sequels counted"


def claim_survivors(
    store: Store, follows: Earlier, sequel: str, *, again: bool, earlier: Sequence[bytes] = ()
) -> None:
    """For a fight that is about to be stored. `earlier` is the log that it follows, if known."""
    earlier = earlier or _stored_earlier(store, follows)
    if not earlier or _start_of(earlier).format < 3:  # a 1.1.0 host may have carried it over
        _count_old_sequels(store)
    for who, name in _claims(follows, earlier):
        if (holder := claim(store, name, sequel)) != sequel and not again:
            raise Refused(
                "already_carried",
                f"{quoted(who)} has been carried over into the fight {quoted(holder)}; "
                "delete that fight, or set `carry_over_again`",
            )


def _claims(follows: Earlier, earlier: Sequence[bytes]) -> Iterator[tuple[str, str]]:
    """Each survivor, and the name of a claim on it. They are sorted, so one of two racers wins."""
    ends = [follows.head]  # which a copy of that log may not share
    if earlier:
        ends.insert(0, identity_of(earlier))
    for who, end in product(sorted(follows.carried), ends):
        # A claim outlasts both fights' deletion, so it holds no name.
        yield who, f"survivor {sha256(f'{end} {who}'.encode()).hexdigest()}"


def _count_old_sequels(store: Store) -> None:
    """Hosts of 1.1.0 made no claims, so every log is read, once."""
    with suppress(Refused):  # a plain Store cannot say
        if store.swap(COUNTED, b"", b""):
            return
    after = ""
    while page := store.fights(after):
        for listing in page:
            if (log := _log_of(store, listing.fight)) and (follows := _start_of(log).follows):
                for _, name in _claims(follows, _stored_earlier(store, follows)):
                    claim(store, name, listing.fight, is_stored=True)
        after = page[-1].fight
    store.keep(COUNTED, b"yes")


def _stored_earlier(store: Store, follows: Earlier) -> list[bytes]:
    """The log that it `follows`, matched by id and length: a player's has another head."""
    log = _log_of(store, follows.fight)
    return log if len(log) == follows.length else []


def _log_of(store: Store, fight: str) -> list[bytes]:
    with suppress(UnsoundLog, ValueError):  # a damaged fight stops no other
        if log := stored_log(store, fight):
            _start_of(log)
            return log
    return []


def _start_of(log: Sequence[bytes]) -> Start:
    if not isinstance(start := event_of(log[0]), Start):
        raise UnsoundLog("a log begins with its start", 1)
    return start
