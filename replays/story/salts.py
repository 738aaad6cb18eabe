"""Protected seats' devices and salts, in words."""

from affray.engine.telling.words import listed
from affray.events.commands import Attend, Salt
from affray.events.consequences import Salted, SaltsAsked
from affray.replays.story.words import Wording

KEY_SHOWN = 16  # hex digits


def attend(command: Attend, name: Wording) -> str:
    signed = command.signed
    key = f" with the key {signed.key[:KEY_SHOWN]}" if signed and signed.key else ""
    if command.endorses:
        does = f"endorses the key {command.endorses[:KEY_SHOWN]} for"
    else:
        does = "takes" if signed and signed.pledge else "leaves"
    return f"A device{key} {does} the seat {command.seat}."


def salt(command: Salt, name: Wording) -> str:
    if command.signed:
        return f"The seat {command.seat} gives its salt."
    return "The fight goes on without the salts that are missing."


def asked(event: SaltsAsked, name: Wording) -> str:
    return f"The dice wait for a salt from {listed(event.seats)}."


def salted(event: Salted, name: Wording) -> str:
    return f"The next dice take a salt from {listed(event.seats) or 'nobody'}."
