"""A block that lists several sizes of a monster is read at the first.

A range, such as `3 to 7`, counts as a list only where the block gives its sizes' hit points or XP.
"""

import re

from affray.bestiary.rows import Row
from affray.bestiary.typed import MAX_CELL, plain
from affray.events.errors import BadInput

_SIZE = r"\d+(?: ?\+ ?\d+)?[* ]*+(?:\(\+\d+\) ?)?"
_LISTED = re.compile(rf"({_SIZE})(?:(?:, or |, |or ){_SIZE})++(?:\([^\d()]*\))?")
_WITH_HP = re.compile(r"(\d+)[* ]*+(?:(?:/|to) ?\d+[* ]*+)++\((\d+)(?: ?/ ?\d+)+ ?hp\)")
_RANGE = re.compile(
    r"(?P<low>\d+)[* ]*+(?P<bonus>\(\+\d+\))? ?(?:to|-) ?(?P<high>\d+)[* ]*+"
    r"(?:\(\+\d+\)|\((?P<each>\d+) ?hp ?(?:per|/) ?hd\))?"
)
_DICE = r"\d+d\d+(?:\+\d+)?"
_FOR = r"(?: \([\d-]+ ?hd\))?"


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
    elif (found := _RANGE.fullmatch(written)) and (found["each"] or _has_several_xp(row)):
        low, high = int(found["low"]), int(found["high"])
        if high <= low:  # `1-1`
            return {}
        hp = f"({low * int(found['each'])}hp)" if found["each"] else ""
        first, count = f"{low} {found['bonus'] or hp}", high - low + 1
    else:
        return {}
    changed = {"hit_dice": first}
    if armor := re.fullmatch(r"(\d+) to \d+(.*)", cells.get("ac", "")):
        changed["ac"] = armor[1] + armor[2]
    # One attack with as many dice as there are sizes.
    if re.fullmatch(r"1 [a-z ]+(?:\([^()]*\))?", cells.get("attacks", "")):
        for column in cells.keys() & {"attacks", "damage"}:
            dice = re.search(rf"({_DICE}){_FOR}(?: ?[/,] ?{_DICE}{_FOR})+", cells[column])
            if dice and ("hd" in dice[0] or len(re.findall(_DICE, dice[0])) == count):
                changed[column] = cells[column].replace(dice[0], dice[1])
    return changed


def _has_several_xp(row: Row) -> bool:
    return len(re.findall(r"\d+(?:,\d{3})*", row.extra("xp")[:MAX_CELL])) > 1
