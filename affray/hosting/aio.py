"""A host for asyncio. The work is done on threads, where commands can share a commit."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from affray.hosting.seating import Who
from affray.hosting.shelf import Shelf

if TYPE_CHECKING:
    from affray.hosting.host import Host

P = ParamSpec("P")
T = TypeVar("T")


class AsyncHost:
    """`Host`'s methods, to be awaited. A command that is cancelled may still land."""

    def __init__(self, host: "Host", shelf: Shelf, pool: Executor) -> None:
        def awaitable(method: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
            @wraps(method)
            async def call(*args: P.args, **kwargs: P.kwargs) -> T:
                work = partial(method, *args, **kwargs)
                return await asyncio.get_running_loop().run_in_executor(pool, work)

            return call

        self._shelf = shelf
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

    async def identify(self, fight: str, token: str) -> Who:
        return self._shelf.bearer(fight, token) or await self._identify(fight, token)
