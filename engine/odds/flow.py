"""Solving a duel's chain, by pouring a whole number through it in place of a probability of 1.

The amount poured in is so divisible that every share is whole, and the results are exact. Where
that would take thousands of digits, shares are rounded down, and what is spilt is left out.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import accumulate
from math import lcm, log2
from operator import add, itemgetter, mul
from typing import NamedTuple

from affray.engine.odds.budget import Unsolvable
from affray.engine.odds.chain import Move, Stage

MOST_STEPS = 25_000_000  # some seconds' work
NEGLIGIBLE = 1e-15
_MOST_BITS = 13_000  # Python will not print a number of more than 4,300 digits
_BITS_A_STEP = 1_500  # how much of a long number can be worked on in the time of a short one
_GATHERED = 2  # how many moves one sum gathers in the time of a step
_ROUNDED = 1 << 128

Hp = tuple[int, int]
Held = dict[Hp, defaultdict[int, int]]  # by hit points and stage


class Poured(NamedTuple):
    """`rounds` is the mean number begun, by fights that end or reach the limit."""

    ends: dict[int, Fraction]
    unfinished: Fraction
    rounds: Fraction


def without_limit(chain: list[Stage], hp: Hp) -> Poured:
    """Hit points only fall, so each pair of them is visited once, from the top down.

    `poured` lists what leaves each stage at each pair, in that order. A move then always comes
    from the same distance back, and all that flows into a stage is gathered in one sum.
    """
    outflow, count, stuck = _Outflow(chain, hp, idle=False), len(chain), _stuck(chain)
    onward = [
        (number, move, share)
        for number, shares in enumerate(outflow.shares)
        for move, share in shares.items()
        if move.to >= 0 and move.first < hp[0] and move.second < hp[1]
    ]
    entries = {0, *(move.to for _, move, _ in onward)}
    # Of what arrives at each stage, how much is one part of what then leaves this one.
    stays: list[dict[int, Fraction]] = [{} for _ in chain]
    for number, row in _idle_visits(chain, entries, stuck).items():
        for to, times in row.items():
            stays[to][number] = times / outflow.parts
    scales = [lcm(*(times.denominator for times in row.values())) for row in stays]
    steps = hp[0] * hp[1] * (sum(map(len, stays)) + outflow.moves) // _GATHERED
    whole = outflow.amount(lcm(*scales), sum(hp) - 1, steps)
    visits = [
        (_weighted_sum({number: int(times * scale) for number, times in row.items()}), scale)
        for row, scale in zip(stays, scales, strict=True)
    ]
    margin = max((move.second for _, move, _ in onward), default=0) * count
    width = margin + hp[1] * count
    sources: list[dict[int, int]] = [Counter() for _ in chain]
    for number, move, share in onward:
        sources[move.to][number - move.first * width - move.second * count] += share
    inflows = list(map(_weighted_sum, sources))

    memory = width * (1 + max((move.first for _, move, _ in onward), default=0))
    poured, arrived = [0] * memory, [whole] + [0] * (count - 1)
    for first in range(hp[0], 0, -1):
        poured += [0] * margin
        for second in range(hp[1], 0, -1):
            if (first, second) != hp:
                arrived = [inflow(poured) for inflow in inflows]
            poured += [visit(arrived) // scale for visit, scale in visits]
        outflow.record(first, poured[margin - width :])
        del poured[:-memory]
    return outflow.result(whole, sum(map(outflow.passed, stuck)))


def _weighted_sum(weights: dict[int, int]) -> Callable[[list[int]], int]:
    """Of a list's items at those indexes."""
    items, factors = itemgetter(*weights, -1, -1), list(weights.values())  # always a tuple
    return lambda amounts: sum(map(mul, factors, items(amounts)))


def within_limit(chain: list[Stage], hp: Hp, limit: int) -> Poured:
    """Leg by leg, for `limit` rounds."""
    outflow = _Outflow(chain, hp, idle=True)
    legs = 1 if all(stage.opens_round for stage in chain) else 2  # a turn each
    whole = outflow.amount(outflow.parts, legs * limit, steps_within(chain, hp, limit))
    opening: Held = {hp: defaultdict(int, {0: whole})}
    for _ in range(limit):
        held, opening = opening, defaultdict(lambda: defaultdict(int))
        while held:
            after: Held = defaultdict(lambda: defaultdict(int))
            for left, amounts in held.items():
                for number, amount in amounts.items():
                    outflow.pour(number, *left, amount, after)
            held = defaultdict(lambda: defaultdict(int))
            for left, amounts in after.items():
                for number, amount in amounts.items():
                    if amount:
                        (opening if chain[number].opens_round else held)[left][number] += amount
    return outflow.result(whole, sum(sum(amounts.values()) for amounts in opening.values()))


def steps_within(chain: list[Stage], hp: Hp, limit: int) -> int:
    """About how much work `within_limit` has."""
    moves = [move for stage in chain for move in stage.moves]
    first = min(hp[0], 1 + max(move.first for move in moves) * limit)
    second = min(hp[1], 1 + max(move.second for move in moves) * limit)
    return first * second * len(moves) * limit


class _Outflow:
    """Records what leaves each stage, in `parts`, and from that finds what ended the fight.

    All hit points that no one move can take are recorded as the least of them.
    """

    def __init__(self, chain: list[Stage], hp: Hp, *, idle: bool) -> None:
        moving = [
            {move: p for move, p in one.moves.items() if idle or not _is_idle(move)}
            for one in chain
        ]
        self.parts = lcm(*(p.denominator for moves in moving for p in moves.values()))
        self.moves = sum(map(len, moving))
        self.shares = [
            {move: p.numerator * (self.parts // p.denominator) for move, p in moves.items()}
            for moves in moving
        ]
        self._chain = chain
        self._onward = [
            [(move.first, move.second, move.to, n) for move, n in shares.items() if move.to >= 0]
            for shares in self.shares
        ]
        self._rows = min(hp[0], 1 + max(move.first for one in chain for move in one.moves))
        self._columns = min(hp[1], 1 + max(move.second for one in chain for move in one.moves))
        self._left = [defaultdict[int, list[int]](lambda: [0] * self._columns) for _ in chain]

    def amount(self, parts: int, splits: int, steps: int) -> int:
        """What to pour in, if it is to be split into `parts` that many times."""
        if steps > MOST_STEPS:
            raise Unsolvable("there are too many hit points to work out exactly")
        bits = log2(parts) * splits
        exact = bits < _MOST_BITS and steps * (1 + bits / _BITS_A_STEP) < MOST_STEPS
        return parts**splits if exact else self.parts * _ROUNDED

    def pour(self, number: int, first: int, second: int, amount: int, into: Held) -> None:
        part = amount // self.parts
        self._left[number][min(first, self._rows)][min(second, self._columns) - 1] += part
        for hurt, other_hurt, to, share in self._onward[number]:
            if hurt < first and other_hurt < second:
                into[first - hurt, second - other_hurt][to] += part * share

    def record(self, first: int, parts: list[int]) -> None:
        """`parts` has every stage's, for each of the second's hit points from the top down."""
        row, safe = min(first, self._rows), self._columns - 1
        for number, left in enumerate(self._left):
            rising = parts[number :: len(self._left)][::-1]
            left[row] = list(map(add, left[row], [*rising[:safe], sum(rising[safe:])]))

    def passed(self, number: int) -> int:
        return self.parts * sum(map(sum, self._left[number].values()))

    def result(self, whole: int, unfinished: int) -> Poured:
        def share(amount: int) -> Fraction:
            if exact:
                return Fraction(amount, whole)
            return Fraction(amount * _ROUNDED // whole, _ROUNDED)

        ends = dict.fromkeys(range(-3, 0), 0)
        for number in range(len(self._chain)):
            for end, amount in self._endings(number):
                ends[end] += amount
        exact = sum(ends.values()) + unfinished == whole
        rounds = sum(self.passed(n) for n, one in enumerate(self._chain) if one.opens_round)
        return Poured({end: share(ends[end]) for end in ends}, share(unfinished), share(rounds))

    def _endings(self, number: int) -> Iterator[tuple[int, int]]:
        # What left with no more than these hit points.
        below = [[0] * (self._columns + 1)]
        for first in range(1, self._rows + 1):
            row = accumulate(self._left[number][first], initial=0)
            below.append(list(map(add, below[-1], row)))
        for move, share in self.shares[number].items():
            # Its falls are a grid, read row by row. Each takes what those before it have left.
            fallen = above = row_end = done = 0
            for most, other_most, end in move.falls:
                first, second = min(most, self._rows), min(other_most, self._columns)
                if first > row_end:
                    above, row_end, done = row_end, first, 0
                if second > done:
                    upper, lower = below[first], below[above]
                    part = upper[second] - lower[second] - upper[done] + lower[done]
                    yield end, part * share
                    fallen, done = fallen + part, second
            if move.to < 0:
                yield move.to, (below[-1][-1] - fallen) * share


def _is_idle(move: Move) -> bool:
    return move.to >= 0 and not (move.first or move.second)


def _stuck(chain: list[Stage]) -> set[int]:
    """The stages from which nothing can ever happen."""
    leads = [{move.to for move in one.moves if _is_idle(move)} for one in chain]
    stuck = {
        number
        for number, one in enumerate(chain)
        if sum(p for move, p in one.moves.items() if _is_idle(move)) == 1
    }
    while freed := {number for number in stuck if not leads[number] <= stuck}:
        stuck -= freed
    return stuck


def _idle_visits(
    chain: list[Stage], entries: set[int], stuck: set[int]
) -> dict[int, dict[int, Fraction]]:
    """From each of the `entries`, the mean number of visits to each stage before anything happens.

    Stages are taken out one by one (Gauss), and what led to each then leads to where it led. Row ~n
    stands for entering at n. A stage that is `stuck` is visited at most once.
    """
    rows = {~number: {number: Fraction(1)} for number in entries}
    for number, one in enumerate(chain):
        idle = {move.to: p for move, p in one.moves.items() if _is_idle(move)}
        rows[number] = {} if number in stuck else idle
    steps = 0

    def add_product(row: dict[int, Fraction], to: int, one: Fraction, other: Fraction) -> None:
        nonlocal steps
        row[to] = total = row.get(to, 0) + one * other
        bits = total.denominator.bit_length()
        steps += 15 + bits // 20 + bits * bits // 40_000  # reducing a fraction is quadratic
        if steps > MOST_STEPS:
            raise Unsolvable("the two can circle in too many ways to work out exactly")

    feeds: dict[int, dict[int, Fraction]] = defaultdict(dict)  # visits to others, for each visit
    for number in reversed(range(len(chain))):
        onward = rows.pop(number)
        leaving = 1 - onward.pop(number, Fraction())
        for source, row in rows.items():
            if number in row:
                through = feeds[source][number] = row.pop(number) / leaving
                for to, p in onward.items():
                    add_product(row, to, through, p)
    visits = {entry: feeds[~entry] for entry in entries}
    for row in visits.values():
        for number in range(len(chain)):
            for to, times in feeds[number].items() if number in row else ():
                add_product(row, to, row[number], times)
    return visits


def chance_to_outlast(chain: list[Stage], hp: Hp, limit: int) -> float:
    """A bound on the chance that the duel is still on after `limit` rounds.

    By then the two have taken less than all their hit points, and for any `base` below 1 that is
    no likelier than the mean of `base ** (damage - hit points)` (Chernoff).
    """
    best = 1.0
    for bits in (1, 1 / 2, 1 / 3, 1 / 4, 1 / 6, 1 / 8, 1 / 16):
        if (start := bits * (sum(hp) - 2)) > 900:  # no float holds it
            continue
        weights = [defaultdict[int, float](float) for _ in chain]
        for row, stage in zip(weights, chain, strict=True):
            for move, chance in stage.moves.items():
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
