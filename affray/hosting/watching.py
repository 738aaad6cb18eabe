"""How a subscription looks at its fight."""

import time
from collections.abc import Callable, Collection
from functools import partial

from affray.engine.hiding.copies import origin_of
from affray.events.codec import HASH
from affray.events.errors import Refused
from affray.hosting.answers import View
from affray.hosting.cache import FightCache
from affray.hosting.hosted import HostedFight
from affray.hosting.seating import GM, Who, key_of
from affray.hosting.threads import Threads

Show = Callable[[HostedFight, Who, int | None], View]

# A view within all of these takes a few milliseconds at most.
SMALL_VIEW_COMBATANTS = 16
SMALL_VIEW_EVENTS = 100
SMALL_VIEW_BYTES = 32 << 10
JUST_CONFIRMED_SECONDS = 0.1


class Watcher:
    """Makes the views of one subscription, and notices a replaced token, a failover or a reveal."""

    def __init__(
        self, hosted: HostedFight, who: Who, cache: FightCache, threads: Threads, show: Show
    ) -> None:
        self._show = show
        self._fight, self._who, self._cache, self._threads = hosted.name, who, cache, threads
        self._token = hosted.seating.tokens.get(key_of(who))
        self._is_of_copy = who is not GM and not hosted.settings.revealed
        # The log as of the last view that was delivered, and of the last that was made.
        self._length, self._head = self._looked_at = len(hosted.lines), hosted.head
        self._read: int | None = None  # where that view ended, if nothing was left unread

    def look(self, position: int | None) -> View:
        with self._cache.holding(self._fight) as hosted:
            hosted.refresh()
            return self._see(hosted, position)

    async def look_soon(self, position: int | None, version: int) -> View:
        """A small view of a `version` just stored costs less to make here than on a thread."""
        if position == self._read and (hosted := self._cache.take_if_free(self._fight)):
            try:
                is_fresh = time.monotonic() < hosted.confirmed + JUST_CONFIRMED_SECONDS
                if position and is_fresh and hosted.version >= version and self._is_small(hosted):
                    return self._see(hosted, position)
            finally:
                hosted.lock.release()
        return await self._threads.run(self._fight, partial(self.look, position))

    def _is_small(self, hosted: HostedFight) -> bool:
        new = hosted.lines[self._length : self._length + SMALL_VIEW_EVENTS + 1]
        is_copied = not hosted.settings.revealed and hosted.has_copy_for(self._sides(hosted))
        return (
            self._goes_on(hosted)
            and (self._who is GM or is_copied)
            and len(hosted.state.combatants) <= SMALL_VIEW_COMBATANTS
            and len(new) <= SMALL_VIEW_EVENTS
            and sum(map(len, [hosted.lines[0], *new])) <= SMALL_VIEW_BYTES  # a map is in the first
        )

    def _goes_on(self, hosted: HostedFight) -> bool:
        """Whether the log still has all that it had, which after a failover it may not."""
        lines = hosted.lines
        return len(lines) >= self._length and lines[self._length - 1][HASH].decode() == self._head

    def _see(self, hosted: HostedFight, position: int | None) -> View:
        if hosted.seating.tokens.get(key_of(self._who)) != self._token:
            raise Refused("bad_token", "this viewer's token has been replaced")
        if not self._goes_on(hosted):
            position = 0
        self._looked_at = len(hosted.lines), hosted.head
        if self._is_of_copy and position and hosted.settings.revealed and hosted.state.blind:
            position = origin_of(position, hosted.state.start, self._sides(hosted), hosted.lines)
        return self._show(hosted, self._who, position)

    def _sides(self, hosted: HostedFight) -> Collection[str]:
        return hosted.seating.sides_of(self._who, hosted.state)

    def delivered(self, view: View) -> None:
        """From the first view of a revealed fight on, positions are the whole log's."""
        self._is_of_copy &= not view.revealed
        self._length, self._head = self._looked_at
        self._read = view.position if view.position == view.length else None
