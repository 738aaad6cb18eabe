"""Limits that an application cannot set, because they come before it sees a request.

uvicorn takes any number of sockets and of queued requests, of any length and pace. So each of its
protocols stands behind one of ours, which knows it only as an `asyncio.Protocol`.
"""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from http import HTTPStatus
from typing import Any, cast

import httptools
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from affray.server.errors import error_body
from affray.server.headers import DefaultHeaders

MAX_HEAD_BYTES = 64 << 10
MAX_PIPELINED = 100
REQUEST_SECONDS = 30.0
KEEP_ALIVE_SECONDS = 75  # longer than a proxy's 60, or it would reuse a connection as that closes
LINGER_SECONDS = 1.0
GRACE_SECONDS = 5

_UPGRADE = re.compile(rb"\nupgrade(?=:)", re.IGNORECASE)
_TOO_LARGE = error_body("too_large", f"the headers are over {MAX_HEAD_BYTES:,} bytes")
_BUSY = error_body("busy", "the server has all the connections that it may; try again")

# A request's task starts from the bytes that its connection passed on, and so inherits this.
_connection: ContextVar["Connection"] = ContextVar("connection")


class Connections:
    """The open connections, up to `most`. `protocol` is uvicorn's class for HTTP."""

    def __init__(self, protocol: Callable[..., asyncio.Protocol], most: int) -> None:
        self._protocol = protocol
        self.most = most
        self.open: set[Connection] = set()

    def accept(self, **given: Any) -> asyncio.Protocol:
        return Connection(self, self._protocol(**given))

    def abort_soon(self) -> None:
        """A client that has stopped reading or writing must not hold up a server that stops."""

        def abort() -> None:
            for connection in list(self.open):
                connection.transport.abort()

        asyncio.get_running_loop().call_later(GRACE_SECONDS, abort)


class Connection(asyncio.Protocol):
    """It parses requests only to learn where they end. The `on_` methods are httptools' calls."""

    transport: asyncio.Transport

    def __init__(self, connections: Connections, inner: asyncio.Protocol) -> None:
        self._connections = connections
        self._inner = inner
        self._parser: httptools.HttpRequestParser | None = httptools.HttpRequestParser(self)
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._due: float | None = None
        self._receiving = self._in_head = False
        self._tail = b""  # of the last read, in which a header's name may have begun
        self._unanswered = 0
        self._held_bytes = 0  # since the parser last finished anything

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast("asyncio.Transport", transport)
        if len(self._connections.open) >= self._connections.most:
            self._refuse(503, _BUSY)
        else:
            self._connections.open.add(self)
            self._inner.connection_made(cast("asyncio.Transport", _JoinedWrites(self.transport)))
            self._abort_in(REQUEST_SECONDS)

    def connection_lost(self, exc: Exception | None) -> None:
        self._parser = None
        if self._timer:
            self._timer.cancel()
        if self in self._connections.open:
            self._connections.open.remove(self)
            self._inner.connection_lost(exc)

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()

    def data_received(self, data: bytes) -> None:
        if not self._parser:
            return
        self._held_bytes += len(data)
        data = self._parse(self._parser, data)
        if self._unanswered > 1 + MAX_PIPELINED:
            self.transport.abort()
        elif self._held_bytes > MAX_HEAD_BYTES:
            self._refuse(431, _TOO_LARGE)
        else:
            _connection.set(self)
            self._inner.data_received(data)

    def _parse(self, parser: httptools.HttpRequestParser, data: bytes) -> bytes:
        """Parse `data`, and return it with any `Upgrade` header renamed.

        Java and `curl --http2` offer an upgrade, and httptools would then skip the request's body.
        """
        text, start, parts = self._tail + data, len(self._tail), []
        self._tail = text[-len(b"\nupgrade") :]

        def feed(part: bytes) -> None:
            parts.append(part)
            with suppress(httptools.HttpParserError, httptools.HttpParserUpgrade):
                parser.feed_data(part)  # uvicorn answers an error

        for found in _UPGRADE.finditer(text):
            feed(text[start : (start := found.end())])
            if self._in_head:
                feed(b"-Declined")
        feed(text[start:])
        return b"".join(parts)

    def on_message_begin(self) -> None:
        self._receiving = self._in_head = True
        self._abort_in(REQUEST_SECONDS)

    def on_headers_complete(self) -> None:
        self._in_head, self._held_bytes = False, 0
        self._unanswered += 1

    def on_body(self, body: bytes) -> None:
        self._held_bytes = 0

    def on_message_complete(self) -> None:
        self._receiving, self._due = False, None
        if not self._unanswered:  # it was refused before its end
            self._abort_in(REQUEST_SECONDS)

    def answered(self) -> None:
        self._unanswered -= 1
        if not (self._unanswered or self._receiving) and self._parser:
            self._abort_in(KEEP_ALIVE_SECONDS + GRACE_SECONDS)  # if uvicorn has not closed it

    def _abort_in(self, seconds: float) -> None:
        """One timer serves many requests: it is set again only if it would fire too late."""
        self._due = due = self._loop.time() + seconds
        if self._timer is None or self._timer.when() > due:
            if self._timer:
                self._timer.cancel()
            self._timer = self._loop.call_at(due, self._on_timer)

    def _on_timer(self) -> None:
        self._timer = None
        if self._due is not None:
            if (left := self._due - self._loop.time()) > 0.01:
                self._abort_in(left)
            else:
                self.transport.abort()

    def _refuse(self, status: int, body: bytes) -> None:
        self._parser = None
        if not self._unanswered:  # or this would pass for the answer to an earlier request
            head = (
                f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nconnection: close\r\n"
                f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n"
            )
            self.transport.write(head.encode() + body)
        # Closing with the request unread would reset the connection, and lose this answer.
        self._abort_in(LINGER_SECONDS)


class _JoinedWrites:
    """A transport that sends an answer's head with its body, in one system call and one packet."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._soon = asyncio.get_running_loop().call_soon
        self._head = b""

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(self._transport, name))
        return found

    def write(self, data: bytes) -> None:
        head, self._head = self._head, b""
        if not head and data[:5] == b"HTTP/":
            self._head = data
            self._soon(self._flush)
        else:
            self._transport.write(head + data)

    def _flush(self) -> None:
        if self._head and not self._transport.is_closing():
            self.write(b"")

    def close(self) -> None:
        self._flush()
        self._transport.close()


def guarded(app: ASGIApp) -> ASGIApp:
    """`app`, for requests that come through a `Connection`."""
    too_large = DefaultHeaders(Response(_TOO_LARGE, 431, media_type="application/json"))

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        connection = _connection.get()
        try:
            await (too_large if _head_bytes(scope) > MAX_HEAD_BYTES else app)(scope, receive, send)
        finally:
            connection.answered()

    return serve


def _head_bytes(scope: Scope) -> int:
    """A head that came whole in one read was never held, so it is measured here."""
    size = len(scope["raw_path"]) + len(scope["query_string"])
    return size + sum([len(name) + len(b": \r\n") + len(value) for name, value in scope["headers"]])
