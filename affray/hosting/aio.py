"""A host for asyncio. The work is done on threads, where commands can share a commit."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Executor
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from affray.events.stores import StoreUnavailable
from affray.hosting.answers import Accepted
from affray.hosting.cache import FightCache
from affray.hosting.commands import CommandSource
from affray.hosting.seating import Who

if TYPE_CHECKING:
    from affray.hosting.host import Host

P = ParamSpec("P")
T = TypeVar("T")


THREADS_EACH = 4

SendInBatch = Callable[[str, Who, CommandSource, str | None], Awaitable[Accepted | None]]


class Threads:
    """A pool of which one fight can take only a few threads, where they would wait for its lock."""

    def __init__(self, pool: Executor) -> None:
        self._pool = pool
        self._gates: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()

    async def run(self, fight: object, work: Callable[[], T]) -> T:
        loop, gate = asyncio.get_running_loop(), asyncio.Semaphore(THREADS_EACH)
        async with self._gates.setdefault((loop, fight), gate) if isinstance(fight, str) else gate:
            try:
                result = loop.run_in_executor(self._pool, work)
            except RuntimeError as error:
                raise StoreUnavailable(f"the host is closed: {error}") from None
            return await result


class AsyncHost:
    """`Host`'s methods, to be awaited. A command that is cancelled may still land."""

    def __init__(
        self, host: "Host", cache: FightCache, threads: Threads, send_in_batch: SendInBatch
    ) -> None:
        def awaitable(method: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
            is_of_a_fight = list(inspect.signature(method).parameters)[:1] == ["fight"]

            @wraps(method)
            async def call(*args: P.args, **kwargs: P.kwargs) -> T:
                fight = (args[0] if args else kwargs.get("fight")) if is_of_a_fight else None
                return await threads.run(fight, partial(method, *args, **kwargs))

            return call

        self._send_in_batch = send_in_batch
        self._cache = cache
        self._identify = awaitable(host.identify)
        self.create = awaitable(host.create)
        self.fights = awaitable(host.fights)
        self.invite = awaitable(host.invite)
        self._send = awaitable(host.send)
        self.check = awaitable(host.check)
        self.preview = awaitable(host.preview)
        self.view = awaitable(host.view)
        self.menu = awaitable(host.menu)
        self.export = awaitable(host.export)
        self.receipt = awaitable(host.receipt)
        self.proof = awaitable(host.proof)
        self.explain = awaitable(host.explain)
        self.reveal = awaitable(host.reveal)
        self.subscribe = awaitable(host.subscribe)
        self.tick = awaitable(host.tick)
        self.finalize = awaitable(host.finalize)
        self.results = awaitable(host.results)
        self.label = awaitable(host.label)
        self.delete = awaitable(host.delete)
        self.delete_matching = awaitable(host.delete_matching)
        self.backup = awaitable(host.backup)
        self.health = awaitable(host.health)
        self.metrics = awaitable(host.metrics)

    async def send(
        self, fight: str, who: Who, command: CommandSource, *, token: str | None = None
    ) -> Accepted:
        accepted = isinstance(fight, str) and await self._send_in_batch(fight, who, command, token)
        return accepted or await self._send(fight, who, command, token=token)

    async def identify(self, fight: str, token: str, *, cached: bool = False) -> Who:
        who = self._cache.bearer(fight, token) if cached else None
        return who or await self._identify(fight, token)


def presumed_bearer(aio: AsyncHost, fight: str, token: str) -> Who | None:
    """Whose token this was when the fight was last read: enough for `send`, which checks it."""
    return aio._cache.bearer(fight, token, however_old=True)
