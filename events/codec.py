"""Events as bytes, and the hash chain that links them into lines."""

from binascii import hexlify
from collections.abc import Callable, Iterable
from hashlib import sha256

import msgspec

from affray.events.commands import AnyCommand, Event
from affray.events.consequences import Consequence

AnyEvent = AnyCommand | Consequence

# A line is {"hash":"H","event":E} and a newline, so its parts sit at fixed offsets.
LINE = b'{"hash":"%b","event":%b}\n'
HASH = slice(9, 73)
BODY = slice(83, -2)

# Sorted tables keep the bytes independent of the order in which a scenario listed its keys.
encode = msgspec.json.Encoder(order="deterministic").encode
decode: Callable[[bytes], Event] = msgspec.json.Decoder(AnyEvent).decode
# What msgspec raises for a value that it cannot encode, decode or convert.
ILL_FORMED = (msgspec.MsgspecError, TypeError, ValueError, OverflowError, RecursionError)


def link(head: bytes, body: bytes) -> bytes:
    """The hash of the line that follows `head` and holds the encoded event `body`."""
    return hexlify(sha256(head + body).digest())


def chain(events: Iterable[Event], head: bytes = b"") -> list[bytes]:
    """The lines that append `events` to a log whose last hash is `head`."""
    lines = []
    for body in map(encode, events):
        head = hexlify(sha256(head + body).digest())  # `link`, without the call
        lines.append(LINE % (head, body))
    return lines


def event_of(line: bytes) -> Event:
    """The event in a line that is known to be well formed."""
    return decode(line[BODY])
