"""A block that lists several sizes of a monster is read at the first.

A range, such as `3 to 7`, counts as a list only where the block has a figure for each size.
"""

import re

from affray.bestiary.rows import Row
from affray.bestiary.typed import plain
from affray.events.errors import BadInput

_SIZE = r"\d+(?: ?\+ ?\d+)?[* ]*+(?:\(\+\d+\) ?)?"
_LISTED = re.compile(rf"({_SIZE})(?:(?:, or |, |or ){_SIZE})++(?:\([^\d()]*\))?")
_WITH_HP = re.compile(r"(\d+)[* ]*+(?:(?:/|to) ?\d+[* ]*+)++\((\d+)(?: ?/ ?\d+)+ ?hp\)")
_RANGE = re.compile(r"(\d+)[* ]*+(?:\(\+\d+\) ?)?(?:to|-) ?(\d+)[* ]*+(?:\(\+\d+\))?")
_DICE = r"\d+d\d+(?:\+\d+)?"


def first_size(row: Row) -> dict[str, str]:
    """The cells that differ by size, as they are for the first. Empty if there is one size."""
    try:
        cells = {column: plain(text) for column, text in row.cells.items() if column != "name"}
    except BadInput:
        return {}
    written = cells.get("hit_dice", "")
    # With both of these, Hit Dice are not read.
    if cells.get("hp") and cells.get("cr"):
        return {}
    if found := _LISTED.fullmatch(written):
        first, count = found[1], len(re.split(r", or |, |or ", written))
    elif found := _WITH_HP.fullmatch(written):
        first, count = f"{found[1]} ({found[2]}hp)", written.partition("(")[2].count("/") + 1
    elif (found := _RANGE.fullmatch(written)) and _has_xp_for(row, found[1], found[2]):
        first, count = found[1], int(found[2]) - int(found[1]) + 1
    else:
        return {}
    changed = {"hit_dice": first}
    if armor := re.fullmatch(r"(\d+) to \d+(.*)", cells.get("ac", "")):
        changed["ac"] = armor[1] + armor[2]
    # One attack with as many dice as there are sizes.
    if re.fullmatch(r"1 [a-z ]+(?:\([^()]*\))?", cells.get("attacks", "")):
        for column in cells.keys() & {"attacks", "damage"}:
            dice = re.search(rf"({_DICE})(?: ?[/,] ?{_DICE})+", cells[column])
            if dice and len(re.findall(_DICE, dice[0])) == count:
                changed[column] = cells[column].replace(dice[0], dice[1])
    return changed


def _has_xp_for(row: Row, *sizes: str) -> bool:
    xp = row.extra("xp").lower()
    return all(re.search(rf"(?<!\d){size}\** ?hd|hd {size}:", xp) for size in sizes)
