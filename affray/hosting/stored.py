"""Reading a store past its pages: every listing, every result, and a fight's whole log."""

from collections.abc import Iterator

from affray.events.stores import Filter, Listing, Store
from affray.events.stores.base import FeedItem

PAGE = 1000


def all_listings(store: Store, wanted: Filter) -> Iterator[Listing]:
    after = ""
    while page := store.find(wanted, after, PAGE):
        yield from page
        after = page[-1].fight


def listing_of(store: Store, fight: str) -> Listing | None:
    # Nothing sorts between this and the id, since "~" follows every character that an id has.
    page = store.find(Filter(), f"{fight[:-1]}{chr(ord(fight[-1]) - 1)}~", 1)
    return page[0] if page and page[0].fight == fight else None


def all_results(store: Store, after: int = 0) -> Iterator[FeedItem]:
    while page := store.results(after, PAGE):
        yield from page
        after = page[-1].cursor


def stored_log(store: Store, fight: str) -> list[bytes]:
    return [line for entry in store.read(fight) for line in entry.lines]
