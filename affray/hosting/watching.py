"""How a subscription looks at its fight."""

from functools import partial

from affray.engine.hiding.copies import origin_of
from affray.events.errors import Refused
from affray.hosting.aio import Threads
from affray.hosting.answers import View
from affray.hosting.cache import FightCache
from affray.hosting.hosted import HostedFight
from affray.hosting.seating import GM, Who, key_of
from affray.hosting.views import view_of

SMALL_VIEW_EVENTS = 100


class Watcher:
    """Each look is from a position, and of a version that the store is known to have."""

    def __init__(self, hosted: HostedFight, who: Who, cache: FightCache, threads: Threads) -> None:
        self._fight, self._who, self._cache, self._threads = hosted.name, who, cache, threads
        self._token = hosted.seating.tokens.get(key_of(who))
        self._is_of_copy = who is not GM and not hosted.settings.revealed

    def look(self, position: int | None, version: int) -> tuple[View, int]:
        with self._cache.holding(self._fight) as hosted:
            if hosted.version < max(version, 1):
                hosted.refresh()
            return self._see(hosted, position, version)

    async def look_soon(self, position: int | None, version: int) -> tuple[View, int]:
        """A small view costs less to make here than to hand to a thread."""
        if position and (hosted := self._cache.take_if_small(self._fight)):
            try:
                unread = len(hosted.lines) - position
                is_small = not (self._is_of_copy and hosted.settings.revealed)
                if is_small and hosted.version >= version and unread <= SMALL_VIEW_EVENTS:
                    return self._see(hosted, position, version)
            finally:
                hosted.lock.release()
        return await self._threads.run(self._fight, partial(self.look, position, version))

    def _see(self, hosted: HostedFight, position: int | None, version: int) -> tuple[View, int]:
        if hosted.seating.tokens.get(key_of(self._who)) != self._token:
            raise Refused("bad_token", "this viewer's token has been replaced")
        if self._is_of_copy and position and hosted.settings.revealed and hosted.state.blind:
            sides = hosted.seating.sides_of(self._who, hosted.state)
            position = origin_of(position, hosted.state.start, sides, hosted.lines)
        return view_of(hosted, self._who, position), max(hosted.version, version)

    def delivered(self, view: View) -> None:
        """From the first view of a revealed fight on, positions are the whole log's."""
        self._is_of_copy &= not view.revealed
