"""Limits that an application cannot set, because they come before it sees a request."""

import asyncio
from http import HTTPStatus
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from affray.server.errors import error_body

MAX_HEAD_BYTES = 64 << 10
MAX_PIPELINED = 100
REQUEST_SECONDS = 30.0
LINGER_SECONDS = 1.0
GRACE_SECONDS = 5


class Connection(HttpToolsProtocol):
    """uvicorn's own takes any number of sockets and of queued requests, of any length and pace."""

    def __init__(self, most: int, **given: Any) -> None:
        super().__init__(**given)
        self._most = most
        self._timer: asyncio.TimerHandle | None = None
        self._head_bytes = 0
        self._refused = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if len(self.connections) > self._most:
            self.connections.discard(self)  # or those who are turned away would keep others out
            self._refuse(503, "busy", "the server has all the connections that it may; try again")
        else:
            self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        """A client that has stopped reading or writing must not hold the server up."""
        super().shutdown()
        self.loop.call_later(GRACE_SECONDS, self.transport.abort)

    def data_received(self, data: bytes) -> None:
        if self._refused:
            return
        self._await_request()
        self._head_bytes += len(data)
        super().data_received(data)
        if len(self.pipeline) > MAX_PIPELINED:
            self.transport.abort()
        elif self._head_bytes > MAX_HEAD_BYTES:
            self._refuse(431, "too_large", f"the headers are over {MAX_HEAD_BYTES:,} bytes")

    def on_message_begin(self) -> None:
        self._await_request()
        super().on_message_begin()

    def on_body(self, body: bytes) -> None:
        self._head_bytes -= len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        self._stop_timer()
        super().on_message_complete()
        if self.cycle.response_complete:  # it was refused early, so uvicorn will set no timer
            self._await_request()

    def _await_request(self) -> None:
        if self._timer is None:
            self._timer = self.loop.call_later(REQUEST_SECONDS, self.transport.abort)

    def _stop_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _refuse(self, status: int, code: str, message: str) -> None:
        self._refused = True
        self._stop_timer()
        if self.transport.is_closing():
            return
        body = error_body(code, message)
        head = (
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\ncontent-type: application/json\r\n"
            f"content-length: {len(body)}\r\nconnection: close\r\n\r\n"
        )
        self.transport.write(head.encode() + body)
        # Closing with the request unread would reset the connection, and lose this answer.
        self._timer = self.loop.call_later(LINGER_SECONDS, self.transport.abort)
