"""What a seat signs, and the check that it was signed over the log as it then stood."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from affray.engine.dice.sources import keyed_hash
from affray.engine.fair.salting import is_gathering
from affray.engine.state import State
from affray.events.codec import BODY, HASH
from affray.events.commands import Command, Declare
from affray.events.ed25519 import is_signed
from affray.events.errors import Refused

TICKET = 32  # hex digits, at the start of a `bound`

_encode = msgspec.json.Encoder(order="sorted").encode
_GATHERINGS = (b'{"type":"salts_asked"', b'{"type":"declarations_asked"')
_PHASE = b'{"type":"phase_changed"'
_DECLARE_PHASE = _PHASE + b',"phase":"declare"'


class Seen(NamedTuple):
    """The latest lines of a signer's copy, and the number by which it knows the request."""

    lines: Sequence[bytes]
    request: int


def message_of(fight: str, command: Command) -> bytes:
    """What is signed: the command as it is sent, without what the host adds."""
    fields: dict[str, Any] = msgspec.to_builtins(command)
    for name in "by", "seat", "id", "time", "blind", "binds":
        fields.pop(name, None)
    for name in "signature", "veil", "sides":
        fields["signed"].pop(name, None)
    if isinstance(command, Declare):
        fields.setdefault("declaration", {})
    return _encode(("affray command", fight, command.seat, fields))


def anchor_of(state: State, lines: Sequence[bytes]) -> bytes:
    """The hash that covers all that is decided: the last, or that of the ask being answered."""
    if is_gathering(state.asked):
        return next(line for line in reversed(lines) if line[BODY].startswith(_GATHERINGS))[HASH]
    return lines[-1][HASH]


def veil_of(key: bytes, ticket: str, whole_anchor: bytes) -> str:
    """It binds the host to the whole log, and keeps two commitments from being compared."""
    return keyed_hash(key, b"veil " + ticket.encode() + whole_anchor).hex()


def bound_of(ticket: str, veil: str, anchor: bytes) -> str:
    """The host's commitment to a player's copy, with the lines that are still withheld."""
    return ticket + sha256(veil.encode() + anchor).hexdigest()


def is_public_from(line: bytes) -> bool:
    """Whether no line up to this one can be withheld, so that a signer must have seen it."""
    return line[BODY].startswith(_PHASE) and not line[BODY].startswith(_DECLARE_PHASE)


def check_signature(state: State, command: Command, seen: Seen) -> None:
    """Raise Refused unless this was signed as it stands, for this place in this fight."""
    signed = command.signed
    assert signed
    if not (signed.key or signed.salt):
        return
    message = message_of(state.start.fight, command)
    if signed.key and not is_signed(signed.key, signed.signature or "", message):
        raise Refused("bad_signature", "the signature is false: this is not what its key signed")
    if signed.request != seen.request:
        raise Refused("stale", f"this was signed for request {signed.request}, not {seen.request}")
    # A log that holds an open seed has no hash that a player may know.
    if (signed.head or state.start.seed is None) and not _has_head(seen.lines, signed.head or ""):
        raise Refused("stale", "this was signed over other lines than the log shows its seat")
    bound = signed.bound or ""
    if signed.veil and bound != bound_of(bound[:TICKET], signed.veil, anchor_of(state, seen.lines)):
        raise Refused("bad_signature", "the log before this is not what the host was bound to")


def _has_head(lines: Sequence[bytes], head: str) -> bool:
    wanted = head.encode()
    for line in reversed(lines):
        if line[HASH] == wanted:
            return True
        if is_public_from(line):
            break
    return False
