"""Chances and tables, as `odds`, `luck` and `simulate` print them."""

from collections.abc import Sequence
from fractions import Fraction

from affray.cli.output import console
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


def say(text: str = "", style: str = "") -> None:
    console().print(inert(text), style=style)


def print_table(rows: Sequence[Sequence[str]], align: str, heading: bool = True) -> None:
    """`align` has `<` or `>` for each column."""
    from rich.cells import cell_len

    out, cells = console(), [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (
            c + gap if a == "<" else gap + c for c, gap, a in zip(row, gaps, align, strict=True)
        )
        out.out(f"  {'  '.join(padded)}".rstrip(), style="bold" if heading and not number else "")
