"""Receipts: a host's signed statement that a fight's log had this length and this head.

The Ed25519 signature covers four lines of UTF-8, joined by LF with none at the end:

    affray receipt 1
    the length, in decimal
    the head, in lower-case hex
    the fight's id, which may be empty

One for a player's copy begins `affray receipt 2`, and has its `sides` in JSON before the last line.
Only that line can hold a newline, so no two receipts share a message.
"""

import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self

import msgspec

from affray.events.codec import encode
from affray.events.ed25519 import LIBRARY, is_signed
from affray.events.errors import BadInput, UnsoundLog, import_extra, located
from affray.events.files import StrPath, as_utf8, read_bytes, read_text, using, write_whole
from affray.events.lenient import convert
from affray.events.limits import Digest, Names, Signature, Whole, Word
from affray.events.log import LogReader, LogSource, check_line, is_receipt, looks_like_log
from affray.events.record import Record

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

_MAX_FILE_BYTES = 1 << 20
_NOT_BLANK = re.compile(rb"\S").search
_LENGTH_WITH_POINT = re.compile(rb'("length"\s*:\s*[0-9]+)\.0+\b')  # as some JSON writers have it
_SERIALIZATION = "cryptography.hazmat.primitives.serialization"


class Receipt(Record, frozen=True):
    """`length` counts events. `host_key` is the signer's public key, as in the first event.

    With `sides`, it is for a copy: that of a player who knows those of the hidden sides.
    """

    fight: Word
    length: Whole
    head: Digest
    host_key: Digest
    signature: Signature
    sides: Names | None = None

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with using(path):
            return convert(_fields_in(read_text(path, _MAX_FILE_BYTES).encode()), cls)

    def message(self) -> bytes:
        """What is signed."""
        version, sides = (1, []) if self.sides is None else (2, [encode(self.sides).decode()])
        parts = f"affray receipt {version}", str(self.length), self.head, *sides, self.fight
        return "\n".join(parts).encode()

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        write_whole(path, [encode(self), b"\n"], overwrite=overwrite)

    def verify(self) -> bool:
        """Whether `host_key` signed this. Whose key that is, only the log or the host can say."""
        return is_signed(self.host_key, self.signature, self.message())


class HostKey:
    """A host's private key. Its file is unencrypted PKCS #8 PEM, as OpenSSL writes it."""

    def __init__(self, private: "Ed25519PrivateKey") -> None:
        self._private = private
        self.public = private.public_key().public_bytes_raw().hex()

    def __repr__(self) -> str:
        return f"<HostKey with public key {self.public}>"

    @classmethod
    def generate(cls) -> Self:
        return cls(import_extra(LIBRARY, "sign").Ed25519PrivateKey.generate())

    @classmethod
    def derive(cls, secret: bytes) -> Self:
        """The key that 32 random bytes stand for."""
        return cls(import_extra(LIBRARY, "sign").Ed25519PrivateKey.from_private_bytes(secret))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        pem = import_extra(_SERIALIZATION, "sign")
        from cryptography.exceptions import UnsupportedAlgorithm

        private = None
        with using(path):
            data = as_utf8(read_bytes(path, _MAX_FILE_BYTES)).removeprefix(BOM_UTF8)
            # No cause is chained: the library's errors can quote the file.
            with suppress(ValueError, TypeError, UnsupportedAlgorithm):
                private = pem.load_pem_private_key(data, password=None)
            if not isinstance(private, import_extra(LIBRARY, "sign").Ed25519PrivateKey):
                raise BadInput(
                    "this is not an unencrypted Ed25519 private key; `affray keygen` makes one"
                )
        return cls(private)

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write the key to a file that only its owner can read."""
        pem = import_extra(_SERIALIZATION, "sign")
        data = self._private.private_bytes(
            pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()
        )
        write_whole(path, [data], overwrite=overwrite, mode=0o600)

    def signature(self, message: bytes) -> str:
        return self._private.sign(message).hex()

    def sign(
        self, fight: str, length: int, head: str, sides: Sequence[str] | None = None
    ) -> Receipt:
        fields = {"fight": fight, "length": length, "head": head, "host_key": self.public}
        blank = convert(fields | {"signature": "0" * 128, "sides": sides}, Receipt)
        return msgspec.structs.replace(blank, signature=self.signature(blank.message()))


class Trailer(Record, frozen=True):
    """A proof's last line. A player's own client adds its `seat`, and the player's keys."""

    receipt: Receipt
    seat: Word = ""
    seat_keys: tuple[Digest, ...] = ()


def proof_of(
    lines: Iterable[bytes], receipt: Receipt, seat: str = "", keys: Iterable[str] = ()
) -> list[bytes]:
    """A log and its receipt in one file, which any reader of logs takes."""
    return [*lines, encode(Trailer(receipt, seat, tuple(keys))) + b"\n"]


def receipt_in(log: LogSource) -> Receipt | None:
    """The receipt of a proof. `log` must be rereadable."""
    trailer = trailer_of(log)
    return trailer.receipt if trailer else None


def trailer_of(log: LogSource) -> Trailer | None:
    reader = LogReader(log)
    with located(file=reader.name):
        last = b"".join(deque(filter(_NOT_BLANK, reader.raw_lines()), maxlen=1))
        if last.strip() == b"}":  # it has been pretty-printed
            with suppress(UnsoundLog):
                deque(reader, maxlen=0)
            last = reader.receipt
        if not is_receipt(last):
            return None
        return convert(_fields_in(last), Trailer)


def _fields_in(data: bytes) -> object:
    data = _LENGTH_WITH_POINT.sub(rb"\1", data)
    try:
        check_line(data, 1)
        return msgspec.json.decode(data)
    except (UnsoundLog, msgspec.DecodeError, RecursionError) as error:
        if looks_like_log(data):
            raise BadInput(
                "this is a log or a proof; give it as the saved copy (--copy)"
            ) from error
        raise BadInput(
            "this is not a receipt; give the one JSON object that `affray receipt` or "
            "the host wrote"
        ) from error
