"""A map's rows as people type them, with margins, gaps and tabs, made into marks alone (M1)."""

import re
from itertools import dropwhile
from math import gcd

from msgspec.structs import replace

from affray.events.errors import BadInput, quoted
from affray.events.ground import FLOOR, MARKS, WALL, Ground
from affray.events.limits import MAX_MAP

_WIDEST_GAP = 10  # columns from one mark to the next, with room for a margin
LEGEND = ", ".join(f"{mark} {name}" for mark, name in MARKS.items())


def tidied(ground: Ground, *, indents_count: bool = True) -> Ground:
    """The map with one string of marks for each row, and nothing else. Raises BadInput.

    Before revision 2 of the common rules, the spaces before a row were dropped.
    """
    text = "\n".join(row.strip("\r\n") for row in ground.rows).replace("\xa0", " ")
    if not re.search(r"\S *+\t[ \t]*+\S", text):  # no tab parts two marks
        text = text.replace("\t", "")
    lines = [line.expandtabs() for line in text.rstrip().splitlines()]
    lines = list(dropwhile(lambda line: not line.strip(), lines))
    if len(lines) > MAX_MAP or max(map(len, lines), default=0) > MAX_MAP * _WIDEST_GAP:
        raise _too_large()
    rows = _squares(lines if indents_count else [line.strip() for line in lines]) or ("",)
    if max(map(len, rows)) > MAX_MAP:
        raise _too_large()
    if not (width := len(rows[0])):
        raise BadInput("a map needs one row or more", "rows")
    for number, row in enumerate(rows, 1):
        if rest := row.lstrip("".join(MARKS)):
            place = f"row {number}, column {len(row) - len(rest) + 1}"
            raise BadInput(f"{place}: {quoted(rest[0])} is no mark; use {LEGEND}", "rows")
        if len(row) != width:
            raise BadInput(
                f"row {number}, column {min(len(row), width) + 1}: this row has {len(row)} "
                f"squares, and row 1 has {width}; make them all as long",
                "rows",
            )
    return replace(ground, rows=rows)


def _too_large() -> BadInput:
    return BadInput(f"this map is too large; the limit is {MAX_MAP} by {MAX_MAP}", "rows")


def _squares(lines: list[str]) -> tuple[str, ...]:
    """The rows without their margin, or any even gaps between marks. Other spaces become wall."""
    if not any(" " in line for line in lines):
        return tuple(lines)
    columns = {found.start() for line in lines for found in re.finditer(r"\S", line)}
    margin = min(columns)
    step = gcd(*(column - margin for column in columns)) or 1
    rows = [line[margin::step].rstrip() for line in lines]
    if not any(" " in row for row in rows):
        return tuple(rows)
    if not any(FLOOR in row for row in rows):
        raise BadInput(f"a space is solid rock; mark the floor with {quoted(FLOOR)}", "rows")
    return tuple(row.ljust(max(map(len, rows))).replace(" ", WALL) for row in rows)
