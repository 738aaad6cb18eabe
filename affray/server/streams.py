"""The live stream: a subscription's views as server-sent events."""

import asyncio
import signal
import threading
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from time import monotonic
from types import FrameType

import msgspec
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from affray.events.errors import AffrayError, Refused
from affray.hosting import Host, Subscription, View, Who
from affray.server.errors import public_body
from affray.server.limits import Limits

HEARTBEAT_SECONDS = 15.0  # well within the minute after which proxies drop a silent connection
STOPPING_SECONDS = 5.0

_Handler = Callable[[int, FrameType | None], object]


class Streams:
    """The open streams. They must be closed when the server stops, or it would wait for them."""

    def __init__(self, host: Host, limits: Limits) -> None:
        self._host = host
        self._limits = limits
        self._viewers: Counter[Hashable] = Counter()
        self._count = 0
        self._open: set[Subscription] = set()
        self._closed_until = 0.0
        self._signals = _StopSignals(self.close)

    def close(self) -> None:
        """End them all, and take no more for long enough that the server stops listening."""
        self._closed_until = monotonic() + STOPPING_SECONDS
        for subscription in list(self._open):
            subscription.close()

    async def run(
        self,
        fight: str,
        who: Who,
        after: int,
        confirm: Callable[[], Awaitable[None]],
        scope: Scope,
        receive: Receive,
        send: Send,
        prompt: bool = False,
    ) -> None:
        """Serve one stream. `confirm` checks the token again, in case it has just been replaced."""
        with self._counted((fight, who)):
            subscription = await self._host.aio.subscribe(fight, who, after, prompt=prompt)
            self._open.add(subscription)
            try:
                await confirm()
                if monotonic() < self._closed_until:
                    raise Refused("busy", "the server is stopping; try again")
                # Whatever is wrong from the start gets a status of its own.
                first = await subscription.aget(HEARTBEAT_SECONDS)
                if scope["method"] == "HEAD":
                    subscription.close()
                response = StreamingResponse(
                    _frames(first, subscription),
                    headers={"X-Accel-Buffering": "no"},  # or nginx holds events back
                    media_type="text/event-stream",
                )
                await response(scope, receive, send)
            finally:
                self._open.discard(subscription)
                subscription.close()

    @contextmanager
    def _counted(self, viewer: Hashable) -> Iterator[None]:
        if self._viewers[viewer] >= self._limits.streams_each:
            raise Refused("busy", "this token has all the streams that it may; close one")
        if self._count >= self._limits.streams:
            raise Refused("busy", "the server has all the streams that it may; try again")
        self._viewers[viewer] += 1
        self._count += 1
        try:
            self._signals.listen()
            yield
        finally:
            self._count -= 1
            self._viewers[viewer] -= 1
            if not self._viewers[viewer]:
                del self._viewers[viewer]
            if not self._count:
                self._signals.leave()


async def _frames(view: View | None, subscription: Subscription) -> AsyncIterator[bytes]:
    try:
        while view is not None or not subscription.closed:
            if view is None:
                yield b": still here\n\n"
            else:
                data = msgspec.json.encode(view)  # one line: JSON escapes CR and LF
                await asyncio.sleep(0)  # making all the views, and then sending all, is faster
                yield b"id: %d\nevent: view\ndata: %b\n\n" % (view.position, data)
            view = await subscription.aget(HEARTBEAT_SECONDS)
    except AffrayError as error:
        yield b"event: problem\ndata: %b\n\n" % public_body(error)


class _StopSignals:
    """Overhears the signals that the server handles, and passes each one on.

    ASGI tells an application of a shutdown only after its answers have ended, and tells a mounted
    one nothing. Without this, Ctrl-C would wait for every player to close their page.
    """

    def __init__(self, on_stop: Callable[[], None]) -> None:
        self._on_stop = on_stop
        self._chained: dict[int, tuple[_Handler, _Handler]] = {}

    def listen(self) -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        for number in {signal.SIGINT, signal.SIGTERM} - self._chained.keys():
            if callable(theirs := signal.getsignal(number)):
                ours = partial(self._on_signal, asyncio.get_running_loop(), theirs)
                self._chained[number] = ours, theirs
                signal.signal(number, ours)

    def leave(self) -> None:
        for number, (ours, theirs) in list(self._chained.items()):
            if signal.getsignal(number) is ours:  # else another handler now passes signals to ours
                signal.signal(number, theirs)
                del self._chained[number]

    def _on_signal(
        self, loop: asyncio.AbstractEventLoop, theirs: _Handler, number: int, at: FrameType | None
    ) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(self._on_stop)
        theirs(number, at)
