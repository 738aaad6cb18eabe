"""Pouring probability through a duel's chain, in whole numbers.

The amount poured in is so divisible that every share is whole, and the results are exact. Where
that would take thousands of digits, shares are rounded down, and what is spilt is left out.
"""

from collections import Counter, defaultdict
from fractions import Fraction
from math import lcm, log2
from typing import NamedTuple

from affray.engine.odds.chain import Move, Station
from affray.engine.odds.tree import Unsolvable

MOST_STEPS = 25_000_000  # some seconds' work
NEGLIGIBLE = 1e-15
_MOST_BITS = 13_000  # Python will not print a number of more than 4,300 digits
_BITS_A_STEP = 1_500  # how much of a long number can be worked on in the time of a short one
_ROUNDED = 1 << 128

Hp = tuple[int, int]
Held = dict[Hp, defaultdict[int, int]]  # by hit points and station


class Poured(NamedTuple):
    """`rounds` is the mean number begun, by fights that end or reach the limit."""

    ends: dict[int, Fraction]
    unfinished: Fraction
    rounds: Fraction


def without_limit(chain: list[Station], hp: Hp) -> Poured:
    """Hit points only fall, so each pair of them is visited once, from the top down."""
    lingering = _lingering(chain)
    scale = lcm(*(visits.denominator for row in lingering.values() for visits in row.values()))
    stays = {
        number: [(to, int(visits * scale)) for to, visits in row.items()]
        for number, row in lingering.items()
    }
    basin = _Basin(chain, idle=False)
    steps = hp[0] * hp[1] * (sum(map(len, stays.values())) + basin.moves)
    whole = _amount(scale * basin.parts, sum(hp) - 1, steps)
    held: Held = defaultdict(lambda: defaultdict(int))
    held[hp][0] = whole
    unfinished = 0
    for first in range(hp[0], 0, -1):
        for second in range(hp[1], 0, -1):
            visits = defaultdict[int, int](int)
            for number, amount in held.pop((first, second), {}).items():
                if number not in stays:
                    unfinished += amount
                    continue
                amount //= scale
                for to, times in stays[number]:
                    visits[to] += amount * times
            for number, amount in visits.items():
                if number in stays:
                    basin.pour(number, first, second, amount, held)
                else:
                    unfinished += amount
    return basin.result(whole, unfinished)


def within_limit(chain: list[Station], hp: Hp, limit: int) -> Poured:
    """Leg by leg, for `limit` rounds."""
    basin = _Basin(chain, idle=True)
    legs = 1 if all(station.opens_round for station in chain) else 2
    whole = _amount(basin.parts, legs * limit, steps_within(chain, hp, limit))
    opening: Held = {hp: defaultdict(int, {0: whole})}
    for _ in range(limit):
        held, opening = opening, defaultdict(lambda: defaultdict(int))
        while held:
            after: Held = defaultdict(lambda: defaultdict(int))
            for left, amounts in held.items():
                for number, amount in amounts.items():
                    basin.pour(number, *left, amount, after)
            held = defaultdict(lambda: defaultdict(int))
            for left, amounts in after.items():
                for number, amount in amounts.items():
                    if amount:
                        (opening if chain[number].opens_round else held)[left][number] += amount
    return basin.result(whole, sum(sum(amounts.values()) for amounts in opening.values()))


def steps_within(chain: list[Station], hp: Hp, limit: int) -> int:
    """About how much work `within_limit` has."""
    moves = [move for station in chain for move in station.moves]
    first = min(hp[0], 1 + max(move.first for move in moves) * limit)
    second = min(hp[1], 1 + max(move.second for move in moves) * limit)
    return first * second * len(moves) * limit


def _amount(parts: int, splits: int, steps: int) -> int:
    """What to pour in, if it is to be split into `parts` that many times."""
    if steps > MOST_STEPS:
        raise Unsolvable("there are too many hit points or rounds to work out exactly")
    bits = log2(parts) * splits
    exact = bits < _MOST_BITS and steps * (1 + bits / _BITS_A_STEP) < MOST_STEPS
    return parts**splits if exact else parts * _ROUNDED


class _Basin:
    """Shares an amount among a station's moves, and keeps what ends the fight."""

    def __init__(self, chain: list[Station], *, idle: bool) -> None:
        moving = [
            {move: p for move, p in one.moves.items() if idle or not _is_idle(move)}
            for one in chain
        ]
        self.parts = lcm(*(p.denominator for moves in moving for p in moves.values()))
        self.moves = sum(map(len, moving))
        self._shares = [
            [(*move, int(p * self.parts)) for move, p in moves.items()] for moves in moving
        ]
        self._chain = chain
        self._ends = Counter[int]()
        self._rounds = 0

    def pour(self, number: int, first: int, second: int, amount: int, into: Held) -> None:
        if self._chain[number].opens_round:
            self._rounds += amount
        part = amount // self.parts
        ends = [0, 0, 0]
        for hurt, other_hurt, to, falls, share in self._shares[number]:
            if hurt >= first or other_hurt >= second:
                for most, other_most, end in falls:
                    if first <= most and second <= other_most:
                        ends[end] += share
                        break
            elif to < 0:
                ends[to] += share
            else:
                into[first - hurt, second - other_hurt][to] += part * share
        for end, share in enumerate(ends, -len(ends)):
            self._ends[end] += part * share

    def result(self, whole: int, unfinished: int) -> Poured:
        def share(amount: int) -> Fraction:
            if exact:
                return Fraction(amount, whole)
            return Fraction(amount * _ROUNDED // whole, _ROUNDED)

        exact = self._ends.total() + unfinished == whole
        ends = {end: share(self._ends[end]) for end in range(-3, 0)}
        return Poured(ends, share(unfinished), share(self._rounds))


def _is_idle(move: Move) -> bool:
    return move.to >= 0 and not (move.first or move.second)


def _lingering(chain: list[Station]) -> dict[int, dict[int, Fraction]]:
    """From each station, the mean number of visits to each before anything happens.

    A station from which nothing can ever happen has no row, and is visited at most once.
    """
    idle = [{m.to: p for m, p in one.moves.items() if _is_idle(m)} for one in chain]
    live = {number for number, row in enumerate(idle) if sum(row.values()) < 1}
    while more := {n for n, row in enumerate(idle) if n not in live and live & row.keys()}:
        live |= more
    # Gauss-Jordan on visits = I + idle * visits, in which column ~n stands for a visit to n.
    rows = {
        n: {~n: Fraction(1)} | {to if to in live else ~to: p for to, p in idle[n].items()}
        for n in live
    }
    steps = 0
    for number in sorted(live, reverse=True):
        leaving = 1 - rows[number].pop(number, Fraction())
        pivot = rows[number] = {to: p / leaving for to, p in rows[number].items()}
        for row in rows.values():
            if through := row.pop(number, None):
                steps += len(pivot) * (20 + through.denominator.bit_length() // 10)
                if steps > MOST_STEPS:
                    raise Unsolvable("the two can circle in too many ways to work out exactly")
                for to, p in pivot.items():
                    row[to] = row.get(to, 0) + through * p
    return {number: {~to: p for to, p in row.items()} for number, row in rows.items()}


def chance_to_outlast(chain: list[Station], hp: Hp, limit: int) -> float:
    """A bound on the chance that the duel is still on after `limit` rounds.

    By then the two have taken less than all their hit points, and for any `base` below 1 that is
    no likelier than the mean of `base ** (damage - hit points)` (Chernoff).
    """
    best = 1.0
    for bits in (1, 1 / 2, 1 / 3, 1 / 4, 1 / 6, 1 / 8, 1 / 16):
        if (start := bits * (sum(hp) - 2)) > 900:  # no float holds it
            continue
        weights = [defaultdict[int, float](float) for _ in chain]
        for row, station in zip(weights, chain, strict=True):
            for move, chance in station.moves.items():
                if move.to >= 0:
                    row[move.to] += float(chance) * 2 ** (-bits * (move.first + move.second))
        opening = {0: 2.0**start}
        for _ in range(min(limit, 1_000)):
            held, opening = opening, defaultdict(float)
            while held:
                legs, held = held, defaultdict(float)
                for number, amount in legs.items():
                    for to, weight in weights[number].items():
                        (opening if chain[to].opens_round else held)[to] += amount * weight
            if (bound := sum(opening.values())) < NEGLIGIBLE**2:
                break
        best = min(best, bound)
        if best <= NEGLIGIBLE:
            break
    return best
