"""Running the application on uvicorn, as `affray serve` does."""

import asyncio
import errno
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import uvicorn
from starlette.applications import Starlette

from affray.events.errors import BadInput, quoted
from affray.events.text import inert
from affray.server.app import with_shortcut
from affray.server.connections import GRACE_SECONDS, KEEP_ALIVE_SECONDS, Connections, guarded

BACKLOG = 2048
SPARE_FILES = 128  # for the store, and for connections that are being turned away

_ADVICE = {
    errno.EADDRINUSE: "is in use; stop what holds it, or choose another --port (0 finds one)",
    errno.EACCES: "needs privileges; choose a --port from 1024 up",
    errno.EADDRNOTAVAIL: "is not on this machine; check --host",
}


def listen(address: str, port: int) -> socket.socket:
    try:
        family, _, _, _, place = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
    except (OSError, ValueError) as error:
        raise BadInput(f"{quoted(address)} is not an address; check --host") from error
    try:
        listener = socket.create_server(place, family=family, backlog=BACKLOG)
    except OSError as error:
        number = error.errno or 0
        advice = _ADVICE.get(number) or f"cannot be used: {os.strerror(number).lower()}"
        raise BadInput(f"port {port} of {address} {advice}") from error
    # Connections inherit it. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"


def allow_connections(wanted: int) -> int:
    """Raise the limit on open files to hold these, and say how many it does hold."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = wanted + SPARE_FILES
    if soft == resource.RLIM_INFINITY or soft >= files:
        return wanted
    with suppress(OSError, ValueError):
        most = files if hard == resource.RLIM_INFINITY else min(files, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
        soft = most
    return max(soft - SPARE_FILES, soft // 2) if soft < files else wanted


def run(
    app: Starlette,
    listener: socket.socket,
    *,
    connections: int,
    access_log: bool,
    ready: Callable[[], None],
) -> None:
    """Serve until SIGINT or SIGTERM. Commands that are under way finish, and streams end."""
    _log_to_stderr()
    _tune_gc()
    plain = uvicorn.Config(app, http="httptools", ws="none", log_config=None)
    plain.load()
    accepted = Connections(plain.http_protocol_class, connections)
    config = uvicorn.Config(
        guarded(with_shortcut(app)),
        http=cast("Any", accepted.accept),
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=access_log,
        server_header=False,
        backlog=BACKLOG,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=2 * GRACE_SECONDS,
    )
    server = uvicorn.Server(config)

    async def serve() -> None:
        serving = asyncio.create_task(server.serve([listener]))
        while not (server.should_exit or serving.done()):
            await asyncio.sleep(0.1)
        app.state.streams.close()
        app.state.reads.refuse_waiting()
        accepted.abort_soon()
        await serving

    # uvicorn raises the signal again once it has stopped, which by default would kill the process
    # before its store is closed.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    ready()
    with asyncio.Runner(loop_factory=config.get_loop_factory()) as runner:
        runner.run(serve())


def _tune_gc() -> None:
    """A full collection stops every request while it walks all the fights in memory."""
    gc.freeze()
    gc.set_threshold(5_000, 5, 50)


def _log_to_stderr() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    access = logging.getLogger("uvicorn.access")
    access.setLevel(logging.INFO)
    access.addFilter(_without_query)


def _without_query(record: logging.LogRecord) -> bool:
    """No route reads a token from the query, but a client may have put one there."""
    client, method, path, *rest = cast("tuple[Any, ...]", record.args)
    record.args = inert(client), method, path.partition("?")[0], *rest
    return True
