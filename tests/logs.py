"""A short log that needs no engine, and ways to read and forge any log."""

import hashlib
import json

from affray.events.codec import chain
from affray.events.commands import Declaration, Declare, Proceed, Start
from affray.events.consequences import PhaseChanged
from affray.events.sheets import Sheet


def events(**start):
    fields = {
        "by": "gm",
        "format": 1,
        "ruleset": "greatswords",
        "revision": 1,
        "rules": {"max_rounds": 9, "criticals": True},
        "roster": (Sheet("Åsa", "party", 12), Sheet("鬼\u2028😀", "raiders", 4)),
        "dice": ("seed",),
    }
    return [
        Start(**fields | start),
        PhaseChanged("declare", 1),
        Declare("Åsa", Declaration(targets=("鬼\u2028😀",), modifier=2), by="seat"),
        Proceed(by="gm"),
    ]


def lines(**start):
    return chain(events(**start))


def rehash(bodies):
    """The chain as the log format describes it, over any bytes."""
    head, made = "", []
    for body in bodies:
        head = hashlib.sha256(head.encode() + body).hexdigest()
        made.append(b'{"hash":"' + head.encode() + b'","event":' + body + b"}\n")
    return made


def bodies(log):
    return [line.partition(b'"event":')[2].removesuffix(b"}\n") for line in log]


def plain(lines):
    return [json.loads(line)["event"] for line in lines]


def hashed(events):
    """A log of these events with a faultless chain."""
    return rehash(json.dumps(e, separators=(",", ":"), ensure_ascii=False).encode() for e in events)


def lines_of(lines, kind, **fields):
    """The numbers of the lines that hold such an event."""
    wanted = {"type": kind, **fields}.items()
    return [number for number, event in enumerate(plain(lines), 1) if event.items() >= wanted]


def line_of(lines, kind, nth=1):
    return lines_of(lines, kind)[nth - 1]


def forged(lines, number, **changes):
    events = plain(lines)
    events[number - 1] |= changes
    return hashed(events)
