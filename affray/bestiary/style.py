"""How to read an ambiguous cell, going by its block, its file or the style that the user gives.

In the old style a bare AC descends, and bare feet are a turn's move.
"""

import re
from collections import Counter
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeVar, get_args

from affray.bestiary import stats
from affray.bestiary.cells import normalized
from affray.bestiary.rows import Row
from affray.events.errors import BadInput, quoted
from affray.events.lenient import loose

T = TypeVar("T")
Style = Literal["old", "new"]
STYLES: tuple[Style, ...] = get_args(Style)

_FEW = 2  # a habit takes more rows than this


class Habits(NamedTuple):
    """The conventions that most of a file's blocks follow."""

    style: Style | None  # of the blocks that show none
    ascending: bool  # a bare AC below 10 is poor armor, not good
    per_turn: bool  # in `60' (20')`, the second figure is the speed
    turning: bool  # even in `90' (30')`, the second figure is a turning distance
    in_threes: bool  # moves of 6, 9 and 12 are not in feet
    morale_on_2d6: bool
    gives_thac0: bool  # so a block that has none leaves it to the game's table
    shared_prose: frozenset[str]  # descriptions that are of several monsters

    def is_old(self, row: Row) -> bool:
        armor = _read(row, "ac", stats.armor)
        ascends = armor is not None and armor.ac > stats.UNARMORED
        return _shows_old(row) or (self.style == "old" and not ascends)


def checked(style: object) -> Style | None:
    for known in (None, *STYLES):
        if known == (loose(style) if isinstance(style, str) else style):
            return known
    raise BadInput(
        f"{quoted(style)} is no style; give old (AC descends, and feet are a turn's move) or new"
    )


def habits_of(rows: list[Row], style: Style | None) -> Habits:
    unshown = [row for row in rows if not _shows_old(row)]
    armors = [armor for row in unshown if (armor := _read(row, "ac", stats.armor))]
    above = sum(armor.ac > stats.UNARMORED for armor in armors)
    below = sum(armor.ac < stats.UNARMORED for armor in armors)
    if style is None and len(unshown) * 2 < len(rows) and below and not above:
        style = "old"
    moves = [move for row in rows if (move := _read(row, "speed", stats.movement))]
    pairs = [move for move in moves if move.second]
    thirds = sum(move.third is not None for move in pairs)
    figures = {move.bare for move in moves if move.bare}
    # Feet come in fives, and inches and metres in threes or halves of three.
    threes = sum(figure * 2 % 3 == 0 and figure % 5 != 0 for figure in figures)
    morales = [re.match(r"\d{1,3}(?!\d)", row.extra("morale")) for row in rows]
    scores = [int(found[0]) for found in morales if found]
    prose = Counter(row.extra("prose") for row in rows)
    return Habits(
        style,
        ascending=above >= below,
        per_turn=thirds * 2 > len(pairs) and any(move.surely_per_turn for move in pairs),
        turning=len(pairs) - thirds > max(thirds, _FEW),
        in_threes=threes > max(1, sum(figure % 5 == 0 and figure % 3 != 0 for figure in figures)),
        morale_on_2d6=sum(12 < score <= 20 for score in scores) * 10 <= len(scores),
        gives_thac0=sum(bool(row.extra("thac0")) for row in rows) * 2 > len(rows),
        shared_prose=frozenset(text for text, count in prose.items() if count > 1),
    )


def may_be_inches(move: stats.Movement) -> bool:
    """`MV 12`, as the books that dropped the inch mark print it."""
    return move.bare is not None and move.bare < 30 and (move.bare < 10 or move.bare % 3 == 0)


def round_of_a_turn(move: stats.Movement, habits: Habits, *, old: bool, descending: bool) -> int:
    """A round's share of the move, or 0 if the move is already a round's."""
    if move.third:
        alone = move.surely_per_turn and not habits.turning
        return move.third if old or descending or habits.per_turn or alone else 0
    # No book gives 25' or 40' for a turn, so those are a round's even in an old block.
    fits_a_turn = move.feet % 3 == 0 or not 10 < move.feet < 100
    if old and habits.style != "new" and move.feet and fits_a_turn and not move.unit:
        return max(round(move.feet / 3), 1)
    return 0


def _shows_old(row: Row) -> bool:
    """By a THAC0, a move in inches, or both kinds of AC."""
    armors = [_read(row, column, stats.armor) for column in ("ascending_ac", "ac", "descending_ac")]
    given = {armor.ac for armor in armors if armor}
    move = _read(row, "speed", stats.movement)
    return (
        bool(row.extra("thac0"))
        or len(given) > 1
        or any(armor and armor.gave_descending for armor in armors)
        or (move is not None and move.unit == "inches")
    )


def _read(row: Row, column: str, reader: Callable[[str], T]) -> T | None:
    try:
        return reader(normalized(row.cells[column])) if column in row.cells else None
    except BadInput:
        return None
