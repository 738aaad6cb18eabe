"""Faces by label: each is a keyed hash of what the die is for, whatever else was rolled."""

import hmac
import struct
from functools import lru_cache
from hashlib import sha256

from affray.engine.dice.notation import AnyDice, Dice
from affray.engine.state import State
from affray.events.codec import encode
from affray.events.commands import Parent, Source

Throw = tuple[tuple[int, ...], Source]

_SPAN = 1 << 32
_first_word = struct.Struct(">I").unpack_from


@lru_cache(maxsize=64)
def _keyed(key: bytes) -> hmac.HMAC:
    return hmac.new(key, digestmod="sha256")


def keyed_hash(key: bytes, message: bytes) -> bytes:
    # `hmac.digest` is slower, and lets go of the GIL: a busy host would change threads each die.
    hashing = _keyed(key).copy()
    hashing.update(message)
    return hashing.digest()


def face(key: bytes, label: tuple[object, ...], sides: int) -> int:
    """A face from 1 to `sides`. `label` lacks its last part, the attempt."""
    attempt = 0
    while True:
        hashing = _keyed(key).copy()  # `keyed_hash`, without the call
        hashing.update(encode(label + (attempt,)))  # noqa: RUF005  (which is quicker)
        number: int = _first_word(hashing.digest())[0]
        if number < _SPAN - _SPAN % sides:  # the rest would favour the low faces
            return number % sides + 1
        attempt += 1


def faces_of(
    key: bytes, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
) -> tuple[int, ...]:
    now = state.this_round
    turn = now.order[now.turn] if now.turn >= 0 else ""
    faces: tuple[int, ...] = ()
    if isinstance(dice, Dice):
        if dice.number == 1:
            return (face(key, (state.round, turn, who, purpose, against, die), dice.sides),)
        for number in range(die, die + dice.number):
            faces += (face(key, (state.round, turn, who, purpose, against, number), dice.sides),)
        return faces
    for number, pool in enumerate((one for one in dice.pools for _ in range(one.number)), die):
        label = state.round, turn, who, purpose, against, number
        run = [face(key, label, pool.sides)]
        while pool.explodes(run):  # under labels of their own, so that no other die is shifted
            run.append(face(key, (*label, len(run)), pool.sides))
        faces += tuple(run)
    return faces


def seed_key(seed: str) -> bytes:
    return sha256(encode(("affray seed", seed))).digest()


def commitment_to(round_key: bytes) -> str:
    return sha256(round_key).hexdigest()


def salts_digest(salts: dict[str, str]) -> str:
    return sha256(encode(sorted(salts.items()))).hexdigest()


def dice_key(round_key: bytes, salts: str) -> bytes:
    return keyed_hash(round_key, salts.encode())


class DiceSource:
    """Where the faces come from when nobody enters them. This one rolls from an open seed."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        return faces_of(self._key, state, who, purpose, against, dice, die), "seed"

    def key_for(self, *use: object) -> bytes:
        """A key for some other use, such as a bot's, that tells nothing about the dice."""
        return keyed_hash(self._key, encode(("affray use", *use)))


class CommittedDice(DiceSource):
    """Rolls from round keys that a host derives from its secret, mixed with the players' salts."""

    _mixed = 0, "", b""  # the last round and salts that were rolled with, and their key

    def __init__(self, secret: bytes, fight: str) -> None:
        super().__init__(keyed_hash(secret, encode(("affray fight", fight))))

    def round_key(self, number: int) -> bytes:
        return keyed_hash(self._key, encode(("affray round", number)))

    def commitment(self, number: int) -> str:
        return commitment_to(self.round_key(number))

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        if reused := state.reused_keys.get(state.round):
            if faces := state.reused_faces.get(
                (state.round, who, purpose, against, str(dice), die)
            ):
                return faces, "committed"
            key = bytes.fromhex(reused)
        else:
            key = self._dice_key(state.round, state.this_round.salts)
        return faces_of(key, state, who, purpose, against, dice, die), "committed"

    def _dice_key(self, number: int, salts: str) -> bytes:
        if (mixed := self._mixed)[:2] != (number, salts):
            mixed = self._mixed = number, salts, dice_key(self.round_key(number), salts)
        return mixed[2]


class BorrowedDice(DiceSource):
    """A what-if's: its parent's entered faces and revealed keys, and then an open seed."""

    def __init__(self, key: bytes, parent: Parent) -> None:
        super().__init__(key)
        self._keys = dict(parent.keys)
        self._faces = {lent.label: lent.faces for lent in parent.faces}

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        if faces := self._faces.get((state.round, who, purpose, against, str(dice), die)):
            return faces, "borrowed"
        if key := self._keys.get(state.round):
            return faces_of(bytes.fromhex(key), state, who, purpose, against, dice, die), "borrowed"
        return super().throw(state, who, purpose, against, dice, die)
