"""The feed of results in a folder: a file for each, named by its cursor."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import chain, islice, pairwise
from pathlib import Path

from affray.events.stores.base import DELETED, FeedItem
from affray.events.stores.journal import move, put


class Feed:
    """The caller must hold the feed's lock.

    A result is written as `pending`, is committed by its fight's journal, and then gets its name.
    Cursors rise by one, from 1 and from each number in the file `starts`.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pending = folder / "pending"
        self._draft = folder / "draft"
        self._starts = folder / "starts"

    def _path(self, cursor: int) -> Path:
        return self._folder / str(cursor)

    def _runs(self) -> list[range]:
        """The cursors that are taken. The last run ends at the next to give out."""
        starts = [1, *map(int, self._starts.read_bytes().split() if self._starts.exists() else ())]
        return [
            range(start, bisect_left(range(limit), True, start, key=self._is_free))
            for start, limit in pairwise([*starts, DELETED])
        ]

    def _is_free(self, cursor: int) -> bool:
        return not self._path(cursor).exists()

    def next_cursor(self) -> int:
        return self._runs()[-1].stop

    def skip_to(self, cursor: int) -> None:
        runs = self._runs()
        if cursor > runs[-1].stop:
            starts = [*(run.start for run in runs[1:]), cursor]
            put(self._starts, b"".join(b"%d\n" % start for start in starts), self._draft)

    def propose(self, fight: str, result: bytes) -> int:
        put(self._pending, b"%b\n%b" % (fight.encode(), result), self._draft)
        return self.next_cursor()

    def settle(self, cursor_of: Callable[[str], int | None]) -> None:
        """Publish what is pending, or drop it if its fight's journal does not have it."""
        if self._pending.exists():
            cursor = self.next_cursor()
            if cursor_of(_item(cursor, self._pending).fight) == cursor:
                move(self._pending, self._path(cursor))
            else:
                self._pending.unlink()

    def read(self, after: int, limit: int) -> list[FeedItem]:
        later = (range(max(run.start, after + 1), run.stop) for run in self._runs())
        cursors = islice(chain.from_iterable(later), limit)
        return [_item(cursor, self._path(cursor)) for cursor in cursors]

    def erase(self, fight: str, cursor: int | None) -> None:
        """Cut a result down to its id. A damaged fight has no `cursor`, and is searched for."""
        self._draft.unlink(missing_ok=True)  # a crash may have left its result there
        if cursor is None:
            cursor = next((item.cursor for item in self.read(0, DELETED) if item.fight == fight), 0)
        if cursor:
            put(self._path(cursor), fight.encode(), self._draft)


def _item(cursor: int, path: Path) -> FeedItem:
    fight, _, result = path.read_bytes().partition(b"\n")
    return FeedItem(cursor, fight.decode(), result)
