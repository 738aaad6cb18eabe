"""A total of damage or of saves, against what the same rolls could have given."""

from collections import Counter
from collections.abc import Sequence
from math import fsum  # `sum` rounds differently from Python 3.12, and pages must not vary
from statistics import NormalDist

from msgspec import Struct

from affray.engine.telling.words import counted
from affray.replays.luck.reading import Attack

_MOST_STEPS = 300_000  # by then there are dozens of attacks, and their sum is close to normal
_TAIL = 1e-13  # totals less likely than this are dropped


class Tally(Struct, frozen=True):
    """`percentile` is the chance of less `damage`, plus half the chance of as much, in percent.

    It is `exact`, or else taken from the normal curve. With no attacks there is none.
    """

    attacks: int
    damage: int
    expected: float
    percentile: float | None
    exact: bool


class Saves(Struct, frozen=True):
    """`percentile` is the chance of making fewer, plus half the chance of as many, in percent."""

    rolled: int
    made: int
    expected: float
    percentile: float | None
    text: str


def tally(attacks: Sequence[Attack], less: Sequence[Attack] = ()) -> Tally:
    signed = [*((1, attack) for attack in attacks), *((-1, attack) for attack in less)]
    damage = sum(sign * attack.damage for sign, attack in signed)
    expected = fsum(sign * attack.odds.mean for sign, attack in signed)
    if not signed:
        return Tally(0, 0, 0.0, None, exact=True)
    if totals := _totals(signed):
        below = fsum(chance for total, chance in totals.items() if total < damage)
        share = below + totals.get(damage, 0) / 2
    else:
        spread = fsum(attack.odds.variance for _, attack in signed) ** 0.5
        share = NormalDist(expected, spread).cdf(damage)
    return Tally(len(signed), damage, expected, 100 * min(share, 1), exact=bool(totals))


def saves_of(saves: Sequence[Attack]) -> Saves | None:
    if not saves:
        return None
    total = tally(saves)
    made, expected, percentile = figures(total)
    text = f"Made {made} of {counted(len(saves), 'save')}, against {expected} expected"
    text += f" (percentile {percentile})."
    return Saves(len(saves), total.damage, total.expected, total.percentile, text)


def figures(tally: Tally) -> tuple[str, str, str]:
    """The damage, its expectation and its percentile, rounded as every table shows them."""
    if (percentile := tally.percentile) is None:
        return "", "", ""
    place = "<1" if percentile < 1 else ">99" if percentile > 99 else f"{percentile:.0f}"
    return f"{tally.damage:,}", f"{tally.expected:,.1f}", place


def _totals(signed: list[tuple[int, Attack]]) -> dict[int, float]:
    """The chance of each total, or nothing if that is too much work."""
    totals, steps = {0: 1.0}, 0
    for (sign, odds), count in Counter((sign, attack.odds) for sign, attack in signed).items():
        for _ in range(count):
            steps += len(totals) * (len(odds.chances) - 1)
            if steps > _MOST_STEPS:
                return {}
            summed: dict[int, float] = {}
            for amount, chance in odds.chances.items():
                for total, so_far in totals.items():
                    total += sign * amount
                    summed[total] = summed.get(total, 0) + so_far * chance
            totals = {total: chance for total, chance in summed.items() if chance > _TAIL}
    return totals
