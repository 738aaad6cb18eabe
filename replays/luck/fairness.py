"""Whether faces look like those of fair dice: Pearson's chi-squared test, by size of die."""

from collections import Counter
from collections.abc import Sequence
from math import erfc, exp, lgamma, log, sqrt
from typing import Literal

from msgspec import Struct

from affray.engine.telling.words import counted

_EACH_FACE = 5  # the test holds once every face is due this many times
_FALSE_ALARMS = 0.01  # in a whole report, however many dice it tests

Faces = Counter[tuple[int, int]]  # by sides and face


class Fairness(Struct, frozen=True):
    """`p_value` is how often fair dice give `counts` this uneven. It takes `needed` rolls."""

    sides: int
    rolls: int
    counts: tuple[int, ...]
    mean: float
    needed: int
    p_value: float | None
    verdict: Literal["too_few", "fair", "suspect"]
    text: str


def fairness(rollers: Sequence[Faces]) -> list[tuple[Fairness, ...]]:
    """Each roller's dice, the largest first. With more tests, it takes more to be suspect."""
    by_roller = [
        [
            tuple(faces[sides, face] for face in range(1, sides + 1))
            for sides in sorted({sides for sides, _ in faces if sides > 1}, reverse=True)
        ]
        for faces in rollers
    ]
    tests = sum(sum(counts) >= _EACH_FACE * len(counts) for dice in by_roller for counts in dice)
    level = _FALSE_ALARMS / max(tests, 1)
    return [tuple(_tested(counts, level) for counts in dice) for dice in by_roller]


def _tested(counts: tuple[int, ...], level: float) -> Fairness:
    sides, rolls = len(counts), sum(counts)
    mean = sum(face * count for face, count in enumerate(counts, 1)) / rolls
    needed, due = _EACH_FACE * sides, rolls / sides
    text = f"d{sides}: {counted(rolls, 'roll')} with a mean of {mean:.1f}, "
    text += f"against {(sides + 1) / 2:g}. "
    if rolls < needed:
        text += f"Too few to test for fairness, which takes {needed:,}."
        return Fairness(sides, rolls, counts, mean, needed, None, "too_few", text)
    p_value = chi_squared_tail(sum((count - due) ** 2 for count in counts) / due, sides - 1)
    if p_value < level:
        text += f"Suspect: fair dice are seldom this uneven (p = {p_value:.2g})."
        return Fairness(sides, rolls, counts, mean, needed, p_value, "suspect", text)
    text += f"No sign of bias (p = {p_value:.2g})."
    return Fairness(sides, rolls, counts, mean, needed, p_value, "fair", text)


def chi_squared_tail(statistic: float, freedom: int) -> float:
    """The chance of a larger statistic. For whole degrees of freedom it is a finite sum."""
    if not (half := statistic / 2):
        return 1.0
    powers = (step + freedom % 2 / 2 for step in range(freedom // 2))
    terms = (exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(sum(terms) + (erfc(sqrt(half)) if freedom % 2 else 0), 1.0)
