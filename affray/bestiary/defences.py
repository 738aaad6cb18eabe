"""Morale and saving throws. What cannot be read of them is left out, and refuses no row."""

import re
from typing import NamedTuple

from affray.bestiary.cells import normalized
from affray.events.errors import BadInput
from affray.events.saves import SAVES

# A fighter's saves from each level up. Level 0 is a normal human.
_BX = {
    0: (14, 15, 16, 17, 18),
    1: (12, 13, 14, 15, 16),
    4: (10, 11, 12, 13, 14),
    7: (8, 9, 10, 10, 12),
    10: (6, 7, 8, 8, 10),
    13: (4, 5, 6, 5, 8),
    16: (2, 3, 4, 3, 6),
    19: None,
}
_BASIC_FANTASY = {
    0: (13, 14, 15, 16, 18),
    1: (12, 13, 14, 15, 17),
    2: (11, 12, 14, 15, 16),
    4: (11, 11, 13, 14, 15),
    6: (10, 11, 12, 14, 15),
    8: (9, 10, 12, 13, 14),
    10: (9, 9, 11, 12, 13),
    12: (8, 9, 10, 12, 13),
    14: (7, 8, 10, 11, 12),
    16: (7, 7, 9, 10, 11),
    18: (6, 7, 8, 10, 11),
    20: (5, 6, 8, 9, 10),
    21: None,
}
_AS_FIGHTER = re.compile(
    r"(?:as )?(?:(?:f|ftr|fighter)[:. ]*(?P<level>\d+)|nh|nm|normal (?:hu)?man)"
    r"(?P<sizes>(?: ?(?:to|-|,|or|, or) ?(?:fighter: )?\d+)*+)"
    r"(?: ?\((?:same )?as (?:hd|hit dice)\))?\.?"
)
_MORALE = re.compile(r"(\d+)(?![\d%]|d\d|[.,/] ?\d| ?(?:[+-]|to) ?\d| ?hd)(.*)")


class Saves(NamedTuple):
    targets: dict[str, int] | None = None
    remark: str = ""
    note: str = ""


def morale(cell: str) -> tuple[int | None, str]:
    """The score on 2d6, and what else the cell says."""
    text = _text_of(cell)
    if (found := _MORALE.fullmatch(text)) and 2 <= int(found[1]) <= 12:
        return int(found[1]), found[2].strip(" ,;.")
    return None, text


def saves(cell: str, *, old: bool, cr: int) -> Saves:
    """One figure for all, the five if they are all given, or those of the fighter it names."""
    text = _text_of(cell)
    if re.fullmatch(r"\d\d?\+?", text) and 2 <= (target := int(text.rstrip("+"))) <= 20:
        return Saves({"any": target})
    given = [re.findall(rf"\b(?:{names}):? ?(\d+)\b", text) for names in SAVES.values()]
    if all(len(set(figures)) == 1 and 2 <= int(figures[0]) <= 20 for figures in given):
        return Saves({kind: int(figures[0]) for kind, figures in zip(SAVES, given, strict=True)})
    # The games' tables differ. Of those whose AC ascends, Basic Fantasy writes `Fighter: 3`.
    if (found := _AS_FIGHTER.fullmatch(text)) and (old or re.match("fighter:|normal man", text)):
        game, table = ("B/X", _BX) if old else ("Basic Fantasy", _BASIC_FANTASY)
        level = int(found["level"] or 0)
        targets = table[max(least for least in table if least <= level)]
        if targets and (level == cr or not found["sizes"]):
            whose = f"a fighter of level {level}" if level else "a normal human"
            note = f"saves are assumed to be those of {whose} in {game}"
            return Saves(dict(zip(SAVES, targets, strict=True)), note=note)
    return Saves(remark=text)


def _text_of(cell: str) -> str:
    try:
        text = normalized(cell)
    except BadInput:
        return f"({' '.join(cell[:60].split())})"  # in brackets, no figure is read from it
    return "" if text == "none" else text
