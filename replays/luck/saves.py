"""How many saves someone made, against how many were to be expected."""

from collections.abc import Sequence

from msgspec import Struct

from affray.engine.telling.words import counted
from affray.replays.luck.reading import Attack
from affray.replays.luck.tally import figures, tally


class Saves(Struct, frozen=True):
    """`percentile` is the chance of making fewer, plus half the chance of as many, in percent."""

    rolled: int
    made: int
    expected: float
    percentile: float | None
    text: str


def saves_of(saves: Sequence[Attack]) -> Saves | None:
    if not saves:
        return None
    total = tally(saves)
    made, expected, percentile = figures(total)
    text = f"Made {made} of {counted(len(saves), 'save')}, against {expected} expected"
    text += f" (percentile {percentile})."
    return Saves(len(saves), total.damage, total.expected, total.percentile, text)
