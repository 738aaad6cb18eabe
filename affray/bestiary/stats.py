"""The cells that hold one figure each: Armor Class, Hit Dice, hit points and movement.

Each reader takes a `normalized` cell. Its error is worded to follow the quoted cell, as in
"AC 'x' is not one number".
"""

import re
from fractions import Fraction
from typing import NamedTuple

from affray.bestiary.cells import DICE, IS_A_DATE, dice_of
from affray.events.errors import BadInput, quoted

UNARMORED = 10
_BOTH_SCALES = 19  # a descending AC and its ascending twin add up to this
_D8 = Fraction(9, 2)
_MOST_INCHES = 48
_WIDEST_TURN = 20  # feet; a larger figure in parentheses is no turning distance

_ARMOR = re.compile(
    r"(?:ac:? ?)?(?P<first>[+-]?\d+)(?!\d|[.,]\d|d\d| ?(?:[+-]|to) ?\d)\**"
    r"(?: ?(?P<mark>[\[(/]) ?(?P<second>[+-]?\d+)\** ?(?:[\])]|$))?(?P<remark>.*)"
)
_POINTS = rf"({DICE}|\d+)"
_HP = r" ?(?:hp|h\.p\.|hit ?points?|hits?)"
# Possessive, or a run of stars takes cubic time.
_HIT_DICE = re.compile(
    r"(?:(?P<dice>\d*d\d+(?: ?[+-] ?\d+)?)"
    r"|(?P<number>(?:\d+ )?1/[23468]|\d*[.,](?:5|25)0*|\d+)"
    rf"[* ]*+(?:(?P<sign>[+-]) ?(?P<extra>{DICE}|\d+)(?:{_HP})?)?)"
    r"[* ]*+(?:hd|hit di[c]?e)?[* ]*+(?P<remarks>(?:[(\[][^()\[\]]*[)\]][* ]*+)*)"
)
_THAC0 = re.compile(
    r"(?:by hd \()?(-?\d\d?)\**(?: ?[\[(] ?([+-]?\d+) ?[\])])?(?: ?(?:/|to|or) ?\d.*)?"
)
_MOVE = re.compile(
    r"(?P<way>[^\d.,;+-]*(?:, )?)(?P<first>\d+(?:[.,]\d(?!\d))?)(?!\d|[.,]\d|d\d| ?(?:-|to) ?\d) ?"
    r"(?:(?P<inches>\"|'')|(?P<feet>'|f(?:ee|oo)?t\b\.?)|(?P<metres>m\b|met(?:er|re)s?)"
    r"|(?P<squares>sq\w*)|(?P<other>y(?:ar)?ds?|mph|km|miles?|hex))?"
    r"(?: ?\( ?(?P<second>\d+) ?(?:'|ft\.?|feet)? ?\))?(?P<rest>.*)"
)
# Feet a round in one of each unit. An inch on the table is ten feet a turn, a third of it a round.
_FEET = {"inches": Fraction(10, 3), "metres": Fraction(10, 3), "squares": Fraction(5)}


class Armor(NamedTuple):
    """With `gave_descending`, the cell had a descending AC, and `ac` is its ascending equal."""

    ac: int
    gave_descending: bool
    remark: str


class HitDice(NamedTuple):
    cr: int
    hp: int
    remark: str = ""
    written: str = ""  # as a scenario has them: `4+1`, `1-1` or `1/2`
    attack_bonus: int | None = None


class Movement(NamedTuple):
    feet: int
    second: int | None = None  # the figure in parentheses
    note: str = ""
    other_ways: str = ""
    bare: Fraction | None = None  # the figure, if it has no unit
    unit: str = ""  # if the figure was not taken as feet

    @property
    def third(self) -> int | None:
        return self.second if self.second and self.second * 3 == self.feet else None

    @property
    def surely_per_turn(self) -> bool:
        return self.third is not None and self.third > _WIDEST_TURN


def armor(text: str) -> Armor:
    if not (found := _ARMOR.fullmatch(text)):
        raise BadInput("is not one number; write it like 14, 14 (11) or 6 [13]")
    first, remark = int(found["first"]), found["remark"].strip(" ,;")
    if found["second"] and first <= UNARMORED:
        second = int(found["second"])
        if found["mark"] == "[" or first + second in (_BOTH_SCALES, _BOTH_SCALES + 1):
            return Armor(second, True, remark)
    return Armor(first, False, text[found.end("first") :].strip(" ,;*"))


def descending_armor(text: str) -> Armor:
    read = armor(text)
    return read if read.gave_descending else Armor(_BOTH_SCALES - read.ac, True, read.remark)


def hit_dice(text: str) -> HitDice:
    """CR is the whole Hit Dice. Hit points are those stated, or else the average."""
    if re.fullmatch(r"\d{5}", text):  # a date, shown as its number of days
        raise BadInput(IS_A_DATE)
    text = text.removeprefix("hd ")
    if found := re.fullmatch(rf"{_POINTS}{_HP}[* ]*+(?:\((\d+) ?hd\)|\(.*\))?", text):
        return HitDice(int(found[2] or 0), _average(found[1]), written=found[2] or "0")
    if not (found := _HIT_DICE.fullmatch(text)):
        raise BadInput("is not one number of dice; write it like 3, 1-1, 1/2, 2 (9hp) or 1 hp")
    if found["dice"]:
        dice = dice_of(found["dice"])
        number, extra, hp = Fraction(dice.number), Fraction(dice.modifier), _mean(found["dice"])
    else:
        number = sum(map(Fraction, found["number"].replace(",", ".").split()), Fraction())
        extra = _mean(found["extra"] or "0") * (-1 if found["sign"] == "-" else 1)
        if -extra > number:
            raise BadInput("is a range; give each size a row of its own")
        hp = number * _D8 + extra
    remarks = found["remarks"]
    if stated := re.search(rf"[(\[] ?(?:{_POINTS}{_HP}|hp:? ?{_POINTS}|(\d*d\d+)) ?[)\]]", remarks):
        hp = _mean(stated[1] or stated[2] or stated[3])
        remarks = remarks.replace(stated[0], "")
    elif re.search(rf"\d{_HP}|hp", remarks):
        raise BadInput("does not give one figure for hit points; write it like 2 (9hp)")
    if bonus := re.search(r"\((?:ab:? ?)?\+(\d+)(?: ab)?\)", remarks):
        remarks = remarks.replace(bonus[0], "")
    return HitDice(
        int(number),
        max(int(hp), 1) if hp or number else 0,
        remarks.strip("* "),
        str(number) + (f"{int(extra):+}" if int(extra) else ""),
        int(bonus[1]) if bonus else None,
    )


def thac0(text: str) -> int:
    """The attack bonus that a THAC0 comes to. Of several sizes, the first."""
    if not (found := _THAC0.fullmatch(text)):
        raise BadInput("is not one number; write it like 19 or 17 [+2]")
    if found[2] and int(found[1]) + int(found[2]) not in (_BOTH_SCALES, _BOTH_SCALES + 1):
        raise BadInput("has two figures that disagree; a THAC0 and its bonus add up to 19")
    return int(found[2]) if found[2] else _BOTH_SCALES - int(found[1])


def attack_bonus(text: str) -> int:
    if not re.fullmatch(r"[+-]? ?\d+", text):
        raise BadInput("is not a whole number; write it like +2")
    return int(text.replace(" ", ""))


def bonus_in_bx(dice: HitDice) -> int:
    """A monster's attack bonus by Hit Dice. One with a plus attacks as the next size."""
    size = dice.cr + ("+" in dice.written)
    return max(size - 1, 0) if size <= 8 else min(7 + (size - 8) // 2, 14)


def hit_points(text: str) -> int:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    # An adventure gives those of each of a group: `4 each`, or `4, 3, 5`.
    if not (found := re.fullmatch(rf"{_POINTS}(?:{_HP}| each|(?:, \d+)+)?[* ]*+(?:\(.*\))?", text)):
        raise BadInput("is not hit points; write a number, or dice like 2d8")
    return _average(found[1])


def rating(text: str) -> int:
    if not re.fullmatch(r"\+? ?\d+", text):
        raise BadInput("is not a whole number from 0 up, as a Combat Rating is")
    return int(text.replace(" ", ""))


def movement(text: str, *, in_threes: bool = False) -> Movement:
    """Walking, where that is named, and else the first way of moving.

    `in_threes` says that a figure with no unit is in inches or metres, which come to the same.
    """
    if text in ("none", "nil", "immobile", "stationary"):
        return Movement(0)
    before, walk, after = text.partition("walk")
    if walk and re.search(r"\d", before) and re.match(r"\w*:? ?\d", after):
        text = f"walk{after}, {before}"
    found = _MOVE.fullmatch(text)
    if not found or found["other"]:
        raise BadInput("is not one distance in feet; write feet a round, like 30'")
    unit = next((unit for unit in _FEET if found[unit]), "")
    figure = Fraction(found["first"].replace(",", "."))
    is_bare = not (unit or found["feet"] or found["second"])
    slip = found["inches"] == "''" and figure > _MOST_INCHES  # the mark for feet, struck twice
    taken_as = "inches" if is_bare and in_threes else "" if slip else unit
    feet = round(figure * _FEET.get(taken_as, 1))
    note = ""
    if slip:
        note = f"movement {feet}'' is taken as {feet}'"
    elif unit or (is_bare and (in_threes or feet % 5)):
        note = f"movement {found['first']} {unit}".strip() + f" is taken as {feet}'"
    elif (way := found["way"].strip(" :(,")) and not way.startswith("walk"):
        note = f"speed is from {quoted(way)}"
    second = int(found["second"]) if found["second"] else None
    rest = found["rest"].strip(" ,;/.")
    return Movement(feet, second, note, rest, figure if is_bare else None, taken_as)


def _mean(written: str) -> Fraction:
    if written.isdecimal():
        return Fraction(written)
    dice = dice_of(written)
    return Fraction(dice.number * (dice.sides + 1), 2) + dice.modifier


def _average(written: str) -> int:
    return int(written) if written.isdecimal() else max(int(_mean(written)), 1)
