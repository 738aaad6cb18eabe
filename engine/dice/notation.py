"""Dice as people write them: `d20`, `2d6+1d4+3`, `2d6x10`, `2d20kh1`, `1d6!`, `5d6>=6` or `2-8`."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from affray.engine.dice.pools import MAX_EXPLOSIONS, Pool
from affray.events.errors import BadInput, quoted
from affray.events.limits import MAX_DICE, MAX_HP, MAX_NAME, MAX_SIDES
from affray.events.sheets import Weapon

_NUMBER = re.compile(r"\+?(\d+)", re.ASCII)
_POOL = r"(\d*) ?d ?(\d+|%)(?: ?(kh|kl|>=) ?(\d*)| ?(!))?"
_PART = re.compile(rf" ?([+-]) ?(?:{_POOL}|(\d+))", re.ASCII)
_RANGE = re.compile(r"(\d+) ?- ?(\d+)", re.ASCII)
_USUAL_SIDES = (3, 4, 6, 8, 10, 12, 20)
_TIMES = re.compile(rf"(?:\((.+)\)|({_POOL})) ?x ?(?P<by>\d+)(?P<last> ?[+-] ?\d+)?", re.ASCII)
_SIGNS = str.maketrans({"−": "-", "–": "-", "×": "x", "*": "x", "≥": ">="})


class Dice(NamedTuple):
    """So many dice of one kind."""

    number: int
    sides: int
    modifier: int = 0

    @property
    def pools(self) -> tuple[Pool, ...]:
        return (Pool(self.number, self.sides),)

    @property
    def times(self) -> int:
        return 1

    @property
    def maximum(self) -> int:
        return self.number * self.sides + self.modifier

    def can_show(self, faces: tuple[int, ...]) -> bool:
        return len(faces) == self.number and all(1 <= face <= self.sides for face in faces)

    def __str__(self) -> str:
        return f"{self.number}d{self.sides}" + (f"{self.modifier:+}" if self.modifier else "")


class MixedDice(NamedTuple):
    """Any dice but a plain sum of one size."""

    pools: tuple[Pool, ...]
    times: int = 1
    modifier: int = 0  # added last

    @property
    def number(self) -> int:
        return sum(pool.number for pool in self.pools)

    @property
    def maximum(self) -> int:
        """The most that they come to if none explodes."""
        best = sum(pool.all_showing(pool.sides if pool.sign > 0 else 1) for pool in self.pools)
        return best * self.times + self.modifier

    def can_show(self, faces: tuple[int, ...]) -> bool:
        each = sides_of(self, faces)
        return len(faces) == len(each) and all(
            1 <= face <= sides for face, sides in zip(faces, each, strict=True)
        )

    def __str__(self) -> str:
        text = "".join(f"{'+' if pool.sign > 0 else '-'}{pool}" for pool in self.pools)[1:]
        if self.times > 1:
            text = f"{f'({text})' if self.pools[1:] else text}x{self.times}"
        return text + (f"{self.modifier:+}" if self.modifier else "")


AnyDice = Dice | MixedDice


def sides_of(dice: AnyDice, faces: Sequence[int] = ()) -> tuple[int, ...]:
    """The size of the die for each face that a roll needs, in order, if it begins with `faces`.

    The next face of a die that explodes comes straight after: 2d6! may show 6, 3, 2.
    """
    if isinstance(dice, Dice):
        return (dice.sides,) * dice.number
    sides: tuple[int, ...] = ()
    for pool in dice.pools:
        sides += (pool.sides,) * pool.faces_taken(faces[len(sides) :])
    return sides


def _by_pool(dice: AnyDice, faces: Sequence[int]) -> Iterator[tuple[Pool, Sequence[int]]]:
    for pool in dice.pools:
        taken = pool.faces_taken(faces)
        yield pool, faces[:taken]
        faces = faces[taken:]


def shown(dice: AnyDice, faces: tuple[int, ...]) -> int:
    """What the faces come to, before the modifier."""
    if isinstance(dice, Dice):
        return sum(faces)
    return (
        sum(pool.sign * sum(pool.counted(own)) for pool, own in _by_pool(dice, faces)) * dice.times
    )


def working(dice: AnyDice, faces: tuple[int, ...]) -> str:
    """How the faces come to that, as in "5 - 2", "(3 + 4) x 10" or "1 (lowest of 1, 18)"."""
    parts = [
        f"{'+' if pool.sign > 0 else '−'} {part}"
        for pool, own in _by_pool(dice, faces)
        for part in pool.working(own)
    ]
    text = " ".join(parts)[2:]
    return text if dice.times == 1 else f"{f'({text})' if parts[1:] else text} × {dice.times}"


def faces_wanted(dice: AnyDice) -> str:
    """What to ask of someone who enters a roll."""
    wanted = "one face for each die"
    if dice.pools[1:]:
        wanted += f", in this order ({', '.join(f'd{sides}' for sides in sides_of(dice))})"
    else:
        wanted += f", from 1 to {dice.pools[0].sides}"
    if any(pool.reading == "!" for pool in dice.pools):
        wanted += "; when a die explodes, its next face comes straight after"
    return wanted


@lru_cache(maxsize=1024)
def average(dice: AnyDice) -> float:
    return sum(pool.mean for pool in dice.pools) * dice.times + dice.modifier


@lru_cache(maxsize=1024)
def parse_dice(written: int | str) -> AnyDice:
    """Read dice. A number N is dN."""
    found = MixedDice((Pool(1, written),)) if isinstance(written, int) else _read(written)
    if not 1 <= found.number <= MAX_DICE or not all(pool.number for pool in found.pools):
        raise BadInput(f"{quoted(written)} must have from 1 to {MAX_DICE} dice")
    for pool in found.pools:
        _check_pool(pool, written)
    exploding = [pool for pool in found.pools if pool.reading == "!"]
    if found.number + MAX_EXPLOSIONS * sum(pool.number for pool in exploding) > MAX_DICE:
        raise BadInput(
            f"{quoted(written)} may need more than {MAX_DICE} faces, "
            f"as a die that explodes may show {MAX_EXPLOSIONS + 1}"
        )
    most = found.maximum + found.times * MAX_EXPLOSIONS * sum(
        one.number * one.sides for one in exploding
    )
    if not found.times or max(map(abs, (most, found.modifier, found.times))) > MAX_HP:
        raise BadInput(f"{quoted(written)} must come to no more than {MAX_HP:,}, up or down")
    first, *others = found.pools
    is_plain = not (others or first.reading or found.times > 1)
    return Dice(first.number, first.sides, found.modifier) if is_plain else found


def is_number(written: int | str) -> bool:
    """Whether it is a lone figure, which `parse_dice` takes for a die of that size."""
    return isinstance(written, int) or bool(_NUMBER.fullmatch(_plain(written)))


def _check_pool(pool: Pool, written: int | str) -> None:
    if not 1 <= pool.sides <= MAX_SIDES:
        raise BadInput(f"a die has from 1 to {MAX_SIDES:,} faces, so {quoted(written)} is none")
    if pool.reading in ("kh", "kl") and not 1 <= pool.mark <= pool.number:
        raise BadInput(f"{quoted(written)} must keep from 1 to {pool.number} of its dice")
    if pool.reading == ">=" and not 1 <= pool.mark <= pool.sides:
        raise BadInput(
            f"{quoted(written)} counts dice that reach a face; give one from 1 to {pool.sides}"
        )
    if pool.reading == "!" and pool.sides == 1:
        raise BadInput(f"{quoted(written)} would always explode; give it two faces or more")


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
    return sum(map(_worth, weapon.routine)) + weapon.bonus


@lru_cache(maxsize=1024)
def _worth(written: int | str) -> int:
    """As far above the average as the least is below it: for a plain sum, that is the maximum."""
    dice = parse_dice(written)
    least = sum(pool.all_showing(1 if pool.sign > 0 else pool.sides) for pool in dice.pools)
    return max(round(2 * average(dice)) - least * dice.times - dice.modifier, 0)


def _plain(written: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", written).translate(_SIGNS).lower().split())


def _read(written: str) -> MixedDice:
    text = _plain(written)
    if len(text) > MAX_NAME:
        raise _not_dice(written)
    if found := _NUMBER.fullmatch(text):
        return MixedDice((Pool(1, int(found[1])),))
    if found := _RANGE.fullmatch(text):
        return _ranging(int(found[1]), int(found[2]))
    text = re.sub(r"\+ ?-", "-", text)
    times, last = 1, 0
    if found := _TIMES.fullmatch(text):
        text = (found[1] or found[2]).strip()
        times, last = int(found["by"]), int((found["last"] or "0").replace(" ", ""))
    elif "x" in text and "d" in text:
        raise BadInput(f"it is not clear what {quoted(written)} multiplies; write like (2d6+1)x10")
    parts = list(_PART.finditer(text := f"+{text}"))
    if "".join(part[0] for part in parts) != text or not parts[0][3]:
        raise _not_dice(written)
    pools = tuple(_pool(*part.groups()[:-1]) for part in parts if part[3])
    modifier = sum(int(part[1] + part[7]) for part in parts if part[7])
    return MixedDice(pools, times, modifier * times + last)


def _ranging(low: int, high: int) -> MixedDice:
    """The usual dice with these two ends: older books print `2-8` for 2d4, and `2-7` for 1d6+1."""
    if low >= high:
        raise BadInput(f"the range {low}-{high} does not rise; write dice, like 1d6")
    if low and high % low == 0 and high // low in _USUAL_SIDES:
        return MixedDice((Pool(low, high // low),))
    return MixedDice((Pool(1, high - low + 1),), modifier=low - 1)


def _pool(sign: str, number: str, sides: str, reading: Any, mark: str, explodes: Any) -> Pool:
    return Pool(
        int(number or 1),
        100 if sides == "%" else int(sides),
        reading or explodes or "",
        int(mark or reading in ("kh", "kl")),
        int(f"{sign}1"),
    )


def _not_dice(written: str) -> BadInput:
    is_pool = re.search("[k!<>=≥]", written, re.IGNORECASE) and re.search(r"[dD]\d", written)
    like = "like 2d20kh1, 4d6kl3, 1d6! or 5d6>=6" if is_pool else "a number, or like 1d8 or 2d4+1"
    return BadInput(f"{quoted(written)} is not dice; write {like}")
