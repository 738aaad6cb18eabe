"""The one check of an Ed25519 signature, so that every auditor accepts the same ones.

Libraries differ on odd encodings, so these are refused first: a key or an R that is not canonical
or is of small order, and an S that is not reduced. What is left must satisfy the equation of
RFC 8032 without the cofactor, `[S]B = R + [k]A`, with `k` reduced, as OpenSSL has it.
"""

import sys
from contextlib import suppress
from functools import lru_cache
from hashlib import sha512
from importlib import import_module
from typing import Any

from affray.events.errors import import_extra

LIBRARY = "cryptography.hazmat.primitives.asymmetric.ed25519"

_PRIME = 2**255 - 19
_ORDER = 2**252 + 27742317777372353535851937790883648493
_Y_OF_ORDER_8 = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_Y_OF_SMALL_ORDER = {1, _PRIME - 1, 0, _Y_OF_ORDER_8, _PRIME - _Y_OF_ORDER_8}


def is_signed(key: str, signature: str, message: bytes) -> bool:
    """Whether the public `key` signed `message`. What is malformed, or is not hex, is false."""
    try:
        a, r_and_s = bytes.fromhex(key), bytes.fromhex(signature)
    except ValueError:
        return False
    r, s = r_and_s[:32], r_and_s[32:]
    if not (_is_strict_point(a) and _is_strict_point(r) and len(s) == 32 and _number(s) < _ORDER):
        return False
    holds = _holds_in_python if sys.platform == "emscripten" else _holds_in_openssl
    return holds(a, r, s, message)


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _is_strict_point(point: bytes) -> bool:
    y = _number(point) % 2**255  # the top bit is the sign of x
    return len(point) == 32 and y < _PRIME and y not in _Y_OF_SMALL_ORDER


@lru_cache(maxsize=256)  # a log's many signatures are by a few keys
def _public_key(a: bytes) -> Any:
    return import_extra(LIBRARY, "sign").Ed25519PublicKey.from_public_bytes(a)


def _holds_in_openssl(a: bytes, r: bytes, s: bytes, message: bytes) -> bool:
    key = _public_key(a)
    from cryptography.exceptions import InvalidSignature

    with suppress(InvalidSignature):
        key.verify(r + s, message)
        return True
    return False


def _holds_in_python(a: bytes, r: bytes, s: bytes, message: bytes) -> bool:
    """For verify.html, which brings `ecdsa`: PyPI has no `cryptography` for a browser.

    That library's own `verify` does not reduce `k`, which matters for a key of mixed order.
    """
    ecdsa = import_module("ecdsa")
    curve, point = ecdsa.Ed25519, ecdsa.ellipticcurve.PointEdwards.from_bytes
    k = _number(sha512(r + a + message).digest()) % _ORDER
    with suppress(ecdsa.MalformedPointError):
        expected = point(curve.curve, r) + point(curve.curve, a) * k
        return bool(curve.generator * _number(s) == expected)
    return False
