"""Chances and tables of figures, as the commands print them."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import groupby

from affray.cli.output import console, say
from affray.engine.telling.words import Names, plain, some, worded
from affray.events.text import inert

_BAR = 24


def percent(chance: float | Fraction, places: int = 1) -> str:
    """Only what is impossible is 0%, and only what is certain is 100%."""
    least = 10**-places
    if chance in (0, 1):
        return f"{int(chance):.0%}"
    if not least / 2 <= chance * 100 <= 100 - least / 2:
        return f"<{least:.{places}f}%" if chance < 0.5 else f">{100 - least:.{places}f}%"
    return f"{float(chance):.{places}%}"


def bar(share: float | Fraction) -> str:
    return "█" * round(share * _BAR)


def padded(cells: Sequence[str], widest: int | None = None, align: str = "<") -> list[str]:
    """A column, made inert. A cell wider than `widest` pushes along only its own row."""
    from rich.cells import cell_len

    cells = [inert(cell) for cell in cells]
    width = max(map(cell_len, cells))
    gaps = (" " * (min(width, widest or width) - cell_len(cell)) for cell in cells)
    return [c + gap if align == "<" else gap + c for c, gap in zip(cells, gaps, strict=True)]


def table_lines(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """`align` has `<` or `>` for each column."""
    columns = zip(zip(*rows, strict=True), align, strict=True)
    cells = zip(*(padded(column, align=way) for column, way in columns), strict=True)
    return [f"  {'  '.join(row)}".rstrip() for row in cells]


def print_table(rows: Sequence[Sequence[str]], align: str, heading: bool = True) -> None:
    out = console()
    for number, line in enumerate(table_lines(rows, align)):
        out.out(line, style="bold" if heading and not number else "")


def print_defaults(heading: str, defaults: Collection[tuple[str, str, str]], name: Names) -> None:
    """Each of `defaults` is a combatant, one of its choices, and the answer that was taken."""
    if defaults:
        say()
        say(f"{heading}, where a player might do better:")
    alike: dict[str, list[str]] = {}
    for (who, choice), taken in groupby(sorted(set(defaults)), lambda one: one[:2]):
        answers = " or ".join(worded(answer) for _, _, answer in taken)
        alike.setdefault(f"{plain(choice)}: {answers}", []).append(who)
    for what, ids in alike.items():
        say(f"  {what}, for {some(ids, name)}" if ids[1:] else f"  {name(ids[0])}'s {what}")
