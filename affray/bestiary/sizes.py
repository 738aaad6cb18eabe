"""A block that lists several sizes of a monster is read at the first.

A range, such as `3 to 7`, counts as a list only where the block gives its sizes' hit points or XP.
"""

import re

from affray.bestiary.cells import MAX_CELL, normalized
from affray.bestiary.rows import Row
from affray.events.errors import BadInput

_SIZE = r"\d+(?: ?\+ ?\d+)?[* ]*+(?:\(\+\d+\) ?)?"
_LISTED = re.compile(rf"({_SIZE})(?:(?:(?:, or |, |or ){_SIZE})++|or (?:more|higher))[^\d]*+")
_WITH_HP = re.compile(r"(\d+)[* ]*+(?:(?:/|to) ?\d+[* ]*+)++\((\d+)(?: ?/ ?\d+)+ ?hp\)")
_RANGE = re.compile(
    r"(?P<low>\d+)[* ]*+(?P<bonus>\(\+\d+\))? ?(?:to|-) ?(?P<high>\d+)[* ]*+"
    r"(?:\(\+\d+\)|\((?P<each>\d+) ?hp ?(?:per|/) ?hd\))?(?: ?\([^()]* if [^()]*\))?"
)
_DICE = r"\d+d\d+(?:\+\d+)?"
_FOR = r"(?: \([\d-]+ ?hd\))?"


def first_size(row: Row) -> dict[str, str]:
    """The cells that differ by size, as they are for the first. Empty if there is one size."""
    try:
        cells = {column: normalized(text) for column, text in row.cells.items() if column != "name"}
    except BadInput:
        return {}
    written = cells.get("hit_dice", "")
    # With both of these, Hit Dice are not read.
    if cells.get("hp") and cells.get("cr"):
        return {}
    if found := _LISTED.fullmatch(written):
        first = found[1]
    elif found := _WITH_HP.fullmatch(written):
        first = f"{found[1]} ({found[2]}hp)"
    elif (found := _RANGE.fullmatch(written)) and (found["each"] or _has_several_xp(row)):
        if int(found["high"]) <= (low := int(found["low"])):  # `1-1`
            return {}
        hp = f"({low * int(found['each'])}hp)" if found["each"] else ""
        first = f"{low} {found['bonus'] or hp}"
    else:
        return {}
    changed = {"hit_dice": first}
    if armor := re.fullmatch(r"(\d+) to \d+(.*)", cells.get("ac", "")):
        changed["ac"] = armor[1] + armor[2]
    if re.fullmatch(r"1 [a-z ]+(?:\([^()]*\))?", cells.get("attacks", "")):  # one attack
        size = int(re.split(r"\D", first)[0])
        for column in cells.keys() & {"attacks", "damage"}:
            text = re.sub(rf"({_DICE}){_FOR}(?: ?[/,] ?{_DICE}{_FOR})+", r"\1", cells[column])
            changed[column] = re.sub(r"^1(d\d+) per hd$", rf"{size}\1", text)
    return changed


def _has_several_xp(row: Row) -> bool:
    return len(re.findall(r"\d+(?:,\d{3})*", row.extra("xp")[:MAX_CELL])) > 1
