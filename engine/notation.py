"""Dice as people write them: `d20`, `2D4`, `1d6 + 1`, or a bare number."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from affray.events.errors import BadInput, quoted
from affray.events.limits import MAX_DICE, MAX_NAME, MAX_SIDES, MAX_STAT

_DICE = re.compile(r"(?:(\d*) ?d ?|\+)?(\d+)(?: ?([+-]) ?(\d+))?", re.ASCII)
_DASHES = str.maketrans("−–", "--")


class Dice(NamedTuple):
    number: int
    sides: int
    modifier: int = 0

    @property
    def maximum(self) -> int:
        return self.number * self.sides + self.modifier

    def can_show(self, faces: tuple[int, ...]) -> bool:
        return len(faces) == self.number and all(1 <= face <= self.sides for face in faces)

    def __str__(self) -> str:
        return f"{self.number}d{self.sides}" + (f"{self.modifier:+}" if self.modifier else "")


@lru_cache(maxsize=1024)
def parse_dice(written: int | str) -> Dice:
    """Read dice. A number N is dN (G2h)."""
    if isinstance(written, int):
        dice = Dice(1, written)
    else:
        text = " ".join(unicodedata.normalize("NFKC", written).translate(_DASHES).lower().split())
        found = _DICE.fullmatch(text) if len(text) <= MAX_NAME else None
        # "1-6" is a range to some tables and a sum to others, so only dice take a modifier.
        if not found or (found[3] and found[1] is None):
            raise BadInput(f"{quoted(written)} is not dice; write a number, or like 1d8 or 2d4+1")
        number, sides, sign, modifier = found.groups()
        dice = Dice(int(number or 1), int(sides), int(sign + modifier) if sign else 0)
    if not 1 <= dice.number <= MAX_DICE:
        raise BadInput(f"{quoted(written)} must have from 1 to {MAX_DICE} dice")
    if not 1 <= dice.sides <= MAX_SIDES:
        raise BadInput(f"a die has from 1 to {MAX_SIDES:,} faces, so {quoted(written)} is none")
    if not 1 <= dice.maximum <= MAX_STAT * 2:
        raise BadInput(f"the maximum of {quoted(written)} must be from 1 to {MAX_STAT * 2:,}")
    return dice
