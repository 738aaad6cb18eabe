"""Seals: salted hashes that bind a combatant to a declaration that nobody can yet read."""

from hashlib import sha256

import msgspec

from affray.events.commands import Declaration

_encode = msgspec.json.Encoder(order="sorted").encode


def seal_of(fight: str, round_: int, actor: str, declaration: Declaration, salt: str) -> str:
    return sha256(_encode(("affray seal", fight, round_, actor, declaration, salt))).hexdigest()
