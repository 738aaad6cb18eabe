"""Long answers, sent a piece at a time: no faster than the client reads, and between other work."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from weakref import WeakKeyDictionary

from starlette.responses import StreamingResponse
from starlette.types import Message, Receive, Scope, Send

from affray.server.reads import Page

LOG = "application/jsonl"
HTML = "text/html"
PIECE_BYTES = 64 << 10
STALLED_SECONDS = 30.0

_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


class Download(StreamingResponse):
    """A client that stops reading is dropped, so that its answer's memory is freed."""

    def __init__(self, pieces: AsyncIterable[bytes], size: int, name: str, media: str) -> None:
        # A name is ours or a known fight's id, so a header need escape nothing in it.
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        headers["Content-Length"] = str(size)
        super().__init__(_in_turns(pieces), headers=headers, media_type=media)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            async with asyncio.timeout(STALLED_SECONDS):
                await send(message)

        try:
            await super().__call__(scope, receive, send_in_time)
        except TimeoutError:
            return  # the server closes a connection whose answer is unfinished
        finally:
            del self.body_iterator  # now, and not when the collector finds a cycle


async def _in_turns(pieces: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """However many downloads there are, the event loop sends one piece between other work."""
    turn = _turns.setdefault(asyncio.get_running_loop(), asyncio.Lock())
    async for piece in pieces:
        async with turn:
            await asyncio.sleep(0)
        yield piece


def log_download(lines: Sequence[bytes], name: str) -> Download:
    async def pieces() -> AsyncIterator[bytes]:
        piece = bytearray()
        for line in lines:
            piece += line
            if len(piece) >= PIECE_BYTES:
                yield bytes(piece)
                piece.clear()
        yield bytes(piece)

    return Download(pieces(), sum(map(len, lines)), name, LOG)


def page_download(page: Page, name: str) -> Download:
    async def pieces() -> AsyncIterator[bytes]:
        for start in range(0, len(page.html), PIECE_BYTES):
            yield page.html[start : start + PIECE_BYTES]

    return Download(pieces(), len(page.html), name, HTML)
