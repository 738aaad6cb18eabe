"""A host for asyncio. The work is done on threads, where commands can share a commit."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from affray.events.stores import StoreUnavailable
from affray.hosting.cache import FightCache
from affray.hosting.seating import Who

if TYPE_CHECKING:
    from affray.hosting.host import Host

P = ParamSpec("P")
T = TypeVar("T")


class AsyncHost:
    """`Host`'s methods, to be awaited. A command that is cancelled may still land."""

    def __init__(self, host: "Host", cache: FightCache, pool: Executor) -> None:
        def awaitable(method: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
            @wraps(method)
            async def call(*args: P.args, **kwargs: P.kwargs) -> T:
                loop = asyncio.get_running_loop()
                try:
                    result = loop.run_in_executor(pool, partial(method, *args, **kwargs))
                except RuntimeError as error:
                    raise StoreUnavailable(f"the host is closed: {error}") from None
                return await result

            return call

        self._cache = cache
        self._identify = awaitable(host.identify)
        self.create = awaitable(host.create)
        self.fights = awaitable(host.fights)
        self.invite = awaitable(host.invite)
        self.send = awaitable(host.send)
        self.check = awaitable(host.check)
        self.view = awaitable(host.view)
        self.menu = awaitable(host.menu)
        self.export = awaitable(host.export)
        self.receipt = awaitable(host.receipt)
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

    async def identify(self, fight: str, token: str, *, cached: bool = False) -> Who:
        who = self._cache.bearer(fight, token) if cached else None
        return who or await self._identify(fight, token)
