"""Dice as people write them: `d20`, `2D4`, `1d6 + 1`, `2d6+1d4+3`, `2d6x10`, `d%`, or a number."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from affray.events.errors import BadInput, quoted
from affray.events.limits import MAX_DICE, MAX_HP, MAX_NAME, MAX_SIDES
from affray.events.sheets import Weapon

_NUMBER = re.compile(r"\+?(\d+)", re.ASCII)
_PART = re.compile(r" ?([+-]) ?(?:(\d*) ?d ?(\d+|%)|(\d+))", re.ASCII)
_TIMES = re.compile(r"(?:\((.+)\)|(\d* ?d ?(?:\d+|%))) ?x ?(\d+)((?: ?[+-] ?\d+)?)", re.ASCII)
_SIGNS = str.maketrans("−–×*", "--xx")


class Dice(NamedTuple):
    """So many dice of one kind."""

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


class MixedDice(NamedTuple):
    """Dice of several kinds, or multiplied. A group whose number is below 0 is taken away."""

    groups: tuple[tuple[int, int], ...]  # number and sides
    times: int = 1
    modifier: int = 0  # added last

    @property
    def number(self) -> int:
        return sum(abs(number) for number, _ in self.groups)

    @property
    def maximum(self) -> int:
        best = sum(number * (sides if number > 0 else 1) for number, sides in self.groups)
        return best * self.times + self.modifier

    def can_show(self, faces: tuple[int, ...]) -> bool:
        each = sides_of(self)
        return len(faces) == len(each) and all(
            1 <= face <= sides for face, sides in zip(faces, each, strict=True)
        )

    def __str__(self) -> str:
        text = "".join(f"{number:+}d{sides}" for number, sides in self.groups).removeprefix("+")
        if self.times > 1:
            text = f"{f'({text})' if self.groups[1:] else text}x{self.times}"
        return text + (f"{self.modifier:+}" if self.modifier else "")


AnyDice = Dice | MixedDice


def sides_of(dice: AnyDice) -> tuple[int, ...]:
    """Of each die, in the order in which they are rolled."""
    if isinstance(dice, Dice):
        return (dice.sides,) * dice.number
    return tuple(sides for number, sides in dice.groups for _ in range(abs(number)))


def shown(dice: AnyDice, faces: tuple[int, ...]) -> int:
    """What the faces come to, before the modifier."""
    if isinstance(dice, Dice):
        return sum(faces)
    signs = (1 if number > 0 else -1 for number, _ in dice.groups for _ in range(abs(number)))
    return sum(sign * face for sign, face in zip(signs, faces, strict=True)) * dice.times


@lru_cache(maxsize=1024)
def parse_dice(written: int | str) -> AnyDice:
    """Read dice. A number N is dN."""
    found = MixedDice(((1, written),)) if isinstance(written, int) else _read(written)
    if not 1 <= found.number <= MAX_DICE or not all(number for number, _ in found.groups):
        raise BadInput(f"{quoted(written)} must have from 1 to {MAX_DICE} dice")
    if not all(1 <= sides <= MAX_SIDES for _, sides in found.groups):
        raise BadInput(f"a die has from 1 to {MAX_SIDES:,} faces, so {quoted(written)} is none")
    if not found.times or max(map(abs, (found.maximum, found.modifier, found.times))) > MAX_HP:
        raise BadInput(f"{quoted(written)} must come to no more than {MAX_HP:,}, up or down")
    (number, sides), *others = found.groups
    return found if others or found.times > 1 else Dice(number, sides, found.modifier)


def largest(weapon: Weapon) -> AnyDice:
    """The dice of its strongest attack."""
    return max(map(parse_dice, weapon.routine), key=lambda dice: dice.maximum)


def most_damage(weapon: Weapon) -> int:
    """Of all its attacks together."""
    if not isinstance(weapon.damage, tuple):
        return max(parse_dice(weapon.damage).maximum, 0)
    return sum(max(parse_dice(dice).maximum, 0) for dice in weapon.damage)


def worth(weapon: Weapon) -> int:
    """A bot's rough measure of it."""
    return most_damage(weapon) + weapon.bonus


def _read(written: str) -> MixedDice:
    text = " ".join(unicodedata.normalize("NFKC", written).translate(_SIGNS).lower().split())
    if len(text) > MAX_NAME:
        raise _not_dice(written)
    if found := _NUMBER.fullmatch(text):
        return MixedDice(((1, int(found[1])),))
    times, last = 1, 0
    if found := _TIMES.fullmatch(text):
        text = (found[1] or found[2]).strip()
        times, last = int(found[3]), int(found[4].replace(" ", "") or 0)
    elif "x" in text and "d" in text:
        raise BadInput(f"it is not clear what {quoted(written)} multiplies; write like (2d6+1)x10")
    parts = list(_PART.finditer(text := f"+{text}"))
    # "1-6" is a range to some tables and a sum to others, so dice come first.
    if "".join(part[0] for part in parts) != text or not parts[0][3]:
        raise _not_dice(written)
    groups = tuple(
        (int(sign + (number or "1")), 100 if sides == "%" else int(sides))
        for sign, number, sides, _ in (part.groups() for part in parts)
        if sides
    )
    modifier = sum(int(part[1] + part[4]) for part in parts if part[4])
    return MixedDice(groups, times, modifier * times + last)


def _not_dice(written: str) -> BadInput:
    return BadInput(f"{quoted(written)} is not dice; write a number, or like 1d8 or 2d4+1")
