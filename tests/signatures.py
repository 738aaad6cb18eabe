"""Ed25519 signatures at the edges, made with arithmetic that owes nothing to either library."""

from functools import cache
from hashlib import sha512
from itertools import count

P = 2**255 - 19
L = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P) % P
ZERO = 0, 1


def add(one, other):
    (x1, y1), (x2, y2) = one, other
    t = D * x1 * x2 * y1 * y2
    inverse = pow(1 - t * t, -1, P)
    return (x1 * y2 + x2 * y1) * (1 - t) * inverse % P, (y1 * y2 + x1 * x2) * (1 + t) * inverse % P


def times(n, point):
    total = ZERO
    for bit in f"{n:b}":
        total = add(total, total)
        total = add(total, point) if bit == "1" else total
    return total


def point_at(y):
    """The one with an even x, or None."""
    square = (y * y - 1) * pow(D * y * y + 1, -1, P) % P
    root = pow(square, (P + 3) // 8, P)
    for x in root, root * pow(2, (P - 1) // 4, P) % P:
        if x * x % P == square:
            return P - x if x % 2 else x, y
    return None


def packed(number):
    return number.to_bytes(32, "little")


def encoded(point):
    return packed(point[1] | point[0] % 2 << 255)


BASE = point_at(4 * pow(5, -1, P) % P)
_TORSION = (times(L, point) for y in count(2) if (point := point_at(y)))
EIGHTH = next(point for point in _TORSION if times(4, point) != ZERO)
SMALL = [times(n, EIGHTH) for n in range(8)]
SECRET = 1234567
PUBLIC = times(SECRET, BASE)


@cache
def edge_cases(message):
    """By name: a key, a signature of `message` in hex, and whether a strict check accepts it."""

    def hashed(r, key):
        return int.from_bytes(sha512(r + key + message).digest(), "little")

    def signed(key, r, nonce, secret=SECRET, excess=0):
        return key.hex(), (r + packed((nonce + hashed(r, key) * secret) % L + excess)).hex()

    def search(key, is_wanted, secret=SECRET, torsion=ZERO):
        """With the first nonce whose hash is wanted. That decides what a small part adds."""
        for nonce in count(1):
            r = encoded(add(times(nonce, BASE), torsion))
            if is_wanted(hashed(r, key)):
                return signed(key, r, nonce, secret)
        raise AssertionError

    key, r, mixed = encoded(PUBLIC), encoded(times(77, BASE)), encoded(add(PUBLIC, EIGHTH))
    accepted = {
        "plain": signed(key, r, 77),
        "mixed key, true with k reduced": search(mixed, lambda k: k % L % 8 == 0 and k % 8),
        "mixed key and R": search(mixed, lambda k: k % L % 8 == 7, torsion=EIGHTH),
    }
    refused = {
        "another's": signed(key, r, 77, SECRET + 1),
        "S not reduced": signed(key, r, 77, excess=L),
        "S of zero": (key.hex(), (r + packed(0)).hex()),
        "mixed key, true with k whole": search(mixed, lambda k: k % 8 == 0 and k % L % 8),
        "mixed R, true with the cofactor": search(key, bool, torsion=EIGHTH),
        "R is the identity": signed(key, encoded(ZERO), 0),
        "R is the identity, with y past the prime": signed(key, packed(P + 1), 0),
        "R is the identity, with a negative zero": signed(key, packed(1 | 1 << 255), 0),
        "R is no point": signed(key, packed(2), 77),
        "the key is no point": signed(packed(2), r, 77),
    }
    odd = [packed(y | sign << 255) for y in (1, P - 1, P, P + 1) for sign in (0, 1)]
    for weak in {*map(encoded, SMALL), *odd}:  # anyone can sign for these
        refused[f"the weak key {weak.hex()}"] = search(weak, lambda k: k % L % 8 == 0, secret=0)
    return {name: (*case, name in accepted) for name, case in (accepted | refused).items()}
